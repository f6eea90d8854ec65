"""The derived engine, which answers for any phased game from the graph of its phases."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from volleysim.core.chain import Chain
from volleysim.core.dice import Dice, Keys, Stream, keys_of
from volleysim.core.engine import Engine
from volleysim.core.errors import NotSolvableError, PolicyError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import (
    Function,
    Mistakes,
    Optimal,
    Policy,
    Restricted,
    Tabulated,
    apart_from_mistakes,
    policy_for,
)
from volleysim.core.race import Race
from volleysim.core.replay import Log, Replay
from volleysim.core.solution import Solution
from volleysim.derived import advice
from volleysim.derived.exact import chain, solver
from volleysim.derived.exact.sweeps import AGAINST
from volleysim.derived.exact.tabulate import strategy_of
from volleysim.derived.exploring.kept import explored
from volleysim.derived.kernel import packing
from volleysim.derived.nodes import SECRET, Strategy
from volleysim.derived.places import Walker
from volleysim.derived.tables.functions import Playbook
from volleysim.derived.tables.strategy import drawn, mix_of
from volleysim.phases.game import PhasedGame
from volleysim.phases.live import LiveTable
from volleysim.phases.view import RoundGoal

if TYPE_CHECKING:
    from volleysim.core.records import Records

#: About how many phases the readable engine plays in a second.
_PHASES_A_SECOND = 60_000
_TRIAL_MATCHES = 3


class _OnThePhases(Matchup):
    def play_readably(self, keys: Keys, match: int, log: Log) -> LiveTable:  # type: ignore[override]
        # Not through `play_match`, which spends its random words as an accelerator would.
        dice, *coins = keys.streams(match)
        table = LiveTable(self.game, self.players(*coins), dice, log)
        table.play()
        return table


class DerivedMatchup(_OnThePhases):
    engine = "derived"
    threaded = True
    default_matches = 1_000_000

    def __init__(self, game: Any, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self._graph, self._race = explored(game), Race.of(game)
        self._graph.check_deuce(self._race)
        strategy = strategy_of(game, first)
        self._seats = strategy, strategy if second == first else strategy_of(game, second)
        try:
            packing.check_size(self._graph)
        except NotSolvableError as error:
            self.threaded, self.default_matches = False, Matchup.default_matches
            self.notice = _slowly(self, f"These rules are too large for the kernel: {error.cause}")
        else:
            try:
                solver.check_size(self._graph, self._race)
            except NotSolvableError as error:
                self.notice = f"{_sentence(error.cause)} They were simulated at the kernel's full speed."

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        decide = partial(self._decide, Walker(self._graph, self._race))
        return partial(decide, self._seats[0], first_coins), partial(decide, self._seats[1], second_coins)

    def _decide(self, walker: Walker, strategy: Strategy, coins: Stream, view: Any) -> Any:
        graph, node = self._graph.graph, walker.go_to(view._place).node
        row = strategy.rows[strategy.row_of[graph.details[node] + (view.side if graph.kinds[node] == SECRET else 0)]]
        number = int(row[walker.cell % len(row)])
        return view.options[
            number if number >= 0 else drawn(mix_of(strategy, number, len(view.options)), coins.chance())
        ]

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        (self._packed.play if self.threaded else super().play)(keys, matches, records, drama)

    def chain(self) -> Chain:
        return self._chain

    @cached_property
    def _packed(self) -> packing.Packed:
        return packing.Packed(self._graph, self._race, self._seats)

    @cached_property
    def _chain(self) -> Chain:
        return chain.chain_of(self._graph, self._race, self._seats, len(self.game.event_names()))


class ReadableMatchup(_OnThePhases):
    """For rules that are too large to explore."""

    def __init__(self, game: Any, first: Policy, second: Policy, reason: NotSolvableError) -> None:
        super().__init__(game)
        self._reason = reason
        self._policies = [_readable(game, policy, reason) for policy in (first, second)]
        self.notice = _slowly(self, f"These rules are too large to solve or compile: {reason.cause}")

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        return partial(self._policies[0], first_coins), partial(self._policies[1], second_coins)

    def chain(self) -> Chain:
        raise NotSolvableError(self._reason.cause, advice=self._reason.advice)


def _readable(game: Any, policy: Policy, reason: NotSolvableError) -> Any:
    """A function of the coins and the view."""
    base, rate = apart_from_mistakes(policy)
    if isinstance(base, Restricted):
        return partial(_within, base, _readable(game, base.base, reason), rate)
    if isinstance(base, Tabulated) and isinstance(base.table, Playbook):
        raise PolicyError(f'policy "{base.name}" is a table for other rules.', advice="Pass the policy itself.")
    behaviour = None
    if isinstance(base, Tabulated):
        behaviour = base.table.as_function(base.game)
    elif not isinstance(base, Optimal):
        behaviour = base.function if isinstance(base, Function) else game._behaviour(base)
    if isinstance(base, Optimal) or isinstance(behaviour, RoundGoal):
        raise NotSolvableError(
            f'"{base.name}" needs a solution, and {reason.cause}',
            advice=f'{reason.advice} Or simulate with a policy that needs none, such as "random".'.lstrip(),
        )
    return partial(_asked, behaviour and Function(behaviour), rate if behaviour else 1.0)


def _asked(function: Any, rate: float, coins: Stream, view: Any) -> Any:
    if rate and coins.chance() < rate:
        return view.options[coins.below(len(view.options))]
    choice = function.choice(view, function.answer(view))
    return view.options[choice if isinstance(choice, int) else drawn(choice, coins.chance())]


def _within(policy: Restricted, decide: Any, rate: float, coins: Stream, view: Any) -> Any:
    if rate and coins.chance() < rate:
        return view.options[coins.below(len(view.options))]
    return policy.kept_within(view, decide(coins, view))


def _slowly(pair: _OnThePhases, why: str) -> str:
    """The speed is reckoned from a count, and not timed, so that a seed gives the same result."""
    tables = (pair.play_readably(keys_of(0), match, Log(pair.game, narrated=False)) for match in range(_TRIAL_MATCHES))
    rate = float(f"{_PHASES_A_SECOND * _TRIAL_MATCHES / sum(table._phases for table in tables):.1g}")
    return f"{why} So they were played on the readable engine, at roughly {rate:,g} matches a second."


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True, eq=False)
class Reply(Tabulated):
    #: How often it beats the policy that it answers, over both seats.
    chance: float


class DerivedEngine(Engine):
    def __init__(self, game: PhasedGame) -> None:
        game._check_play_match()
        self._game = game

    @property
    def game(self) -> PhasedGame:
        return self._game

    def usual_policy(self) -> str:
        """Where the rules are too large for the default, the strongest built-in that they are not too large for."""
        default = policy_for(self.game, None, lambda: self.game.default_policy)
        for policy in default, *reversed(list(self.game.built_ins)):
            with suppress(NotSolvableError):
                self.check_limits(policy)
                return policy.name
        return default.name

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        LiveTable(self.game, players, dice, log).play()

    def pair(self, first: Policy, second: Policy) -> Matchup:
        try:
            graph = explored(self.game)
        except NotSolvableError as reason:
            return ReadableMatchup(self.game, first, second, reason.with_traceback(None))
        return (
            _kept(graph, self.game, first, second)
            if first.reusable and second.reusable
            else DerivedMatchup(self.game, first, second)
        )

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        """A function stays as it is where the rules are too large to explore."""
        if isinstance(policy, Mistakes):
            return Mistakes(self.prepare(policy.base, progress), policy.rate)
        if not isinstance(policy, Function | Restricted):
            return policy
        try:
            explored(self.game)
        except NotSolvableError:
            return policy
        return self.tabulate(policy, progress)

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        base = apart_from_mistakes(policy)[0]
        bespoke = isinstance(base, Restricted) or bool(
            isinstance(base, Tabulated) and getattr(base.table, "bespoke", False)
        )
        book = Playbook.of(self.game, explored(self.game), strategy_of(self.game, policy, progress), bespoke)
        return Tabulated(policy.name, self.game, book)

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        try:
            graph = explored(self.game)
        except NotSolvableError as reason:
            if exact:
                raise
            _readable(self.game, policy, reason)
            return
        graph.check_deuce(Race.of(self.game))
        base = apart_from_mistakes(policy)[0]
        if isinstance(apart_from_mistakes(base.base)[0] if isinstance(base, Restricted) else base, Optimal):
            solver.check_size(graph, Race.of(self.game))
        if exact:
            chain.check_size(graph, Race.of(self.game), quickly=exact == "quickly")

    def solve(self) -> Solution:
        graph, race = explored(self.game), Race.of(self.game)
        graph.check_deuce(race)
        chances, mixes = solver.solved(graph, race).opening(), advice.opening_pick(self.game, worth=False)
        options = dict.fromkeys(option for mix in mixes for option in mix)
        picks = {option: (mixes[0].get(option, 0.0), mixes[1].get(option, 0.0)) for option in options}
        taken = {option: shares for option, shares in picks.items() if any(shares)}
        return Solution(self.game, float(chances[self.game.start]), chances, "the first seat, as a match begins", taken)

    def best_response(self, policy: Policy) -> Policy:
        graph, race = explored(self.game), Race.of(self.game)
        graph.check_deuce(race)
        reply = solver.Solved(graph, race, AGAINST, strategy_of(self.game, policy))
        chance = (reply.opening(0)[self.game.start] + 1 - reply.opening(1)[self.game.start]) / 2
        return Reply(
            f"best response to {policy.name}",
            self.game,
            Playbook.of(self.game, graph, reply.strategy, False),
            float(chance),
        )

    def win_chances(self, replay: Replay) -> Sequence[float]:
        return advice.win_chances(self.game, replay.steps)

    def pick_values(self) -> dict[str, tuple[float, float]]:
        first, second = advice.opening_pick(self.game, worth=True) or ({}, {})
        return {option: (chance, second[option]) for option, chance in first.items() if option in second}

    def option_values(self, view: Any) -> Sequence[float]:
        return advice.option_values(self.game, view)

    def cost(self) -> float:
        return self.game._effort(accelerated=False)


@lru_cache(maxsize=4)
def _kept(graph: object, game: Any, first: Policy, second: Policy) -> Matchup:
    """By the graph too, which is made again when a constant that the phases read has changed."""
    return DerivedMatchup(game, first, second)
