"""The kernels that find which pairs of held values can come up at each node, and number them."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import lowest_bit
from volleysim.compiled.jit import inlined, kernel
from volleysim.derived.nodes import END, LINK, READ, SECRET, SWAP, Ints, Numbering

#: Axes: node, word. A bit for each pair.
Marks: TypeAlias = NDArray[np.uint64]

#: In `Shape.reads`, for a read that has not been explored. It becomes `WANTED` once play comes to it.
UNKNOWN, WANTED = -1, -2
#: What `resolved` gives where reads and writes go round in circles.
CIRCLE = -3
#: The places of `PairSearch.counts`.
PAIRS, WAITING, STUCK, MOVES, CIRCLING = range(5)
_LONGEST_DETOUR, _MOVES_A_CALL = 1 << 20, 1 << 24


class Shape(NamedTuple):
    """The template's arrays, with each `READ` node's detail as in a `Graph`."""

    kinds: NDArray[np.uint8]
    details: Ints
    starts: Ints
    children: Ints
    reads: Ints
    #: By node that play does not just pass through, its place among those.
    places: Ints
    #: Axes: the numbers of what sides 0 and 1 hold. Their pair, or -1.
    pair_of: Ints
    #: Axes: pair, side.
    pairs: Ints


class PairSearch(NamedTuple):
    shape: Shape
    #: By the node's place, the pairs that can come up there.
    live: Marks
    #: Rows of a node and a pair: those still to be looked at, and those that wait for a read to be explored.
    waiting: Ints
    stuck: Ints
    counts: NDArray[np.int64]


class PartLinks(NamedTuple):
    """How play passes between *parts*. Part `2 * pair + 1` is the opening with that pair, and `2 * pair` the rest."""

    shape: Shape
    live: Marks
    #: By node: whether play never comes to it once a round has ended, and whether its children may be in another part.
    opening: NDArray[np.bool_]
    crossing: NDArray[np.bool_]
    #: By the node's place, the pairs with which a round begins there, and with which play comes from another part.
    entries: Marks
    landings: Marks
    #: By part, its nodes and its edges.
    sizes: NDArray[np.int64]
    #: One part above another that it leads to.
    changes: NDArray[np.int64]


@kernel
def spread(search: PairSearch) -> int:
    """Look at the waiting nodes. Returns 0, or else how many children the one has for which there is no room."""
    shape, live, waiting, stuck, counts = search.shape, search.live, search.waiting, search.stuck, search.counts
    counts[STUCK], pause = 0, counts[MOVES] + _MOVES_A_CALL
    while counts[WAITING]:
        node, pair = waiting[counts[WAITING] - 1, 0], waiting[counts[WAITING] - 1, 1]
        first, last = shape.starts[node], shape.starts[node + 1]
        is_full = last - first > len(shape.pairs) - counts[PAIRS] or last - first > len(waiting) - counts[WAITING]
        if is_full or counts[STUCK] == len(stuck) or counts[MOVES] > pause:
            return last - first or 1
        counts[WAITING] -= 1
        swaps, is_stuck = int64(shape.kinds[node] == SWAP), False
        own, other = shape.pairs[pair, swaps], shape.pairs[pair, 1 - swaps]
        for edge in range(uint64(first), uint64(last)):
            child, held, other_held = resolved(shape, shape.children[edge], own, other)
            if child < 0:
                is_stuck = True
                counts[CIRCLING] = shape.children[edge] if child == CIRCLE else counts[CIRCLING]
                continue
            following = _numbered(shape, counts, held, other_held)
            if _mark(live, shape.places[uint64(child)], following):
                waiting[counts[WAITING], 0], waiting[counts[WAITING], 1] = child, following
                counts[WAITING] += 1
                counts[MOVES] += shape.starts[child + 1] - shape.starts[child]
        if is_stuck:
            stuck[counts[STUCK], 0], stuck[counts[STUCK], 1] = node, pair
            counts[STUCK] += 1
    return 0


@kernel
def survey_nodes(survey: PartLinks, nodes: Ints) -> int:
    """Go through these nodes with each of their pairs. Returns how many changes it noted."""
    shape, live, count = survey.shape, survey.live, 0
    for node in nodes:
        first, last, swaps = shape.starts[node], shape.starts[node + 1], int64(shape.kinds[node] == SWAP)
        for word in range(live.shape[1]):
            bits = live[shape.places[node], word]
            while bits:
                pair = 64 * word + int64(lowest_bit(bits))
                bits, part = bits & bits - uint64(1), 2 * pair + survey.opening[node]
                survey.sizes[part, 0] += 1
                survey.sizes[part, 1] += last - first
                own, other = shape.pairs[pair, swaps], shape.pairs[pair, 1 - swaps]
                for edge in range(first, last if survey.crossing[node] else first):
                    child, held, other_held = resolved(shape, shape.children[edge], own, other)
                    following = shape.pair_of[held, other_held]
                    onward = 2 * following + survey.opening[child]
                    # Noted both ways, a part and its mirror image are solved together, and need no landing.
                    is_mirrored = onward == 2 * shape.pair_of[shape.pairs[pair, 1], shape.pairs[pair, 0]] + (part & 1)
                    if onward != part:
                        survey.changes[count], survey.changes[count + 1] = part << 32 | onward, onward << 32 | part
                        count += 1 + is_mirrored
                    if shape.kinds[node] == END:
                        _mark(survey.entries, shape.places[child], following)
                    elif onward != part and not is_mirrored:
                        _mark(survey.landings, shape.places[child], following)
    return count


@inlined
def resolved(shape: Shape, start: np.int32, own: np.int32, other: np.int32) -> tuple[int64, int64, int64]:
    """The first node from `start` on that play does not just pass through, and what the sides then hold."""
    node, held, other_held = int64(start), int64(own), int64(other)
    for _ in range(_LONGEST_DETOUR):
        kind = shape.kinds[uint64(node)]
        if kind < LINK:
            return node, held, other_held
        detail = int64(shape.details[uint64(node)])
        if kind == READ:
            row, value = uint64(detail >> 1), uint64(other_held if detail & 1 else held)
            node = int64(shape.reads[row, value])
            if node < 0:
                shape.reads[row, value] = WANTED
                return node, held, other_held
        else:
            if kind != LINK:
                held, other_held = (held, detail >> 1) if detail & 1 else (detail >> 1, other_held)
            node = int64(shape.children[uint64(shape.starts[uint64(node)])])
    return int64(CIRCLE), held, other_held


@inlined
def _numbered(shape: Shape, counts: NDArray[np.int64], held: int64, other_held: int64) -> np.int32:
    if shape.pair_of[uint64(held), uint64(other_held)] < 0:
        shape.pair_of[held, other_held] = counts[PAIRS]
        shape.pairs[counts[PAIRS], 0], shape.pairs[counts[PAIRS], 1] = held, other_held
        counts[PAIRS] += 1
    return np.int32(shape.pair_of[uint64(held), uint64(other_held)])


@inlined
def _mark(marks: Marks, place: np.int32, pair: np.int32) -> bool:
    """Returns whether the mark is new."""
    row, word, bit = uint64(place), uint64(pair) >> uint64(6), uint64(1) << (uint64(pair) & uint64(63))
    before = marks[row, word]
    marks[row, word] = before | bit
    return not before & bit


def numbering(shape: Shape, all_marks: Marks, wanted: NDArray[np.bool_] | bool = True, secrets: int = 1) -> Numbering:
    """Of the marks of the `wanted` nodes. A secret choice takes `secrets` numbers."""
    kinds, pair_count = shape.kinds, len(shape.pairs)
    nodes = np.flatnonzero((kinds < LINK) & wanted & (all_marks.max(axis=1) > 0)[shape.places]).astype(np.int32)
    marks = all_marks[shape.places[nodes]]
    spans = np.where(kinds[nodes] == SECRET, secrets, 1)
    count, slots = int(np.bitwise_count(marks).sum(axis=1, dtype=np.int64) @ spans), np.zeros(len(nodes), np.int32)
    _share_slots(marks, slots, np.zeros((len(nodes) + 1, marks.shape[1]), np.uint64), np.zeros(pair_count, np.int32))
    at = np.full((pair_count, slots.max(initial=0) + 1), -1, np.int32)
    found = Numbering(np.zeros(len(kinds), np.int32), at, np.empty(count, np.int32), np.empty(count, np.int32))
    found.slot_of[nodes] = slots
    _count_off(marks, nodes, spans, found)
    return found


@kernel
def _share_slots(marks: Marks, slots: Ints, taken: Marks, lowest_free: Ints) -> None:
    """Give each row the first slot that none of its pairs has taken."""
    for row in range(len(marks)):
        word = 0
        while word < marks.shape[1] and not marks[row, word]:
            word += 1
        if word == marks.shape[1]:
            continue
        first_word, bit = word, lowest_bit(marks[row, word])
        pair = 64 * word + int64(bit)
        while taken[lowest_free[pair], word] >> bit & uint64(1):
            lowest_free[pair] += 1
        slot = int64(lowest_free[pair])
        while word < marks.shape[1]:
            slot, word = (slot + 1, first_word) if taken[slot, word] & marks[row, word] else (slot, word + 1)
        slots[row] = slot
        for word in range(marks.shape[1]):
            taken[slot, word] |= marks[row, word]


@kernel
def _count_off(marks: Marks, nodes: Ints, spans: NDArray[np.int64], found: Numbering) -> None:
    number = 0
    for row in range(len(marks)):
        for word in range(marks.shape[1]):
            bits = marks[row, word]
            while bits:
                pair = 64 * word + int64(lowest_bit(bits))
                bits &= bits - uint64(1)
                found.at[pair, found.slot_of[nodes[row]]] = number
                for _ in range(spans[row]):
                    found.nodes[number], found.pairs[number] = nodes[row], pair
                    number += 1
