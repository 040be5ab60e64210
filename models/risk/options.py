"""The choices in fitting a risk model."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from models.errors import InputError

Level = Annotated[float, Meta(gt=0, lt=1)]


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    penalty: Literal["cv"] | Annotated[float, Meta(ge=0, le=1e9)] = "cv"
    numbers: Literal["spline", "bins", "linear"] = "spline"
    interactions: bool = True  # tried only with penalty="cv", which judges them
    screen: Level | None = None  # drop columns whose chi-square p is above this
    eliminate: Level | None = None  # then drop the least significant until every p is within this
    threshold: Level | None = None  # otherwise it is chosen from the scores
    categorical: tuple[str, ...] = ()  # columns of numbers that are codes
    keep: tuple[str, ...] = ()  # columns to use although they look like ids or leaks
    seed: Annotated[int, Meta(ge=0)] = 0

    @classmethod
    def checked(cls, **choices: Any) -> "Options":
        plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in choices.items()}
        try:
            return msgspec.convert(plain, cls, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"A training option is wrong: {error}.") from None


# The textbook regression: one coefficient a number, and maximum likelihood with no penalty.
PLAIN: dict[str, Any] = {"penalty": 0.0, "numbers": "linear"}
