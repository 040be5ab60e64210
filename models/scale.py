"""How near is near: the settings that define a hotspot."""

from typing import Annotated, NamedTuple, dataclass_transform

import msgspec
from msgspec import Meta

from models.incidents import fold

Metres = Annotated[float, Meta(gt=0, le=100_000)]
Days = Annotated[float, Meta(gt=0, le=36_500)]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]


@dataclass_transform(kw_only_default=True, frozen_default=True)  # type checkers do not inherit these
class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the settings file. An unknown key is an error."""


class Scale(NamedTuple):
    radius: float = 500.0  # metres
    span: float = 7.0  # days
    min_points: int = 3


class ScaleOverride(Section):
    radius: Metres | None = None
    span: Days | None = None
    min_points: Count | None = None


class HotspotSettings(Section):
    radius: Metres = Scale().radius
    span: Days = Scale().span
    min_points: Count = Scale().min_points
    window: Annotated[int, Meta(ge=1, le=36_500)] = 90
    attributes: tuple[str, ...] = ("age", "hometown")  # whose entropies make up the EOC
    category: dict[str, ScaleOverride] = {}

    def scale(self, category: str) -> Scale:
        """The scale at which a category, or a group of them, is analysed."""
        own = next((v for name, v in self.category.items() if fold(name) == fold(category)), ScaleOverride())
        return Scale(own.radius or self.radius, own.span or self.span, own.min_points or self.min_points)
