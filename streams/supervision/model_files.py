"""Reading a risk model from disk, for commands and for the `risk.model` setting."""

from os import PathLike
from pathlib import Path

from models.errors import InputError
from models.risk.model import RiskModel
from models.risk.paper import BUILT_IN

LARGEST_MODEL = 20_000_000  # bytes; a model of a hundred columns takes about 100,000

ModelSource = RiskModel | str | PathLike[str]


def load_model(source: ModelSource) -> RiskModel:
    """A model from its JSON file, or the built-in one of that name (`paper-2018-2022`)."""
    if isinstance(source, RiskModel):
        return source
    if isinstance(source, str) and source in BUILT_IN:
        return BUILT_IN[source]
    path = Path(source)
    if not path.exists():
        raise InputError(f"There is no model file {path}. Built in: {', '.join(BUILT_IN)}.")
    with path.open("rb") as file:
        content = file.read(LARGEST_MODEL + 1)
    if len(content) > LARGEST_MODEL:
        raise InputError(f"{path} is not a risk model: it is larger than {LARGEST_MODEL:,} bytes.")
    return RiskModel.from_json(content.decode("utf-8-sig", "replace"))
