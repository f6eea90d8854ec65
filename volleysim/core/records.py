"""The record of one match: a row of integers that a kernel or a readable engine fills in.

A match is a race to the target, and the higher final score wins. Its drama is defined here, for kernels, replays and
chains alike: the functions of scores take numbers or arrays.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from numpy import int32
from numpy.typing import NDArray

from volleysim.compiled.jit import also_inlined
from volleysim.core.errors import RulesError

#: Axes: match, column. The engine zeroes it before play.
Records: TypeAlias = NDArray[np.int32]

#: The columns. The game's event `i` is counted in column `EVENTS + i`.
FIRST_SCORE, SECOND_SCORE, LENGTH, LEAD_CHANGES, COMEBACK, EVENTS = range(6)

#: No match may take more steps (volleys, exchanges or points).
MAX_STEPS = 1_000_000
#: What a kernel returns when every match ended. Otherwise it returns the row of one that ran past `MAX_STEPS`.
ALL_ENDED = -1

#: Who leads.
NOBODY, FIRST, SECOND = range(3)
# While a match is on, COMEBACK holds the last leader, the leader at halfway, and the halfway score.
_SEAT, _AT_HALFWAY, _HALFWAY = 3, 2, 4


def endless_match(index: int) -> RulesError:
    return RulesError(
        f"match {index} had not ended after {MAX_STEPS:,} steps (the limit).",
        advice="Under these rules and policies points are too rare, or no side can pull ahead.",
    )


@also_inlined
def halfway_score(target: int, first_start: Any, second_start: Any) -> Any:
    """The score that is half the way from the lower starting score to the target, rounded up."""
    return (target + min(first_start, second_start) + 1) // 2


@also_inlined
def last_leader(before: Any, first: Any, second: Any) -> Any:
    """Who leads at this score. At a tie it is still whoever led `before`."""
    return (first > second) * FIRST + (second > first) * SECOND + (first == second) * before


@also_inlined
def halfway_leader(before: Any, first: Any, second: Any, halfway: Any) -> Any:
    """The first side to lead with the `halfway` score or more. `before` is the answer before this score."""
    return before + (before == NOBODY) * ((first >= halfway) | (second >= halfway)) * last_leader(NOBODY, first, second)


@also_inlined
def is_overtaken(leader: Any, first: Any, second: Any) -> Any:
    """Whether `leader` is behind: a lead change for the last leader, and at the end a comeback for the halfway one."""
    return (leader == FIRST) & (second > first) | (leader == SECOND) & (first > second)


@also_inlined
def note_score(records: Records, row: Any, first: Any, second: Any, target: int) -> None:
    """Follow the lead. When drama is asked for, call this with the starting score and after every point."""
    notes = records[row, COMEBACK]
    halfway = notes >> _HALFWAY if notes else halfway_score(target, int32(first), int32(second))
    records[row, LEAD_CHANGES] += is_overtaken(notes & _SEAT, first, second)
    at_halfway = halfway_leader(notes >> _AT_HALFWAY & _SEAT, first, second, halfway)
    records[row, COMEBACK] = halfway << _HALFWAY | at_halfway << _AT_HALFWAY | last_leader(notes & _SEAT, first, second)


@also_inlined
def close_drama(records: Records, row: Any) -> None:
    """After the last `note_score`: leave 1 in COMEBACK if the side that led at halfway lost."""
    records[row, COMEBACK] = (records[row, COMEBACK] & _SEAT) != (records[row, COMEBACK] >> _AT_HALFWAY & _SEAT)


def record_of(scores: Sequence[tuple[int, int]], target: int, events: Iterable[int], drama: bool) -> list[int]:
    """The record of a match that went through `scores`, the starting score first."""
    records = np.array([[*scores[-1], len(scores) - 1, 0, 0, *events]])
    if drama:
        for (first, second), _ in groupby(scores):
            note_score(records, 0, first, second, target)
        close_drama(records, 0)
    return list(records[0].tolist())
