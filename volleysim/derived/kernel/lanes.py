"""What the kernel keeps of each match in progress, and the tables that it reads.

A lane's *state* says what it waits for. It is a PLACE and a DETAIL, which the tables hold as the halves of one word.

    waits for   PLACE                                  DETAIL
    a throw     a register, and the start of its run   how many ways the dice can fall
    a change    CHANGING, a register, and the node     each side's points, SWAPS and ENDS
    a choice    CHOOSING, and the node                 twice the node's slot, plus the side
    the rest    WALKING, and the node

A throw leads to `states[runs[start + dice] + register]`. So a look at the score, a run of choices that need no coin, or
a look at what a side holds costs nothing more than the throw before it. A lane that waits for something else throws
no dice, and its node's own entry of `runs` leads back to its state.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.vectors import SIGN
from volleysim.core.race import Race
from volleysim.derived.exploring.cells import Grid
from volleysim.derived.nodes import Floats, Graph, Ints

CHANGING, CHOOSING, WALKING = SIGN, 1 << 30, 1 << 29
REGISTER_SHIFT = 27
START_MASK = (1 << REGISTER_SHIFT) - 1
POINT_BITS, SWAPS, ENDS = 15, 1 << 30, SIGN

#: The 64-bit rows: the dice's stream, the rest of its word, and one less than the ways to fall that were drawn from
#: that; each seat's coins; and the state that a throw led to.
STREAM, FRACTION, SPENT, COINS, _, FOUND, WIDE_ROWS = range(7)

(
    # The registers. Scores that are played alike share a LAYER.
    NOTHING,
    LAYER,
    HELD,
    OTHER_HELD,
    PLACE,
    DETAIL,
    SEAT,  # Side 0's.
    SCORE,
    OTHER_SCORE,
    ROUNDS,
    CELL,
    CALLED_AS,  # Minus the record's CALLED.
    MATCH,  # The record's row, or -1.
    DUE,  # Negative if the match may be over, or its lead is to be followed.
    INDEX,  # This and the next are passed from one loop to the next.
    OFFSET,
    SEEN_MATCH,  # This and the next are MATCH and ROUNDS as they were a long while ago.
    SEEN_ROUNDS,
    NARROW_ROWS,
) = range(19)


class Steps(NamedTuple):
    """The graph and what needs no coin, fused. Two nodes follow the graph's: one to end on, and one to idle on."""

    #: By node; then by node again, for walking it; then for each register, by landing and the register's value.
    states: NDArray[np.uint64]
    #: By node, itself. Then each throw's run, which follows the entry for walking that throw.
    runs: Ints
    #: By node. What its change leads to, as in `runs`, and the event that it counts plus 1, or 0.
    afters: Ints
    events: Ints
    #: The node that follows every change, or -1.
    only_after: int
    #: Axes, flattened: cell, side 0's seat. Empty if there is only one layer.
    layers: Ints
    #: Whether anything looks at the cell, and whether a side ever holds anything.
    scored: bool
    holds: bool


class Throws(NamedTuple):
    """For walking a throw: its child is `places[ranks[dice + first_rank] + first_place]`."""

    #: Axes: throw; and its ways to fall, first rank and first place.
    parts: Ints
    ranks: Ints
    places: Ints


class Choices(NamedTuple):
    """Both seats' strategies."""

    pair_of: Ints
    slot_of: Ints
    decisions: Ints
    #: Axes: seat, decision or cell. Their sum is a place in `numbers`.
    rows: Ints
    columns: Ints
    numbers: Ints
    #: Each mix's running totals. Beside them, the first option that a coin in each equal share of [0, 1) can pick.
    totals: Floats
    guides: Ints


class Tables(NamedTuple):
    graph: Graph
    steps: Steps
    throws: Throws
    choices: Choices


class Rules(NamedTuple):
    race: Race
    grid: Grid
    first_cell: int
    first_layer: int
    #: No match is over before a side has this score, or this many rounds are played.
    last_score: int
    last_round: int
    halfway_score: int
    halfway_round: int
