"""What the kernel keeps of each match in progress, and what a lane does at the end of an exchange.

A match has a column, its lane, in two arrays: `wide` of 64-bit words and `narrow` of 32-bit numbers.
"""

from volleysim.core.compiled.jit import inlined
from volleysim.core.compiled.vectors import Narrow, Vector, load, store, where

SERVE, RECEPTION, PASS, ATTACK, BLOCK, ROLL_COUNT = range(6)
EVERY_ROLL = 0b11111

#: The dice's stream and what is left of its word; two bits for each skill played; each seat's coins.
STREAM, FRACTION, PLAYED, COINS, _, WIDE_ROWS = range(6)

(
    MATCH,  # The record's row.
    VALUE,
    SKIPS,  # A bit for each roll that is not to be made. The serve's is set unless a rally is starting.
    RECEIVER,
    SERVER,
    POINTS,  # A byte each: the two seats' points, exchanges, and rallies won by the server.
    FAILURES,  # A byte for each roll from the reception on: how often it left 0 or below.
    ARMED,  # 0 until the match is first settled. Then one more than what POINTS started again from.
    NUMBER,  # The option that is being taken.
    SCORE,
    DEALT,  # Each seat's opening hand.
    _,
    HAND,  # From here on there are two rows of each: the receiver's, then the other side's.
) = range(13)
#: A side's place in its table, which the score and the hands set, and where its choices start at that place.
PLACE, CHOICES, NARROW_ROWS = HAND + 2, HAND + 4, HAND + 6

#: The top bits of the points and the exchanges. The points start high, so that one is set when the set may be over.
NEEDS_SETTLING = 0x80_80_80


@inlined
def end_exchanges(narrow: Narrow, ending: Vector, blocks_return: bool) -> Vector:
    """Count how each exchange ended, set up the next, and return POINTS.

    An `ending` is eight times the value that the exchange ended on, plus its last roll.
    """
    value, roll, receiver = ending >> 3, ending & 7, load(narrow, RECEIVER)
    stopped, winner, server = value <= 0, receiver ^ 1, load(narrow, SERVER)
    lost = stopped & (roll != (BLOCK if blocks_return else ROLL_COUNT))
    scored = (1 << 8 * winner) + where(winner == server, 1 << 24, 0)
    points = load(narrow, POINTS) + (1 << 16) + where(lost, scored, 0)
    store(narrow, POINTS, points)
    store(narrow, FAILURES, load(narrow, FAILURES) + where(stopped, 1 << 8 * (roll - RECEPTION), 0))
    store(narrow, RECEIVER, where(stopped, receiver, winner))
    store(narrow, SERVER, where(lost, winner, server))
    store(narrow, VALUE, where(lost, 0, where(stopped, 0 - value, value)))
    store(narrow, SKIPS, where(lost, 0, 1 << SERVE))
    return points
