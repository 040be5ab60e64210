"""`nearwatch alerts`: the alert life cycle and delivery, through a running server."""

import re
import tomllib
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args
from urllib.parse import quote

import click

from alerts.alert import SEVERITIES, Kind
from alerts.lifecycle.record import STATES, Outcome
from models.errors import InputError
from nearwatch.cli import alerts_tables as tables
from nearwatch.cli import options
from nearwatch.cli.output import print_json, remark

if TYPE_CHECKING:
    from nearwatch.cli.client import Client

Json = dict[str, Any]


@click.group()
def alerts() -> None:
    """List, acknowledge, shelve, resolve and silence alerts."""


def command(name: str, show: Callable[[Json], None]) -> Callable[[Callable[..., Json]], click.Command]:
    """A subcommand that is given a client and returns the server's answer, which `show` prints for people."""

    def decorate(call: Callable[..., Json]) -> click.Command:
        @wraps(call)
        def run(url: str | None, token: str | None, as_json: bool, **given: Any) -> None:
            from nearwatch.cli.client import Client

            with Client(url, token) as api:
                answer = call(api, **given)
            (print_json if as_json else show)(answer)

        return alerts.command(name)(options.together(options.url, options.token, options.as_json)(run))

    return decorate


def _minutes(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([mhd])", text.strip().lower())):
        raise click.BadParameter("write a length such as 30m, 8h or 2d")
    return float(found[1]) * {"m": 1, "h": 60, "d": 1440}[found[2]]


def _moment(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    try:
        return text and datetime.fromisoformat(text).astimezone().isoformat()
    except (ValueError, OverflowError):
        raise click.BadParameter("write a time such as 2027-03-01T06:00") from None


def _time_option(name: str, text: str) -> Any:
    return click.option(
        name, metavar="TIME", callback=_moment, help=f"{text} Local, unless it has an offset."
    )


alert_id = click.argument("alert_id", metavar="ID")
note = click.option("--note", default="", help="Why; it is kept in the alert's history.")
period = options.together(
    click.option("--for", "minutes", metavar="LENGTH", callback=_minutes, help="Such as 30m, 8h or 2d."),
    _time_option("--until", "When it ends."),
)
matching = options.together(
    click.option("--jurisdiction", multiple=True),
    click.option("--kind", multiple=True, type=click.Choice(get_args(Kind))),
    click.option("--severity", multiple=True, type=click.Choice(SEVERITIES)),
    click.option("--category", multiple=True),
    click.option("--area", multiple=True, help="An alert's area, or a beat."),
)


@command("list", tables.alerts)
@click.option("--state", multiple=True, type=click.Choice(STATES), help="Default: all but resolved.")
@click.option("--all", "everything", is_flag=True, help="Resolved alerts too.")
@matching
@_time_option("--since", "The earliest event time.")
@click.option("--limit", type=click.IntRange(min=1), default=100, show_default=True)
def list_alerts(api: "Client", state: tuple[str, ...], everything: bool, limit: int, **filters: Any) -> Json:
    """List alerts, most urgent first. Filters may be repeated."""
    filters["state"] = state or (STATES if everything else STATES[:-1])
    found: list[Json] = []
    page: Json = {}
    while len(found) < limit and page.get("next", True):
        page = api.get("/api/alerts", **filters, limit=min(limit - len(found), 1000), after=page.get("next"))
        found += page["alerts"]
    return page | {"alerts": found}


@command("show", tables.alert)
@alert_id
def show_alert(api: "Client", alert_id: str) -> Json:
    """Show an alert with its evidence and history."""
    return api.get(_path("alerts", alert_id))


@command("acknowledge", tables.alert_state)
@alert_id
@note
def acknowledge(api: "Client", alert_id: str, note: str) -> Json:
    """Take an alert in hand."""
    return api.post(_path("alerts", alert_id, "acknowledge"), {"note": note})


@command("shelve", tables.alert_state)
@alert_id
@period
@note
def shelve(api: "Client", alert_id: str, minutes: float | None, until: str | None, note: str) -> Json:
    """Put an alert aside; it opens again afterwards."""
    return api.post(_path("alerts", alert_id, "shelve"), _period(minutes, until) | {"note": note})


@command("resolve", tables.alert_state)
@alert_id
@click.option("--outcome", type=click.Choice(get_args(Outcome)), required=True)
@note
def resolve(api: "Client", alert_id: str, outcome: str, note: str) -> Json:
    """Close an alert, saying what came of it."""
    return api.post(_path("alerts", alert_id, "resolve"), {"outcome": outcome, "note": note})


@command("reopen", tables.alert_state)
@alert_id
@note
def reopen(api: "Client", alert_id: str, note: str) -> Json:
    """Open an alert again."""
    return api.post(_path("alerts", alert_id, "reopen"), {"note": note})


@command("note", tables.alert_state)
@alert_id
@click.argument("text")
def add_note(api: "Client", alert_id: str, text: str) -> Json:
    """Add a note to an alert's history."""
    return api.post(_path("alerts", alert_id, "note"), {"note": text})


@command("cap", lambda answer: click.echo(answer["xml"].encode()))
@alert_id
def cap(api: "Client", alert_id: str) -> Json:
    """Print an alert in the Common Alerting Protocol 1.2."""
    return api.get(_path("alerts", alert_id, "cap"), format="json")


@command("silence", lambda silence: tables.silences({"silences": [silence]}))
@matching
@period
@_time_option("--from", "When it starts, if not now.")
@click.option("--reason", required=True)
def silence(api: "Client", minutes: float | None, until: str | None, reason: str, **given: Any) -> Json:
    """Keep matching alerts from notifying anyone for a time."""
    match = {
        "jurisdictions": given["jurisdiction"],
        "kinds": given["kind"],
        "severities": given["severity"],
        "categories": given["category"],
        "areas": given["area"],
    }
    body = {"match": match, "reason": reason, "starts": given["from"]}
    return api.post("/api/silences", body | _period(minutes, until))


@command("silences", tables.silences)
def silences(api: "Client") -> Json:
    """List silences."""
    return api.get("/api/silences")


@command("unsilence", lambda silence: tables.silences({"silences": [silence]}))
@click.argument("silence_id", metavar="ID")
def unsilence(api: "Client", silence_id: str) -> Json:
    """End a silence now."""
    return api.request("DELETE", _path("silences", silence_id))


@command("routes", tables.routes)
@click.option(
    "--set", "file", metavar="FILE", help="Use the [[alerting.routes]] of this TOML file from now on."
)
@click.option("--reset", is_flag=True, help="Go back to the routes in the server's settings.")
def routes(api: "Client", file: str | None, reset: bool) -> Json:
    """Show or change which receivers hear of which alerts."""
    if file and reset:
        raise InputError("give --set or --reset, not both")
    if file:
        return api.request("PUT", "/api/alert-routes", {"routes": _routes_in(Path(file))})
    return api.request("DELETE" if reset else "GET", "/api/alert-routes")


@command("receivers", tables.receivers)
def receivers(api: "Client") -> Json:
    """Show how delivery stands: what is waiting, and what has failed."""
    return api.get("/api/receivers")


@command(
    "test", lambda answer: remark(f"Queued {answer['id']}. `nearwatch alerts receivers` shows how it went.")
)
@click.argument("receiver")
def try_receiver(api: "Client", receiver: str) -> Json:
    """Send a receiver a message that says it is a test."""
    return api.post(_path("receivers", receiver, "test"))


def _path(*parts: str) -> str:
    if not all(part.strip(". ") for part in parts):
        raise InputError("that is not an id")
    return "/".join(["/api", *(quote(part.strip(), safe="") for part in parts)])


def _period(minutes: float | None, until: str | None) -> Json:
    if (minutes is None) == (until is None):
        raise InputError("give either --for or --until")
    return {"minutes": minutes, "until": until}


def _routes_in(path: Path) -> list[Json]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))["alerting"]["routes"]
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except (KeyError, TypeError):
        raise InputError(f"{path} has no [[alerting.routes]]") from None
