"""The two open routes. They hold nothing personal."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, Gauge, generate_latest

from nearwatch.api.context import Context, Service, reply
from nearwatch.supervision.drift import RiskCollector
from streams.metrics import StoreCollector

router = APIRouter(tags=["status"])


@router.get("/healthz")
def healthz(service: Context) -> Response:
    """200, or 503 with the reason when the store is down or processing or delivery has stalled."""
    problem = service.problem()
    return reply({"status": "failing", "detail": problem}, 503) if problem else reply({"status": "ok"})


@router.get("/metrics")
def metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def registry_for(service: Service) -> CollectorRegistry:
    streams = Gauge("nearwatch_live_streams", "Consoles connected to the live stream.", registry=None)
    streams.set_function(lambda: sum(service.streams.copy().values()))
    registry = CollectorRegistry()
    own = (REGISTRY, streams)  # the process's and the requests'
    for collector in (
        *own,
        StoreCollector(service.views),
        service.alerting.metrics,
        RiskCollector(service.store),
    ):
        registry.register(collector)
    return registry
