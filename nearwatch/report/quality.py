"""What in the data should temper the rest of the report."""

import numpy as np

from models.units import NEVER
from nearwatch.analysis.source import Source
from nearwatch.analysis.tables import Table
from nearwatch.report.blocks import Block, Note, Section
from nearwatch.report.counts import clock_name, midnight_share

PILE = 20  # incidents on one exact point, and
PILE_SHARE = 0.001  # this share of them all
MOST_PILES = 8
REASONS = {
    "undecodable": "could not be read",
    "missing_field": "a time, place or other required field is missing",
    "wrong_type": "a field is of the wrong kind",
    "bad_coordinates": "coordinates out of range or at (0, 0)",
    "bad_time": "an unreadable or impossible time",
    "too_large": "past a size limit",
}


def quality_section(source: Source) -> Section:
    blocks = [_account(source), _gaps(source), _piles(source)]
    return Section("Data quality", [block for block in blocks if block])


def _account(source: Source) -> Block | None:
    rows = [[name.capitalize(), count] for name, count in source.counts.items() if name != "rejected"]
    rows += [[f"Rejected: {REASONS.get(why, why)}", count] for why, count in source.rejected.most_common()]
    if not rows:
        return None
    caption = (
        "Rejected rows are in none of the figures above." if source.rejected else "Nothing was rejected."
    )
    if source.live:
        return Table(
            "Events received", ["Outcome", "Events"], rows, f"{caption} Only recent rejections are kept."
        )
    caption += " Duplicates include further rows of one incident; filtered rows are those not asked for."
    return Table("What became of each row", ["Outcome", "Rows"], rows, caption)


def _gaps(source: Source) -> Block:
    table, observations = source.table, source.observations
    observations.update()
    known = observations.known[source.rows].mean(axis=0)
    shares = {
        "At exactly midnight": midnight_share(source),
        "No end time": (table.rows["time_end"] == NEVER).mean(),
        "No time of report": (table.rows["reported"] == NEVER).mean(),
        "No offender id": 1 - observations.named[source.rows].mean(),
        **{f"No known {name}": 1 - share for name, share in zip(observations.names, known, strict=True)},
    }
    rows = [[name, round(share * len(table)), f"{share:.1%}"] for name, share in shares.items()]
    caption = f"Midnight usually stands for a missing time of day. Times are read {'in ' * bool(source.zone)}"
    return Table(
        "Missing times and details", ["Gap", "Incidents", "Share"], rows, f"{caption}{clock_name(source)}."
    )


def _piles(source: Source) -> Block:
    table, title = source.table, "Piled-up addresses"
    points, counts = np.unique(table.lon + 1j * table.lat, return_counts=True)
    least = max(PILE, round(PILE_SHARE * len(table)))
    piles = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= least)]
    if not len(piles):
        return Note(f"None: the most incidents on one exact point is {counts.max():,}.", title)
    rows = [
        [f"{points[i].real:.5f}, {points[i].imag:.5f}", int(counts[i]), f"{counts[i] / len(table):.1%}"]
        for i in piles[:MOST_PILES]
    ]
    caption = (
        f"Points with {least:,} incidents or more: {len(piles):,}, holding "
        f"{counts[piles].sum() / len(table):.1%} "
        "of all. A pile may be a shop or a hospital, but also a police station or a geocoder's default, and "
        "it makes a hotspot either way."
    )
    return Table(title, ["Longitude, latitude", "Incidents", "Share"], rows, caption)
