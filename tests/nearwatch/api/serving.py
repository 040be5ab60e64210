"""A real server on loopback, in a thread of the test's process."""

import itertools
import json
import ssl
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import httpx

from nearwatch.access.links import sign_in_link
from nearwatch.access.roles import User
from nearwatch.api.server import Server, listen, open_service
from nearwatch.settings import load_settings
from tests.services import until

START = datetime(2024, 3, 1, 12, tzinfo=UTC)
_RING = [[-75.17, 39.94], [-75.15, 39.94], [-75.15, 39.96], [-75.17, 39.96], [-75.17, 39.94]]
BEATS = {  # one beat, around the incidents' corner
    "type": "FeatureCollection",
    "features": [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [_RING]},
            "properties": {"BEAT": 12},
        }
    ],
}
_NUMBERS = itertools.count(1)  # of users, who may outlast a server
_NO_AUTHORITIES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading the usual ones is slow


def incident(id, hours=0, east=0.0, **fields):
    """An incident some hours after START, and about `east` metres from a fixed corner."""
    time = (START + timedelta(hours=hours)).isoformat()
    return {
        "id": id,
        "time": time,
        "lon": -75.16 + east / 85_400,
        "lat": 39.95,
        "category": "burglary",
    } | fields


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


class Api:
    def __init__(self, server, stack):
        self.server, self.service = server, server.service
        self.url = f"http://127.0.0.1:{self.service.settings.server.port}"
        self._stack = stack
        self._feed = None

    def stranger(self):
        """A client with no token and no session."""
        return self._stack.enter_context(httpx.Client(base_url=self.url, timeout=120, verify=_NO_AUTHORITIES))

    def user(self, role, officer=None, jurisdictions=(), name=None, password=None):
        user = User(name or f"{role}-{next(_NUMBERS)}", role, officer, tuple(jurisdictions))
        return self.service.accounts.add(user, password)

    def token(self, role, **more):
        return self.service.accounts.issue(self.user(role, **more).name, "token")

    def link(self, role, **more):
        return sign_in_link(self.service.accounts, self.user(role, **more).name, self.service.settings.server)

    def client(self, role, **more):
        """A client with the token of a new user. Takes `officer`, `jurisdictions` and `name`."""
        client = self.stranger()
        client.headers["Authorization"] = f"Bearer {self.token(role, **more)}"
        return client

    def browser(self, role, **more):
        """A client with the session of a new user, that sends the CSRF header as the console does."""
        client = self.stranger()
        client.get(self.link(role, **more))
        client.headers["X-CSRF-Token"] = client.get("/api/session").json()["csrf"]
        return client

    def send(self, events, stream="incidents", **query):
        """Post events, all of which must be accepted."""
        self._feed = self._feed or self.client("ingest")
        answer = self._feed.post(f"/api/{stream}", content=lines(events), params=query)
        assert (answer.status_code, answer.json().get("rejected")) == (200, []), answer.text


@contextmanager
def serving(folder, overrides=None):
    """`overrides` are dotted settings, such as {"hotspots.radius": 250}."""
    settings = load_settings(None, {"data_dir": str(folder), "server.port": 0, **(overrides or {})}, {})
    with listen(settings) as (listener, settings), open_service(settings) as service, ExitStack() as stack:
        server = Server(service)
        thread = threading.Thread(target=server.run_on, args=(listener,))
        thread.start()
        try:
            until(lambda: server.started or not thread.is_alive(), every=0.005)
            yield Api(server, stack)
        finally:
            stack.close()
            server.stop()
            thread.join()
