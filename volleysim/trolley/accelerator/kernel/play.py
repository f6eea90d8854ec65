"""The kernel: the readable engine's fast twin. 64 matches advance together, a volley each round."""

import numpy as np
from numpy import uint64

from volleysim.compiled.fastdice import lowest_bit, substream
from volleysim.compiled.jit import inlined, kernel
from volleysim.compiled.vectors import ONE, ZERO, Narrow, Wide, lanes_of, load, new_lanes, store, where, widened
from volleysim.core.dice import Keys
from volleysim.core.race import Race
from volleysim.core.records import (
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
from volleysim.trolley.accelerator.kernel.volleys import (
    COINS,
    COUNTS,
    GAIN_SHIFT,
    PLACE_MASK,
    STREAM,
    WIDE_ROWS,
    Fused,
    Stepwise,
    fused_volleys,
    stepwise_volleys,
)

#: The 32-bit rows of the lanes: each role's doubled score plus its seat, the record's row, and the match's first round.
OFFENSE, DEFENSE, MATCH, BORN, NARROW_ROWS = range(5)


@kernel
def play(
    keys: Keys,
    first: int,
    step: int,
    records: Records,
    drama: bool,
    race: Race,
    count_bits: int,
    fused: Fused | None,
    stepwise: Stepwise | None,
) -> int:
    """Play matches `first`, `first + step`, … into `records`, with whichever tables are not None.

    All of a match's counts are packed in one word, `count_bits` for each. Returns `ALL_ENDED`, or the row of a match
    that did not.
    """
    wide, narrow = new_lanes(WIDE_ROWS, np.uint64), new_lanes(NARROW_ROWS, np.int32)
    # A lane with no match left to play goes on rolling unrecorded, since a vector has a fixed length.
    live, ended = ZERO, ~ZERO
    # Two groups of lanes take turns, so that one's matches are ended and started while the other's look-ups arrive.
    resting = new_lanes(WIDE_ROWS, np.uint64), new_lanes(NARROW_ROWS, np.int32), live, ended, 0, 0
    started = rounds = spill_at = 0
    while True:
        while ended:
            lane = lowest_bit(ended)
            ended &= ended - ONE
            if live >> lane & ONE:
                row = np.uint32(narrow[MATCH, lane])
                records[row, FIRST_SCORE], records[row, SECOND_SCORE] = _scores(narrow, lane)
                records[row, LENGTH] = np.int32(rounds) - narrow[BORN, lane]
                _unpack_counts(records, row, wide[COUNTS, lane], count_bits)
                if drama:
                    close_drama(records, row)
            narrow[OFFENSE, lane], narrow[DEFENSE, lane] = 2 * race.first_score, 2 * race.second_score + 1
            live = live & ~(ONE << lane) | uint64(started < len(records)) << lane
            if started < len(records):
                wide[STREAM, lane], wide[COUNTS, lane] = substream(keys.dice, first + started * step), 0
                narrow[MATCH, lane], narrow[BORN, lane] = started, rounds
                records[uint64(started), -1] = 0  # Has the record in the cache by the time that the match ends.
                if stepwise is not None:
                    wide[COINS, lane] = substream(keys.first_coins, first + started * step)
                    wide[COINS + 1, lane] = substream(keys.second_coins, first + started * step)
                if drama:
                    note_score(records, np.uint32(started), race.first_score, race.second_score, race.target)
                started += 1
        if not live | resting[2]:
            return ALL_ENDED
        if live and rounds == spill_at:
            # No count can overflow, and no match can pass its limit, before the next visit.
            oldest = _spill_counts(records, wide, narrow, live, count_bits)
            steps_left = MAX_STEPS - int(np.int32(np.int32(rounds) - narrow[BORN, oldest]))
            if steps_left == 0:
                return int(np.int64(narrow[MATCH, oldest]))
            spill_at += min((1 << count_bits) - 1, steps_left)

        offense, defense = load(narrow, OFFENSE), load(narrow, DEFENSE)
        scoreline = offense * race.target + (defense >> 1)
        if fused is not None:
            result = fused_volleys(wide, scoreline, fused)
        if stepwise is not None:
            result = stepwise_volleys(wide, scoreline, offense & 1 != 0, stepwise)
        store(wide, COUNTS, load(wide, COUNTS) + (ONE << widened(result & PLACE_MASK)))
        gain = result >> GAIN_SHIFT
        scored = offense + 2 * gain
        store(narrow, OFFENSE, where(gain > 0, scored, defense))
        store(narrow, DEFENSE, where(gain > 0, defense, offense))
        ended, rounds = lanes_of(scored >= 2 * race.target), rounds + 1

        leading = live & lanes_of(gain > 0) if drama else ZERO
        while leading:
            lane = lowest_bit(leading)
            leading &= leading - ONE
            first_score, second_score = _scores(narrow, lane)
            note_score(records, np.uint32(narrow[MATCH, lane]), first_score, second_score, race.target)
        (wide, narrow, live, ended, rounds, spill_at), resting = resting, (wide, narrow, live, ended, rounds, spill_at)


@inlined
def _scores(narrow: Narrow, lane: uint64) -> tuple[int, int]:
    """By seat. Who has offense is a coin flip, so this indexes where a branch would be mispredicted."""
    seat = uint64(narrow[OFFENSE, lane] & 1)
    return narrow[seat, lane] >> 1, narrow[seat ^ ONE, lane] >> 1


@inlined
def _unpack_counts(records: Records, row: np.uint32, counts: uint64, count_bits: int) -> None:
    bits, column = uint64(count_bits), uint64(EVENTS)
    while column < uint64(records.shape[1]):
        records[row, column] += np.int32(counts & (ONE << bits) - ONE)
        counts >>= bits
        column += ONE


@inlined
def _spill_counts(records: Records, wide: Wide, narrow: Narrow, live: uint64, count_bits: int) -> uint64:
    """Move the packed counts to the records. Returns the lane whose match began first."""
    oldest = lowest_bit(live)
    while live:
        lane = lowest_bit(live)
        live &= live - ONE
        _unpack_counts(records, np.uint32(narrow[MATCH, lane]), wide[COUNTS, lane], count_bits)
        wide[COUNTS, lane] = 0
        oldest = lane if narrow[MATCH, lane] < narrow[MATCH, oldest] else oldest
    return oldest
