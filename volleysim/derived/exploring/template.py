"""Running every phase down every path, to make the template of the graph.

The template leaves out what the sides hold. A phase that reads it is run again for each value that turns up, and the
other phases are run just once, however many hands there are.
"""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import RulesError
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.derived.exploring import growth
from volleysim.derived.exploring.cells import ScoreGrid, Standings
from volleysim.derived.exploring.runs import PhaseNotes, Runner, not_pure
from volleysim.derived.exploring.spy import field_values
from volleysim.derived.exploring.tracing import FIRST_STORE, LATE_READ, UNREAD, Answers, Standing, Stores
from volleysim.derived.exploring.tracked import alike_groups
from volleysim.derived.nodes import COUNT, END, FINISH, LINK, READ, ROLL, SCORE, SECRET, START, WRITE
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import Call, Decision, Throw
from volleysim.phases.values import Identity, identity, is_frozen, same_parts

#: What a phase may depend on beside the game's fields.
EVENTS, CELLS, ROUND, STORES = "the events", "the cells", "the round", "whether there are stores"


class Setting(NamedTuple):
    """What exploring must assume, and may find to be too little."""

    grid: ScoreGrid
    has_stores: bool = False


class Outgrown(Exception):
    """The game must be explored again, in the `Setting` that is the argument."""


class _LateRead(Exception):
    """After the score, a phase reads what is held by the side that is the argument."""


class Reader(NamedTuple):
    """A phase that has come to a read."""

    call: Call
    answers: Answers
    #: Whether it is the score that it reads, and what it is then given of what the sides hold.
    of_score: bool = False
    held: tuple[Hashable, Hashable] = (UNREAD, UNREAD)


@dataclass(eq=False)
class Nodes:
    """All of a template that can be stored."""

    kinds: array[int] = field(default_factory=lambda: array("B"))
    details: array[int] = field(default_factory=lambda: array("i"))
    starts: array[int] = field(default_factory=lambda: array("i", [0]))
    children: array[int] = field(default_factory=lambda: array("i"))
    #: By node, the call that first led to it.
    origins: list[Call] = field(default_factory=list)
    #: The details, each numbered in the order of its dict. A throw comes with the child of each outcome.
    throws: dict[tuple[Throw, tuple[int, ...]], int] = field(default_factory=dict)
    branches: dict[bytes, int] = field(default_factory=dict)
    points: dict[tuple[int, int], int] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    #: All that a side can hold, and its number by its identity.
    holdings: list[Hashable] = field(default_factory=lambda: [None])
    holding_numbers: dict[Hashable, int] = field(default_factory=lambda: {identity(None): 0})
    #: By phase and the identity of its arguments.
    links: dict[tuple[object, Hashable], int] = field(default_factory=dict)
    #: By `READ` node: where the phase stands, and the child for each number of a holding.
    readers: dict[int, Reader] = field(default_factory=dict)
    reads: dict[tuple[int, int], int] = field(default_factory=dict)
    #: By phase, each place at which it reads the score.
    score_readers: dict[object, list[Reader]] = field(default_factory=dict)
    notes: dict[object, PhaseNotes] = field(default_factory=dict)
    #: By name, all that a phase may have read.
    values: dict[str, Hashable] = field(default_factory=dict)

    def children_of(self, node: int) -> array[int]:
        return self.children[self.starts[node] : self.starts[node + 1]]


def values_of(game: PhasedGame, setting: Setting) -> dict[str, Hashable]:
    cells = setting.grid, Race.of(game)._replace(first_score=0, second_score=0)
    return field_values(game) | {EVENTS: game.event_names(), CELLS: cells, STORES: setting.has_stores}


def held_in(holding: Hashable) -> Hashable:
    return dict(holding).get("") if isinstance(holding, Stores) else holding


class Template(Nodes):
    def __init__(self, game: PhasedGame, setting: Setting, wary: bool) -> None:
        super().__init__(values=values_of(game, setting))
        self.setting, self._race = setting, Race.of(game)
        self.bar: Progress | None = None
        self.runner = Runner(game, setting.has_stores, wary)
        self.notes = self.runner.notes
        #: By the number of a holding, its `table.held`.
        self.held: list[Any] = [None]
        #: By `FINISH` node, the error that a phase raised there. It counts only if play can get there.
        self.faults: dict[int, RulesError] = {}
        self._decision_numbers: dict[Hashable, int] = {}
        self._nodes: dict[tuple[int, int, tuple[int, ...]], int] = {}
        #: The arguments and the link of each call whose identity is slow to find.
        self._slow_links: dict[Call, tuple[tuple[object, ...], int]] = {}
        self._calls: list[Call] = []
        #: For the last of the calls, which are yet to be explored: the identity of its arguments, and its link.
        self._waiting = deque[tuple[Identity, int]]()
        self._reported = 0
        #: How many pairs of holdings have been found to meet so far.
        self.pairs = 1

    @property
    def reads_round(self) -> bool:
        return any(ROUND in noted.read for noted in self.notes.values())

    def begin(self) -> None:
        self.call = self.first_call = self.runner.opening()
        self._first = self.link(self.call)
        self.root = self.node(START, 0, (self._first,))
        self._explore_calls()

    def read_with(self, reader: int, value: int) -> int:
        """The child of a `READ` node when the holding with this number is held."""
        if (reader, value) not in self.reads:
            self.reads[reader, value] = self._read_with(reader, value)
            self._explore_calls()
        return self.reads[reader, value]

    def ways_at(self, reader: Reader, standings: Standings) -> NDArray[np.int32]:
        """A number for each of these standings, which is the same where the rest of the phase goes the same way."""
        self._turn_to(reader.call)
        numbers, ways = np.empty(standings.shape[1], np.int32), dict[Hashable, int]()

        def way_at(answers: Answers) -> int:
            self._check_runs()
            try:
                way: Hashable = tuple((tuple(steps), following) for steps, following in self.runner.every_way(answers))
            except RulesError:
                way = None
            return ways.setdefault(way, len(ways))

        for group, number in alike_groups(self.runner, reader.answers, reader.held, standings, way_at):
            numbers[group] = number
        self._note_round()
        return numbers

    def _note_round(self) -> None:
        if self.runner.table.read_round:
            self.runner.noted.read.add(ROUND)

    # A template that starts from an earlier one overrides the next two.

    def _explore_call(self, call: Call, key: Identity) -> int:
        self._turn_to(call)
        node = self._explore(())
        if not is_frozen(key) and identity(call[1]) != key:
            raise not_pure(call, "it changes one of its arguments in place")
        return node

    def _read_with(self, reader: int, value: int) -> int:
        (call, answers, of_score, early), holding = self.readers[reader], self.holdings[value]
        self._turn_to(call)
        if not of_score:
            node = self._explore((*answers, holding))
        else:
            node = self._by_score(answers, (early[0], holding) if self.details[reader] else (holding, early[1]))
        if self.holding_numbers.get(identity(holding)) != value:
            raise not_pure(call, "it changes what a side holds in place")
        return node

    def _turn_to(self, call: Call) -> None:
        self.call = call
        self.runner.turn_to(call)

    def _explore_calls(self) -> None:
        while self._waiting:
            call, (key, link) = self._calls[-len(self._waiting)], self._waiting.popleft()
            self.children[self.starts[link]] = self._explore_call(call, key)

    def _explore(self, answers: Answers) -> int:
        """The node that the phase in hand comes to after these answers."""
        if self.runner.runs > self._reported:
            self._check_runs()
        steps, following = self.runner.run(answers)
        if following and not steps:
            return self.link(following)
        firsts = [outcomes[0] for _, _, outcomes in steps if outcomes]
        if following:
            node = self.link(following)
        elif steps and (steps[-1][0] in (READ, SCORE, FINISH) or steps[-1][0] < 0):
            node = self._stopped_at(*steps.pop()[:2], (*answers, *firsts))
        else:
            node = self._first  # The race is over, so any node will do.
        for kind, about, outcomes in reversed(steps):
            if not outcomes:
                node = self.node(kind, self.effect(kind, about), (node,))
                continue
            firsts.pop()
            if len(outcomes) > 1:
                before = (*answers, *firsts)
                children = (node, *[self._explore((*before, outcome)) for outcome in outcomes[1:]])
                node = self._roll(about, children) if kind == ROLL else self.choice(kind, about, children)
        return node

    def _stopped_at(self, kind: int, detail: int, answers: Answers) -> int:
        if kind == FINISH:
            return self.node(FINISH, detail, ())
        if kind == FIRST_STORE:
            raise Outgrown(self.setting._replace(has_stores=True))
        if kind == LATE_READ:
            raise _LateRead(detail)
        if kind == READ:
            return self.reader(detail, Reader(self.call, answers))
        return self._by_score(answers, (UNREAD, UNREAD))

    def _by_score(self, answers: Answers, held: tuple[Hashable, Hashable]) -> int:
        def node_at(answers: Answers) -> int:
            try:
                return self._explore(answers)
            except RulesError as error:
                standing = next(one for one in answers if isinstance(one, Standing))
                fault = RulesError(f"{error.cause} (The score was {standing[0]}-{standing[1]}.)", advice=error.advice)
                fault.__cause__, self.faults[len(self.kinds)] = error.__cause__, fault
                return self._new_node(FINISH, 0, ())

        cells, standings = self._open_cells
        self.runner.noted.read.add(CELLS)
        self.runner.runs += len(cells) // 200
        try:
            groups = list(alike_groups(self.runner, answers, held, standings, node_at))
        except _LateRead as late:
            # Reading it first comes to the same, and lets the scores that go alike share their runs.
            return self.reader(late.args[0], Reader(self.call, answers, True, held))
        self._note_round()
        self.score_readers.setdefault(self.call[0], []).append(Reader(self.call, answers, True, held))
        children = sorted({node for _, node in groups})
        places = {node: place for place, node in enumerate(children)}
        row = np.full(self.setting.grid.cell_count, places[groups[0][1]], np.int32)
        for group, node in groups:
            row[cells[group]] = places[node]
        return self.branch(row.tobytes(), tuple(children))

    @cached_property
    def _open_cells(self) -> tuple[NDArray[np.intp], Standings]:
        cells = np.flatnonzero(self.setting.grid.open_cells(self._race))
        return cells, self.setting.grid.standings(cells)

    def _check_runs(self) -> None:
        if self.runner.runs > self._reported:
            self._reported += 4096
            if self.bar:
                self.bar.advance(4096)
            growth.check_positions(self.runner.runs, len(self.kinds), len(self.holdings), self.pairs)
            growth.check_runs(self.notes, self.runner.runs, self._calls, len(self._waiting), len(self.holdings))

    # Making nodes.

    def effect(self, kind: int, about: Any) -> int:
        if kind == END:
            return self.points.setdefault(about, len(self.points))
        if kind == COUNT:
            self.notes[self.call[0]].read.add(EVENTS)
        if kind != WRITE:
            return int(about)
        self.notes[self.call[0]].read.add(STORES)
        side, holding = about
        number = self.holding_numbers.setdefault(identity(holding), len(self.holdings))
        if number == len(self.holdings):
            growth.check_held(holding, number, self.call)
            self.holdings.append(holding)
            self.held.append(held_in(holding))
        return int(2 * number + side)

    def _roll(self, throw: Throw, children: Sequence[int]) -> int:
        distinct: dict[int, int] = {}
        places = tuple([distinct.setdefault(child, len(distinct)) for child in children])
        return self.node(ROLL, self.throws.setdefault((throw, places), len(self.throws)), tuple(distinct))

    def choice(self, kind: int, decisions: Sequence[Decision], children: tuple[int, ...]) -> int:
        number = self._decision_numbers.setdefault(identity(tuple(map(tuple, decisions))), len(self.decisions))
        if number == len(self.decisions):
            self.decisions += decisions[: 2 if kind == SECRET else 1]
        return self.node(kind, number, children)

    def branch(self, row: bytes, children: tuple[int, ...]) -> int:
        return self.node(SCORE, self.branches.setdefault(row, len(self.branches)), children)

    def reader(self, side: int, reader: Reader) -> int:
        self.notes[self.call[0]].read.add(STORES)
        self.readers[len(self.kinds)] = reader
        return self._new_node(READ, side, ())

    def link(self, call: Call) -> int:
        if self._slow_links and (known := self._slow_links.get(call)) and same_parts(known[0], call[1]):
            return known[1]
        key = identity(call[1])
        node = self.links.get((call[0], key))
        if node is None:
            node = self.links[call[0], key] = self._new_node(LINK, 0, (0,))
            self.origins[node] = call
            self._calls.append(call)
            self._waiting.append((key, node))
            growth.check_calls(self._calls)
        if not is_frozen(key):
            self._slow_links[call] = call[1], node
        return node

    def node(self, kind: int, detail: int, children: tuple[int, ...]) -> int:
        """Equal nodes are one."""
        node = self._nodes.get((kind, detail, children))
        if node is None:
            node = self._nodes[kind, detail, children] = self._new_node(kind, detail, children)
        return node

    def _new_node(self, kind: int, detail: int, children: tuple[int, ...]) -> int:
        self.kinds.append(kind)
        self.details.append(detail)
        self.children.extend(children)
        self.starts.append(len(self.children))
        self.origins.append(self.call)
        return len(self.kinds) - 1
