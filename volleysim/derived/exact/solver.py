"""Best play in any phased game: scores are solved from the highest down, a group at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.derived.exact import sweeps
from volleysim.derived.exact.sweeps import CELL, FREE, HERO, SCORE_0, SCORE_1
from volleysim.derived.exploring import order
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.nodes import OTHER_POINTS, POINTS, SECRET, Floats, Ints, Strategy
from volleysim.derived.tables.strategy import MAX_CHOICES, compact

#: The most moves to go through, over all scores, and the most options that a side may have in a secret choice.
MAX_WORK, MAX_SECRET_OPTIONS = 4e9, 300
#: A kernel cannot be interrupted, so a call goes through about this many moves at most.
_MOVES_A_CALL = 2_000_000
_UNDECIDED = 1e-10
_NO_STRATEGY = Strategy(np.zeros(0, np.int32), np.zeros((0, 1), np.int32), np.zeros(0))

#: What a round is worth to side 0, from 0 to 1, given arrays of its points and the other side's.
RoundWorth = Callable[[Any, Any], Any]


def check_size(explored: Explored, race: Race) -> None:
    graph, cells = explored.graph, race.score_count**2
    moves = len(graph.children)
    if explored.reads_score:  # Only some of the graph stands at each score.
        moves = np.diff(graph.starts)[order.order_of(graph, order.SCORELESS_ENDS, np.zeros(1, np.int32)).nodes].sum()
    secret = graph.kinds[explored.decision_nodes] == SECRET
    for size, limit, what in (
        (int(moves) * cells, MAX_WORK, "moves to weigh"),
        (
            (len(graph.widths) + 4 * len(graph.entries) + 2 * int(graph.widths[secret].sum())) * cells,
            MAX_CHOICES,
            "choices and values to keep",
        ),
        (graph.widths[secret].max(initial=0), MAX_SECRET_OPTIONS, "options in a secret choice"),
    ):
        if size > limit:
            raise NotSolvableError(
                f"these rules are too large to solve: they have {size:,} {what}, and the limit is {limit:,.0f}.",
                advice='Lower the target, or simulate with a policy that needs no solution, such as "random".',
            )


class Solved:
    """Best play for both sides or, with a `mode` and a `given` strategy, for the hero. See `sweeps`.

    With `round_worth`, each round is played for that alone.
    """

    def __init__(
        self,
        explored: Explored,
        race: Race,
        mode: int = FREE,
        given: Strategy = _NO_STRATEGY,
        round_worth: RoundWorth | None = None,
    ) -> None:
        if round_worth and not explored.reads_score and given.rows.shape[1] == 1:
            race = Race(1, 1)
        check_size(explored, race)
        self.explored, self.race, graph, cells = explored, race, explored.graph, race.score_count**2
        self._by_round = round_worth is not None
        secret = graph.widths * (graph.kinds[explored.decision_nodes] == SECRET)
        self._task = sweeps.Task(
            race,
            mode,
            given,
            payoffs=1.0 * round_worth(graph.ends[:, POINTS], graph.ends[:, OTHER_POINTS])
            if round_worth
            else np.zeros(0),
            stored=np.full((len(graph.entries), 2, cells), np.nan),
            choices=np.zeros((cells, len(graph.widths)), np.int32),
            chances=np.zeros(cells * secret.sum()),
            chance_starts=np.cumsum([0, *secret], dtype=np.int32),
            sticky=explored.stall >= 0,
        )
        self._widest = int(secret.max(initial=0)) + 2
        self._deuce_repeats = explored.deuce_repeats(race) and not self._by_round
        self._careful = explored.stall >= 0
        self._solve()
        self.strategy = compact(self._task.choices.T, self._task.chances)
        self._task = self._task._replace(choices=self._task.choices[:0])
        self._recent: dict[int, Floats] = {}

    def opening(self, hero: int = 0) -> Floats:
        """The first seat's chance if the match began at each score, with the hero in this seat. NaN if it is over."""
        return self._task.stored[0, hero].reshape(self.race.score_count, -1).clip(0, 1)  # type: ignore[no-any-return]

    def values(self, score: tuple[int, int]) -> Floats:
        """By node, side 0's chance at this folded score. NaN where the score leads another way."""
        cell = score[0] * self.race.score_count + score[1]
        if cell not in self._recent:
            in_deuce = min(score) == self.race.target - 1
            groups = self._deuce() if in_deuce else self._lanes(np.array([[score]]), self._careful)
            # Deuce comes out the same again, but another thread may be reading it.
            task = self._task._replace(stored=self._task.stored.copy()) if in_deuce else self._task
            scratch = self._scratch()
            reached = self._solve_groups(task, groups, scratch, in_deuce)
            by_lane = scratch.values[: len(self.explored.graph.kinds) * groups.shape[1]].reshape(-1, groups.shape[1])
            lane = np.flatnonzero((groups[0, :, CELL] == cell) & (groups[0, :, HERO] == 0))[0]
            room = len(self._recent) * len(by_lane) < MAX_CHOICES / 8
            values = np.full(len(by_lane), np.nan)
            values[reached] = by_lane[reached, lane]
            self._recent = (self._recent if room else {}) | {cell: values}
        return self._recent[cell]

    def _solve(self) -> None:
        scratch, stored = self._scratch(), self._task.stored
        with Progress(None, int(self.race.in_play().sum()) // 2 + 1, "Solving", "scores") as bar:
            self._solve_groups(self._task, self._deuce(), scratch, in_deuce=True)
            if self._task.mode == FREE and np.nanmax(abs(stored[:, 0] - stored[:, 1])) > _UNDECIDED:
                self._careful = True
            for scores in self._diagonals():
                self._solve_groups(self._task, self._lanes(scores[:, None], self._careful), scratch, in_deuce=False)
                bar.advance(len(scores))

    def check_decided(self, start: tuple[int, int]) -> None:
        undecided = abs(self.opening(0) - self.opening(1)) > _UNDECIDED
        if undecided[start]:
            where = self.explored.stall if self.explored.stall >= 0 else self.explored.graph.entries[0]
            first, second = max(np.argwhere(undecided).tolist(), key=sum)
            raise NotSolvableError(
                f"under best play a match may never end: at {first}-{second} nobody can score, or a side that would "
                f"lose can keep play coming back to the phase {self.explored.origin(where)!r} for ever.",
                advice="Give that score a way on, make a side pay for waiting, or simulate policies that do not wait.",
            )

    def _diagonals(self) -> Iterator[Any]:
        """Scores short of deuce, one of each mirrored pair, in runs that depend only on earlier ones."""
        scores = np.argwhere(np.tril(self.race.in_play()))
        scores = scores[scores[:, 1] < self.race.target - 1]
        scores = scores[np.argsort(-scores.sum(axis=1), kind="stable")]
        step = 1 if self.explored.reads_score else max(_MOVES_A_CALL // len(self.explored.graph.children), 1)
        return (scores[at : at + step] for at in range(0, len(scores), step))

    def _deuce(self) -> Ints:
        level = self.race.target - 1
        scores = np.array([[(level + lead, level) for lead in range(self.race.win_by)]])
        return self._lanes(scores, self._careful or self._deuce_repeats)

    def _lanes(self, scores: Any, careful: bool) -> Ints:
        """From axes group, score, side to axes group, lane, column."""
        heroes = ((0, 1), (1, 0)) if careful or self._task.mode != FREE else ((0, 0),)
        lanes = np.zeros((*scores.shape[:2], len(heroes), 2, 4), np.int32)
        lanes[..., SCORE_0], lanes[..., SCORE_1] = scores[:, :, None], scores[:, :, None, ::-1]
        lanes[..., HERO] = heroes
        lanes[..., CELL] = lanes[..., SCORE_0] * self.race.score_count + lanes[..., SCORE_1]
        return lanes.reshape(len(scores), -1, 4)

    def _scratch(self) -> sweeps.Scratch:
        size, widest = len(self.explored.graph.kinds) * 4 * self.race.win_by, self._widest
        # Memory that is never written to costs nothing.
        return sweeps.Scratch(
            values=np.zeros(size),
            lane_at=np.full((2, self.race.score_count**2), -1, np.int32),
            payoffs=np.zeros((widest, widest)),
            tableau=np.zeros((widest, widest, 2)),
            mixes=np.zeros((2, widest)),
            closers=np.zeros(0, np.int64),
            history=np.zeros((sweeps.history_rows(), 0)),
        )

    def _solve_groups(self, task: sweeps.Task, groups: Ints, scratch: sweeps.Scratch, in_deuce: bool) -> Ints:
        """Returns the nodes that it worked out."""
        graph, repeats = self.explored.graph, in_deuce and self._deuce_repeats
        if self.explored.reads_score or repeats or self._by_round:
            ends = order.NO_ENDS if self._by_round else order.ALL_ENDS if repeats else order.SCORELESS_ENDS
            nodes = order.order_of(graph, ends, np.unique(groups[0, :, CELL]))
        else:
            nodes = self.explored.order
        count = np.count_nonzero(nodes.closes) * groups.shape[1]
        scratch = scratch._replace(closers=np.zeros(count, np.int64), history=np.zeros((sweeps.history_rows(), count)))
        stuck = sweeps.solve_groups(graph, task, nodes, groups, self._careful or repeats, scratch)
        if stuck >= 0:
            raise NotSolvableError(
                f"play comes back to the phase {self.explored.origin(stuck)!r} too often to be solved in "
                f"{sweeps.MAX_SWEEPS:,} sweeps (the limit), or a secret choice has no clear equilibrium.",
                advice="Use simulate.",
            )
        return nodes.nodes


@lru_cache(maxsize=4)
def _kept(explored: Explored, target: int, win_by: int) -> Solved:
    return Solved(explored, Race(target, win_by))


def solved(explored: Explored, race: Race) -> Solved:
    """Both sides' best play. The latest solutions are kept."""
    found = _kept(explored, race.target, race.win_by)
    found.check_decided((race.first_score, race.second_score))
    return found
