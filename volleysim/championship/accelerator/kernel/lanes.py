"""What the kernel keeps of each match in progress, and what a lane does at the end of an exchange.

A match has a column, its lane, in two arrays: `wide` of 64-bit words and `narrow` of 32-bit numbers.
"""

from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import Narrow, Vector, load, store

SERVE, RECEPTION, PASS, ATTACK, BLOCK, ROLL_COUNT = range(6)

#: The 64-bit rows: the dice's stream and what is left of its word; each seat's coins; and each seat's place in its
#: table, which the score and the hands set, the second seat's in the high half.
STREAM, FRACTION, COINS, _, PLACES, WIDE_ROWS = range(6)

(
    MATCH,  # The record's row, or -1.
    BALL,
    SERVING,  # Not 0 when a rally is starting.
    RECEIVER,
    SERVER,
    POINTS,  # A byte each: the two seats' points, exchanges, and rallies won by the server.
    FAILURES,  # A byte for each roll from the reception on: how often it left 0 or below.
    ARMED,  # 0 until the match is first settled. Then one more than what POINTS started again from.
    NUMBER,  # The option that is being taken.
    INDEX,  # This and the next are for a look-up.
    OFFSET,
    SCORE,
    HAND,  # From here on there is a row for each seat.
) = range(13)
#: The opening hand, and where the choices start at the seat's place.
DEALT, CHOICES, NARROW_ROWS = HAND + 2, HAND + 4, HAND + 6

#: BALL has a bit for each roll that is not to be made, above that the last roll made, and above that the value.
#: It is 0 when a rally is starting.
EVERY_ROLL, ROLL_SHIFT, VALUE_SHIFT = 0b11111, 5, 8

#: The top bits of the points and the exchanges. The points start high, so that one is set when the set may be over.
NEEDS_SETTLING = 0x80_80_80


@inlined
def end_exchanges(narrow: Narrow, at: int, ball: Vector, blocks_return: bool) -> None:
    """In one part of the lanes, count how each exchange ended, and set up the next."""
    value, roll, receiver = ball >> VALUE_SHIFT, ball >> ROLL_SHIFT & 7, load(narrow, RECEIVER, at)
    # These two are all ones or all zeros, because without AVX-512 LLVM makes slow work of vectors of booleans.
    stopped = value - 1 >> 31
    lost = stopped & roll - (BLOCK if blocks_return else ROLL_COUNT) >> 31
    winner, server = receiver ^ 1, load(narrow, SERVER, at)
    scored = (1 << 8 * winner) + ((receiver ^ server) << 24)
    store(narrow, POINTS, at, load(narrow, POINTS, at) + (1 << 16) + (scored & lost))
    store(narrow, FAILURES, at, load(narrow, FAILURES, at) + ((stopped & 1) << (8 * (roll - RECEPTION) & 24)))
    store(narrow, RECEIVER, at, winner ^ stopped & 1)
    store(narrow, SERVER, at, server ^ (winner ^ server) & lost)
    store(narrow, SERVING, at, lost)
    store(narrow, BALL, at, ((value ^ stopped) - stopped << VALUE_SHIFT | 1 << SERVE) & (lost ^ -1))
