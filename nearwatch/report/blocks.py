"""What a report is made of, and the look that its charts share."""

import html
from typing import Any, NamedTuple

from nearwatch.analysis.tables import Table

BLUE, ORANGE, GREY = "#2563a8", "#d9730d", "#8793a1"
# Warm where offenders are alike, cool where they vary; the last is for hotspots with no EOC.
LEVEL_COLOURS = ("#b2182b", "#ef7a3b", "#e3b52b", "#56ad9c", "#2f7bbf", "#3b3486", "#8793a1")


class Figure(NamedTuple):
    """A Plotly chart, and a sentence on what it shows."""

    title: str
    caption: str
    data: list[dict[str, Any]]
    layout: dict[str, Any]
    height: int = 300
    wide: bool = False


class Note(NamedTuple):
    """Text. With a `title` it stands in for a figure that the data cannot support."""

    text: str
    title: str | None = None
    warning: bool = False
    code: bool = False


Block = Figure | Table | Note


class Section(NamedTuple):
    """`panels` has blocks for each category, of which the reader picks one; `blocks` are always shown."""

    title: str
    blocks: list[Block]
    panels: dict[str, list[Block]] = {}


def label(text: str) -> str:
    """Users' text for a chart, which would otherwise read tags in it."""
    return html.escape(text, quote=False)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **settings}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
