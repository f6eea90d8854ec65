"""The engine of a `BestOf`, which asks the engine of one set.

A set won is never worse than a set lost, so the best play for the set is the best for the match.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from volleysim.core.engine import Engine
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
    from volleysim.core.dice import Dice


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
        return self.one_set.best_response(policy)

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

    def _decided(self, value: float) -> float:
        """The first seat's chance to win a set in the end, from its `value`, which counts a draw as half."""
        if not self.one_set.can_draw():
            return value
        first, second, _ = SetOdds.of(self.one_set.game, self.one_set.pair(Optimal(), Optimal()).chain()).endings.sum(
            axis=0
        )
        return float(first / (first + second))

    def _check_no_draws(self) -> None:
        if self.one_set.can_draw():
            raise NotSolvableError(
                "a drawn set is played again, so it is not worth the half of a win that best play counts it as.",
                advice="Ask about one set.",
            )

    def _for_the_match(self, chances: Sequence[float], sets: tuple[int, int], begins: bool) -> list[float]:
        """A side's chances to win the match, from its `chances` to win the set and its `sets` before that."""
        table, (own, other) = beginners_chances(self.one_set.solve().value, self.game.target), sets
        if begins:
            won, lost = 1 - table[other, own + 1], 1 - table[other + 1, own]
        else:
            won, lost = table[own + 1, other], table[own, other + 1]
        return [float(lost + (won - lost) * chance) for chance in chances]
