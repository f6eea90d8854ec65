"""Trolley Volley's accelerator, as an engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from volleysim.core.chain import Chain
from volleysim.core.dice import Keys, Stream
from volleysim.core.errors import NotSolvableError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Optimal, Policy, apart_from_mistakes
from volleysim.core.race import Race
from volleysim.core.records import ALL_ENDED, Records, endless_match
from volleysim.core.replay import Log, Replay
from volleysim.core.solution import Solution
from volleysim.core.tabulation import thresholds
from volleysim.derived.accelerating import Accelerator
from volleysim.phases.live import LiveTable
from volleysim.phases.table import Call, Throw
from volleysim.phases.view import PhaseView
from volleysim.trolley.accelerator.exact import solver
from volleysim.trolley.accelerator.exact.odds import Floats, odds_of
from volleysim.trolley.accelerator.exact.tabulate import strategy_of
from volleysim.trolley.accelerator.kernel import packing
from volleysim.trolley.accelerator.kernel import play as kernel
from volleysim.trolley.accelerator.tables.numbering import Tables, needs_two_words, tables_of
from volleysim.trolley.accelerator.tables.strategy import Strategy
from volleysim.trolley.rules import Trolley
from volleysim.trolley.scoring import Hand
from volleysim.trolley.view import ROLES, TrolleyView, view_of

#: The highest target that `evaluate` takes on.
MAX_EXACT_TARGET = 400


class TunedTable(LiveTable):
    """Spends its random words as the kernel does. A replay's position is the seat on offense."""

    def _enter(self, call: Call) -> None:
        if call.name == "reroll_offense" and needs_two_words(self._game._volley()):
            self._dice.new_word()

    def _throw(self, throw: Throw, numbered: bool) -> Sequence[Any]:
        return self._dice.roll(len(throw.faces), throw.dice)

    def _position(self) -> int:
        return self._seat


class TrolleyMatchup(Matchup):
    threaded = True
    engine = "accelerator"
    default_matches = 1_000_000
    game: Trolley

    def __init__(self, game: Trolley, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self.seats, self._race = (strategy_of(game, first), strategy_of(game, second)), Race.of(game)

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        decide = partial(_decide, tables_of(self.game._volley()))
        return partial(decide, self.seats[0], first_coins), partial(decide, self.seats[1], second_coins)

    @cached_property
    def _packed(self) -> tuple[Any, ...]:
        return packing.packed(tables_of(self.game._volley()), self.seats, self._race.target)

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        dice, *coins = keys.streams(match)
        TunedTable(self.game, self.players(*coins), dice, log).play()

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        row = kernel.play(keys, matches.start, matches.step, records, drama, self._race, *self._packed)
        if row != ALL_ENDED:
            raise endless_match(matches[row])

    def volleys(self, offense: int) -> Floats:
        """The chance of each outcome with this seat on offense. Axes: its score, the other score, outcome."""
        odds, attack, guard = odds_of(self.game._volley()), self.seats[offense], self.seats[1 - offense]
        scores, guard_layers = (self._race.target,) * 2, len(guard.defense.layers)
        layer_pairs = attack.offense.layer_at.astype(np.int64) * guard_layers + guard.defense.layer_at.T
        pairs, which = np.unique(layer_pairs.ravel(), return_inverse=True)
        chances = [
            odds.play(attack.plan(attack.offense, mine), guard.plan(guard.defense, theirs)).chances
            for mine, theirs in (divmod(pair, guard_layers) for pair in pairs)
        ]
        return np.array(chances)[np.broadcast_to(which.reshape(layer_pairs.shape), scores)]

    def chain(self) -> Chain:
        """A state is the seat on offense, its score, and the other score. The states in which it has won come last."""
        from scipy.sparse import csr_array

        target, gains = self._race.target, tables_of(self.game._volley()).gains
        _check_target(target)
        score, seat, other = np.indices((target + gains.max(), 2, target)).reshape(3, -1)
        playing = 2 * target * target

        events = np.zeros((len(score), len(gains)))
        events[:playing] = np.stack([self.volleys(0), self.volleys(1)], axis=1).reshape(playing, -1)
        now, swapped = np.arange(playing), ((2 * other + 1 - seat) * target + score)[:playing]
        after = np.where(gains > 0, now[:, None] + 2 * target * gains, swapped[:, None])
        steps = csr_array((events[:playing].ravel(), (now.repeat(len(gains)), after.ravel())), shape=(len(score),) * 2)
        start = np.zeros(len(score))
        start[2 * target * self.game.start[0] + self.game.start[1]] = 1
        return Chain(start, np.where(seat, [other, score], [score, other]).T, steps, events)


def _check_target(target: int) -> None:
    if target > MAX_EXACT_TARGET:
        raise NotSolvableError(f"exact results stop at target={MAX_EXACT_TARGET} (the limit).", advice="Use simulate.")


def _decide(tables: Tables, strategy: Strategy, coins: Stream, view: TrolleyView) -> Hand:
    slip, coin = divmod(coins.word(), 1 << 32)
    if slip < int(packing.out_of_2_32(strategy.mistakes)):
        return view.options[coin * len(view.options) >> 32]
    return view.options[int(np.argmax(packing.out_of_2_32(thresholds(strategy.mix(tables, view))) > coin))]


class TrolleyAccelerator(Accelerator):
    known_fields: ClassVar = frozenset(
        ("target", "start", "offense_dice", "defense_dice", "sides", "points", "derail_count", "link")
    )
    table_type: ClassVar = TunedTable

    @property
    def game(self) -> Trolley:
        assert isinstance(self._game, Trolley)
        return self._game

    def tuned_pair(self, first: Policy, second: Policy) -> Matchup:
        return TrolleyMatchup(self.game, first, second)

    def tuned_table(self, policy: Policy, progress: bool | None) -> Strategy:
        return strategy_of(self.game, policy, progress)

    def tuned_response(self, policy: Policy) -> Strategy:
        return solver.best_response(self.game, strategy_of(self.game, policy))

    def tuned_win_chances(self, replay: Replay) -> Sequence[float]:
        positions = [(self.game.start, 0), *((step.score, step.position) for step in replay.steps)]
        return [solver.first_seat_chance(self.game, score, offense) for score, offense in positions]

    def check_tuned_limits(self, policy: Policy, exact: bool | str) -> None:
        if apart_from_mistakes(policy)[0] == Optimal():
            solver.check_size(self.game)
        if exact:
            _check_target(Race.of(self.game).target)

    def solve(self) -> Solution:
        chances = solver.win_chances(self.game)
        return Solution(self.game, float(chances[self.game.start]), chances.copy(), "the side on offense")

    def option_values(self, view: Any) -> Sequence[float]:
        return solver.option_win_chances(self.game, view)

    def option_points(self, view: Any) -> Sequence[float]:
        return solver.option_worths(self.game, view, np.array(self.game._volley().gains, np.float64))

    def find_view(self, score: tuple[int, int], shown: Mapping[str, Any]) -> PhaseView:
        """A whole position needs no search."""
        if shown.keys() == {"role", "dice", "other_dice", "rerolls_left"} and shown["rerolls_left"] == 1:
            tables = tables_of(self.game._volley())
            attacks, guards = tables.offense.hands, tables.defense.hands
            for role, own, seen in zip(ROLES, (attacks, guards), (guards, tables.offense.keeps), strict=True):
                if shown["role"] == role and shown["dice"] in own and shown["other_dice"] in seen:
                    return view_of(role, shown["dice"], shown["other_dice"], *score)
        return super().find_view(score, shown)

    def pick_matrix(self) -> None:
        return None

    def pick_values(self) -> dict[str, tuple[float, float]]:
        return {}
