"""The record of one match: a row of integers that a kernel or a readable engine fills in.

A match is a race to the target, and the higher final score wins.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.compiled.jit import inlined
from volleysim.core.errors import RulesError

#: Axes: match, column. The engine zeroes it before play.
Records: TypeAlias = NDArray[np.int32]

#: The columns. The game's event `i` is counted in column `EVENTS + i`.
FIRST_SCORE, SECOND_SCORE, LENGTH, LEAD_CHANGES, COMEBACK, EVENTS = range(6)

#: No match may take more steps (volleys, exchanges or points).
MAX_STEPS = 1_000_000
#: What a kernel returns when every match ended. Otherwise it returns the row of one that ran past `MAX_STEPS`.
ALL_ENDED = -1

# While a match is on, COMEBACK holds two seats, each as seat + 1 or 0 for nobody yet.
_LEADER_MASK, _HALFWAY_SHIFT = 3, 2


def endless_match(index: int) -> RulesError:
    return RulesError(
        f"match {index} had not ended after {MAX_STEPS:,} steps (the limit). "
        "Under these rules and policies points are too rare, or no side can pull ahead."
    )


@inlined
def note_score(records: Records, row: Any, first: Any, second: Any, target: int) -> None:
    """Follow the lead. When drama is asked for, call this with the starting score and after every point."""
    if first == second:
        return
    leader = 1 if first > second else 2
    last, halfway = records[row, COMEBACK] & _LEADER_MASK, records[row, COMEBACK] >> _HALFWAY_SHIFT
    if last != 0 and last != leader:
        records[row, LEAD_CHANGES] += 1
    if halfway == 0 and 2 * max(first, second) >= target:
        halfway = leader
    records[row, COMEBACK] = halfway << _HALFWAY_SHIFT | leader


@inlined
def close_drama(records: Records, row: Any) -> None:
    """After the last `note_score`: leave 1 in COMEBACK if the side that led at halfway lost."""
    records[row, COMEBACK] = (records[row, COMEBACK] & _LEADER_MASK) != (records[row, COMEBACK] >> _HALFWAY_SHIFT)
