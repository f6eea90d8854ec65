"""The one kernel for every phased game: 64 matches walk the graph together.

A throw, a choice from a table and a look at the score are all the same step, with no branch:

    child = children[first + lookups[base + the dice + (cell & mask)]]

The lanes take such steps side by side, so that their waits for memory overlap, until each comes to a node that changes
the table or needs a coin. Those are then dealt with one lane at a time.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint32, uint64
from numpy.typing import NDArray

from volleysim.core.compiled.fastdice import WORD_CAPACITY, chance, next_word, split, substream
from volleysim.core.compiled.jit import inlined, kernel
from volleysim.core.compiled.records import (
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
from volleysim.core.compiled.vectors import LANES
from volleysim.core.dice import Keys
from volleysim.core.race import Race
from volleysim.phases.nodes import COUNT, END, OTHER_CHOICE, OTHER_POINTS, POINTS, SECRET, SWAP, Floats, Ints

#: The columns of a node. BASE is two, by the seat that is side 0.
FIRST, OUTCOMES, BASE, _, MASK, KIND, DETAIL, COLUMNS = range(8)
#: Set on a child that is not a plain step.
SLOW = 1 << 31
#: A round that stops for so many slow nodes, or takes 64 times as many steps, is taken to be endless.
MAX_STOPS = 200_000

# The columns of a lane. SCORE and COINS are two each, by seat. SPENT is the outcomes drawn from the word so far.
_NODE, _SEAT, _CELL, _STREAM, _FRACTION, _SPENT, _ROW, _STOPS, _SCORE, _, _COINS, _, _LANE_COLUMNS = range(13)
_ZERO, _ONE, _SLOW = uint64(0), uint64(1), uint64(SLOW)

Lane = NDArray[np.uint64]


class Tables(NamedTuple):
    nodes: NDArray[np.uint32]
    children: NDArray[np.uint32]
    #: Each throw's ordered outcomes, each row of `Graph.branches`, and both seats' rows.
    lookups: Ints
    chances: Floats
    #: For choices that need a coin. Axes: seat, decision.
    bases: Ints
    #: By decision.
    masks: Ints
    widths: Ints
    ends: Ints
    root: int


@kernel
def play(keys: Keys, first: int, step: int, records: Records, drama: bool, race: Race, tables: Tables) -> int:
    """Play matches `first`, `first + step`, … into `records`. Returns `ALL_ENDED`, or the row of one that did not."""
    lanes, live, walking = np.zeros((LANES, _LANE_COLUMNS), np.uint64), np.arange(LANES), np.zeros(LANES, np.uint64)
    count = started = min(LANES, len(records))
    for at in range(count):
        _start(lanes[at], keys, first + at * step, at, records, drama, race, tables)
    while count:
        at = 0
        while at < count:
            lane = lanes[live[at]]
            row = int64(lane[_ROW])
            if _slow_nodes(lane, records, drama, race, tables):
                if lane[_STOPS] > MAX_STOPS or records[row, LENGTH] > MAX_STEPS:
                    return int(row)
                records[row, FIRST_SCORE], records[row, SECOND_SCORE] = lane[_SCORE], lane[_SCORE + 1]
                if drama:
                    close_drama(records, row)
                if started < len(records):
                    _start(lane, keys, first + started * step, started, records, drama, race, tables)
                    started += 1
                else:
                    count -= 1
                    live[at] = live[count]
            else:
                walking[at] = live[at]
                at += 1
        _plain_steps(lanes, walking, count, tables)
    return ALL_ENDED


@inlined
def _start(
    lane: Lane, keys: Keys, match: int, row: int, records: Records, drama: bool, race: Race, tables: Tables
) -> None:
    lane[_STREAM], lane[_FRACTION] = next_word(substream(keys.dice, match))
    lane[_COINS], lane[_COINS + 1] = substream(keys.first_coins, match), substream(keys.second_coins, match)
    lane[_NODE], lane[_SEAT], lane[_SPENT], lane[_ROW], lane[_STOPS] = uint64(tables.root) | _SLOW, 0, 1, row, 0
    lane[_SCORE], lane[_SCORE + 1] = race.first_score, race.second_score
    if drama:
        note_score(records, row, race.first_score, race.second_score, race.target)


@inlined
def _plain_steps(lanes: NDArray[np.uint64], walking: NDArray[np.uint64], count: int, tables: Tables) -> None:
    for _ in range(LANES):
        left = _ZERO
        for at in range(count):
            number = walking[at]
            node, spent = tables.nodes[lanes[number, _NODE]], lanes[number, _SPENT]
            outcomes = uint64(node[OUTCOMES])
            if spent * outcomes > WORD_CAPACITY:
                lanes[number, _STREAM], lanes[number, _FRACTION] = next_word(lanes[number, _STREAM])
                spent = _ONE
            dice, lanes[number, _FRACTION] = split(lanes[number, _FRACTION], outcomes)
            place = (
                uint64(node[uint64(BASE) + lanes[number, _SEAT]]) + dice + (lanes[number, _CELL] & uint64(node[MASK]))
            )
            child = uint64(tables.children[uint32(node[FIRST] + tables.lookups[place])])
            lanes[number, _NODE], lanes[number, _SPENT], walking[left] = child, spent * outcomes, number
            left += uint64(child < _SLOW)
        count = int(left)
        if not count:
            return


@inlined
def _slow_nodes(lane: Lane, records: Records, drama: bool, race: Race, tables: Tables) -> bool:
    """Take a lane on to its next plain step. Returns whether its match is over, or has gone on too long."""
    at, row, seat = lane[_NODE], lane[_ROW], lane[_SEAT]
    while True:
        lane[_STOPS] += _ONE
        if lane[_STOPS] > MAX_STOPS:
            return True
        if at < _SLOW:
            lane[_NODE], lane[_SEAT], lane[_CELL] = at, seat, _cell(lane, seat, race)
            return False
        node, option = tables.nodes[at - _SLOW], 0
        kind, detail = node[KIND], node[DETAIL]
        if kind == COUNT:
            records[row, uint64(EVENTS) + uint64(detail)] += 1
        elif kind == SWAP:
            seat ^= _ONE
        elif kind == END:
            lane[uint64(_SCORE) + seat] += uint64(tables.ends[detail, POINTS])
            lane[uint64(_SCORE + 1) - seat] += uint64(tables.ends[detail, OTHER_POINTS])
            first, second = int64(lane[_SCORE]), int64(lane[_SCORE + 1])
            records[row, LENGTH] += 1
            lane[_STOPS] = 0
            if drama:
                note_score(records, row, first, second, race.target)
            won = (max(first, second) >= race.target) & (abs(first - second) >= race.win_by)
            if won or records[row, LENGTH] > MAX_STEPS:
                return True
            if lane[_SPENT] > _ONE:  # Each round starts on a fresh word.
                lane[_STREAM], lane[_FRACTION] = next_word(lane[_STREAM])
                lane[_SPENT] = _ONE
        elif kind <= SECRET:
            cell = _cell(lane, seat, race)
            for side in range(2 if kind == SECRET else 1):
                decider = seat ^ uint64(side + (kind == OTHER_CHOICE))
                option = option * tables.widths[detail + side] + _chosen(lane, decider, detail + side, cell, tables)
        at = uint64(tables.children[node[FIRST] + uint32(option)])


@inlined
def _cell(lane: Lane, seat: uint64, race: Race) -> uint64:
    own, other = int64(lane[uint64(_SCORE) + seat]), int64(lane[uint64(_SCORE + 1) - seat])
    excess = max(min(own, other) - (race.target - 1), 0)
    return uint64((own - excess) * (race.target + race.win_by - 1) + other - excess)


@inlined
def _chosen(lane: Lane, seat: uint64, decision: int, cell: uint64, tables: Tables) -> int:
    number = tables.lookups[uint64(tables.bases[seat, decision]) + (cell & uint64(tables.masks[decision]))]
    if number >= 0:
        return int(number)
    lane[uint64(_COINS) + seat], word = next_word(lane[uint64(_COINS) + seat])
    coin, chosen = chance(word), 0
    for option in range(tables.widths[decision]):
        share = tables.chances[uint32(option - 1 - number)]
        chosen = option if (share > 0) & (coin >= 0) else chosen
        coin -= share
    return chosen
