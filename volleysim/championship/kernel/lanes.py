"""What the kernel keeps of each match in progress, and what a lane does at the end of an exchange.

A match has a column, its lane, in two arrays: `wide` of 64-bit words and `narrow` of 32-bit numbers. A loop over all
lanes is either arithmetic, which LLVM vectorises, or look-ups, never both. The casts keep the arithmetic 32 bits wide.
"""

from typing import TypeAlias

import numpy as np
from numpy import int32, uint64
from numpy.typing import NDArray

from volleysim.core.compiled.jit import inlined
from volleysim.core.compiled.lanes import LANES

Wide: TypeAlias = NDArray[np.uint64]
Narrow: TypeAlias = NDArray[np.int32]

ZERO, ONE = uint64(0), uint64(1)
SERVE, RECEPTION, PASS, ATTACK, BLOCK = range(5)
EVERY_ROLL = 0b11111

#: The dice's stream and what is left of its word; the record's row; two bits for each skill played; coins by seat.
STREAM, FRACTION, MATCH, PLAYED, COINS = range(5)
WIDE_ROWS = COINS + 2

(
    VALUE,
    SKIPS,  # A bit for each roll that is not to be made. The serve's is set unless a rally is starting.
    ENDING,  # Eight times the value that the exchange ended on, plus its last roll.
    RECEIVER,
    SERVER,
    POINTS,  # A byte each: the two seats' points, exchanges, and rallies won by the server.
    FAILURES,  # A byte for each roll from the reception on: how often it left 0 or below.
    ARMED,  # 0 until the match is first settled. Then one more than what POINTS started again from.
    DICE,
    ENTRY,  # Passed from one loop to the next.
    SCORE,
    HAND,  # From here on there are two rows of each: the receiver's, then the other side's.
) = range(12)
#: A side's place in its table. From there, a byte for each roll from the reception on: the lowest and the highest
#: value on which it may play a card.
PLACE, LOWEST, HIGHEST = HAND + 2, HAND + 4, HAND + 6
NARROW_ROWS = HIGHEST + 2

#: The top bits of the points and the exchanges. The points start high, so that one is set when the set may be over.
NEEDS_SETTLING = 0x80_80_80


@inlined
def end_exchanges(narrow: Narrow, blocks_return: bool) -> None:
    """Count how each exchange ended, and set up the next: a ball for either side, or a serve."""
    # Only a block's ending has the bit 4 set.
    comes_back = int32(4 if blocks_return else 0)
    for lane in range(LANES):
        ending, winner, server = narrow[ENDING, lane], int32(narrow[RECEIVER, lane] ^ 1), narrow[SERVER, lane]
        # These two are all ones or all zeros, because LLVM makes slow work of vectors of booleans.
        stopped = int32(int32(ending - 8) >> 31)
        lost = int32(stopped & int32((ending & comes_back) - 1) >> 31)
        new_server = int32((winner ^ server) & lost)
        counted = int32((winner << 8) - winner + (1 + (1 << 24)) - (new_server << 24))
        narrow[POINTS, lane] += int32((counted & lost) + (1 << 16))
        narrow[FAILURES, lane] += int32((stopped & 1) << (8 * (ending - RECEPTION) & 24))
        narrow[RECEIVER, lane], narrow[SERVER, lane] = winner ^ stopped & 1, server ^ new_server
        narrow[VALUE, lane], narrow[SKIPS, lane] = int32((ending >> 3 ^ stopped) - stopped) & ~lost, lost + 1
