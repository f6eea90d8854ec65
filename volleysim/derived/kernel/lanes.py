"""What the kernel keeps of each match in progress, and the tables that it reads.

A lane's *state* says what it waits for. It is a PLACE and a DETAIL, which the tables hold as the halves of one word.

    waits for   PLACE                                  DETAIL                         its run
    a throw     a register, and where its run starts   how many ways the dice fall    a landing for each
    a change    the same, and CHANGING                 the points, SWAPS and ENDS     as below
    a choice    the same, and CHOOSING                 twice its slot, plus the side  a landing for each option
    the rest    WALKING, and the node

A landing is a row of `states`, from which the register's value picks the next state. So a look at the score or at what
a side holds, or several choices that need no coin, cost no more than the step before them. A row is cut short where
the rest of it would all be alike, which keeps the table in the processor's cache.

While others throw, a lane that waits for something else throws no dice, and the first entry of its run leads back to
its own state.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.vectors import SIGN
from volleysim.core.race import Race
from volleysim.derived.exploring.cells import ScoreGrid
from volleysim.derived.nodes import Floats, Graph, Ints

CHANGING, CHOOSING, WALKING = SIGN, 1 << 30, 1 << 29
REGISTER_SHIFT = 27
START_MASK = (1 << REGISTER_SHIFT) - 1
#: A landing is where its row starts and, above that, the logarithm of its length.
LENGTH_SHIFT = 26
ROW_MASK = (1 << LENGTH_SHIFT) - 1
POINT_BITS, SWAPS, ENDS = 15, 1 << 30, SIGN
#: After its own entry, a change's run has its landing, where the row of the event that it counts starts, and likewise
#: a row of the lanes with its new value.
AFTER, EVENT, ROW, VALUE = range(1, 5)
#: In SPENT, when the next throw needs a fresh word.
USED_UP = 0xFFFF_FFFF
UNSURE = 255

#: The 64-bit rows: the dice's stream, the rest of its word, and one less than the ways to fall that were drawn from
#: that; each seat's coins; and the state.
STREAM, FRACTION, SPENT, COINS, _, STATE, WIDE_ROWS = range(7)

(
    # The registers. Scores that are played alike share a LAYER.
    NOTHING,
    LAYER,
    HELD,
    OTHER_HELD,
    PLACE,  # This and the next are copies of the halves of STATE.
    DETAIL,
    SEAT,  # Side 0's.
    SCORE,
    OTHER_SCORE,
    ROUNDS,
    CELL,
    CALLED_AS,  # Minus the record's CALLED.
    MATCH,  # The record's row, or -1.
    DUE,  # Negative if the match may be over, or its lead is to be followed.
    ENTRY,  # Of its run, by which the lane is to go on. While it chooses, an option or a mix.
    INDEX,  # This and the next two are passed from one loop to the next.
    OFFSET,
    PAIR,
    SEEN_MATCH,  # This and the next are MATCH and ROUNDS as they were a long while ago.
    SEEN_ROUNDS,
    NARROW_ROWS,
) = range(21)


class Steps(NamedTuple):
    """The graph and what needs no coin, fused. Two nodes follow the graph's: one to end on, and one to idle on."""

    #: By node. Then the landings' rows.
    states: NDArray[np.uint64]
    #: By node, itself. Then the runs.
    runs: Ints
    #: The same in half the room, for runs with no register. Empty if there are too many nodes for that.
    short_runs: NDArray[np.uint16]
    #: The landing of every change, or -1.
    only_after: int
    #: Axes, flattened: cell, side 0's seat. Empty if there is only one layer.
    layers: Ints
    #: Whether anything looks at the cell, and whether a side ever holds anything.
    scored: bool
    holds: bool
    #: Whether a round may need more than one word.
    overdraws: bool


class Throws(NamedTuple):
    """For walking a throw: its child is `places[ranks[dice + first_rank] + first_place]`."""

    #: Axes: throw; and its ways to fall, first rank and first place.
    parts: Ints
    ranks: Ints
    places: Ints


class SeatStrategies(NamedTuple):
    """Both seats' strategies."""

    #: 1 if the seats play differently. Otherwise `rows` and `columns` have only the first seat.
    seat_bit: int
    #: Axes, flattened: what side 0 holds, and side 1. Where that pair's slots start in `rows`.
    pair_starts: Ints
    held_count: int
    #: Axes: node, side. Only at a secret choice do the sides' slots differ.
    slot_of: Ints
    #: Axes, flattened: pair, slot, seat; and cell, seat. The sum of the two is a place in `numbers`.
    rows: Ints
    columns: Ints
    #: An option, or `-1 - n` for mix `n`.
    numbers: Ints
    #: Each mix's running totals in turn, and where each starts.
    totals: Floats
    mix_starts: Ints
    #: Axes, flattened: mix, and a coin's first `coin_bits`. The option that all such coins pick, or `UNSURE`.
    sure_options: NDArray[np.uint8]
    coin_bits: int


class Tables(NamedTuple):
    graph: Graph
    steps: Steps
    throws: Throws
    choices: SeatStrategies


class MatchFrame(NamedTuple):
    race: Race
    grid: ScoreGrid
    first_cell: int
    first_layer: int
    #: No match is over before a side has this score, or this many rounds are played.
    last_score: int
    last_round: int
    halfway_score: int
    halfway_round: int
