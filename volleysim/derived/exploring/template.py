"""Running every phase down every path, to make the template of the graph.

The template leaves out what the sides hold. A phase that reads it is run again for each value that turns up, and the
other phases are run just once, however many hands there are.
"""

from __future__ import annotations

import copy
import random
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from volleysim.core.errors import RulesError
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.derived.exploring import growth
from volleysim.derived.exploring.tracing import MAX_STEPS, Step, TracingTable, WaryTable, loops_inside
from volleysim.derived.exploring.tracked import Alike, Read, Tracked, Tripwire
from volleysim.derived.nodes import END, LINK, READ, ROLL, SCORE, SECRET, START, WRITE
from volleysim.phases.table import Call, Decision, Throw, opening

RACE_FIELDS = ("target", "win_by", "start")
#: To show up a phase that is not pure, its first runs are each repeated many times, and later one in so many once.
#: In a small game every run is repeated.
_FIRST_RUNS, _REPEATS, _SPOT_CHECK, _SMALL_GAME = 6, 24, 32, 2000
#: After so many scores that are each played in a way of their own, the rest are not worth tracking.
_LONE_SCORES = 8
_PLAIN = frozenset((int, str, bool, type(None)))


class _Untrackable(Exception):
    """What a phase makes of the score depends on what is held."""


def shared_luck() -> Any:
    """The state of the `random` module, and of NumPy's global generator."""
    return random.getstate(), np.random.get_state()[1].tobytes(), np.random.get_state()[2]  # type: ignore[index]  # noqa: NPY002


def _types(values: Iterable[Any], depth: int = 8) -> Any:
    """Tells apart what compares equal: 1 and True, or two kinds of named tuple."""
    types = tuple(map(type, values))
    if _PLAIN.issuperset(types) or not depth:
        return types
    return types, *[_types(value, depth - 1) for value in values if isinstance(value, tuple)]


class Template:
    def __init__(self, game: Any, bar: Progress, wary: bool) -> None:
        """To be `wary` is to look at the shared random generators around every run."""
        self._wary = wary
        self._real, self._race, self._bar = game, Race.of(game), bar
        self._table = TracingTable(game.event_names(), self._race)
        self._second_table = WaryTable(game.event_names(), self._race)
        self._tripped: list[str] = []
        #: The fields of the race that the phases have read. The template holds whatever the others are.
        self.read: set[str] = set()
        self._game = self._with_tripwires()

        self.kinds, self.details, self.starts, self.children = array("B"), array("i"), array("i", [0]), array("i")
        #: By node, the call that first led to it.
        self.origins: list[Call] = []
        #: The details, each numbered in the order of its dict. A throw comes with the child of each outcome.
        self.throws: dict[tuple[Throw, tuple[int, ...]], int] = {}
        self.branches: dict[bytes, int] = {}
        self.points: dict[tuple[int, int], int] = {}
        self.decisions: list[Decision] = []
        self.held: list[Any] = [None]
        self._held_numbers: dict[Any, int] = {(None, _types([None])): 0}
        self._decision_numbers: dict[Any, int] = {}

        self._nodes: dict[tuple[int, int, tuple[int, ...]], int] = {}
        self._links: dict[Any, int] = {}
        self._calls: list[Call] = []
        self._call_links: list[int] = []
        self._readers: dict[int, tuple[Call, tuple[Any, ...]]] = {}
        self._explored = self._runs = 0
        self._runs_by_phase = Counter[Any]()

    def begin(self) -> None:
        self._call = self._guarded(opening)
        self._first = self._link(self._call)
        self.root = self._node(START, 0, (self._first,))
        self._explore_calls()

    def read_with(self, reader: int, value: int) -> int:
        """The child of a `READ` node when the value with this number is held."""
        self._call, answers = self._readers[reader]
        child = self._explore((*answers, self.held[value]))
        self._explore_calls()
        return child

    def _explore_calls(self) -> None:
        while self._explored < len(self._calls):
            self._call, link = self._calls[self._explored], self._call_links[self._explored]
            self._explored += 1
            self.children[self.starts[link]] = self._explore(())

    def _explore(self, answers: tuple[Any, ...]) -> int:
        """The node that the current phase comes to after these answers."""
        steps, following = self._trace(answers)
        firsts = [outcomes[0] for _, _, outcomes in steps if outcomes]
        if following is not None:
            node = self._link(following)
        elif steps and steps[-1][0] == READ:
            node = self._new_node(READ, steps.pop()[1], ())
            self._readers[node] = self._call, (*answers, *firsts)
        elif steps and steps[-1][0] == SCORE:
            node = self._by_score((*answers, *firsts))
            steps.pop()
        else:
            node = self._first  # The match is over, so any node will do.
        for kind, about, outcomes in reversed(steps):
            if not outcomes:
                node = self._node(kind, self._effect(kind, about), (node,))
                continue
            firsts.pop()
            if len(outcomes) > 1:
                before = (*answers, *firsts)
                children = (node, *[self._explore((*before, outcome)) for outcome in outcomes[1:]])
                node = self._roll(about, children) if kind == ROLL else self._choice(kind, about, children)
        return node

    def _trace(self, answers: tuple[Any, ...], checked: bool = True) -> tuple[list[Step], Call | None]:
        call = self._call
        self._runs += 1
        if len(answers) > MAX_STEPS:
            raise loops_inside(call)
        if not self._runs % 1024:
            self._bar.advance(1024)
            if self._runs > growth.MAX_RUNS:
                raise growth.too_large(self._calls, call)
        luck = self._wary and shared_luck()
        traced: tuple[list[Step], Call | None] = self._guarded(self._table.trace, call, answers)
        self._runs_by_phase[call[0]] = runs = self._runs_by_phase[call[0]] + 1
        suspect = runs <= _FIRST_RUNS or (self._wary and shared_luck() != luck)
        if checked and (suspect or self._runs <= _SMALL_GAME or not runs % _SPOT_CHECK):
            for _ in range(_REPEATS if suspect else 1):
                if self._guarded(self._second_table.trace, call, answers) != traced:
                    raise RulesError(
                        f"the phase {call!r} is not pure: run again with the same dice and choices, it went another "
                        "way.",
                        advice="Take all luck from table.roll, and keep what changes in arguments or in table.held.",
                    )
        return traced

    def _guarded(self, function: Any, *arguments: Any) -> Any:
        while True:
            try:
                found = function(self._game, *arguments)
                if not self._tripped:
                    return found
                raise Read(self._tripped[0])  # A bare `except:` in the phase caught the first.
            except Read as read:
                self._tripped.clear()
                # A stand-in that was read before can only have come out of a cache of the user's.
                self.read |= set(RACE_FIELDS if read.args[0] in self.read else read.args)
                if self._game is self._real:
                    raise RulesError(
                        f"the rules keep {read.args[0]} outside their fields. Read it from self."
                    ) from None
                self._game = self._with_tripwires()

    def _with_tripwires(self) -> Any:
        if self.read.issuperset(RACE_FIELDS):
            return self._real
        game = copy.copy(self._real)
        for name in vars(game).keys() - type(game).model_fields.keys():
            del vars(game)[name]  # A cached property may have read the race already.
        vars(game).update({field: Tripwire(field, self._tripped) for field in RACE_FIELDS if field not in self.read})
        return game

    def _by_score(self, answers: tuple[Any, ...]) -> int:
        if not self.read.issuperset(("target", "win_by")):
            self.read |= {"target", "win_by"}
            self._game = self._with_tripwires()
        scores = np.indices((self._race.score_count,) * 2).reshape(2, -1)
        waiting, nodes, lone = self._race.in_play().ravel(), np.full(scores.shape[1], -1, np.int32), 0
        self._runs += len(nodes) // 200

        def at(cell: Any) -> int:
            score = divmod(int(cell), self._race.score_count)
            try:
                return self._explore((*answers, score))
            except RulesError as error:
                tried = f"(The score was {score[0]}-{score[1]}. Every score is tried, even one that cannot come up.)"
                raise RulesError(f"{error.cause} {tried}", advice=error.advice) from error.__cause__

        for cell in np.flatnonzero(waiting).tolist():
            if waiting[cell]:
                node, alike = at(cell), [cell]
                if lone < _LONE_SCORES:
                    found = self._alike(answers, scores, waiting, cell)
                    # The last of them is run in earnest, in case the stand-ins missed something.
                    alike = found if len(found) > 1 and at(found[-1]) == node else alike
                    lone = lone + 1 if len(alike) == 1 else 0
                nodes[alike], waiting[alike] = node, False
        children, branch = np.unique(np.where(nodes < 0, nodes[0], nodes), return_inverse=True)
        row = self.branches.setdefault(branch.astype(np.int32).tobytes(), len(self.branches))
        return self._node(SCORE, row, tuple(children.tolist()))

    def _alike(self, answers: tuple[Any, ...], scores: Any, waiting: Any, cell: int) -> Any:
        """The waiting cells at which the rest of the phase goes as it does at `cell`."""
        alike = Alike(waiting)
        paths = [(*answers, tuple(Tracked(int(side[cell]), side, alike) for side in scores))]
        try:
            for path in paths:
                steps, following = self._trace(path, checked=False)
                if following is None and steps and steps[-1][0] == READ:
                    raise _Untrackable
                hash((tuple(steps), following))  # Whatever depends on the score is pinned by hashing it.
                for outcomes in (outcomes for _, _, outcomes in steps if outcomes):
                    paths += [(*path, outcome) for outcome in outcomes[1:]]
                    path = (*path, outcomes[0])
        except (_Untrackable, RulesError):  # The plain run went well, so the error came of the stand-ins.
            return [cell]
        finally:
            cells, alike.cells = alike.cells, None
        return np.flatnonzero(cells)  # type: ignore[arg-type]

    def _effect(self, kind: int, about: Any) -> int:
        if kind == END:
            return self.points.setdefault(about, len(self.points))
        if kind != WRITE:
            return int(about)
        side, value = about
        number = self._held_numbers.setdefault((value, _types([value])), len(self.held))
        if number == len(self.held):
            growth.check_held(value, number, self._call)
            self.held.append(value)
        return int(2 * number + side)

    def _roll(self, throw: Throw, children: Sequence[int]) -> int:
        distinct: dict[int, int] = {}
        places = tuple([distinct.setdefault(child, len(distinct)) for child in children])
        return self._node(ROLL, self.throws.setdefault((throw, places), len(self.throws)), tuple(distinct))

    def _choice(self, kind: int, decisions: tuple[Decision, ...], children: tuple[int, ...]) -> int:
        number = self._decision_numbers.setdefault((decisions, _types(decisions)), len(self.decisions))
        if number == len(self.decisions):
            self.decisions += decisions[: 2 if kind == SECRET else 1]
        return self._node(kind, number, children)

    def _link(self, call: Call) -> int:
        key = call, _types(call[1])
        node = self._links.get(key)
        if node is None:
            growth.check_size(call)
            node = self._links[key] = self._new_node(LINK, 0, (0,))
            self.origins[node] = call
            self._calls.append(call)
            self._call_links.append(node)
            count = len(self._calls)
            if count > growth.MAX_VALUES and not count & count - 1:
                growth.check_values(self._calls)
            if count > growth.MAX_CALLS:
                raise growth.too_large(self._calls, self._call)
        return node

    def _node(self, kind: int, detail: int, children: tuple[int, ...]) -> int:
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
        self.origins.append(self._call)
        return len(self.kinds) - 1
