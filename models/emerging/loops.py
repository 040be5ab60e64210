"""The compiled loops that take incidents in and judge them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models import units
from models.compiled import kernel, step
from models.emerging.baseline import HIDDEN, UNKNOWN, amend, measure
from models.emerging.budget import crowding, lowest_threshold
from models.emerging.city import is_learnt, level
from models.emerging.lattice import HOURS_A_DAY, Mark, city_key, mark_of, whole
from models.emerging.marks import FILED, Links, file_row, locate, withdraw_row
from models.emerging.odds import AGE, FEWEST_MARKS, LONGEST, gather, weigh
from models.emerging.shelves import HOUR, SHADOW, WEIGHT, Pool, Slots, has_room, stretch
from models.geometry import Floats

Times = NDArray[np.int64]
Codes = NDArray[np.int32]

FRESH = 7 * HOURS_A_DAY  # what ended longer ago than this is history, not news
DONE, FULL, FOUND, NOTED = range(4)
WATCHED, CLEARED = 1, 2  # what may be noted of a row
_NO_MARK = Mark(0, 0, 0, 0, 0)

# A scan's settings and state, as one record because each argument of a kernel costs time at every call.
PLAN = np.dtype(
    [("lookback", "i8"), ("false_alerts", "f8"), ("flat", "?"), ("groups", "i8"), ("outcome", "i8")],
    align=True,
)


@kernel
def load(pool: Pool, slots: Slots, links: Links, xyz: Floats, time: Times, group: Codes, rows: Times) -> int:
    """File rows, before any is judged, until room runs out. Returns how many were filed."""
    for done in range(len(rows)):
        if not has_room(pool, slots):
            return done
        row = rows[done]
        file_row(pool, slots, links, mark_of(xyz, row, group[row], time[row]), row)
    return len(rows)


@step
def _judge(
    pool: Pool, slots: Slots, mark: Mark, at: int, now: int, plan: Any, near: Floats, finding: Any
) -> None:
    """Weigh a mark as of its own hour and, if it came late, as of its newest neighbour's too."""
    finding["odds"], finding["threshold"], finding["usual"] = 0.0, np.inf, 0.0
    lookback = plan["lookback"]
    if now - mark.hour >= LONGEST:
        return
    if pool[WEIGHT, at] == UNKNOWN:
        measure(pool, slots, mark, at, lookback)
    if pool[SHADOW, at] >= HIDDEN:
        return
    city = stretch(slots, city_key(mark.group))
    hour = pool[HOUR, city[1] - 1] + 0
    while now - hour <= FRESH:
        count = gather(pool, slots, mark, hour, lookback, near)
        newest = mark.hour
        for i in range(count):
            newest = max(newest, hour - int(near[AGE, i]))
        if newest == hour and count + 1 >= FEWEST_MARKS:
            length, marks, usual = level(pool, city, hour, lookback)
            if is_learnt(length, marks):
                weigh(pool, city, mark, hour, lookback, usual, plan["flat"], near, count, finding)
                finding["threshold"] = lowest_threshold(finding["usual"], plan["false_alerts"])
        if hour == mark.hour:
            return
        hour = newest if newest < hour else mark.hour


@kernel
def advance(
    pool: Pool,
    slots: Slots,
    links: Links,
    xyz: Floats,
    time: Times,
    group: Codes,
    added: Codes,
    removed: Codes,
    clock: Times,
    first: int,
    until: int,
    notes: NDArray[np.uint8],
    plans: NDArray[Any],
    near: Floats,
    findings: NDArray[Any],
) -> int:
    """Make the steps from `first` on, up to one that needs attention, and return the next to make."""
    plan, finding = plans[0], findings[0]
    for index in range(first, len(added)):
        if not has_room(pool, slots):
            plan["outcome"] = FULL
            return index
        new, old, at = added[index], removed[index], -1
        noted = clock[index] >= until or (old >= 0 and notes[old] == WATCHED)
        # The new row goes in first, so a correction that leaves time and place alone makes no new mark.
        mark = mark_of(xyz, new, group[new], time[new]) if new >= 0 else _NO_MARK
        if new >= 0:
            at = file_row(pool, slots, links, mark, new)
            if at >= 0:
                amend(pool, slots, mark, whole(1), plan["lookback"])
        if old >= 0:
            gone = mark_of(xyz, old, group[old], time[old])
            if withdraw_row(pool, slots, links, gone, old):
                amend(pool, slots, gone, whole(-1), plan["lookback"])
                at = locate(pool, slots, mark)[0] if at >= 0 else at
        if at >= 0 and notes[new] != CLEARED:
            now = clock[index] // units.HOUR
            _judge(pool, slots, mark, at, now, plan, near, finding)
            if finding["odds"] >= finding["threshold"]:
                finding["threshold"] *= crowding(pool, slots, plan["groups"], now, plan["lookback"])
                if finding["odds"] >= finding["threshold"]:
                    plan["outcome"], finding["row"] = FOUND, new
                    return index + 1
        if noted:
            plan["outcome"] = NOTED
            return index + 1
    plan["outcome"] = DONE
    return len(added)


@kernel
def rejudge(
    pool: Pool,
    slots: Slots,
    xyz: Floats,
    row: int,
    group: int,
    time: int,
    plans: NDArray[Any],
    near: Floats,
    findings: NDArray[Any],
) -> None:
    """Judge a filed row again, as if it had just happened."""
    plan, finding, mark = plans[0], findings[0], mark_of(xyz, row, group, time)
    _judge(pool, slots, mark, locate(pool, slots, mark)[0], mark.hour, plan, near, finding)
    finding["threshold"] *= crowding(pool, slots, plan["groups"], mark.hour, plan["lookback"])
    finding["row"] = row


@kernel
def learning(pool: Pool, slots: Slots, groups: int, hour: int, lookback: int) -> tuple[int, int, int]:
    """The longest history of a category in hours, and how many categories have enough and too little."""
    longest = learnt = short = 0
    for group in range(groups):
        length, marks, _ = level(pool, stretch(slots, city_key(group)), hour, lookback)
        longest = max(longest, length)
        learnt += is_learnt(length, marks)
        short += marks > 0 and not is_learnt(length, marks)
    return longest, learnt, short


@kernel
def pick(
    links: Links,
    time: Times,
    group: Codes,
    wanted: NDArray[np.bool_],
    own: int,
    since: int,
    first: int,
    out: Times,
) -> int:
    """Put in `out` a category's filed and wanted rows since a time, from row `first` on, and count them."""
    count = 0
    for index in range(first, len(time)):
        row = np.uint64(index)
        out[np.uint64(count)] = index
        count += wanted[row] & (group[row] == own) & (time[row] >= since) & (links[row, FILED] != 0)
    return count
