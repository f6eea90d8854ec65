"""What the kernel keeps of each match in progress, and what a lane does at the end of an exchange.

A match has a column, its lane, in two arrays: `wide` of 64-bit words and `narrow` of 32-bit numbers.
"""

from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import Narrow, Vector, load, store, where

SERVE, RECEPTION, PASS, ATTACK, BLOCK, ROLL_COUNT = range(6)

#: The 64-bit rows: the dice's stream and what is left of its word; each seat's coins; and each seat's place in its
#: table, which the score and the hands set, the second seat's in the high half.
STREAM, FRACTION, COINS, _, PLACES, WIDE_ROWS = range(6)

(
    MATCH,  # The record's row.
    BALL,
    RECEIVER,
    SERVER,
    POINTS,  # A byte each: the two seats' points, exchanges, and rallies won by the server.
    FAILURES,  # A byte for each roll from the reception on: how often it left 0 or below.
    ARMED,  # 0 until the match is first settled. Then one more than what POINTS started again from.
    NUMBER,  # The option that is being taken.
    SCORE,
    HAND,  # From here on there is a row for each seat.
) = range(10)
#: The opening hand, and where the choices start at the seat's place.
DEALT, CHOICES, NARROW_ROWS = HAND + 2, HAND + 4, HAND + 6

#: BALL has a bit for each roll that is not to be made, above that the last roll made, and above that the value.
#: It is 0 when a rally is starting.
EVERY_ROLL, ROLL_SHIFT, VALUE_SHIFT = 0b11111, 5, 8

#: The top bits of the points and the exchanges. The points start high, so that one is set when the set may be over.
NEEDS_SETTLING = 0x80_80_80


@inlined
def end_exchanges(narrow: Narrow, ball: Vector, blocks_return: bool) -> Vector:
    """Count how each exchange ended, set up the next, and return POINTS."""
    value, roll, receiver = ball >> VALUE_SHIFT, ball >> ROLL_SHIFT & 7, load(narrow, RECEIVER)
    stopped, winner, server = value <= 0, receiver ^ 1, load(narrow, SERVER)
    lost = stopped & (roll != (BLOCK if blocks_return else ROLL_COUNT))
    scored = (1 << 8 * winner) + where(winner == server, 1 << 24, 0)
    points = load(narrow, POINTS) + (1 << 16) + where(lost, scored, 0)
    store(narrow, POINTS, points)
    store(narrow, FAILURES, load(narrow, FAILURES) + where(stopped, 1 << 8 * (roll - RECEPTION), 0))
    store(narrow, RECEIVER, where(stopped, receiver, winner))
    store(narrow, SERVER, where(lost, winner, server))
    store(narrow, BALL, where(lost, 0, where(stopped, 0 - value, value) << VALUE_SHIFT | 1 << SERVE))
    return points
