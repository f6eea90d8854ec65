"""A game's graph, with all that ties it to the phases. It holds under any race that the phases do not read."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from volleysim.derived.exploring.holdings import endless_round, search_holdings
from volleysim.derived.exploring.marking import numbering
from volleysim.derived.exploring.pieces import Piece, trapped
from volleysim.derived.exploring.product import Product, views_of
from volleysim.derived.exploring.template import Template
from volleysim.derived.exploring.twins import without_twins
from volleysim.derived.nodes import LINK, SECRET, Graph, Index, Indexes, Ints
from volleysim.phases.table import Call, Decision, outcomes_of


class Explored:
    def __init__(self, template: Template) -> None:
        self._shape, self._live = shape, live = search_holdings(template)
        self.template, self.throws = template, list(template.throws)
        self.decisions, self.held = template.decisions, template.held
        #: Axes: pair, side. The numbers in `held`. `pair_of` is the other way round, and -1 where there is none.
        self.pairs, self.pair_of = shape.pairs, shape.pair_of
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
        #: By node, whether it can come up.
        self.live = (shape.kinds < LINK) & (live.max(axis=1) > 0)[shape.places]
        self.decision_numbers = numbering(shape, live, shape.kinds <= SECRET, secrets=2)
        self.decision_nodes, self.decision_pairs = self.decision_numbers.nodes, self.decision_numbers.pairs
        #: What the solver works on. It leaves out the events.
        self.lean = self.whole if len(self.pairs) == 1 else self._lean()
        #: A node at which the sides could choose to play on for ever without scoring, or -1.
        self.stall, looping_moves = -1, 0
        for piece in self.lean.pieces():
            self.stall = max(self.stall, self._stall_in(piece))
            looping_moves += int(np.diff(piece.starts[piece.loops[:, :2]]).sum())
        #: Of the moves, those that lie on loops.
        self.looping_share = looping_moves / self.lean.moves

    @cached_property
    def whole(self) -> Product:
        nodes = np.arange(len(self.graph.kinds), dtype=np.int32)
        return Product(self.graph, self._shape, self._live, self.decision_numbers, nodes)

    def origin(self, node: int) -> Call:
        return self.template.origins[node]

    @cached_property
    def decision_views(self) -> Ints:
        """By decision, its number in `decisions`."""
        return views_of(self.graph, self.decision_numbers)

    def view_at(self, decision: Index) -> Decision:
        return self.decisions[int(self.decision_views[decision])]

    def held_at(self, decisions: Index | Indexes) -> Ints:
        """The numbers in `held`, with a last axis for the side."""
        return np.asarray(self.pairs[self.decision_pairs[decisions]])

    @cached_property
    def widths(self) -> Ints:
        """By decision, how many options it has."""
        return self.graph.widths[self.decision_views]

    def decision_at(self, node: int, pair: int, side: int) -> int:
        first = int(self.decision_numbers.at[pair, self.decision_numbers.slot_of[node]])
        return first + side if self.graph.kinds[node] == SECRET else first

    def decisions_in(self, product: Product) -> Ints:
        """By decision, the one that stands for it there."""
        nodes, pairs, there = self.decision_nodes, self.decision_pairs, product.numbers.decisions
        firsts: Ints = there.at[pairs, there.slot_of[product.stand_in][nodes]]
        return firsts + (self.decision_views - self.graph.details[nodes])

    def _lean(self) -> Product:
        shape, live, stand_in = without_twins(self._shape, self._live)
        return Product(self.graph, shape, live, numbering(shape, live, shape.kinds <= SECRET, secrets=2), stand_in)

    def _stall_in(self, piece: Piece) -> int:
        """Raises if a round could never end. Returns a node at which play could stall, or -1."""
        stall = trapped(piece, helpless=False)
        if stall < 0:
            return -1
        endless = trapped(piece, helpless=True)
        if endless >= 0:
            raise endless_round(self.origin(piece.sources[endless, 0]))
        return int(piece.sources[stall, 0])
