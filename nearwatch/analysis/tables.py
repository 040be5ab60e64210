"""Results as tables for people, in the terminal and in the report."""

from collections.abc import Sequence
from typing import Any, NamedTuple

MOST_SERIAL = 10
# A recommended scale's `problem`, in words.
PROBLEMS = {
    None: "beyond chance",
    "chance": "no better than chance",
    "swallowed": "swallows the city",
    "not_homogeneous": "offenders not alike",
}


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str


def homogeneity_tables(result: dict[str, Any]) -> list[Table]:
    """The tables that the result of `homogeneity` has rows for."""
    tables = [_levels(result), _durations(result), _by_size(result), _indicators(result), _serial(result)]
    return [table for table in tables if table.rows]


def _levels(result: dict[str, Any]) -> Table:
    counts = {"Boost": "boost", "Flag": "flag"}
    if result["with_offender_ids"]:
        counts["With a serial offender"] = "with_serial_offenders"
    return Table(
        "Hotspots and offences by EOC level",
        ["EOC", "Hotspots", "Offences", "Mean size", "Coverage", *counts],
        [
            [
                *(row["level"] or "none", row["hotspots"], row["offences"], _tenths(row["mean_size"])),
                *(f"{row['coverage']:.0%}", *(row[key] for key in counts.values())),
            ]
            for row in result["levels"]
        ],
        "EOC is the entropy of a hotspot's offenders, in bits: low where they are alike. Boost means more "
        "alike than random draws of as many incidents, as when the same people return; flag means no more "
        "alike, as at a place that draws strangers. Coverage is the share of offences with a known value.",
    )


def _durations(result: dict[str, Any]) -> Table:
    names = {
        "mean": "Mean",
        "sd": "SD",
        "min": "Min",
        "q1": "25%",
        "median": "Median",
        "q3": "75%",
        "max": "Max",
    }
    return Table(
        "Risk duration by EOC level, in days",
        ["EOC", *names.values()],
        [
            [row["level"] or "none", *(_tenths(row["duration_days"][n]) for n in names)]
            for row in result["levels"]
        ],
        "The time from a hotspot's first incident to its last.",
    )


def _by_size(result: dict[str, Any]) -> Table:
    levels = _levels_in(result["by_size"])
    return Table(
        "Mean risk duration by size and EOC level",
        ["Size", *(f"EOC {result['level_names'][level]}" for level in levels)],
        [
            [row["size"], *(_mean_and_count(row["mean_days"][n], row["hotspots"][n]) for n in levels)]
            for row in result["by_size"]
        ],
        "Days, with the number of hotspots in brackets. Larger hotspots both last longer and can hold more "
        "entropy, so read along a row: if it is flat, size explains the trend.",
    )


def _indicators(result: dict[str, Any]) -> Table:
    levels = _levels_in(result["indicators"])
    return Table(
        "Mean risk duration for each combination of indicators",
        ["Indicators", *(result["level_names"][n] for n in levels), "H", "p", "H, same size", "p, same size"],
        [
            [
                " + ".join(row["attributes"]),
                *(_tenths(row["mean_days"][level]) for level in levels),
                *_test(row["test"]),
                *_test(row["test_same_size"]),
            ]
            for row in result["indicators"]
        ],
        "Days at each EOC level, with the Kruskal-Wallis test across all hotspots, and again comparing only "
        "hotspots of the same category and size.",
    )


def _serial(result: dict[str, Any]) -> Table:
    shown = result["serial"][:MOST_SERIAL]
    named = bool(shown) and "offenders" in shown[0]
    columns = ["Category", "Began", "Size", "EOC", "Reading", "Serial offenders", "Longest series"]
    return Table(
        "Serial offenders within hotspots",
        [*columns, "Offenders"] if named else columns,
        [
            [
                *(
                    row["category"],
                    row["first"],
                    row["size"],
                    None if row["eoc"] is None else f"{row['eoc']:.2f}",
                ),
                *(row["reading"], row["serial_offenders"], row["longest_series"]),
                *([", ".join(row["offenders"])] if named else []),
            ]
            for row in shown
        ],
        f"The {len(shown)} with the longest series, of {len(result['serial']):,} hotspots in which one "
        "offender is named in two or more incidents.",
    )


def _levels_in(rows: list[dict[str, Any]]) -> list[int]:
    return sorted({level for row in rows for level, count in enumerate(row["hotspots"]) if count})


def _tenths(value: float | None) -> str | None:
    return None if value is None else f"{value:,.1f}"


def _mean_and_count(mean: float | None, count: int) -> str | None:
    return f"{_tenths(mean)} ({count:,})" if count else None


def _test(test: dict[str, Any] | None) -> list[str | None]:
    if test is None:
        return [None, None]
    return [_tenths(test["h"]), "< 0.001" if test["p"] < 0.001 else f"{test['p']:.3f}"]


def homogeneity_headline(result: dict[str, Any]) -> str:
    known = ", ".join(f"{name} in {share:.0%}" for name, share in result["attributes"].items())
    text = f"Incidents in hotspots: {result['incidents'] - result['noise']:,} of {result['incidents']:,}. "
    text += f"Known: {known}."
    if result["ecs"] is not None and result["eon"] is not None:
        text += " Entropy is {ecs:.2f} bits within hotspots (ECs) and {eon:.2f} outside (EON).".format(
            **result
        )
    return text
