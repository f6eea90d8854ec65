"""The engine of a `BestOf`, which asks the engine of one set.

A set won is never worse than a set lost, so the best play for the set is the best for the match.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import groupby, product
from typing import TYPE_CHECKING, Any

from volleysim.core.engine import Engine, Reply
from volleysim.core.errors import NotSolvableError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Optimal, Policy, Tabulated
from volleysim.core.replay import Log, Replay
from volleysim.core.solution import Solution
from volleysim.series.exact import SetOdds, beginners_chances
from volleysim.series.matchup import SeriesMatchup
from volleysim.series.rules import BestOf
from volleysim.series.sets import SetView, in_seats, play_sets, stream_of_set

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from volleysim.core.dice import Dice
    from volleysim.core.visits import Pick, Round, Visits


@dataclasses.dataclass
class SeriesEngine(Engine):
    rules: BestOf
    one_set: Engine

    @property
    def game(self) -> BestOf:
        return self.rules

    def usual_policy(self) -> str:
        return self.one_set.usual_policy()

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        return self.one_set.prepare(policy, progress)

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        return self.one_set.tabulate(policy, progress)

    def pair(self, first: Policy, second: Policy) -> Matchup:
        return SeriesMatchup(self.game, self.one_set, first, second)

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        def decide(sets: tuple[int, int], number: int, seat: int, view: Any) -> Any:
            return players[seat](SetView(view, in_seats(sets, seat), seat == number % 2, number))

        def play(sets: tuple[int, int], number: int, own: Log) -> None:
            seated = in_seats((partial(decide, sets, number, 0), partial(decide, sets, number, 1)), number)
            self.one_set.play_match(seated, stream_of_set(dice, number), own)

        play_sets(self.one_set.game, self.game.target, log, play)

    def solve(self) -> Solution:
        one = self.one_set.solve()
        chances = beginners_chances(self._decided(one.value), self.game.target)[:-1, :-1]
        side = "the side that begins a set"
        return dataclasses.replace(one, game=self.game, value=float(chances[0, 0]), by_score=chances, side=side)

    def best_response(self, policy: Policy) -> Policy:
        self._check_no_draws()
        reply = self.one_set.best_response(policy)
        # What it knows of its chance holds for one set.
        return Tabulated(reply.name, reply.game, reply.table) if isinstance(reply, Reply) else reply

    def restricted_chances(self, never: Callable[[Any, Any], Any]) -> tuple[float, float]:
        self._check_no_draws()
        first, second = self.one_set.restricted_chances(never)
        return self._course(first, second)[0], self._course(second, first)[0]

    def option_values(self, view: SetView) -> Sequence[float]:
        self._check_no_draws()
        return self._for_the_match(self.one_set.option_values(view.view), view.sets, view.begins)

    def values_options(self) -> bool:
        return self.one_set.values_options() and not self.one_set.can_draw()

    def win_chances(self, replay: Replay) -> Sequence[float]:
        self._check_no_draws()
        chances: list[float] = []
        for sets, steps in groupby(replay.steps, lambda step: step.position.sets):
            number, own = sum(sets), tuple(step.position.step for step in steps)
            policies = in_seats(replay.policies, number)
            one = dataclasses.replace(replay, game=self.one_set.game, policies=policies, steps=own)
            in_set = [1 - chance if number % 2 else chance for chance in self.one_set.win_chances(one)]
            chances += self._for_the_match(in_set[bool(number) :], sets, not number % 2)
        return chances

    def pick_values(self) -> dict[str, tuple[float, float]]:
        """Each set has its own pick, so these are chances to win a set."""
        return self.one_set.pick_values()

    # These are about one set too.

    def pick_matrix(self) -> Pick | None:
        return self.one_set.pick_matrix()

    def find_view(self, score: tuple[int, int], shown: Mapping[str, Any]) -> SetView:
        return SetView(self.one_set.find_view(score, shown), (0, 0), True, 0)

    def option_points(self, view: SetView) -> Sequence[float]:
        return self.one_set.option_points(view.view)

    def scores(self) -> dict[str, NDArray[np.int64]]:
        return self.one_set.scores()

    def first_round(self, first: Policy, second: Policy, thrown: int | None = None) -> Round:
        return self.one_set.first_round(first, second, thrown)

    def visits(self, policy: Policy, other: Policy | None, groups: NDArray[np.integer], valued: bool = False) -> Visits:
        """The choices are those of one set, and the chance is for the match."""
        first, second = self._set_chances(policy, other or self.best_response(policy))
        chance = (self._course(first, second)[0] + self._course(second, first)[0]) / 2
        return self.one_set.visits(policy, other, groups, valued)._replace(chance=chance)

    def decisions_that_matter(self, first: Policy, second: Policy, stake: float) -> float:
        """A choice matters to the match by what it does to the set, times what the set does to the match."""
        self._check_no_draws()
        total = 0.0
        for sets, chance in self._course(*self._set_chances(first, second))[1].items():
            lost, won = self._for_the_match([0, 1], sets, begins=not sum(sets) % 2)
            if won - lost >= stake:
                seated = in_seats((first, second), sum(sets))
                total += chance * self.one_set.decisions_that_matter(*seated, stake / (won - lost))
        return total

    def draft_cards(self) -> tuple[str, ...]:
        return self.one_set.draft_cards()

    def pair_with_card(self, policy: Policy, card: str) -> tuple[Matchup, Matchup]:
        """Each set has its own draft, so these play one set."""
        return self.one_set.pair_with_card(policy, card)

    def idle_cards(self) -> tuple[str, ...]:
        return self.one_set.idle_cards()

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        self.one_set.check_limits(policy, exact)

    def cost(self) -> float:
        return 2 * self.one_set.cost()

    def _set_chances(self, policy: Policy, other: Policy) -> tuple[float, float]:
        """That `policy` wins a set in the end, from the set's first seat and from its second."""
        odds = (
            SetOdds.of(self.one_set.game, self.one_set.pair(*pair).chain())
            for pair in ((policy, other), (other, policy))
        )
        (won, lost, _), (other_won, other_lost, _) = (one.endings.sum(axis=0).tolist() for one in odds)
        return won / (won + lost), other_lost / (other_won + other_lost)

    def _course(self, even: float, odd: float) -> tuple[float, dict[tuple[int, int], float]]:
        """For a side with these chances in even and odd sets: its chance in the match, and that each set is played."""
        target, chances = self.game.target, defaultdict(float, {(0, 0): 1.0})
        sets = sorted(product(range(target), range(target)), key=sum)
        for own, other in sets:
            wins = odd if (own + other) % 2 else even
            chances[own + 1, other] += chances[own, other] * wins
            chances[own, other + 1] += chances[own, other] * (1 - wins)
        return sum(chances[target, other] for other in range(target)), {score: chances[score] for score in sets}

    def _decided(self, value: float) -> float:
        """The first seat's chance to win a set in the end, from its `value`, which counts a draw as half."""
        return self._set_chances(Optimal(), Optimal())[0] if self.one_set.can_draw() else value

    def _check_no_draws(self) -> None:
        if self.one_set.can_draw():
            raise NotSolvableError(
                "a drawn set is played again, so it is not worth the half of a win that best play counts it as.",
                advice="Ask about one set.",
            )

    @cached_property
    def _beginners_chances(self) -> NDArray[np.float64]:
        return beginners_chances(self.one_set.solve().value, self.game.target)

    def _for_the_match(self, chances: Sequence[float], sets: tuple[int, int], begins: bool) -> list[float]:
        """A side's chances to win the match, from its `chances` to win the set and its `sets` before that."""
        table, (own, other) = self._beginners_chances, sets
        if begins:
            won, lost = 1 - table[other, own + 1], 1 - table[other + 1, own]
        else:
            won, lost = table[own + 1, other], table[own, other + 1]
        return [float(lost + (won - lost) * chance) for chance in chances]
