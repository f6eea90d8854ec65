"""The kernels that add records to a tally's arrays. They run after every game's kernel, so their time counts too."""

from typing import Any

import numpy as np
from numpy import int64, uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import also_inlined, inlined, kernel
from volleysim.core.race import DRAW, FIRST, NOBODY, SECOND, Race
from volleysim.core.records import CALLED, FIRST_SCORE, LENGTH, SECOND_SCORE, Records

Counts = NDArray[np.int64]

#: Rows this far apart share a batch, so whole periods can be summed as flat arrays, which LLVM vectorises.
PERIOD = 256
#: This many periods fit in 32-bit sums, unless one match counts something 2**25 times.
_MOST_ROWS = 64 * PERIOD
#: A finish's key is its ending, then the scores of `a` and of `b`, each raised to be positive. No key is 0.
SCORE_BITS = 30
SCORE_OFFSET = 1 << SCORE_BITS - 1
#: The columns of the hash table of finishes. After a power of 2 of rows comes one that counts the keys.
KEY, COUNT = range(2)
_SPREAD = uint64(0x9E3779B97F4A7C15)
# The rows of the scratch array.
_FIRST, _SECOND, _CALLED, _LENGTH, _WINS, _DRAWS = range(6)


@kernel
def count_records(
    records: Records,
    first_match: int,
    step: int,
    a_seat: int,
    race: Race,
    batches: Counts,
    draws: Counts,
    lengths: Counts,
    finishes: Counts,
) -> int:
    """Count some periods of records, and return how many rows that was. It stops at one that has no room, or is odd.

    A batch starts with its matches and its wins, and ends with a record's columns from LENGTH on.
    """
    count, width = min(len(records), _MOST_ROWS), records.shape[1]
    sums, scratch, done = np.zeros(PERIOD * width, np.int32), np.zeros((_DRAWS + 1, PERIOD), np.int32), 0
    keys = np.zeros(PERIOD, np.int64)
    while done < count and has_room(finishes, PERIOD):
        period = records[done : done + PERIOD]
        if not _find_keys(period, a_seat, race, len(lengths), scratch, keys):
            break
        for row in range(len(period)):
            lengths[uint32(scratch[_LENGTH, row])] += 1
            _add_finish(finishes, keys[row], 1)
        for row in range(len(period)):
            scratch[_WINS, row] += keys[row] >> 2 * SCORE_BITS == FIRST
            scratch[_DRAWS, row] += keys[row] >> 2 * SCORE_BITS == DRAW
        cells = period.ravel()
        for cell in range(len(cells)):
            sums[cell] += cells[cell]
        done += len(period)
    for row in range(min(done, PERIOD)):
        number = (first_match + row * step) // 2 % len(batches)
        batch = batches[number]
        batch[0] += (done - row + PERIOD - 1) // PERIOD
        batch[1] += scratch[_WINS, row]
        draws[number] += scratch[_DRAWS, row]
        totals, own = batch[len(batch) - (width - LENGTH) :], sums[row * width + LENGTH :]
        for column in range(len(totals)):
            totals[column] += own[column]
    return done


@kernel
def add_finishes(finishes: Counts, more: Counts) -> None:
    """`more` has a row for each key, with its count. There must be room."""
    for row in range(len(more)):
        _add_finish(finishes, more[row, KEY], more[row, COUNT])


@also_inlined
def has_room(finishes: Counts, keys: int) -> bool:
    """A sparse table seldom has two keys in one place, so the look-up's branch is seldom mispredicted."""
    return bool(16 * finishes[-1, COUNT] + 2 * keys < len(finishes))


@also_inlined
def is_odd(race: Race, first: Any, second: Any, called: Any) -> Any:
    """Whether no match can end so. It takes arrays too."""
    tied = (first == second) & (race.draws == 0)
    short = (first < race.target) & (second < race.target) & (race.round_limit == 0)
    return (first < race.lowest_score) | (second < race.lowest_score) | (tied | short) & (called == NOBODY)


@inlined
def _find_keys(records: Records, a_seat: int, race: Race, lengths: int, scratch: Records, keys: Counts) -> bool:
    """Note each record's length and the key of its finish, and say whether all can be counted."""
    for row in range(len(records)):
        scratch[_FIRST, row], scratch[_SECOND, row] = records[row, FIRST_SCORE], records[row, SECOND_SCORE]
        scratch[_CALLED, row], scratch[_LENGTH, row] = records[row, CALLED], records[row, LENGTH]
    # Apart from the strided reads above, so that LLVM can vectorise it.
    own, other, trouble = scratch[_FIRST + a_seat], scratch[_SECOND - a_seat], False
    for row in range(len(records)):
        a, b, called, length = own[row], other[row], scratch[_CALLED, row], scratch[_LENGTH, row]
        trouble |= is_odd(race, a, b, called) | (uint32(length) >= lengths) | (max(a, b) >= SCORE_OFFSET)
        by_score = FIRST if a > b else SECOND if b > a else DRAW
        by_phase = FIRST + SECOND - called if a_seat and called != DRAW else called
        ending = int64(by_phase if called else by_score)
        keys[row] = (ending << SCORE_BITS | a + SCORE_OFFSET) << SCORE_BITS | b + SCORE_OFFSET
    return not trouble


@inlined
def _add_finish(finishes: Counts, key: int, count: int) -> None:
    mask = uint64(len(finishes) - 2)
    slot = uint64(key) * _SPREAD >> uint64(40) & mask
    while finishes[slot, KEY] != key:
        if finishes[slot, KEY]:
            slot = slot + uint64(1) & mask
        else:
            finishes[slot, KEY] = key
            finishes[-1, COUNT] += 1
    finishes[slot, COUNT] += count
