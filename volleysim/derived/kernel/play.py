"""The one kernel for every phased game: 64 matches walk the graph together.

A throw, a choice from a table and a look at the score are all the same plain step, which the lanes take as a vector:

    child = children[first + lookups[base + the dice + (the cell, if it matters)]]

A lane waits when it comes to a change to the table. Once all are waiting, the changes are made as a vector too. Only
counts, coins and the ends of matches are dealt with a lane at a time.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import WORD_CAPACITY, chance, lowest_bit, next_word, substream
from volleysim.compiled.jit import inlined, kernel
from volleysim.compiled.vectors import (
    LANES,
    ONE,
    ZERO,
    Narrow,
    Vector,
    Wide,
    gather,
    lanes_of,
    load,
    narrowed,
    new_lanes,
    split_all,
    store,
    where,
)
from volleysim.core.dice import Keys
from volleysim.core.race import Race
from volleysim.core.records import (
    ALL_ENDED,
    FIRST_SCORE,
    LENGTH,
    MAX_STEPS,
    SECOND_SCORE,
    Records,
    close_drama,
    note_score,
)
from volleysim.derived.nodes import OTHER_CHOICE, SECRET, Floats, Ints

#: A change is packed as side 0's points, side 1's, whether the sides then swap, and whether a round ends.
POINT_BITS, SWAPS, ENDS = 14, 1 << 28, 1 << 29
#: A round that waits so many times, or takes 64 times as many steps, is taken to be endless.
MAX_WAITS = 200_000

# SPENT is the outcomes drawn from the word so far, and COINS is two rows, by seat.
_STREAM, _FRACTION, _SPENT, _COINS, _, _WIDE_ROWS = range(6)
# NODE is negative, as -1 - node, while it waits. SEAT is side 0's, and the scores are by side.
_NODE, _SEAT, _OWN, _OTHER, _ROUNDS, _WAITS, _ROW, _CELL, _SPARE, _NARROW_ROWS = range(10)
_HALF, _POINTS = uint64(32), (1 << POINT_BITS) - 1


class Tables(NamedTuple):
    """The last node is for lanes with nothing to do."""

    #: By node. A plain step's outcomes, above where its children start. A change, above the node that follows it.
    nodes: NDArray[np.uint64]
    #: Axes, flattened: node, the seat that is side 0. Twice a plain step's base, plus 1 if the cell matters.
    #: For a change, the column of the event that it counts, or 0. For a choice that may need a coin, negative.
    bases: Ints
    children: Ints
    #: Each throw's ordered outcomes, each row of `Graph.branches`, and both seats' rows.
    lookups: Ints
    #: The rest is for choices that may need a coin. By node:
    kinds: NDArray[np.uint8]
    decisions: Ints
    starts: Ints
    #: Axes: seat, decision. As in `bases`.
    decision_bases: Ints
    widths: Ints
    #: Each mix's running totals.
    chances: Floats
    root: int


@kernel
def play(keys: Keys, first: int, step: int, records: Records, drama: bool, race: Race, tables: Tables) -> int:
    """Play matches `first`, `first + step`, … into `records`. Returns `ALL_ENDED`, or the row of one that did not."""
    wide, narrow = new_lanes(_WIDE_ROWS, np.uint64), new_lanes(_NARROW_ROWS, np.int32)
    live, due, started, idle = ZERO, ~ZERO, 0, len(tables.nodes) - 1
    while True:
        while due:
            lane = lowest_bit(due)
            due &= due - ONE
            if live >> lane & ONE and not _close_record(records, narrow, lane, drama, race):
                return int(narrow[_ROW, lane])
            live = live & ~(ONE << lane) | uint64(started < len(records)) << lane
            narrow[_NODE, lane] = -1 - (tables.root if started < len(records) else idle)
            if started < len(records):
                _start(wide, narrow, lane, keys, first + started * step, race)
                narrow[_ROW, lane] = started
                if drama:
                    note_score(records, started, race.first_score, race.second_score, race.target)
                started += 1
        if not live:
            return ALL_ENDED
        _plain_steps(wide, narrow, race, tables)
        due = live & _changes(wide, narrow, records, live, drama, race, tables)


@inlined
def _start(wide: Wide, narrow: Narrow, lane: uint64, keys: Keys, match: int, race: Race) -> None:
    wide[_STREAM, lane], wide[_FRACTION, lane] = next_word(substream(keys.dice, match))
    wide[_COINS, lane], wide[_COINS + 1, lane] = substream(keys.first_coins, match), substream(keys.second_coins, match)
    wide[_SPENT, lane], narrow[_OWN, lane], narrow[_OTHER, lane] = 1, race.first_score, race.second_score
    narrow[_SEAT, lane] = narrow[_ROUNDS, lane] = narrow[_WAITS, lane] = 0


@inlined
def _close_record(records: Records, narrow: Narrow, lane: uint64, drama: bool, race: Race) -> bool:
    """Returns whether the match ended, and was not given up on."""
    row, (first, second) = narrow[_ROW, lane], _by_seat(narrow, lane)
    records[row, FIRST_SCORE], records[row, SECOND_SCORE], records[row, LENGTH] = first, second, narrow[_ROUNDS, lane]
    if drama:
        close_drama(records, row)
    return bool(narrow[_WAITS, lane] <= MAX_WAITS and narrow[_ROUNDS, lane] <= MAX_STEPS)


@inlined
def _by_seat(narrow: Narrow, lane: uint64) -> tuple[int, int]:
    seat = narrow[_SEAT, lane]
    return narrow[_OWN + seat, lane], narrow[_OTHER - seat, lane]


@inlined
def _plain_steps(wide: Wide, narrow: Narrow, race: Race, tables: Tables) -> None:
    own, other = load(narrow, _OWN), load(narrow, _OTHER)
    excess = where(own < other, own, other) - (race.target - 1)
    excess = where(excess > 0, excess, 0)
    store(narrow, _CELL, (own - excess) * (race.target + race.win_by - 1) + other - excess)
    for _ in range(LANES):
        node = load(narrow, _NODE)
        if not lanes_of(node >= 0):
            return
        at = where(node >= 0, node, len(tables.nodes) - 1)
        packed, base = gather(tables.nodes, at), gather(tables.bases, at + at + load(narrow, _SEAT))
        outcomes = packed >> _HALF
        overdrawn = load(wide, _SPENT) * outcomes > WORD_CAPACITY
        if lanes_of(overdrawn):
            _fresh_words(wide, overdrawn)
        store(wide, _SPENT, load(wide, _SPENT) * outcomes)
        dice, fraction = split_all(load(wide, _FRACTION), narrowed(outcomes))
        store(wide, _FRACTION, fraction)
        option = gather(tables.lookups, (base >> 1) + dice + (base & 1) * load(narrow, _CELL))
        store(narrow, _NODE, where(node >= 0, gather(tables.children, narrowed(packed) + option), node))


@inlined
def _fresh_words(wide: Wide, wanted: Vector) -> None:
    stream, word = next_word(load(wide, _STREAM))
    store(wide, _STREAM, where(wanted, stream, load(wide, _STREAM)))
    store(wide, _FRACTION, where(wanted, word, load(wide, _FRACTION)))
    store(wide, _SPENT, where(wanted, ONE, load(wide, _SPENT)))


@inlined
def _changes(
    wide: Wide, narrow: Narrow, records: Records, live: uint64, drama: bool, race: Race, tables: Tables
) -> uint64:
    """Move the waiting lanes on. Returns those whose match is over, or has gone on too long."""
    node = load(narrow, _NODE)
    at = where(node < 0, node ^ -1, len(tables.nodes) - 1)
    packed, column, waiting = gather(tables.nodes, at), gather(tables.bases, at + at), at < len(tables.nodes) - 1
    change = where(waiting, narrowed(packed >> _HALF), 0)
    store(narrow, _NODE, where(waiting, narrowed(packed), node))
    store(narrow, _SPARE, column)
    lanes = live & lanes_of(column > 0)
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - ONE
        records[uint32(narrow[_ROW, lane]), uint32(narrow[_SPARE, lane])] += 1
    lanes = live & lanes_of(column < 0)
    while lanes:
        _choose(wide, narrow, lowest_bit(lanes), tables)
        lanes &= lanes - ONE

    own, other = load(narrow, _OWN) + (change & _POINTS), load(narrow, _OTHER) + (change >> POINT_BITS & _POINTS)
    swaps, ends = change & SWAPS != 0, change & ENDS != 0
    store(narrow, _OWN, where(swaps, other, own))
    store(narrow, _OTHER, where(swaps, own, other))
    store(narrow, _SEAT, load(narrow, _SEAT) ^ change >> 2 * POINT_BITS & 1)
    rounds, waits = load(narrow, _ROUNDS) + (change >> 2 * POINT_BITS + 1), where(ends, 0, load(narrow, _WAITS) + 1)
    store(narrow, _ROUNDS, rounds)
    store(narrow, _WAITS, waits)
    _fresh_words(wide, ends & (load(wide, _SPENT) > ONE))  # Each round starts on a fresh word.
    lanes = live & lanes_of(ends) if drama else ZERO
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - ONE
        first, second = _by_seat(narrow, lane)
        note_score(records, narrow[_ROW, lane], first, second, race.target)
    won = (own >= race.target) & (own - other >= race.win_by) | (other >= race.target) & (other - own >= race.win_by)
    return lanes_of(won | (rounds > MAX_STEPS) | (waits > MAX_WAITS))


@inlined
def _choose(wide: Wide, narrow: Narrow, lane: uint64, tables: Tables) -> None:
    """A choice that may need a coin, or both sides' secret ones."""
    node, option = uint32(-1 - narrow[_SPARE, lane]), 0
    for side in range(2 if tables.kinds[node] == SECRET else 1):
        seat, decision = (
            uint64(narrow[_SEAT, lane] ^ side + (tables.kinds[node] == OTHER_CHOICE)),
            uint32(tables.decisions[node] + side),
        )
        base = tables.decision_bases[seat, decision]
        chosen = number = int64(tables.lookups[uint32((base >> 1) + (base & 1) * narrow[_CELL, lane])])
        if number < 0:
            wide[uint64(_COINS) + seat, lane], word = next_word(wide[uint64(_COINS) + seat, lane])
            # The coin picks the first option whose total is above it.
            coin, chosen, size = chance(word), int64(0), tables.widths[decision]
            while size > 1:
                half = size >> 1
                chosen += half * (tables.chances[uint64(chosen + half - 2 - number)] <= coin)
                size -= half
        option = option * tables.widths[decision] + chosen
    narrow[_NODE, lane] = tables.children[uint32(tables.starts[node] + option)]
