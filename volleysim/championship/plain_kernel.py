"""The kernel for matches in which no card is played. One word and three look-ups make a whole exchange."""

from typing import Any, NamedTuple

import numpy as np
from numpy import int64, uint32, uint64
from numpy.typing import NDArray

from volleysim.championship.counters import (
    MAYBE_OVER,
    ONE,
    SETTLE_EVERY,
    ZERO,
    Race,
    armed_at,
    is_endless,
    open_record,
    settle,
)
from volleysim.core.fastdice import GAMMA, lowest_bit, mix, split_in_halves, substream
from volleysim.core.jit import inlined, kernel
from volleysim.core.lanes import LANES, lanes_with_bits
from volleysim.core.records import ALL_ENDED, Records

#: What the end of an exchange does: the counters to add, and the state that it leaves.
STEP = np.dtype([("counts", "u8"), ("state", "u4")], align=True)
#: A state packs the turn (who receives and who served, as the first of its steps), whether a serve is due, and the ball.
SERVING_BIT, BALL_SHIFT = 14, 15

# The rows of the two arrays that have a column for each lane.
_STREAM, _COUNTS, _STEP_COUNTS, _ARMED, _MATCH = range(5)
_STATE, _FIRST_DICE, _LAST_DICE, _POINTS = range(4)


class PlainTables(NamedTuple):
    #: Axis: turn plus ending.
    steps: NDArray[Any]
    opening_state: int
    #: Axis: a reception's dice, and after those a serve's die with them. Their worth, as the start of a row of `endings`.
    totals: NDArray[np.uint32]
    #: Axes, flattened: the value after the reception, and the three dice of the pass, attack and block.
    endings: NDArray[np.uint16]
    #: How many outcomes a reception has, and those three dice.
    reception_outcomes: int
    last_outcomes: int


@kernel
def play(tables: PlainTables, race: Race, key: uint64, first: int, step: int, records: Records, drama: bool) -> int:
    """Play matches `first`, `first + step`, … into `records`. Returns `ALL_ENDED`, or the row of one that did not."""
    wide, narrow = np.zeros((5, LANES), np.uint64), np.zeros((4, LANES), np.uint32)
    opening = armed_at(race, race.first_start, race.second_start, drama)
    # A lane with no match left to play goes on rolling unrecorded, which keeps every loop a fixed length.
    live, free, started, rounds = ZERO, ~ZERO, 0, 0
    while True:
        while free and started < len(records):
            lane = lowest_bit(free)
            free, live = free & free - ONE, live | ONE << lane
            wide[_STREAM, lane], wide[_MATCH, lane] = substream(key, first + started * step), started
            wide[_COUNTS, lane] = wide[_ARMED, lane] = opening
            narrow[_STATE, lane] = tables.opening_state
            open_record(race, records, uint64(started), drama)
            started += 1
        if not live:
            return ALL_ENDED
        _exchange(tables, wide, narrow)
        rounds += 1
        due = live & lanes_with_bits(narrow[_POINTS], MAYBE_OVER) if rounds % SETTLE_EVERY else live
        while due:
            lane = lowest_bit(due)
            due &= due - ONE
            row = wide[_MATCH, lane]
            armed = settle(race, records, row, wide[_COUNTS, lane] - wide[_ARMED, lane], drama)
            if armed:
                wide[_COUNTS, lane] = wide[_ARMED, lane] = armed
                if is_endless(race, records, row):
                    return int64(row)  # type: ignore[return-value]
            else:
                free, live = free | ONE << lane, live ^ ONE << lane


@inlined
def _exchange(tables: PlainTables, wide: NDArray[np.uint64], narrow: NDArray[np.uint32]) -> None:
    """One exchange in every lane, with its serve if it has one."""
    receiving, last = uint64(tables.reception_outcomes), uint32(tables.last_outcomes)
    serving = uint64(len(tables.totals)) - receiving
    # Kept apart from the look-ups, so that LLVM can vectorise it.
    for lane in range(LANES):
        wide[_STREAM, lane] += GAMMA
        state = uint64(narrow[_STATE, lane])
        serves = state >> uint64(SERVING_BIT) & ONE
        first_dice, fraction = split_in_halves(mix(wide[_STREAM, lane]), serving if serves else receiving)
        narrow[_FIRST_DICE, lane] = first_dice + (receiving if serves else ZERO)
        # Each point of the ball takes a row off the value. This wraps below 0, and back once the total is added.
        narrow[_LAST_DICE, lane] = split_in_halves(fraction, last)[0] - (state >> uint64(BALL_SHIFT))
    for lane in range(LANES):
        ending = tables.endings[uint32(tables.totals[narrow[_FIRST_DICE, lane]] + narrow[_LAST_DICE, lane])]
        step = tables.steps[uint32(narrow[_STATE, lane] & uint32((1 << SERVING_BIT) - 1)) + ending]
        narrow[_STATE, lane], wide[_STEP_COUNTS, lane] = step["state"], step["counts"]
    for lane in range(LANES):
        wide[_COUNTS, lane] += wide[_STEP_COUNTS, lane]
        narrow[_POINTS, lane] = wide[_COUNTS, lane]
