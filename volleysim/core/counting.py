"""The kernel that adds records to a tally's arrays. It runs after every game's kernel, so its time counts as much."""

import numpy as np
from numpy import int32, uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel
from volleysim.core.records import FIRST_SCORE, LENGTH, SECOND_SCORE, Records

Counts = NDArray[np.int64]
Scratch = NDArray[np.int32]

#: Rows this far apart share a batch, so whole periods can be summed as flat arrays, which LLVM vectorises.
PERIOD = 256
#: This many periods fit in 32-bit sums, unless one match counts something 2**25 times.
_MOST_ROWS = 64 * PERIOD
# The rows of the scratch array.
_FIRST, _SECOND, _LENGTH, _FINISH, _WINS = range(5)


@kernel
def count_records(
    records: Records,
    first_match: int,
    step: int,
    a_seat: int,
    target: int,
    batches: Counts,
    lengths: Counts,
    finishes: Counts,
) -> int:
    """Count some periods of records, and return how many rows that was. It stops at one that has no room.

    A batch starts with its matches and its wins, and ends with a record's columns from LENGTH on.
    """
    count, width = min(len(records), _MOST_ROWS), records.shape[1]
    sums, scratch, done = np.zeros(PERIOD * width, np.int32), np.zeros((_WINS + 1, PERIOD), np.int32), 0
    while done < count:
        period = records[done : done + PERIOD]
        if not _find_places(period, a_seat, target, len(lengths), finishes, scratch):
            break
        _add_one_at(lengths, scratch[_LENGTH], len(period))
        _add_one_at(finishes.ravel(), scratch[_FINISH], len(period))
        for row in range(len(period)):
            scratch[_WINS, row] += int32(scratch[_FINISH, row] - finishes[0].size) >> 31 & 1
        cells = period.ravel()
        for cell in range(len(cells)):
            sums[cell] += cells[cell]
        done += len(period)
    for row in range(min(done, PERIOD)):
        batch = batches[(first_match + row * step) // 2 % len(batches)]
        batch[0] += (done - row + PERIOD - 1) // PERIOD
        batch[1] += scratch[_WINS, row]
        totals, own = batch[len(batch) - (width - LENGTH) :], sums[row * width + LENGTH :]
        for column in range(len(totals)):
            totals[column] += own[column]
    return done


@inlined
def _find_places(records: Records, a_seat: int, target: int, lengths: int, finishes: Counts, scratch: Scratch) -> bool:
    """Note each record's length and its flat index in `finishes`, and say whether all have room."""
    for row in range(len(records)):
        first, second, length = records[row, FIRST_SCORE], records[row, SECOND_SCORE], records[row, LENGTH]
        scratch[_FIRST, row], scratch[_SECOND, row], scratch[_LENGTH, row] = first, second, length
    # Apart from the strided reads above, and cast to 32 bits throughout, so that LLVM takes eight rows at a time.
    losers, excesses, outside = int32(finishes.shape[1]), int32(finishes.shape[2]), int32(0)
    for row in range(len(records)):
        first, second, length = scratch[_FIRST, row], scratch[_SECOND, row], scratch[_LENGTH, row]
        loser = min(first, second)
        excess = int32(max(first, second) - max(int32(loser + 1), int32(target)))
        room = int32(lengths - 1 - length) | int32(losers - 1 - loser) | int32(excesses - 1 - excess)
        outside = int32(outside | int32(room | length | loser | excess))
        a_lost = int32(int32(first - second) >> 31 ^ -a_seat)
        scratch[_FINISH, row] = int32(int32(a_lost & losers) + loser) * excesses + excess
    return bool(outside >= 0)


@inlined
def _add_one_at(counts: Counts, places: Scratch, size: int) -> None:
    # Four places are read before any is written, as some processors hold a load until earlier stores have addresses.
    for at in range(size // 4):
        four = places[uint64(4 * at) :]
        for place in four[0], four[1], four[2], four[3]:
            counts[uint32(place)] += 1
    for place in places[size - size % 4 : size]:
        counts[uint32(place)] += 1
