"""A game's graph, with all that ties it to the phases. Graphs are kept, and shared by rules that differ in the race."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError, RulesError
from volleysim.core.race import Race
from volleysim.derived.exploring import order, product
from volleysim.derived.exploring.product import HELD_BITS, HELD_MASK, MISSING, NODES, TROUBLE
from volleysim.derived.exploring.template import Template
from volleysim.derived.nodes import END, FINISH, OTHER_POINTS, POINTS, SECRET, Graph, Ints
from volleysim.phases.table import Call, outcomes_of

MAX_NODES, MAX_EDGES = 10_000_000, 50_000_000
_NODES_A_CALL = 1 << 16


class Explored:
    """Nodes are numbered so that within a round children come first, but for those that close a loop."""

    def __init__(self, template: Template) -> None:
        keys, starts, children = _multiplied(template)
        self.throws, self.decisions, self.held = list(template.throws), template.decisions, template.held
        self.template, self._origins = template, template.origins
        within_rounds = order.order_of(self._graph(template, keys, starts, children, 0), order.NO_ENDS)
        old = within_rounds.nodes
        new = np.empty_like(old)
        new[old] = np.arange(len(old))
        keys, degrees = keys[old], np.diff(starts)[old]
        fresh = np.append(np.int32(0), np.cumsum(degrees, dtype=np.int32))
        edges = np.repeat(starts[old] - fresh[:-1], degrees)
        edges += np.arange(len(edges), dtype=np.int32)
        self.graph = self._graph(template, keys, fresh, new[children[edges]], new[0])
        #: Axes: loop within a round, its first node and the one past its last.
        self.loops = within_rounds.loops
        self._check_endings()

    def _graph(self, template: Template, keys: NDArray[np.int64], starts: Ints, children: Ints, root: int) -> Graph:
        self._sources = sources = (keys >> 2 * HELD_BITS).astype(np.int32)
        kinds, details = np.array(template.kinds, np.uint8)[sources], np.array(template.details, np.int32)[sources]

        ending = np.flatnonzero(kinds == END)
        entries, entry = np.unique(children[starts[ending]], return_inverse=True)
        points = np.array(list(template.points), np.int32).reshape(-1, 2)[details[ending]]
        details[ending] = np.arange(len(ending))

        deciding = np.flatnonzero(kinds <= SECRET)
        counts = 1 + (kinds[deciding] == SECRET)
        firsts = np.cumsum(counts) - counts
        #: By decision: its node, its number in `decisions`, and the numbers in `held` of what sides 0 and 1 hold.
        self.decision_nodes = nodes = np.repeat(deciding, counts)
        self.decision_views = details[nodes] + np.arange(len(nodes)) - np.repeat(firsts, counts)
        self.decision_held = np.column_stack([keys[nodes] >> HELD_BITS & HELD_MASK, keys[nodes] & HELD_MASK])
        details[deciding] = firsts

        weights = [np.bincount(places, list(outcomes_of(throw).values())) for throw, places in self.throws]
        branches = [np.frombuffer(row, np.int32) for row in template.branches]
        return Graph(
            kinds,
            details,
            starts,
            children,
            weights=np.concatenate([*weights, np.zeros(0)]),
            weight_starts=np.cumsum([0, *map(len, weights)]).astype(np.int32),
            branches=np.array(branches or np.zeros((0, 1)), np.int32),
            ends=np.column_stack([points, entry + 1]).astype(np.int32),
            entries=np.append(root, entries).astype(np.int32),
            widths=np.array([len(view.options) for view in self.decisions], np.int32)[self.decision_views],
        )

    @property
    def reads_score(self) -> bool:
        return len(self.graph.branches) > 0

    @cached_property
    def order(self) -> order.Order:
        """For any score short of deuce."""
        return order.order_of(self.graph, order.SCORELESS_ENDS)

    @cached_property
    def stall(self) -> int:
        """A node at which the sides could choose to play on for ever without scoring, or -1."""
        return order.can_stall(self.graph, self.order, np.zeros(len(self.graph.kinds), np.bool_))

    def deuce_repeats(self, race: Race) -> bool:
        """Whether points can be scored and leave the folded score as it was."""
        points, other_points = self.graph.ends[:, POINTS], self.graph.ends[:, OTHER_POINTS]
        return race.win_by > 1 or bool(((points == other_points) & (points > 0)).any())

    def origin(self, node: int) -> Call:
        return self._origins[self._sources[node]]  # type: ignore[no-any-return]

    def check_deuce(self, race: Race) -> None:
        if self.deuce_repeats(race):
            leads, level = np.arange(1 - race.win_by, race.win_by), race.target - 1
            cells = ((level + leads.clip(0)) * race.score_count + level - leads.clip(max=0)).astype(np.int32)
            wins, root = np.zeros((len(self.graph.kinds), len(cells)), np.bool_), self.graph.entries[0]
            while not wins[root, race.win_by - 1]:
                if not order.spread_leads(self.graph, cells, wins):
                    raise RulesError(
                        f"a match could never end: from {level}-{level}, no dice and no choices put a side "
                        f"{race.win_by} ahead, however often play comes to {self.origin(root)!r}.",
                        advice="Lower win_by, or let the leader score.",
                    )

    def _check_endings(self) -> None:
        graph = self.graph
        reaches = (graph.kinds == END) | (graph.kinds == FINISH)
        while order.spread_back(graph, reaches):
            pass
        if not reaches.all():
            raise _endless("round", self.origin(int(reaches.argmin())), "table.end_round()")


def _endless(what: str, call: Call, lacks: str) -> RulesError:
    return RulesError(f"a {what} could never end: from the phase {call!r}, no dice and no choices lead to {lacks}.")


def _multiplied(template: Template) -> tuple[NDArray[np.int64], Ints, Ints]:
    """Each node's key, where its children start, and the children. The template grows as new values are read."""
    # Memory that is never written to costs nothing.
    arrays = np.empty(MAX_NODES, np.int64), np.zeros(MAX_NODES + 1, np.int32), np.empty(MAX_EDGES, np.int32)
    found = product.Product(*arrays, np.zeros(0, np.int32), np.array([1, 0, product.NO_TROUBLE]))
    found.keys[0], found.starts[1], found.children[0] = template.root << 2 * HELD_BITS, 1, -1
    reads, read_children, done, stuck = np.zeros(0, np.int64), np.zeros(0, np.int32), 0, list[Any]()
    while done < found.counts[NODES] or stuck:
        if done < found.counts[NODES]:
            nodes = np.arange(done, min(done + _NODES_A_CALL, found.counts[NODES]))
            done += len(nodes)
        else:
            nodes, wanted = map(np.unique, np.concatenate(stuck).T)
            children = [template.read_with(read >> HELD_BITS, read & HELD_MASK) for read in wanted.tolist()]
            places, stuck = np.searchsorted(reads, wanted), []
            reads, read_children = np.insert(reads, places, wanted), np.insert(read_children, places, children)
        edges = int((found.starts[nodes + 1] - found.starts[nodes]).sum())
        if len(found.slots) < 1.5 * (most := int(found.counts[NODES]) + edges):
            found = found._replace(slots=np.full(2 << most.bit_length(), -1, np.int32))
            product.fill_slots(found)
        missing = np.empty((edges, 2), np.int64)
        views = (np.frombuffer(one, np.int32) for one in (template.details, template.starts, template.children))
        shape = product.Shape(np.frombuffer(template.kinds, np.uint8), *views, reads, read_children)  # type: ignore[call-arg, arg-type]
        product.expand(shape, found, nodes, missing)
        del shape  # The template's arrays cannot grow while they are viewed.
        if found.counts[TROUBLE] == product.FULL:
            raise NotSolvableError(
                f"the {len(template.held):,} values of table.held make more than {MAX_NODES:,} positions or "
                f"{MAX_EDGES:,} moves (the limits).",
                advice="Let the sides hold fewer different things, such as by fixing their hands.",
            )
        if found.counts[TROUBLE] != product.NO_TROUBLE:
            raise _endless("round", template.origins[found.counts[TROUBLE]], "table.end_round()")
        if found.counts[MISSING]:
            stuck.append(missing[: found.counts[MISSING]].copy())
    count = found.counts[NODES]
    return found.keys[:count], found.starts[: count + 1], found.children[: found.starts[count]]
