"""Which model each jurisdiction uses: a stack of activations, above the choice in the settings.

An activation reaches a jurisdiction as a command among its events. The stack is kept as well, for
rolling back and for jurisdictions that appear later.
"""

from datetime import datetime

import msgspec

from models.errors import InputError
from models.risk.model import RiskModel
from models.supervision.scorer import Scorer
from streams.stores.store import Commit, Store
from streams.supervision.model_files import load_model
from streams.supervision.records import encode, hashed
from streams.supervision.settings import RiskSettings

ACTIVATIONS, _KEY = "supervision/activations", "stack"
MODELS = "supervision/models"
MAX_ACTIVATIONS = 20  # for each scope; a rollback reaches no further


class Activation(msgspec.Struct, kw_only=True):
    key: str | None  # of the model in `MODELS`; None turns scoring off
    version: str | None
    jurisdiction: str | None  # None means all, including those that appear later
    by: str
    time: datetime


class Choice(msgspec.Struct):
    """The arguments of the `activate_model` command."""

    number: int  # a jurisdiction ignores a choice that is no newer than its own
    activated: bool = False  # otherwise the settings decide
    model: str | None = None  # as JSON


class _Stack(msgspec.Struct):
    number: int = 0
    activations: list[Activation] = []


def configured_model(settings: RiskSettings) -> RiskModel | None:
    """The model that `risk.model` names, if any. Raises `InputError` if it cannot be used."""
    model = load_model(settings.model) if settings.model else None
    Scorer(model)
    return model


class Activations:
    """The stack as it was when this was made. A change raises `Conflict` if another came in between."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._record = store.get(ACTIVATIONS, _KEY)
        self._stack = msgspec.json.decode(self._record, type=_Stack) if self._record else _Stack()

    @property
    def history(self) -> list[Activation]:
        """Oldest first, without those that were rolled back."""
        return self._stack.activations

    def latest(self, jurisdiction: str | None) -> Activation | None:
        return next((a for a in reversed(self.history) if a.jurisdiction in (None, jurisdiction)), None)

    def choice(self, jurisdiction: str) -> Choice:
        latest = self.latest(jurisdiction)
        record = self._store.get(MODELS, latest.key) if latest and latest.key else None
        return Choice(self._stack.number, latest is not None, record.decode() if record else None)

    def activate(self, model: RiskModel | None, jurisdiction: str | None, by: str, time: datetime) -> None:
        Scorer(model)  # refuses features that cannot be computed
        commit, key = Commit(), None
        if model:
            record = encode(msgspec.structs.replace(model, training={}))
            commit.put(MODELS, key := hashed(record.decode()), record)
        version = model.version if model else None
        latest = self.latest(jurisdiction)
        kept = list(self.history)
        if latest and (latest.key, latest.jurisdiction) == (key, jurisdiction):
            kept.remove(latest)  # a repeated request must not need two rollbacks
        kept.append(Activation(key=key, version=version, jurisdiction=jurisdiction, by=by, time=time))
        for old in [a for a in kept if a.jurisdiction == jurisdiction][:-MAX_ACTIVATIONS]:
            kept.remove(old)
        self._write(commit, kept)

    def roll_back(self, jurisdiction: str | None) -> None:
        """Undo the latest activation that was made for this jurisdiction, or for all if it is None."""
        own = [a for a in self.history if a.jurisdiction == jurisdiction]
        if not own:
            scope = f"{jurisdiction!r} alone" if jurisdiction else "all jurisdictions"
            raise InputError(f"there is no activation for {scope} to roll back")
        self._write(Commit(), [a for a in self.history if a is not own[-1]])

    def _write(self, commit: Commit, activations: list[Activation]) -> None:
        for key in {a.key for a in self.history} - {a.key for a in activations}:
            if key:
                commit.delete(MODELS, key)
        stack = _Stack(self._stack.number + 1, activations)
        commit.expect(ACTIVATIONS, _KEY, self._record)
        commit.put(ACTIVATIONS, _KEY, record := encode(stack))
        self._store.commit(commit)
        self._store.sync()
        self._record, self._stack = record, stack
