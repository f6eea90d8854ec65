"""A game's graph, with all that ties it to the phases. It holds under any race that the phases do not read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError
from volleysim.derived.exploring import pieces
from volleysim.derived.exploring.holdings import HeldSearch, endless_round, surveyed
from volleysim.derived.exploring.marking import Marks, numbering
from volleysim.derived.exploring.order import order_of
from volleysim.derived.exploring.pieces import Piece
from volleysim.derived.exploring.template import Template
from volleysim.derived.nodes import END, FINISH, LINK, SECRET, Graph, Ints, Numbering
from volleysim.phases.table import Call, outcomes_of

#: The opening, with nothing held.
FIRST_PART = 1
#: A piece has about this many nodes, so that their values stay in the processor's cache.
_PIECE_NODES = 1 << 15
#: Pieces are kept if together they have no more edges than this. Otherwise each use makes them again.
KEPT_MOVES = 40_000_000
MAX_PIECE_MOVES = 50_000_000


class Explored:
    def __init__(self, template: Template) -> None:
        shape, live = HeldSearch(template).run()
        survey = surveyed(shape, live, template.root)
        self.template, self.throws = template, list(template.throws)
        self.decisions, self.held = template.decisions, template.held
        #: Axes: pair, side. The numbers in `held`. `pair_of` is the other way round, and -1 where there is none.
        self.pairs, self.pair_of = shape.pairs, shape.pair_of
        self._shape, self._opening, self._sizes = shape, survey.opening, survey.sizes
        weights = [np.bincount(places, list(outcomes_of(throw).values())) for throw, places in self.throws]
        #: Its `branches` are left to a `Space`.
        self.graph = Graph(
            *shape[:5],
            weights=np.concatenate([*weights, np.zeros(0)]),
            weight_starts=np.cumsum([0, *map(len, weights)]).astype(np.int32),
            branches=np.zeros((0, 1), np.int32),
            points=np.array(list(template.points), np.int32).reshape(-1, 2),
            widths=np.array([len(view.options) for view in self.decisions], np.int32),
            root=template.root,
        )

        nodes = np.flatnonzero(shape.kinds < LINK).astype(np.int32)
        kinds = shape.kinds[nodes]

        def numbered(marks: Marks, wanted: NDArray[np.bool_] | bool = True, secrets: int = 1) -> Numbering:
            rows = np.flatnonzero(marks.any(axis=1) & wanted)
            return numbering(shape.kinds, nodes[rows], marks[rows], len(self.pairs), secrets)

        #: By node, whether it can come up.
        self.live = np.isin(np.arange(len(shape.kinds)), nodes[live.any(axis=1)])
        self.decision_numbers = numbered(live, kinds <= SECRET, secrets=2)
        endings = numbered(live, (kinds == END) | (kinds == FINISH))
        self.numbers = pieces.Numbers(
            self.decision_numbers, endings, numbered(survey.entries), numbered(survey.landings)
        )
        #: The entry at which the match begins.
        self.first_entry = int(self.numbers.entries.at[0, self.numbers.entries.slot_of[template.root]])
        outcomes = shape.details[endings.nodes] + len(self.graph.points) * (shape.kinds[endings.nodes] == FINISH)
        entries = np.zeros(len(outcomes), np.int32)
        pieces.find_entries(shape, self.numbers, entries)
        #: By ending: its outcome, and the entry that follows. An outcome is a row of `points`, or past those a winner.
        self.ends: Ints = np.column_stack([outcomes, entries]).astype(np.int32)

        starts = np.searchsorted(survey.changes >> 32, np.arange(len(survey.sizes) + 1)).astype(np.int32)
        self._changes = starts, survey.changes.astype(np.int32)
        #: How many edges there are over all pairs, and how many of them lie on loops.
        self.moves, self.looping_moves = int(self._sizes[:, 1].sum()), 0
        self._shares = self._shared_out(FIRST_PART)
        self._kept = list(map(self._piece, self._shares)) if self.moves <= KEPT_MOVES else []
        #: A node at which the sides could choose to play on for ever without scoring, or -1.
        self.stall = max(map(self._checked, self.pieces()))

    def origin(self, node: int) -> Call:
        return self.template.origins[node]

    @property
    def entry_count(self) -> int:
        return len(self.numbers.entries.nodes)

    @property
    def decision_nodes(self) -> Ints:
        return self.decision_numbers.nodes

    @cached_property
    def decision_views(self) -> Ints:
        """By decision, its number in `decisions`."""
        nodes, pairs = self.decision_numbers.nodes, self.decision_numbers.pairs
        views: Ints = self.graph.details[nodes]
        views[1:] += (nodes[1:] == nodes[:-1]) & (pairs[1:] == pairs[:-1])  # The other side of a secret choice.
        return views

    @property
    def decision_held(self) -> Ints:
        """Axes: decision, side."""
        return self.pairs[self.decision_numbers.pairs]

    @cached_property
    def widths(self) -> Ints:
        """By decision, how many options it has."""
        return self.graph.widths[self.decision_views]

    def decision_at(self, node: int, pair: int, side: int) -> int:
        first = int(self.decision_numbers.at[pair, self.decision_numbers.slot_of[node]])
        return first + side if self.graph.kinds[node] == SECRET else first

    def parts(self, nodes: Ints | int, pairs: Ints | int) -> Ints:
        """See `marking.Survey`."""
        return 2 * pairs + self._opening[nodes]  # type: ignore[return-value]

    def pieces(self, part: int = FIRST_PART) -> Iterator[Piece]:
        """Those that this part leads to, and maybe more. Each comes after all that it leads to."""
        return iter(self._kept) if self._kept else map(self._piece, self._shared_out(part))

    def pieces_as_played(self, stirred: NDArray[np.bool_]) -> Iterator[Piece]:
        """The other way round, and only those with a pair that is marked by then. The pair is the last axis."""
        for at in reversed(range(len(self._shares))):
            if stirred[..., self._shares[at] // 2].any():
                yield self._kept[at] if self._kept else self._piece(self._shares[at])

    def _shared_out(self, part: int) -> list[Ints]:
        """The parts that this one leads to, by piece."""
        order = order_of(*self._changes, np.array([part], np.int32))
        may_begin = np.ones(len(order.nodes), bool)
        for first, last in order.loops.tolist():
            may_begin[first + 1 : last] = False
        before = np.cumsum(self._sizes[order.nodes, 0]) - self._sizes[order.nodes, 0]
        firsts = np.flatnonzero(may_begin)[np.unique(before[may_begin] // _PIECE_NODES, return_index=True)[1]]
        return np.split(order.nodes, firsts[1:])

    def _piece(self, parts: Ints) -> Piece:
        size = self._sizes[parts].sum(axis=0)
        if size[1] > MAX_PIECE_MOVES:
            raise NotSolvableError(
                f"{len(parts):,} pairs of values of table.held lead to one another, with {size[1]:,} moves among "
                f"them, and the limit is {MAX_PIECE_MOVES:,}.",
                advice="Let the sides hold fewer different things.",
            )
        return pieces.piece_of(self._shape, self.numbers, self._opening, ~self.graph.points.any(axis=1), parts, size)

    def _checked(self, piece: Piece) -> int:
        """Raises if a round could never end. Returns a node at which play could stall, or -1."""
        self.looping_moves += int(np.diff(piece.starts[piece.loops[:, :2]]).sum())
        stall = pieces.trapped(piece, False, np.zeros(len(piece.kinds), np.bool_))
        if stall < 0:
            return -1
        endless = pieces.trapped(piece, True, np.zeros(len(piece.kinds), np.bool_))
        if endless >= 0:
            raise endless_round(self.origin(piece.sources[endless, 0]))
        return int(piece.sources[stall, 0])
