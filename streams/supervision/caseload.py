"""One jurisdiction's supervised people: events and commands in, current scores and alerts out."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import msgspec

from alerts.alert import Alert
from alerts.lifecycle.erasure import erasure
from alerts.recidivism import Moment
from models.supervision.entry import Entry
from models.units import DAY, NEVER, to_micros
from streams.events import Batch, Command, SupervisionEvent
from streams.settings import MonitorSettings
from streams.stores.store import Commit, Store
from streams.supervision.activation import Choice
from streams.supervision.assessor import Assessor
from streams.supervision.entries import entry_of
from streams.supervision.identities import Erased, Identities
from streams.supervision.model_in_use import ModelInUse
from streams.supervision.people import People
from streams.supervision.records import STATES, Override, Person, State, Tables, decode_state, encode, hashed
from streams.supervision.retention import MAX_OVERRIDES, expiry, next_pruning, prune
from streams.supervision.schedule import Schedule
from streams.supervision.totals import BASIS, Total

# People scored afresh at a change of model or at one tick, so that events never wait long.
RESCORED_AT_ONCE = 20_000

NO_MODEL = "No risk model is active, so nobody is scored. Choose one with `nearwatch risk activate`."


class Caseload:
    """After `save`, either commit or build another: what was saved is read back from the store."""

    def __init__(
        self, store: Store, jurisdiction: str, settings: MonitorSettings, emit: Callable[[Alert], None]
    ) -> None:
        self._jurisdiction = jurisdiction
        self._settings = settings.risk
        self._retention = settings.risk.retention * DAY
        self._emit = emit
        self._backfill = False

        self._saved = store.get(STATES, jurisdiction)
        self._state = state = decode_state(self._saved) if self._saved else State()
        self._choice = ModelInUse(store, jurisdiction, settings.risk, state)
        if not self._saved:
            self._choice.catch_up()
        self._assessor = Assessor(jurisdiction, self._choice.model, settings.risk, state.basis, emit)

        tables = Tables(jurisdiction)
        self._people = People(store, tables)
        self._identities = Identities(store, tables)
        self._erased = Erased(store, tables)
        times, stale = {}, []
        for summary in self._people.stored_summaries():
            times[summary.person] = summary.due
            if summary.basis != state.basis:
                stale.append(summary.person)
        self._schedule = Schedule(times)
        self._stale = dict.fromkeys(sorted(stale))  # people last scored under another model

    def apply(self, batch: Batch) -> int:
        """Apply a batch's supervision events and commands. Gives how many events changed nothing."""
        self._backfill = batch.backfill
        duplicates = self._take(batch.supervision, batch.received) if batch.supervision else 0
        self._backfill = False
        for command in batch.commands:
            self._obey(command, batch.received)
        return duplicates

    def tick(self, wall: int) -> None:
        state = self._state
        if self._saved and not state.confirmed:
            # An activation may have been sent round just before this jurisdiction was first stored.
            state.confirmed = True
            self._choice.catch_up()
        self._rescore()
        self._identities.expire(wall - self._retention)
        if state.arrived is not None:
            now = min(state.newest + wall - state.arrived, wall)
            if len(due := self._schedule.due(now)) > RESCORED_AT_ONCE:
                # After a long stop, the clock catches up over several ticks.
                now = sorted(map(self._schedule.times.__getitem__, due))[RESCORED_AT_ONCE - 1]
                due = self._schedule.due(now)
            self._people.fetch(due)
            self._advance(now)

    def save(self, commit: Commit) -> None:
        self._identities.save(commit)
        self._people.save(commit)
        self._erased.save(commit)
        self._choice.save(commit)
        if (record := encode(self._state)) != self._saved:
            commit.put(STATES, self._jurisdiction, record)
            self._saved = record

    def status(self) -> dict[str, Any]:
        model = self._choice.model
        totals = [total for key, total in self._people.totals().items() if key.startswith(BASIS)]
        whole = Total(*map(sum, zip(*totals, strict=True)))
        return {
            "model": model.version if model else None,
            "message": f"Model {model.version} estimates the chance of {model.predicts}."
            if model
            else NO_MODEL,
            "threshold": self._state.threshold if model else None,
            "people": whole.people,
            "scored": whole.scored,
            "rescoring": len(self._stale),
        }

    def _take(self, events: list[SupervisionEvent], received: int | None) -> int:
        keys = [hashed(event.id) for event in events]
        newest = max((event.time for event in events if event.time), default=None)
        due = self._schedule.due(to_micros(newest)) if newest else []
        named = [event.person for event in events if event.person]
        self._people.fetch([*self._identities.fetch(keys), *named, *due])
        return sum(not self._event(event, key, received) for event, key in zip(events, keys, strict=True))

    def _event(self, event: SupervisionEvent, key: str, received: int | None) -> bool:
        """Whether the event was new."""
        seen = self._identities.get(key)
        if not seen.admit(event):
            return False
        name, entry = (None, None) if event.retracted else entry_of(event)
        if name and entry:
            if self._erased.refuses(name, entry, on_record=name in self._schedule.times):
                name = entry = None
            elif entry.time > self._state.newest:
                self._state.newest, self._state.arrived = entry.time, received
                self._advance(entry.time)
        holder, seen.person = seen.person, name
        self._identities.put(key, seen, received)
        if holder and holder != name:
            self._change(holder, (event.id, seen.revision), None, replacing=True)
        if name:
            self._change(name, (event.id, seen.revision), entry, replacing=holder == name)
        return bool(event.retracted or holder or name)

    def _change(self, name: str, cause: tuple[str, int], entry: Entry | None, replacing: bool) -> None:
        """Give a person the entry, in place of the event's earlier version if they hold one."""
        now = self._state.now
        if name in self._stale:
            self._revisit(name)  # so that the event's effect is not lost in the change of model
        person = self._people.get(name) or Person(name)
        moment = Moment(now, person.serial, entry.time if entry else now, cause)
        person.serial += 1
        person.touched = now
        if replacing:
            person.timeline = person.timeline.without({cause[0]})
        if entry:
            entry.serial = person.serial
            person.timeline = person.timeline.plus(entry)
            if person.oldest is None or entry.time < person.oldest:
                person.oldest = entry.time
        self._refresh(person, moment)

    def _advance(self, now: int) -> None:
        """Move the clock on, and score people afresh at each moment at which something of theirs ages out."""
        state = self._state
        while found := self._schedule.pop(now):
            state.now = max(state.now, found[0])
            self._revisit(found[1])
        if now > state.now:
            state.now = now

    def _revisit(self, name: str) -> None:
        if person := self._people.get(name):
            self._refresh(person, self._moment(person))

    def _moment(self, person: Person) -> Moment:
        return Moment(self._state.now, person.serial, self._state.now, ())

    def _refresh(self, person: Person, moment: Moment) -> None:
        self._stale.pop(person.id, None)
        if gone := prune(person, moment.now, self._retention):
            self._identities.forget(gone)
        # Something from before the period of retention is history, whenever it is sent.
        quiet = moment.time <= moment.now - self._retention
        summary = self._assessor.assess(person, moment, quiet=quiet, backfill=self._backfill)
        ends = expiry(person, summary, self._retention)
        if ends <= moment.now or not person.timeline.size:
            self._identities.forget(person.timeline.entries())
            self._remove(person)
            if person.watch.episodes:
                self._emit(erasure(self._jurisdiction, person.id))
        else:
            summary.due = min(summary.due, ends, next_pruning(person, self._retention))
            self._people.put(person, summary)
            self._schedule.set(person.id, summary.due)

    def _remove(self, person: Person) -> None:
        self._people.remove(person)
        self._schedule.discard(person.id)
        self._stale.pop(person.id, None)

    def _obey(self, command: Command, received: int | None) -> None:
        arguments = command.arguments
        if command.name == "activate_model":
            self._choice.choose(msgspec.convert(arguments, Choice))
            self._rescore()
        elif command.name == "override":
            self._override(arguments["person"], msgspec.convert(arguments["override"], Override))
        elif command.name == "erase_person":
            self._erase(arguments["person"], received)

    def _rescore(self) -> None:
        """Take up any change of model, and bring the next lot of people under it."""
        basis = self._state.basis
        if basis != self._assessor.basis:
            self._assessor = Assessor(
                self._jurisdiction, self._choice.model, self._settings, basis, self._emit
            )
            self._stale = dict.fromkeys(sorted(self._schedule.times))
        names = list(islice(self._stale, RESCORED_AT_ONCE))
        self._people.fetch(names)
        for name in names:
            self._revisit(name)

    def _override(self, name: str, override: Override) -> None:
        person = self._people.get(name)
        if person and all(override.id != other.id for other in person.overrides):
            override.until = self._state.now + override.days * DAY
            override.probability = person.watch.probability
            person.overrides = [*person.overrides[1 - MAX_OVERRIDES :], override]
            self._refresh(person, self._moment(person))

    def _erase(self, name: str, received: int | None) -> None:
        self._erased.add(name, max(self._state.now, received or NEVER))
        if person := self._people.get(name):
            self._identities.release(person.timeline.entries(), received)
            self._remove(person)
        self._emit(erasure(self._jurisdiction, name))
