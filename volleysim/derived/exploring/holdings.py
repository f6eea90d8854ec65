"""Growing the template until it has a child for every held value that can come up at each read."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError, RulesError
from volleysim.derived.bundles import bundled
from volleysim.derived.exploring import marking
from volleysim.derived.exploring.marking import (
    CIRCLING,
    MOVES,
    PAIRS,
    STUCK,
    WAITING,
    Marks,
    PairSearch,
    PartLinks,
    Shape,
)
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


def search_holdings(template: Template) -> tuple[Shape, Marks]:
    """Go as far as play can, have the phases explore the reads that it came to, and go on.

    No edge of the shape leads to a link. The marks are the pairs that can come up at each place.
    """
    reads, pair_of = np.full((1, 1), marking.UNKNOWN, np.int32), np.zeros((1, 1), np.int32)
    shape = _shape_of(template, reads, pair_of, np.zeros((64, 2), np.int32))
    live, counts = np.zeros((shape.places[-1] + 1, 1), np.uint64), np.array([1, 1, 0, 0, -1])
    live[shape.places[template.root], 0] = 1
    first, stuck = np.array([[template.root, 0]], np.int32), np.empty((_ROOM, 2), np.int32)
    search = _spread(template, PairSearch(shape, live, first, stuck, counts))
    while counts[WAITING]:
        shape, template.pairs = search.shape, int(counts[PAIRS])
        readers = np.flatnonzero(shape.kinds == READ).tolist()
        for row, value in np.argwhere(shape.reads == marking.WANTED).tolist():
            shape.reads[row, value] = template.read_with(readers[row], value)
        search = _spread(template, search._replace(shape=_shape_of(template, shape.reads, shape.pair_of, shape.pairs)))
    shape, held = search.shape, len(template.held)
    shape = shape._replace(
        reads=unlinked(shape, shape.reads[: np.count_nonzero(shape.kinds == READ), :held]),
        pair_of=shape.pair_of[:held, :held].copy(),
        pairs=shape.pairs[: counts[PAIRS]],
    )
    return shape, search.live[: shape.places[-1] + 1, : (counts[PAIRS] + 63) // 64].copy()


def _shape_of(template: Template, reads: Ints, pair_of: Ints, pairs: Ints) -> Shape:
    """As the template now stands, with what was found so far."""
    kinds, details, held = np.array(template.kinds, np.uint8), np.array(template.details, np.int32), len(template.held)
    readers, places = np.flatnonzero(kinds == READ), np.cumsum(kinds < LINK, dtype=np.int32) - 1
    details[readers] += 2 * np.arange(len(readers), dtype=np.int32)
    reads, pair_of = _grown(reads, (len(readers), held), marking.UNKNOWN), _grown(pair_of, (held, held), -1)
    starts, children = np.array(template.starts, np.int32), np.array(template.children, np.int32)
    shape = Shape(kinds, details, starts, children, reads, places, pair_of, pairs)
    return shape._replace(children=unlinked(shape, children))


def _spread(template: Template, search: PairSearch) -> PairSearch:
    """Until only the nodes that are stuck still wait."""
    counts, places, stuck, room = search.counts, int(search.shape.places[-1]) + 1, [], 1
    while room:
        if counts[MOVES] > MAX_MOVES or counts[PAIRS] * places > MAX_MARKS:
            raise NotSolvableError(
                f"the {len(template.held):,} values of table.held make more than {MAX_MOVES:,} moves or "
                f"{MAX_MARKS:,} positions (the limits).",
                advice="Let the sides hold fewer different things, such as by fixing their hands.",
            )
        pairs = _grown(search.shape.pairs, (counts[PAIRS] + room, 2), 0)
        search = search._replace(
            shape=search.shape._replace(pairs=pairs),
            live=_grown(search.live, (places, (len(pairs) + 63) // 64), 0),
            waiting=_grown(search.waiting, (counts[WAITING] + room, 2), 0),
        )
        room = marking.spread(bundled(search))
        if counts[CIRCLING] >= 0:
            raise endless_round(template.origins[counts[CIRCLING]])
        stuck.append(search.stuck[: counts[STUCK]].copy())
    counts[WAITING] = sum(map(len, stuck))
    return search._replace(waiting=np.concatenate(stuck))


def edges_of(shape: Shape) -> tuple[Ints, Ints, Ints]:
    """`starts` and `children` with each read's children among them, and which child of its parent each one is."""
    (rows, values), counts = np.nonzero(shape.reads >= 0), np.diff(shape.starts)
    parents = np.append(np.repeat(np.arange(len(counts)), counts), np.flatnonzero(shape.kinds == READ)[rows])
    labels = np.arange(len(shape.children)) - np.repeat(shape.starts[:-1], counts)
    order = np.argsort(parents, kind="stable")
    starts = np.searchsorted(parents[order], np.arange(len(counts) + 1)).astype(np.int32)
    return starts, np.append(shape.children, shape.reads[rows, values])[order], np.append(labels, values)[order]


def surveyed(shape: Shape, live: Marks, root: int) -> PartLinks:
    """Its `changes` are in order, and each stands once."""
    size, (starts, children, _) = len(shape.kinds), edges_of(shape)
    parents = np.repeat(np.arange(size), np.diff(starts))
    opening = np.ones(size, bool)
    opening[order_of(starts, children, children[shape.kinds[parents] == END]).nodes] = False

    crossing, marked = np.isin(shape.kinds, (END, SWAP, WRITE)) | opening, 0
    while marked < (marked := int(crossing.sum())):
        crossing[parents[crossing[children] & (shape.kinds[children] >= LINK)]] = True
    nodes, none = np.flatnonzero(shape.kinds < LINK).astype(np.int32), np.zeros(0, np.int64)
    pair_counts = np.bitwise_count(live).sum(axis=1, dtype=np.int64)[shape.places[nodes]]
    edges = pair_counts * (np.diff(shape.starts) * crossing)[nodes]
    sizes = np.zeros((2 * len(shape.pairs), 2), np.int64)
    survey = PartLinks(shape, live, opening, crossing, 0 * live, 0 * live, sizes, none)
    survey.entries[shape.places[root], 0], changes = 1, []
    for some in np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(np.cumsum(edges) // _ROOM)) + 1):
        room = np.empty(2 * edges[some].sum() + 1, np.int64)
        count = marking.survey_nodes(bundled(survey._replace(changes=room)), nodes[some])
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
