"""The engine of a game that a user wrote as a subclass of `Game`: it answers with whichever methods the game has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from volleysim.core.errors import RulesError
from volleysim.core.game import Game, Matchup, Player, PlaysItself
from volleysim.core.policy import Policy, Tabulated
from volleysim.core.restricting import RestrictingEngine

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.replay import Log, Replay
    from volleysim.core.solution import Solution


@runtime_checkable
class _Plays(PlaysItself, Protocol):
    def matchup(self, first: Policy, second: Policy) -> Matchup: ...


@runtime_checkable
class _Prepares(Protocol):
    def prepare(self, policy: Policy, progress: bool | None) -> Policy: ...


@runtime_checkable
class _Tabulates(Protocol):
    def tabulate(self, policy: Policy, progress: bool | None) -> Tabulated: ...


@runtime_checkable
class _Solves(Protocol):
    def solve(self) -> Solution: ...


@runtime_checkable
class _Responds(Protocol):
    def best_response(self, policy: Policy) -> Policy: ...


@runtime_checkable
class _ValuesOptions(Protocol):
    def option_values(self, view: Any) -> Sequence[float]: ...


@runtime_checkable
class _FollowsReplays(Protocol):
    def win_chances(self, replay: Replay) -> Sequence[float]: ...


@dataclass
class OwnEngine(RestrictingEngine):
    rules: Game

    @property
    def game(self) -> Game:
        return self.rules

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        self._playable().play_match(players, dice, log)

    def pair_freely(self, first: Policy, second: Policy) -> Matchup:
        return self._playable().matchup(first, second)

    def prepare_freely(self, policy: Policy, progress: bool | None) -> Policy:
        return self.game.prepare(policy, progress) if isinstance(self.game, _Prepares) else policy

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        if isinstance(self.game, _Tabulates):
            return self.game.tabulate(policy, progress)
        return super().tabulate(policy, progress)

    def solve(self) -> Solution:
        if isinstance(self.game, _Solves):
            return self.game.solve()
        return super().solve()

    def best_response(self, policy: Policy) -> Policy:
        if isinstance(self.game, _Responds):
            return self.game.best_response(policy)
        return super().best_response(policy)

    def option_values(self, view: Any) -> Sequence[float]:
        if isinstance(self.game, _ValuesOptions):
            return self.game.option_values(view)
        return super().option_values(view)

    def values_options(self) -> bool:
        return self.game.solvable and isinstance(self.game, _ValuesOptions)

    def win_chances(self, replay: Replay) -> Sequence[float]:
        if isinstance(self.game, _FollowsReplays):
            return self.game.win_chances(replay)
        return super().win_chances(replay)

    def _playable(self) -> _Plays:
        if not isinstance(self.game, _Plays):
            raise RulesError(
                f"{type(self.game).__name__} needs the methods play_match and matchup.",
                advice="Or subclass vs.PhasedGame, and write it as phases.",
            )
        return self.game
