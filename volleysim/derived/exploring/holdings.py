"""Growing the template until it has a child for every held value that can come up at each read."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError, RulesError
from volleysim.derived.exploring import marking
from volleysim.derived.exploring.marking import CIRCLING, MOVES, PAIRS, STUCK, WAITING, Marks, Shape, Survey
from volleysim.derived.exploring.order import order_of
from volleysim.derived.exploring.template import Template
from volleysim.derived.nodes import END, LINK, READ, SWAP, WRITE, Ints
from volleysim.phases.table import Call

T = TypeVar("T", bound=np.generic)

#: The most edges, over all pairs of held values, and the most pairs times nodes.
MAX_MOVES, MAX_MARKS = 700_000_000, 2_500_000_000
#: The kernel returns once so many nodes are stuck, or after so many edges that may lead to another part.
_ROOM = 1 << 20


def endless_round(call: Call) -> RulesError:
    return RulesError(
        f"a round could never end: from the phase {call!r}, no dice and no choices lead to table.end_round()."
    )


class HeldSearch:
    """Goes as far as it can, has the phases explore the reads that it came to, and goes on."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._reads, self._pair_of = np.full((1, 1), marking.UNKNOWN, np.int32), np.zeros((1, 1), np.int32)
        self._pairs = np.zeros((64, 2), np.int32)
        lists = np.zeros((1, 2), np.int32), np.empty((_ROOM, 2), np.int32)
        self._search = marking.Search(np.zeros((1, 1), np.uint64), *lists, counts=np.array([1, 0, 0, 0, -1]))

    def run(self) -> tuple[Shape, Marks]:
        """No edge of the shape leads to a link. The marks are the pairs that can come up at each place."""
        template, shape = self._template, self._shape()
        self._search.live[shape.places[template.root], 0] = 1
        stuck = self._spread(shape, np.array([[template.root, 0]], np.int32))
        while len(stuck):
            template.pairs = int(self._search.counts[PAIRS])
            readers = np.flatnonzero(shape.kinds == READ).tolist()
            for row, value in np.argwhere(self._reads == marking.WANTED).tolist():
                self._reads[row, value] = template.read_with(readers[row], value)
            shape = self._shape()
            stuck = self._spread(shape, stuck)
        count, held, rows = self._search.counts[PAIRS], len(template.held), np.count_nonzero(shape.kinds == READ)
        shape = shape._replace(
            reads=unlinked(shape, self._reads[:rows, :held]),
            pair_of=self._pair_of[:held, :held].copy(),
            pairs=self._pairs[:count],
        )
        return shape, self._search.live[: shape.places[-1] + 1, : (count + 63) // 64].copy()

    def _shape(self) -> Shape:
        template, held = self._template, len(self._template.held)
        kinds, details = np.array(template.kinds, np.uint8), np.array(template.details, np.int32)
        readers, places = np.flatnonzero(kinds == READ), np.cumsum(kinds < LINK, dtype=np.int32) - 1
        details[readers] += 2 * np.arange(len(readers), dtype=np.int32)
        self._reads = _grown(self._reads, (len(readers), held), marking.UNKNOWN)
        self._pair_of = _grown(self._pair_of, (held, held), -1)
        edges = np.array(template.starts, np.int32), np.array(template.children, np.int32)
        shape = Shape(kinds, details, *edges, self._reads, places, self._pair_of, self._pairs)
        return self._with_room(shape._replace(children=unlinked(shape, shape.children)), 0)

    def _spread(self, shape: Shape, waiting: Ints) -> Ints:
        """From these nodes and pairs. Returns those that are stuck."""
        counts, stuck, wanted = self._search.counts, [], 1
        self._search, counts[WAITING] = self._search._replace(waiting=waiting), len(waiting)
        while wanted:
            shape = self._with_room(shape, wanted)
            wanted = marking.spread(shape, self._search)
            if counts[CIRCLING] >= 0:
                raise endless_round(self._template.origins[counts[CIRCLING]])
            stuck.append(self._search.stuck[: counts[STUCK]].copy())
        return np.concatenate(stuck)

    def _with_room(self, shape: Shape, children: int) -> Shape:
        """For a node with so many children."""
        search, places = self._search, int(shape.places[-1]) + 1
        if search.counts[MOVES] > MAX_MOVES or search.counts[PAIRS] * places > MAX_MARKS:
            raise NotSolvableError(
                f"the {len(self._template.held):,} values of table.held make more than {MAX_MOVES:,} moves or "
                f"{MAX_MARKS:,} positions (the limits).",
                advice="Let the sides hold fewer different things, such as by fixing their hands.",
            )
        self._pairs = _grown(self._pairs, (search.counts[PAIRS] + children, 2), 0)
        self._search = search._replace(
            live=_grown(search.live, (places, (len(self._pairs) + 63) // 64), 0),
            waiting=_grown(search.waiting, (search.counts[WAITING] + children, 2), 0),
        )
        return shape._replace(pairs=self._pairs)


def edges_of(shape: Shape) -> tuple[Ints, Ints, Ints]:
    """`starts` and `children` with each read's children among them, and which child of its parent each one is."""
    (rows, values), counts = np.nonzero(shape.reads >= 0), np.diff(shape.starts)
    parents = np.append(np.repeat(np.arange(len(counts)), counts), np.flatnonzero(shape.kinds == READ)[rows])
    labels, order = (
        np.arange(len(shape.children)) - np.repeat(shape.starts[:-1], counts),
        np.argsort(parents, kind="stable"),
    )
    starts = np.searchsorted(parents[order], np.arange(len(counts) + 1)).astype(np.int32)
    return starts, np.append(shape.children, shape.reads[rows, values])[order], np.append(labels, values)[order]


def surveyed(shape: Shape, live: Marks, root: int) -> Survey:
    """Its `changes` are in order, and each stands once."""
    size, (starts, children, _) = len(shape.kinds), edges_of(shape)
    parents = np.repeat(np.arange(size), np.diff(starts))
    opening = np.ones(size, bool)
    opening[order_of(starts, children, children[shape.kinds[parents] == END]).nodes] = False

    crossing, marked = np.isin(shape.kinds, (END, SWAP, WRITE)) | opening, 0
    while marked < (marked := int(crossing.sum())):
        crossing[parents[crossing[children] & (shape.kinds[children] >= LINK)]] = True
    nodes, none = np.flatnonzero(shape.kinds < LINK).astype(np.int32), np.zeros(0, np.int64)
    edges = (
        np.bitwise_count(live).sum(axis=1, dtype=np.int64)[shape.places[nodes]]
        * np.diff(shape.starts)[nodes]
        * crossing[nodes]
    )
    survey = Survey(opening, crossing, 0 * live, 0 * live, np.zeros((2 * len(shape.pairs), 2), np.int64), none)
    survey.entries[shape.places[root], 0], changes = 1, []
    for some in np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(np.cumsum(edges) // _ROOM)) + 1):
        room = np.empty(2 * edges[some].sum() + 1, np.int64)
        count = marking.survey_nodes(shape, live, nodes[some], survey._replace(changes=room))
        changes.append(_distinct(room[:count]))
    return survey._replace(changes=_distinct(np.concatenate(changes)))


def _distinct(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """As `np.unique`, which hashes, and is many times slower where most are distinct."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]


def unlinked(shape: Shape, nodes: Ints) -> Ints:
    """Each link replaced by the node that it leads to. -1 stays, and so does a link that only leads in circles."""
    onward = np.append(np.arange(len(shape.kinds)), -1).astype(np.int32)
    links = np.flatnonzero(shape.kinds == LINK)
    onward[links] = shape.children[shape.starts[links]]
    for _ in range(len(links).bit_length()):
        onward[links] = onward[onward[links]]
    return onward[nodes]


def _grown(array: NDArray[T], shape: tuple[int, ...], fill: int) -> NDArray[T]:
    """At least this large. An axis that is too short gains half as much again, so that it seldom is."""
    more = [(0, size + size // 2 - had if size > had else 0) for had, size in zip(array.shape, shape, strict=True)]
    return np.pad(array, more, constant_values=fill) if any(after for _, after in more) else array
