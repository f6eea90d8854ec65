"""`restrict` in a game that has no phases: the base policy decides, and a barred choice is replaced."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import Any

from volleysim.core.chain import Chain
from volleysim.core.dice import Stream
from volleysim.core.engine import Engine
from volleysim.core.errors import NotSolvableError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Mistakes, Policy, Restricted, apart_from_mistakes


class RestrictingEngine(Engine):
    """For an engine that knows nothing of restricted play. Its `_freely` methods never meet a restricted policy."""

    @abstractmethod
    def prepare_freely(self, policy: Policy, progress: bool | None) -> Policy: ...

    @abstractmethod
    def pair_freely(self, first: Policy, second: Policy) -> Matchup: ...

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        if not _is_restricted(policy):
            return self.prepare_freely(policy, progress)
        assert isinstance(policy, Mistakes | Restricted)
        return replace(policy, base=self.prepare(policy.base, progress))

    def pair(self, first: Policy, second: Policy) -> Matchup:
        if _is_restricted(first) or _is_restricted(second):
            return _Within(self, first, second)
        return self.pair_freely(first, second)


def _is_restricted(policy: Policy) -> bool:
    return isinstance(apart_from_mistakes(policy)[0], Restricted)


class _Within(Matchup):
    notice = (
        "A restricted policy takes the first allowed option when its own is barred, on the readable engine. "
        "That is not best play, so it may overstate what the option is worth."
    )

    def __init__(self, engine: Engine, first: Policy, second: Policy) -> None:
        super().__init__(engine.game)
        self._policies = first, second
        bases = (apart_from_mistakes(policy)[0] for policy in self._policies)
        free = (
            base.base if isinstance(base, Restricted) else own for base, own in zip(bases, self._policies, strict=True)
        )
        self._free = engine.pair(*free)
        self.default_matches = min(self.default_matches, self._free.default_matches)
        self.trainings = self._free.trainings

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        return self.players_in(0, first_coins, second_coins)

    def players_in(self, match: int, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        coins = first_coins, second_coins
        first, second = map(_kept_within, self._policies, self._free.players_in(match, *coins), coins)
        return first, second

    def chain(self) -> Chain:
        raise NotSolvableError("a restricted policy has exact figures only in a phased game.", advice="Use simulate.")


def _kept_within(policy: Policy, player: Player, coins: Stream) -> Player:
    base, rate = apart_from_mistakes(policy)
    return partial(_decide, base, rate, player, coins) if isinstance(base, Restricted) else player


def _decide(policy: Restricted, rate: float, player: Player, coins: Stream, view: Any) -> Any:
    if rate > 0 and coins.chance() < rate:
        return view.options[coins.below(len(view.options))]
    return policy.kept_within(view, player(view))
