"""Two policies at a phased game: as tables where the game could be explored, and otherwise as they are."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeAlias

from volleysim.core.chain import Chain
from volleysim.core.checks import capital
from volleysim.core.dice import Keys, Stream
from volleysim.core.errors import NotSolvableError, PolicyError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Function, Optimal, Policy, Restricted, Tabulated, apart_from_mistakes, layers
from volleysim.core.replay import Log
from volleysim.derived.exact import limits
from volleysim.derived.exact.chain import course_of
from volleysim.derived.exact.seeing import unshown_arguments
from volleysim.derived.exact.tabulate import behaviour_of, strategies_of
from volleysim.derived.kernel import packing
from volleysim.derived.nodes import Strategy
from volleysim.derived.places import Walker
from volleysim.derived.space import Space
from volleysim.derived.tables.playbook import Playbook
from volleysim.derived.tables.strategy import drawn, mix_of, number_at
from volleysim.phases.game import PhasedGame
from volleysim.phases.live import LiveTable
from volleysim.phases.view import PhaseView, RoundGoal

if TYPE_CHECKING:
    from volleysim.core.records import Records

#: A player that is given its coins.
Decider: TypeAlias = Callable[[Stream, PhaseView], object]
_SLOWLY = "So they were played on the readable engine, which is far slower."


class _OnThePhases(Matchup):
    game: PhasedGame

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        # Not through `play_match`, which spends its random words as an accelerator would.
        dice, *coins = keys.streams(match)
        LiveTable(self.game, self.players(*coins), dice, log).play()


class DerivedMatchup(_OnThePhases):
    engine = "derived"
    threaded = True
    default_matches = 1_000_000

    def __init__(self, game: PhasedGame, space: Space, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self._space, self._seats = space, strategies_of(game, space, first, second)
        if any(isinstance(layer, Optimal) for layer in (*layers(first), *layers(second))):
            self.sees = unshown_arguments(game, space)
        try:
            packing.check_size(space)
        except NotSolvableError as error:
            self.threaded, self.default_matches = False, Matchup.default_matches
            self.notice = f"These rules are too large for the kernel: {error.cause} {_SLOWLY}"
        else:
            try:
                limits.check_solving(space)
            except NotSolvableError as error:
                self.notice = f"{capital(error.cause)} They were simulated at the kernel's full speed."

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        decide = partial(_from_the_table, Walker(self._space))
        return partial(decide, self._seats[0], first_coins), partial(decide, self._seats[1], second_coins)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        (self._packed.play if self.threaded else super().play)(keys, matches, records, drama)

    def chain(self) -> Chain:
        return self._chain

    @cached_property
    def _packed(self) -> packing.Packed:
        return packing.Packed(self._space, self._seats)

    @cached_property
    def _chain(self) -> Chain:
        return course_of(self._space, self._seats, len(self.game.event_names())).chain


def _from_the_table(walker: Walker, strategy: Strategy, coins: Stream, view: PhaseView) -> object:
    number = number_at(strategy, walker.go_to(view._place).decision(view.side), walker.cell)
    return view.options[number if number >= 0 else drawn(mix_of(strategy, number, len(view.options)), coins.chance())]


class ReadableMatchup(_OnThePhases):
    """For rules that are too large to explore."""

    def __init__(self, game: PhasedGame, first: Policy, second: Policy, reason: NotSolvableError) -> None:
        super().__init__(game)
        self._reason = reason
        self._deciders = [decider_of(game, policy, reason) for policy in (first, second)]
        self.notice = f"These rules are too large to solve or compile: {reason.cause} {_SLOWLY}"

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        return partial(self._deciders[0], first_coins), partial(self._deciders[1], second_coins)

    def chain(self) -> Chain:
        raise NotSolvableError(self._reason.cause, advice=self._reason.advice)


def decider_of(game: PhasedGame, policy: Policy, reason: NotSolvableError) -> Decider:
    """How a policy plays without a graph, for want of which there is this `reason`. Raises if it cannot."""
    base, rate = apart_from_mistakes(policy)
    if isinstance(base, Restricted):
        return partial(_within, base, decider_of(game, base.base, reason), rate)
    if isinstance(base, Tabulated) and isinstance(base.table, Playbook):
        raise PolicyError(f'policy "{base.name}" is a table for other rules.', advice="Pass the policy itself.")
    if isinstance(base, Optimal) or isinstance(behaviour := behaviour_of(game, base), RoundGoal):
        raise NotSolvableError(
            f'"{base.name}" needs a solution, and {reason.cause}',
            advice=f'{reason.advice} Or simulate with a policy that needs none, such as "random".'.lstrip(),
        )
    return partial(_asked, Function(behaviour), rate) if behaviour else _at_random


def _at_random(coins: Stream, view: PhaseView) -> object:
    coins.chance()  # As for a mistake that is certain.
    return view.options[coins.below(len(view.options))]


def _asked(function: Function, rate: float, coins: Stream, view: PhaseView) -> object:
    if rate and coins.chance() < rate:
        return view.options[coins.below(len(view.options))]
    choice = function.choice(view, function.answer(view))
    return view.options[choice if isinstance(choice, int) else drawn(choice, coins.chance())]


def _within(policy: Restricted, decide: Decider, rate: float, coins: Stream, view: PhaseView) -> object:
    if rate and coins.chance() < rate:
        return view.options[coins.below(len(view.options))]
    return policy.kept_within(view, decide(coins, view))
