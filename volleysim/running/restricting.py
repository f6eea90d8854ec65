"""`restrict` in a game that has no phases: the base policy decides, and a barred choice is replaced."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from volleysim.core.chain import Chain
from volleysim.core.dice import Stream
from volleysim.core.edits.paths import one_set
from volleysim.core.errors import NotSolvableError
from volleysim.core.game import Game, Matchup, Player
from volleysim.core.policy import Function, Mistakes, Policy, Restricted, apart_from_mistakes


def layers(policy: Policy) -> Iterator[Policy]:
    """`policy`, and each policy that it wraps."""
    yield policy
    if isinstance(policy, Mistakes | Restricted):
        yield from layers(policy.base)


def functions_in(*policies: Policy) -> list[Any]:
    """The user's own: those that decide, and those that bar options."""
    found = [layer for policy in policies for layer in layers(policy) if isinstance(layer, Function | Restricted)]
    return [layer.function if isinstance(layer, Function) else layer.never for layer in found]


def prepared(game: Game, policy: Policy, progress: bool | None) -> Policy:
    if not _is_left_to_us(game, policy):
        return game.prepare(policy, progress)
    assert isinstance(policy, Mistakes | Restricted)
    base = prepared(game, policy.base, progress)
    return Mistakes(base, policy.rate) if isinstance(policy, Mistakes) else Restricted(base, policy.never)


def matchup(game: Game, first: Policy, second: Policy) -> Matchup:
    if _is_left_to_us(game, first) or _is_left_to_us(game, second):
        return _Within(game, first, second)
    return game.matchup(first, second)


def _is_left_to_us(game: Game, policy: Policy) -> bool:
    """A phased game works out restricted play itself."""
    return isinstance(apart_from_mistakes(policy)[0], Restricted) and not hasattr(one_set(game), "begin")


class _Within(Matchup):
    notice = (
        "A restricted policy takes the first allowed option when its own is barred, on the readable engine. "
        "That is not best play, so it may overstate what the option is worth."
    )

    def __init__(self, game: Game, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self._policies = first, second
        bases = (apart_from_mistakes(policy)[0] for policy in self._policies)
        free = (
            base.base if isinstance(base, Restricted) else own for base, own in zip(bases, self._policies, strict=True)
        )
        self._free = matchup(game, *free)
        self.default_matches = min(self.default_matches, self._free.default_matches)

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        coins = first_coins, second_coins
        first, second = map(_kept_within, self._policies, self._free.players(*coins), coins)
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
