"""Finding a match's place in the graph, from the throws and choices so far."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from volleysim.derived.nodes import END, FINISH, READ, ROLL, SCORE, SECRET, SWAP, WRITE
from volleysim.derived.space import Space
from volleysim.phases.table import Throw, outcomes_of
from volleysim.phases.view import Answer, Place


class Walker:
    """Stands at a question, or at the end of the match."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._answers: list[Answer] | None = None
        self._restart()

    def _restart(self) -> None:
        self.node, self.seat, self._taken, self._rounds = self._space.graph.root, 0, 0, 0
        #: By side.
        self._score, self._held = (self._space.race.first_score, self._space.race.second_score), [0, 0]
        #: Side 0's share of the win, once the match is over.
        self.result: float | None = None
        self._move(0)

    @property
    def cell(self) -> int:
        return int(self._space.grid.cell(*self._score, self._rounds))

    @property
    def pair(self) -> int:
        return int(self._space.explored.pair_of[*self._held])

    def decision(self, side: int) -> int:
        return self._space.explored.decision_at(self.node, self.pair, side)

    def stands_at(self, kind: int) -> bool:
        return self.result is None and self._space.graph.kinds[self.node] == kind

    def go_to(self, place: Place) -> Walker:
        """Within one match, it goes on from where it stood."""
        if place.answers is not self._answers or place.count < self._taken:
            self._answers = place.answers
            self._restart()
        self.take(place.answers[self._taken : place.count])
        return self

    def take(self, answers: Sequence[Answer]) -> None:
        graph, waiting = self._space.graph, iter(answers)
        self._taken += len(answers)
        for answer in waiting:
            detail = graph.details[self.node]
            if isinstance(answer, tuple):
                throw, places = self._space.explored.throws[detail]
                self._move(places[_numbers(throw)[answer]])
            elif graph.kinds[self.node] == SECRET:
                self._move(answer * graph.widths[detail + 1] + next(waiting))
            else:
                self._move(answer)

    def _move(self, child: int) -> None:
        graph, race, kind = self._space.graph, self._space.race, -1
        while self.result is None:
            self.node = child if kind == READ else int(graph.children[graph.starts[self.node] + child])
            kind, detail, child = int(graph.kinds[self.node]), int(graph.details[self.node]), 0
            if kind <= ROLL:
                return
            if kind == READ:
                child = int(graph.reads[detail >> 1, self._held[detail & 1]])
            elif kind == WRITE:
                self._held[detail & 1] = detail >> 1
            elif kind == SCORE:
                child = graph.branches[detail, self.cell]
            elif kind == SWAP:
                self.seat, self._score, self._held = 1 - self.seat, self._score[::-1], self._held[::-1]
            elif kind == FINISH:
                self.result = (1.0, 0.0, 0.5)[detail]
            elif kind == END:
                own, other = map(race.after, self._score, graph.points[detail].tolist())
                self._score, self._rounds = (own, other), self._rounds + 1
                if race.is_over(own, other, self._rounds):
                    self.result = 0.5 if own == other else float(own > other)


@lru_cache(maxsize=256)
def _numbers(throw: Throw) -> dict[tuple[int, ...], int]:
    return {outcome: at for at, outcome in enumerate(outcomes_of(throw))}
