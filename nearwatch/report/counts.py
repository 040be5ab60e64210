"""What happened and when: counts by type, month, weekday and hour."""

import numpy as np

from models.emerging.hours import by_hour
from models.units import DAY, HOUR
from nearwatch.analysis.source import Source
from nearwatch.report.blocks import BLUE, Block, Figure, Note, Section, axis, label

MOST_TYPES = 15
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DATES_ONLY = 0.5  # with more than this share at midnight, the source has no times of day


def counts_section(source: Source) -> Section:
    types = _types(source)
    return Section("What and when", [types, *time_figures(source, alone=isinstance(types, Note))])


def time_figures(source: Source, alone: bool = True) -> list[Block]:
    """By month, weekday and hour. The first takes a whole row if it is `alone` there."""
    months = _months(source)
    return [months._replace(wide=True, height=220) if alone else months, _weekdays(source), _hours(source)]


def _bars(x: object, y: object, **settings: object) -> list[dict[str, object]]:
    hover = "%{y}: %{x:,}" if settings.get("orientation") else "%{x}: %{y:,.0f}"
    return [
        {
            "type": "bar",
            "x": x,
            "y": y,
            "marker": {"color": BLUE},
            "hovertemplate": hover + "<extra></extra>",
            **settings,
        }
    ]


def _types(source: Source) -> Block:
    counts, names = np.bincount(source.table.rows["category"]), source.table.categories
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if len(order) == 1:
        return Note(f'Every incident has the same type, "{names[order[0]]}".', "By type")
    shown, rest = order[:MOST_TYPES], order[MOST_TYPES:]
    caption = f"The commonest type is {names[order[0]]}, with {counts.max() / counts.sum():.0%} of incidents."
    if len(rest):
        caption += f" Not shown: {len(rest):,} more, with {counts[rest].sum():,} incidents."
    data = _bars(counts[shown], [label(names[code]) for code in shown], orientation="h")
    layout = {"xaxis": axis("Incidents"), "yaxis": {"autorange": "reversed", "type": "category", "dtick": 1}}
    return Figure("By type", caption, data, layout, 340)


def _months(source: Source) -> Figure:
    months, counts = np.unique(source.local_time.astype("M8[us]").astype("M8[M]"), return_counts=True)
    caption = f"The busiest month was {months[counts.argmax()].item():%B %Y}, with {counts.max():,}."
    ends = np.array([source.local_time.min() - DAY, source.local_time.max() + DAY]).astype("M8[us]")
    if np.isin(ends.astype("M8[M]"), months).any():
        caption += " The first or last month may be incomplete."
    ticks = {"dtick": "M1", "tickformat": "%b<br>%Y"} if (months[-1] - months[0]).astype(int) <= 13 else {}
    layout = {"xaxis": {"type": "date", "hoverformat": "%B %Y", **ticks}, "yaxis": axis("Incidents")}
    return Figure("By month", caption, _bars(months.astype(str), counts), layout, 340)


def _weekdays(source: Source) -> Block:
    counts = np.bincount((source.local_time // DAY + 3) % 7, minlength=7)  # 1970 began on a Thursday
    caption = (
        f"{WEEKDAYS[counts.argmax()]} has the most incidents and {WEEKDAYS[counts.argmin()]} the fewest."
    )
    return Figure(
        "By weekday", caption, _bars([day[:3] for day in WEEKDAYS], counts), {"yaxis": axis("Incidents")}, 240
    )


def _hours(source: Source) -> Block:
    local, table = source.local_time, source.table
    if midnight_share(source) > DATES_ONLY:
        return Note("Most incidents have a date and no time of day.", "By hour")
    length = table.rows["time_end"] - table.time
    spread = np.flatnonzero(length > 0)
    counts = np.bincount(local[length <= 0] % DAY // HOUR, minlength=24).astype(float)
    for rows in np.array_split(spread, len(spread) // 10_000 + 1):
        counts += by_hour(local[rows], length[rows])
    caption = f"The busiest hour starts at {counts.argmax():02}:00, {clock_name(source)}."
    if len(spread):
        caption += " An incident with an end time is spread over the hours in which it could have happened."
    layout = {"xaxis": {"dtick": 3, "ticksuffix": ":00"}, "yaxis": axis("Incidents")}
    return Figure("By hour", caption, _bars(np.arange(24), counts.round(1)), layout, 240)


def midnight_share(source: Source) -> float:
    return float((source.local_time % DAY == 0).mean())


def clock_name(source: Source) -> str:
    """Which clock hours and dates are read from."""
    if source.zone:
        return f"{source.zone.key} time"
    if source.as_written or source.table.rows["offset"].any():
        return "by the clock as written"
    return "in UTC (give a timezone for local time)"
