"""A small simulated deployment that holds some of everything, and a reading of all that it holds.

When the stored format changes, keep the old files and add the new: python -m tests.formats.sample
"""

import gzip
import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from alerts.lifecycle.access import Viewer
from nearwatch.access.accounts import Accounts
from nearwatch.access.audit import AuditLog
from nearwatch.access.roles import User
from nearwatch.settings import load_settings
from nearwatch.simulator.city import City, Planted
from nearwatch.simulator.cohort import Cohort, simulated_model
from streams.alerting.queue import Queue
from streams.alerting.service import Alerting
from streams.stores.backup import back_up
from streams.stores.store import FORMAT_VERSION
from streams.supervision.register import Register
from streams.views import Views
from tests import oracle
from tests.nearwatch.api.serving import serving
from tests.services import free_port, until

HERE = Path(__file__).parent
NOW = datetime(2025, 1, 1, tzinfo=UTC)
PASSWORD = "a simulated password"


def make(folder):
    """Writes `backup.db`. Returns what was sent, what is still to send, and what the store then held."""
    city = City(days=200, per_day=5, seed=3, planted=[Planted(day=165)])
    cohort = Cohort(people=8, days=150, seed=3, officers=["unit-1"])
    events = msgspec.json.decode(msgspec.json.encode(city.events()))
    sent, later = events[: len(events) * 7 // 8], events[len(events) * 7 // 8 :]
    sent.append({"id": sent[-1]["id"], "retracted": True})
    down = {"type": "webhook", "url": f"http://127.0.0.1:{free_port()}", "secret": "simulated"}
    with serving(folder / "data", {"alerting.receivers.down": down}) as api:
        admin, operator = api.client("admin"), api.client("operator")
        officer = api.client("officer", officer="unit-1", name="officer", password=PASSWORD)
        model = msgspec.json.decode(msgspec.json.encode(simulated_model(people=400)))
        api.send(msgspec.json.decode(msgspec.json.encode(cohort.events)), "supervision")
        admin.post("/api/risk/model", json={"model": model}).raise_for_status()
        api.send(msgspec.json.decode(msgspec.json.encode(list(cohort.decline(start=NOW)))), "supervision")
        api.send(sent)
        api.client("ingest").post("/api/incidents", content=b'{"id": "unplaced"}')
        alert = until(lambda: operator.get("/api/alerts").json()["alerts"])[0]
        operator.post(f"/api/alerts/{alert['id']}/note", json={"note": "Simulated"}).raise_for_status()
        silence = {"match": {"categories": ["arson"]}, "minutes": 60, "reason": "Simulated"}
        operator.post("/api/silences", json=silence).raise_for_status()
        override = {"level": "low", "reason": "Simulated", "days": 30}
        officer.post(f"/api/people/{cohort.subject}/override", json=override).raise_for_status()
        token, store = api.token("analyst", name="analyst"), api.service.store
        until(lambda: not api.service.alerting.desk.behind())
        back_up(store, folder / "backup.db")
    return {"sent": sent, "later": later, "token": token}


def reading(store):
    """Everything stored, read as the product reads it, whatever today's date."""
    settings = load_settings(environment={})
    views, register = Views(store, settings), Register(store, "default")
    desk = Alerting(store, settings.alerting, settings.kafka, "", clock=lambda: 0).desk
    viewers = Viewer("operator", "operator"), Viewer("officer", "officer", officer="unit-1")
    queue = Queue(store, "down")
    with views.open("default") as view:
        table = view.table
        found = {
            "incidents": {
                table.ids[row]: [table.time[row].item(), table.lon[row].item(), table.details(row)]
                for row in table.alive.nonzero()[0].tolist()
            },
            "hotspots": {n: sorted(ids) for n, ids in oracle.numbered(table, view.labels).items()},
            "totals": views.status("default")["incidents"],
            "rejections": views.rejections("default"),
            "people": {each.person: register.person(each.person) for each in register.everyone()},
            "model": register.model,
            "alerts": {a.id: desk.record(who, a.id) for who in viewers for a in desk.page(who).alerts},
            "silences": [silence.id for silence in desk.silences(viewers[0])],
            "undelivered": queue.waiting(queue.progress(), 1000),
            "users": [account.summary() for account in Accounts(store).all()],
            "audit": AuditLog(store).search(User("admin", "admin")),
        }
        return json.loads(msgspec.json.encode(found))


if __name__ == "__main__":
    from streams.stores.sqlite import SqliteStore

    with tempfile.TemporaryDirectory() as scratch:
        story, backup = make(Path(scratch)), Path(scratch) / "backup.db"
        story["held"] = reading(SqliteStore(backup, frozen=True))
        for suffix, content in (("db", backup.read_bytes()), ("json", json.dumps(story).encode())):
            (HERE / f"format-{FORMAT_VERSION}.{suffix}.gz").write_bytes(gzip.compress(content, mtime=0))
