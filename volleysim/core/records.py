"""The record of one match: a row of integers that a kernel or a readable engine fills in.

The lead is followed here, for kernels, replays and chains alike: the functions of scores take numbers or arrays.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy import int32
from numpy.typing import NDArray

from volleysim.compiled.jit import also_inlined
from volleysim.core.errors import RulesError
from volleysim.core.race import FIRST, NOBODY, SECOND, Race, ending_of

#: Axes: match, column. The engine zeroes it before play.
Records: TypeAlias = NDArray[np.int32]
#: Kernels pick a number's width for speed.
Whole: TypeAlias = int | np.integer

#: The columns. The game's event `i` is counted in column `EVENTS + i`. `CALLED` is `NOBODY` where the scores say who
#: won, and `FIRST`, `SECOND` or `DRAW` where a phase ended the match.
FIRST_SCORE, SECOND_SCORE, CALLED, LENGTH, LEAD_CHANGES, COMEBACK, EVENTS = range(7)

#: No match may take more steps (volleys, exchanges or points).
MAX_STEPS = 1_000_000
#: What a kernel returns when every match ended. Otherwise it returns the row of one that ran past `MAX_STEPS`.
ALL_ENDED = -1

# While a match is on, COMEBACK holds the last leader, the leader at halfway, and the halfway score.
_SEAT, _AT_HALFWAY, _HALFWAY = 3, 2, 4


def endless_match(index: int) -> RulesError:
    return RulesError(
        f"match {index} had not ended after {MAX_STEPS:,} steps (the limit).",
        advice="Under these rules and policies points are too rare, or no side can pull ahead.",
    )


@also_inlined
def halfway_score(target: int, first_start: Whole, second_start: Whole) -> Whole:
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
def note_lead(records: Records, row: Whole, first: int, second: int, past_halfway: bool) -> None:
    """Follow the lead. When drama is asked for, call this with the starting score and after every round."""
    notes = records[row, COMEBACK]
    records[row, LEAD_CHANGES] += is_overtaken(notes & _SEAT, first, second)
    at_halfway = notes >> _AT_HALFWAY & _SEAT
    at_halfway += (at_halfway == NOBODY) * past_halfway * last_leader(NOBODY, first, second)
    leaders = at_halfway << _AT_HALFWAY | last_leader(notes & _SEAT, first, second)
    records[row, COMEBACK] = notes >> _HALFWAY << _HALFWAY | leaders


@also_inlined
def note_score(records: Records, row: Whole, first: int, second: int, target: int) -> None:
    """`note_lead` for a plain race, which needs calling only when the score has changed."""
    if not records[row, COMEBACK]:
        records[row, COMEBACK] = halfway_score(target, int32(first), int32(second)) << _HALFWAY
    note_lead(records, row, first, second, max(first, second) >= records[row, COMEBACK] >> _HALFWAY)


@also_inlined
def close_drama_as(records: Records, row: Whole, ending: int) -> None:
    """After the last `note_lead`: leave 1 in COMEBACK if the side that led at halfway lost."""
    at_halfway = records[row, COMEBACK] >> _AT_HALFWAY & _SEAT
    records[row, COMEBACK] = (at_halfway != NOBODY) & (at_halfway + ending == FIRST + SECOND)


@also_inlined
def close_drama(records: Records, row: Whole) -> None:
    """`close_drama_as` for a plain race, which the last leader has won."""
    close_drama_as(records, row, records[row, COMEBACK] & _SEAT)


def record_of(
    scores: Sequence[tuple[int, int]], called: int, race: Race, events: Iterable[int], drama: bool
) -> list[int]:
    """The record of a match that went through `scores`, the starting score first."""
    records = np.array([[*scores[-1], called, len(scores) - 1, 0, 0, *events]])
    if drama:
        for rounds, score in enumerate(scores):
            if not rounds or score != scores[rounds - 1] or rounds == race.halfway_round:
                note_lead(records, 0, *score, max(score) >= race.halfway_score or rounds >= race.halfway_round)
        close_drama_as(records, 0, ending_of(*scores[-1], called))
    return list(records[0].tolist())
