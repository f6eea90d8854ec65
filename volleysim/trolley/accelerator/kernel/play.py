"""The kernel: the readable engine's fast twin. Many matches advance together, a volley each round."""

import numpy as np
from numpy import uint32, uint64

from volleysim.compiled.fastdice import substream
from volleysim.compiled.jit import inlined, kernel
from volleysim.compiled.vectors import (
    LANES,
    ONE,
    SIGN,
    Narrow,
    Number,
    Wide,
    load,
    marked,
    new_lanes,
    parts,
    store,
    where,
    widened,
)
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
    BORN,
    COINS,
    COUNTS,
    DEFENSE,
    GAIN_SHIFT,
    MATCH,
    NARROW_ROWS,
    OFFENSE,
    PLACE_MASK,
    RESULT,
    SCORELINE,
    STREAM,
    WIDE_ROWS,
    Fused,
    Stepwise,
    fused_volleys,
    stepwise_volleys,
)

#: Once a volley is scored, RESULT is its points, with this bit if they won the match.
_WON = SIGN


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
    narrow[MATCH], narrow[RESULT] = -1, _WON
    started = ended = rounds = spill_at = 0
    while True:
        for lane in marked(narrow[RESULT], _WON):
            if narrow[MATCH, lane] >= 0:
                row, ended = uint32(narrow[MATCH, lane]), ended + 1
                records[row, FIRST_SCORE], records[row, SECOND_SCORE] = _scores(narrow, lane)
                records[row, LENGTH] = np.int32(rounds) - narrow[BORN, lane]
                _unpack_counts(records, row, wide[COUNTS, lane], count_bits)
                if drama:
                    close_drama(records, row)
            narrow[OFFENSE, lane], narrow[DEFENSE, lane] = 2 * race.first_score, 2 * race.second_score + 1
            narrow[SCORELINE, lane], narrow[MATCH, lane] = 2 * race.first_score * race.target + race.second_score, -1
            # A lane with no match left to play goes on rolling unrecorded, since a vector has a fixed length.
            if started < len(records):
                wide[STREAM, lane], wide[COUNTS, lane] = substream(keys.dice, first + started * step), 0
                narrow[MATCH, lane], narrow[BORN, lane] = started, rounds
                records[uint64(started), -1] = 0  # Has the record in the cache by the time that the match ends.
                if stepwise is not None:
                    wide[COINS, lane] = substream(keys.first_coins, first + started * step)
                    wide[COINS + 1, lane] = substream(keys.second_coins, first + started * step)
                if drama:
                    note_score(records, uint32(started), race.first_score, race.second_score, race.target)
                started += 1
        if ended == len(records):
            return ALL_ENDED
        if rounds == spill_at:
            # No count can overflow, and no match can pass its limit, before the next visit.
            oldest = _spill_counts(records, wide, narrow, count_bits)
            steps_left = MAX_STEPS - int(np.int32(np.int32(rounds) - narrow[BORN, oldest]))
            if steps_left == 0:
                return int(np.int64(narrow[MATCH, oldest]))
            spill_at += min((1 << count_bits) - 1, steps_left)

        if fused is not None:
            fused_volleys(wide, narrow, fused)
        if stepwise is not None:
            stepwise_volleys(wide, narrow, stepwise)
        _score(wide, narrow, race.target)
        rounds += 1
        if drama:
            for lane in marked(narrow[RESULT], ~_WON):
                if narrow[MATCH, lane] >= 0:
                    first_score, second_score = _scores(narrow, lane)
                    note_score(records, uint32(narrow[MATCH, lane]), first_score, second_score, race.target)


@inlined
def _score(wide: Wide, narrow: Narrow, target: int) -> None:
    """Count each lane's result, and score it or swap roles."""
    for at in parts():
        result, offense, defense = load(narrow, RESULT, at), load(narrow, OFFENSE, at), load(narrow, DEFENSE, at)
        store(wide, COUNTS, at, load(wide, COUNTS, at) + (ONE << widened(result & PLACE_MASK)))
        gain = result >> GAIN_SHIFT
        scored = offense + 2 * gain
        offense, defense = where(gain > 0, scored, defense), where(gain > 0, defense, offense)
        store(narrow, OFFENSE, at, offense)
        store(narrow, DEFENSE, at, defense)
        store(narrow, SCORELINE, at, offense * target + (defense >> 1))
        store(narrow, RESULT, at, 2 * target - 1 - scored & _WON | gain)


@inlined
def _scores(narrow: Narrow, lane: Number) -> tuple[int, int]:
    """By seat. Who has offense is a coin flip, so this indexes where a branch would be mispredicted."""
    seat = uint64(narrow[OFFENSE, lane] & 1)
    return narrow[seat, lane] >> 1, narrow[seat ^ ONE, lane] >> 1


@inlined
def _unpack_counts(records: Records, row: uint32, counts: uint64, count_bits: int) -> None:
    bits, column = uint64(count_bits), uint64(EVENTS)
    while column < uint64(records.shape[1]):
        records[row, column] += np.int32(counts & (ONE << bits) - ONE)
        counts >>= bits
        column += ONE


@inlined
def _spill_counts(records: Records, wide: Wide, narrow: Narrow, count_bits: int) -> int:
    """Move the packed counts to the records. Returns the lane whose match began first."""
    oldest = 0
    for lane in range(LANES):
        if narrow[MATCH, lane] >= 0:
            _unpack_counts(records, uint32(narrow[MATCH, lane]), wide[COUNTS, lane], count_bits)
            wide[COUNTS, lane] = 0
            oldest = oldest if 0 <= narrow[MATCH, oldest] < narrow[MATCH, lane] else lane
    return oldest
