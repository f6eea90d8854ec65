"""The kernel: the readable engine's fast twin. 64 matches advance together, a volley each round."""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64

from volleysim.core.compiled.fastdice import lowest_bit, substream
from volleysim.core.compiled.jit import inlined, kernel
from volleysim.core.compiled.lanes import LANES, lanes_with_bits
from volleysim.core.compiled.records import (
    ALL_ENDED,
    EVENTS,
    FIRST_SCORE,
    LENGTH,
    MAX_STEPS,
    SECOND_SCORE,
    Records,
    close_drama,
    note_score,
)
from volleysim.core.dice import Keys
from volleysim.trolley.kernel.lanes import (
    BORN,
    COINS,
    COUNTS,
    DICE,
    GAIN_SHIFT,
    NARROW_ROWS,
    PLACE_MASK,
    RESULT,
    ROW,
    SCORELINE,
    SIDES,
    WIDE_ROWS,
    WON,
    Narrow,
    Wide,
)
from volleysim.trolley.kernel.volleys import ONE, ZERO, Folded, Stepwise, folded_volleys, stepwise_volleys


class Race(NamedTuple):
    target: int
    first_score: int
    second_score: int
    #: The width of each outcome's count, all of which are packed in one word.
    count_bits: int


@kernel
def play(
    keys: Keys,
    first: int,
    step: int,
    records: Records,
    drama: bool,
    race: Race,
    folded: Folded | None,
    stepwise: Stepwise | None,
) -> int:
    """Play matches `first`, `first + step`, … into `records`, with whichever tables are not None."""
    wide, narrow = np.zeros((WIDE_ROWS, LANES), np.uint64), np.zeros((NARROW_ROWS, LANES), np.uint32)
    # A lane with no match left to play goes on rolling unrecorded, which keeps every loop a fixed length.
    live, ended = ZERO, ~ZERO
    started = rounds = spill_at = 0
    while True:
        while ended:
            lane = lowest_bit(ended)
            ended &= ended - ONE
            if live >> lane & ONE:
                _close_record(records, wide, narrow, lane, rounds, race, drama)
            _restart(narrow, lane, race)
            live = live & ~(ONE << lane) | uint64(started < len(records)) << lane
            if started < len(records):
                wide[DICE, lane] = substream(keys.dice, first + started * step)
                wide[COUNTS, lane], wide[ROW, lane], wide[BORN, lane] = 0, started, rounds
                if stepwise is not None:
                    wide[COINS, lane] = substream(keys.first_coins, first + started * step)
                    wide[COINS + 1, lane] = substream(keys.second_coins, first + started * step)
                if drama:
                    note_score(records, started, race.first_score, race.second_score, race.target)
                started += 1
        if not live:
            return ALL_ENDED
        if rounds == spill_at:
            # No count can overflow, and no match can pass its limit, before the next visit.
            oldest = _spill_counts(records, wide, live, race)
            steps_left = int(np.int64(wide[BORN, oldest])) + MAX_STEPS - rounds
            if steps_left == 0:
                return int(np.int64(wide[ROW, oldest]))
            spill_at += min((1 << race.count_bits) - 1, steps_left)

        if folded is not None:
            if len(folded.layer_starts):
                _note_scorelines(narrow, race)
            folded_volleys(wide, narrow, folded)
        if stepwise is not None:
            _note_scorelines(narrow, race)
            stepwise_volleys(wide, narrow, stepwise)
        _score(wide, narrow)
        ended = lanes_with_bits(narrow[SIDES], WON)
        rounds += 1
        if drama:
            _follow_leads(records, wide, narrow, live, race)


@inlined
def _score(wide: Wide, narrow: Narrow) -> None:
    """Count each lane's result, and score it or swap roles. The casts keep the lanes 32 bits wide."""
    for lane in range(LANES):
        wide[COUNTS, lane] += ONE << (uint64(narrow[RESULT, lane]) & uint64(PLACE_MASK))
    for lane in range(LANES):
        gain, sides = uint32(narrow[RESULT, lane] >> uint32(GAIN_SHIFT)), narrow[SIDES, lane]
        narrow[SIDES, lane] = uint32(sides + gain + gain) if gain else uint32(sides >> uint32(16) | sides << uint32(16))


@inlined
def _note_scorelines(narrow: Narrow, race: Race) -> None:
    """For policies that look at the score. The masks change nothing, but tell LLVM that 32 bits are enough."""
    target, floor = uint32(race.target & 0x7FF), uint32(WON - 2 * race.target)
    for lane in range(LANES):
        sides = uint32(narrow[SIDES, lane] - floor * uint32(0x10001))
        narrow[SCORELINE, lane] = (sides & uint32(0xFFF)) * target + (sides >> uint32(17))


@inlined
def _restart(narrow: Narrow, lane: uint64, race: Race) -> None:
    floor = WON - 2 * race.target
    narrow[SIDES, lane] = (floor + 2 * race.first_score) | (floor + 2 * race.second_score + 1) << 16


@inlined
def _scores(narrow: Narrow, lane: uint64, race: Race) -> tuple[int, int]:
    """By seat. Who has offense is a coin flip, so this shifts where a branch would be mispredicted."""
    sides, floor = np.int64(narrow[SIDES, lane]), WON // 2 - race.target
    first_half = (sides & 1) << 4
    return int((sides >> first_half & 0xFFFF) >> 1) - floor, int((sides >> (first_half ^ 16) & 0xFFFF) >> 1) - floor


@inlined
def _close_record(
    records: Records, wide: Wide, narrow: Narrow, lane: uint64, rounds: int, race: Race, drama: bool
) -> None:
    row = wide[ROW, lane]
    records[row, FIRST_SCORE], records[row, SECOND_SCORE] = _scores(narrow, lane, race)
    records[row, LENGTH] = uint64(rounds) - wide[BORN, lane]
    _unpack_counts(records, row, wide[COUNTS, lane], race)
    if drama:
        close_drama(records, row)


@inlined
def _unpack_counts(records: Records, row: uint64, counts: uint64, race: Race) -> None:
    bits, column = uint64(race.count_bits), uint64(EVENTS)
    while column < uint64(records.shape[1]):
        records[row, column] += np.int32(counts & (ONE << bits) - ONE)
        counts >>= bits
        column += ONE


@inlined
def _spill_counts(records: Records, wide: Wide, live: uint64, race: Race) -> uint64:
    """Move the packed counts to the records. Returns the lane whose match began first."""
    oldest = lowest_bit(live)
    while live:
        lane = lowest_bit(live)
        live &= live - ONE
        _unpack_counts(records, wide[ROW, lane], wide[COUNTS, lane], race)
        wide[COUNTS, lane] = 0
        oldest = lane if wide[ROW, lane] < wide[ROW, oldest] else oldest
    return oldest


@inlined
def _follow_leads(records: Records, wide: Wide, narrow: Narrow, live: uint64, race: Race) -> None:
    while live:
        lane = lowest_bit(live)
        live &= live - ONE
        first, second = _scores(narrow, lane, race)
        note_score(records, wide[ROW, lane], first, second, race.target)
