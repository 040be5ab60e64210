"""One jurisdiction's model, and the changes of it."""

import msgspec

from alerts.recidivism import Limits
from models.risk.model import RiskModel
from streams.stores.store import Commit, Store
from streams.supervision.activation import Activations, Choice, configured_model
from streams.supervision.records import MODELS_IN_USE, State, encode, hashed
from streams.supervision.settings import RiskSettings


def stored_model(store: Store, jurisdiction: str) -> RiskModel | None:
    record = store.get(MODELS_IN_USE, jurisdiction)
    return RiskModel.from_json(record) if record else None


class ModelInUse:
    """Keeps `state.basis` counting the changes after which everybody must be scored afresh."""

    def __init__(self, store: Store, jurisdiction: str, settings: RiskSettings, state: State) -> None:
        self._store = store
        self._jurisdiction = jurisdiction
        self._settings = settings
        self._state = state
        self._saved_basis = state.basis
        self._use(stored_model(store, jurisdiction) if state.activated else configured_model(settings))

    def catch_up(self) -> None:
        """Take the standing choice, as a jurisdiction must that was not there to be told of it."""
        self.choose(Activations(self._store).choice(self._jurisdiction))

    def choose(self, choice: Choice) -> None:
        if choice.number > self._state.choice:
            chosen = RiskModel.from_json(choice.model) if choice.model else None
            self._use(chosen if choice.activated else configured_model(self._settings))
            self._state.choice, self._state.activated = choice.number, choice.activated

    def _use(self, model: RiskModel | None) -> None:
        self.model = model and msgspec.structs.replace(model, training={})
        rule = [getattr(self._settings, name) for name in (*Limits.__struct_fields__, "retention")]
        signature = hashed(encode([self.model, rule]).decode())
        if signature != self._state.signature:
            self._state.signature, self._state.threshold = signature, self._settings.threshold_for(model)
            self._state.basis += 1

    def save(self, commit: Commit) -> None:
        if self._saved_basis != self._state.basis:
            self._saved_basis = self._state.basis
            if self.model:
                commit.put(MODELS_IN_USE, self._jurisdiction, encode(self.model))
            else:
                commit.delete(MODELS_IN_USE, self._jurisdiction)
