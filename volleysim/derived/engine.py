"""The derived engine, which answers for any phased game from the graph of its phases."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.engine import Engine, Reply
from volleysim.core.errors import NotSolvableError
from volleysim.core.game import is_users
from volleysim.core.policy import (
    Function,
    Lookahead,
    Mistakes,
    Optimal,
    Policy,
    Random,
    Restricted,
    Tabulated,
    apart_from_mistakes,
    layers,
    policy_for,
)
from volleysim.core.race import Race
from volleysim.core.solution import Solution
from volleysim.core.tabulation import ByScore
from volleysim.derived import advice
from volleysim.derived.exact import limits
from volleysim.derived.exact.meeting import Meeting, first_round
from volleysim.derived.exact.seeing import unshown_arguments
from volleysim.derived.exact.solver import Solved, solved
from volleysim.derived.exact.sweeps import AGAINST, WITHIN
from volleysim.derived.exact.tabulate import allowed_by, behaviour_of, strategies_of, strategy_of
from volleysim.derived.matchups import DerivedMatchup, ReadableMatchup, decider_of
from volleysim.derived.nodes import FINISH
from volleysim.derived.space import Space, space_of
from volleysim.derived.tables.functions import scores_of
from volleysim.derived.tables.playbook import Playbook
from volleysim.phases.live import LiveTable
from volleysim.phases.view import PhaseView, RoundGoal

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.game import Matchup, Player
    from volleysim.core.replay import Log, Replay
    from volleysim.core.visits import Pick, Round, Visits
    from volleysim.phases.game import PhasedGame

#: By the space too, which is made again when a constant that the phases read has changed.
_kept = lru_cache(maxsize=4)(DerivedMatchup)


class DerivedEngine(Engine):
    def __init__(self, game: PhasedGame) -> None:
        game._check_play_match()
        self._game = game

    @property
    def game(self) -> PhasedGame:
        return self._game

    @cached_property
    def _space(self) -> Space:
        """Finding it checks that the user's code has not changed, which is too slow to do for every question."""
        return space_of(self.game)

    # Playing.

    def usual_policy(self) -> str:
        """Where the rules are too large for the default, the strongest stand-in that they are not too large for."""
        default = policy_for(self.game, None, lambda: self.game.default_policy)
        stand_ins = list(reversed(list(self.game.built_ins)))
        if self.game._is_house_rule():  # A heuristic knows nothing of the choices that it may add.
            stand_ins = [*filter(self._looks_ahead, stand_ins), Lookahead(), Random()]
        for policy in default, *stand_ins:
            with suppress(NotSolvableError):
                self.check_limits(policy)
                return policy.name
        return default.name

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        """A function stays as it is where the rules are too large to explore."""
        if isinstance(policy, Mistakes):
            return Mistakes(self.prepare(policy.base, progress), policy.rate)
        if not isinstance(policy, Function | Restricted | ByScore):
            return policy
        try:
            space_of(self.game)
        except NotSolvableError:
            return policy
        return self.tabulate(policy, progress)

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        base = apart_from_mistakes(policy)[0]
        was_bespoke = isinstance(base, Tabulated) and isinstance(base.table, Playbook) and base.table.bespoke
        bespoke = was_bespoke or isinstance(base, Restricted)
        book = Playbook.of(self._space, strategy_of(self.game, self._space, policy, progress), bespoke)
        return Tabulated(policy.name, self.game, book)

    def pair(self, first: Policy, second: Policy) -> Matchup:
        try:
            space = self._space
        except NotSolvableError as reason:
            return ReadableMatchup(self.game, first, second, reason.with_traceback(None))
        return (_kept if first.reusable and second.reusable else DerivedMatchup)(self.game, space, first, second)

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        LiveTable(self.game, players, dice, log).play()

    def can_draw(self) -> bool:
        try:
            graph, live = self._space.graph, self._space.explored.live
        except NotSolvableError:  # Nothing is known of a user's phases then.
            return super().can_draw() or is_users(self.game)
        return super().can_draw() or bool((live & (graph.kinds == FINISH) & (graph.details > 1)).any())

    # Best play.

    def solve(self) -> Solution:
        space = self._space
        chances, mixes = solved(space).opening(), advice.opening_pick(self.game, self._space, worth=False)
        score, other, rounds = space.scores
        shown = (rounds == 0) & (score >= 0) & (other >= 0)
        by_score = np.full((space.scores[:2, shown].max() + 1,) * 2, np.nan)
        by_score[score[shown], other[shown]] = chances[shown]
        options = dict.fromkeys(option for mix in mixes for option in mix)
        picks = {option: (mixes[0].get(option, 0.0), mixes[1].get(option, 0.0)) for option in options}
        taken = {option: shares for option, shares in picks.items() if any(shares)}
        side, sees = "the first seat, as a match begins", unshown_arguments(self.game, space)
        return Solution(self.game, float(chances[space.start]), by_score, side, taken, sees)

    def best_response(self, policy: Policy) -> Policy:
        space = self._space
        reply = Solved(space, AGAINST, strategy_of(self.game, self._space, policy))
        book = Playbook.of(space, reply.strategy, False)
        return Reply(f"best response to {policy.name}", self.game, book, sum(reply.heros_chances(space.start)) / 2)

    def restricted_chances(self, never: Callable[[Any, Any], Any]) -> tuple[float, float]:
        space = self._space
        limits.check_solving(space)
        allowed = allowed_by(self.game, space, Restricted(Optimal(), never))
        return Solved(space, WITHIN, allowed).heros_chances(space.start)

    def option_values(self, view: PhaseView) -> Sequence[float]:
        return advice.option_values(self.game, self._space, view)

    def option_points(self, view: PhaseView) -> Sequence[float]:
        return advice.option_points(self.game, self._space, view)

    def find_view(self, score: tuple[int, int], shown: Mapping[str, Any]) -> PhaseView:
        return advice.find_view(self.game, self._space, score, shown)

    def win_chances(self, replay: Replay) -> Sequence[float]:
        return advice.win_chances(self._space, replay.steps)

    def pick_values(self) -> dict[str, tuple[float, float]]:
        first, second = advice.opening_pick(self.game, self._space, worth=True) or ({}, {})
        return {option: (chance, second[option]) for option, chance in first.items() if option in second}

    def pick_matrix(self) -> Pick | None:
        return advice.pick_matrix(self._space)

    # How often things come up.

    def scores(self) -> dict[str, NDArray[np.int64]]:
        return scores_of(self._space)

    def visits(self, policy: Policy, other: Policy | None, groups: NDArray[np.integer], valued: bool = False) -> Visits:
        space = self._space
        limits.check_following(space)
        if other is None:
            best = Solved(space, AGAINST, strategy_of(self.game, space, policy))
            return Meeting(self.game, space, best.players, either_seat=True).visits(1, groups, best if valued else None)
        players, valued_by = strategies_of(self.game, space, policy, other), solved(space) if valued else None
        return Meeting(self.game, space, players, either_seat=True).visits(0, groups, valued_by)

    def decisions_that_matter(self, first: Policy, second: Policy, stake: float) -> float:
        space = self._space
        limits.check_following(space)
        best, players = solved(space), strategies_of(self.game, space, first, second)
        return Meeting(self.game, space, players, either_seat=False).mattering(best, stake)

    def first_round(self, first: Policy, second: Policy, thrown: int | None = None) -> Round:
        return first_round(self.game, self._space, strategies_of(self.game, self._space, first, second), thrown)

    # What all that costs.

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        try:
            space = self._space
        except NotSolvableError as reason:
            if exact:
                raise
            decider_of(self.game, policy, reason)
            return
        *_, base = layers(policy)
        if isinstance(base, Optimal) or self._looks_ahead(base):
            limits.check_solving(space, by_round=not isinstance(base, Optimal))
        if exact:
            limits.check_following(space, quickly=exact == "quickly")

    def cost(self) -> float:
        return self.game._effort(limits.standings_of(Race.of(self.game)), accelerated=False)

    def _looks_ahead(self, policy: Policy) -> bool:
        """Whether it weighs every way that the round can go."""
        is_a_table = isinstance(policy, Optimal | Tabulated | ByScore)
        return not is_a_table and isinstance(behaviour_of(self.game, policy), RoundGoal)
