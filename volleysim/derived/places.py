"""Finding a match's place in the graph, from the throws and choices so far."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from volleysim.core.race import Race
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.nodes import END, OTHER_POINTS, POINTS, ROLL, SCORE, SECRET, SWAP
from volleysim.phases.table import Throw, outcomes_of
from volleysim.phases.view import Place


class Walker:
    """Stands at a question, or at the end of the match."""

    def __init__(self, explored: Explored, race: Race) -> None:
        self._explored, self._race = explored, race
        self._answers: list[Any] | None = None
        self._restart()

    def _restart(self) -> None:
        self.node, self.seat, self._taken = int(self._explored.graph.entries[0]), 0, 0
        #: By side, and folded.
        self.score: tuple[int, int] = self._race.first_score, self._race.second_score
        self.over = False
        self._move(0)

    @property
    def cell(self) -> int:
        return self.score[0] * self._race.score_count + self.score[1]

    def go_to(self, place: Place) -> Walker:
        """Within one match, it goes on from where it stood."""
        if place.answers is not self._answers or place.count < self._taken:
            self._answers = place.answers
            self._restart()
        self.take(place.answers[self._taken : place.count])
        return self

    def take(self, answers: Sequence[Any]) -> None:
        graph, waiting = self._explored.graph, iter(answers)
        self._taken += len(answers)
        for answer in waiting:
            kind, detail = graph.kinds[self.node], graph.details[self.node]
            if kind == ROLL:
                throw, places = self._explored.throws[detail]
                answer = places[_numbers(throw)[answer]]
            elif kind == SECRET:
                answer = answer * graph.widths[detail + 1] + next(waiting)
            self._move(answer)

    def _move(self, child: int) -> None:
        graph = self._explored.graph
        while not self.over:
            self.node, child = int(graph.children[graph.starts[self.node] + child]), 0
            kind, detail = graph.kinds[self.node], graph.details[self.node]
            if kind <= ROLL:
                return
            if kind == SCORE:
                child = graph.branches[detail, self.cell]
            elif kind == SWAP:
                self.seat, self.score = 1 - self.seat, self.score[::-1]
            elif kind == END:
                points = graph.ends[detail].tolist()
                self.score = self._race.folded(self.score[0] + points[POINTS], self.score[1] + points[OTHER_POINTS])
                self.over = self._race.is_over(*self.score)


@lru_cache(maxsize=256)
def _numbers(throw: Throw) -> dict[tuple[Any, ...], int]:
    return {outcome: at for at, outcome in enumerate(outcomes_of(throw))}
