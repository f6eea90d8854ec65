"""A graph times the pairs of held values that can come up in it, which is only ever made a piece at a time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError
from volleysim.derived.bundles import bundled
from volleysim.derived.exploring import pieces
from volleysim.derived.exploring.holdings import surveyed
from volleysim.derived.exploring.marking import Marks, Shape, numbering
from volleysim.derived.exploring.order import order_of
from volleysim.derived.exploring.pieces import Piece
from volleysim.derived.nodes import END, FINISH, SECRET, Graph, Ints, Numbering

#: The opening, with nothing held.
FIRST_PART = 1
#: Pieces are kept if together they have no more edges than the first. Otherwise each use makes them again.
KEPT_MOVES, MAX_PIECE_MOVES = 40_000_000, 50_000_000
#: A piece has about this many nodes, so that their values stay in the processor's cache.
_PIECE_NODES = 1 << 15


def views_of(graph: Graph, decisions: Numbering) -> Ints:
    """By decision, its view's number."""
    views: Ints = graph.details[decisions.nodes]
    # The other side of a secret choice.
    views[1:] += (decisions.nodes[1:] == decisions.nodes[:-1]) & (decisions.pairs[1:] == decisions.pairs[:-1])
    return views


class Product:
    def __init__(self, graph: Graph, shape: Shape, live: Marks, decisions: Numbering, stand_in: Ints) -> None:
        """`stand_in` is, by node of the graph, the one that stands for it in this shape."""
        self._graph, self.stand_in = graph, stand_in
        survey = surveyed(shape, live, graph.root)
        endings = numbering(shape, live, np.isin(shape.kinds, (END, FINISH)))
        entries, landings = (numbering(shape, marks) for marks in (survey.entries, survey.landings))
        self.numbers = pieces.Numbers(decisions, endings, entries, landings)
        scoreless = abs(graph.points).sum(axis=1) == 0
        self._plan = pieces.PiecePlan(shape, self.numbers, survey.opening, survey.crossing, scoreless)
        self.entry_count, self.landing_count = len(entries.nodes), len(landings.nodes)
        #: The entry at which the match begins.
        self.first_entry = int(entries.at[0, entries.slot_of[graph.root]])
        outcomes = shape.details[endings.nodes] + len(graph.points) * (shape.kinds[endings.nodes] == FINISH)
        following = np.zeros(len(outcomes), np.int32)
        pieces.find_entries(bundled(self._plan), following)
        #: By ending: its outcome, and the entry that follows. An outcome is a row of `points`, or past those a winner.
        self.ends: Ints = np.column_stack([outcomes, following]).astype(np.int32)

        starts = np.searchsorted(survey.changes >> 32, np.arange(len(survey.sizes) + 1)).astype(np.int32)
        self._changes, self._sizes = (starts, survey.changes.astype(np.int32)), survey.sizes
        #: How many edges there are, over all pairs.
        self.moves = int(survey.sizes[:, 1].sum())
        self.is_kept = self.moves <= KEPT_MOVES
        self._shares, self._kept = self._shared_out(FIRST_PART), dict[int, Piece]()

    @cached_property
    def widths(self) -> Ints:
        """By decision, how many options it has."""
        return self._graph.widths[views_of(self._graph, self.numbers.decisions)]

    @cached_property
    def secret(self) -> NDArray[np.intp]:
        """The decisions that are made in secret."""
        return np.flatnonzero((self._graph.kinds == SECRET)[self.numbers.decisions.nodes])

    def parts(self, nodes: Ints, pairs: Ints | int) -> Ints:
        """See `marking.PartLinks`."""
        return 2 * pairs + self._plan.opening[nodes]

    def pieces(self, part: int = FIRST_PART) -> Iterator[Piece]:
        """Those that this part leads to, and maybe more. Each comes after all that it leads to."""
        if self.is_kept or part == FIRST_PART:
            return map(self._piece, range(len(self._shares)))
        return map(self._made, self._shared_out(part))

    def pieces_as_played(self, stirred: NDArray[np.bool_]) -> Iterator[Piece]:
        """The other way round, and only those with a pair that is marked by then. The pair is the last axis."""
        for at in reversed(range(len(self._shares))):
            if stirred[..., self._shares[at] // 2].any():
                yield self._piece(at)

    def _shared_out(self, part: int) -> list[Ints]:
        """The parts that this one leads to, by piece."""
        order = order_of(*self._changes, np.array([part], np.int32))
        may_begin = np.ones(len(order.nodes), bool)
        for first, last in order.loops.tolist():
            may_begin[first + 1 : last] = False
        before = np.cumsum(self._sizes[order.nodes, 0]) - self._sizes[order.nodes, 0]
        firsts = np.flatnonzero(may_begin)[np.unique(before[may_begin] // _PIECE_NODES, return_index=True)[1]]
        return np.split(order.nodes, firsts[1:])

    def _piece(self, at: int) -> Piece:
        piece = self._kept.get(at) or self._made(self._shares[at])
        return self._kept.setdefault(at, piece) if self.is_kept else piece

    def _made(self, parts: Ints) -> Piece:
        nodes, edges = self._sizes[parts].sum(axis=0).tolist()
        if edges > MAX_PIECE_MOVES:
            raise NotSolvableError(
                f"{len(parts):,} pairs of values of table.held lead to one another, with {edges:,} moves among them, "
                f"and the limit is {MAX_PIECE_MOVES:,}.",
                advice="Let the sides hold fewer different things.",
            )
        return pieces.piece_of(self._plan, parts, nodes, edges)
