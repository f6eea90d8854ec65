"""Games that behave in ways that the real ones do only at great cost."""

from dataclasses import dataclass
from typing import ClassVar

import volleysim as vs
from examples.pig import Pig
from volleysim.core.game import Matchup
from volleysim.core.policy import Function, Policy
from volleysim.derived.engine import DerivedEngine
from volleysim.engines import engine_of


@dataclass(frozen=True)
class Hold(Policy):
    pass


class PartlySolvable(Pig):
    """Past a target of 20 it is too large to solve, and with `sides=7` it cannot be played."""

    name = "partly_solvable"
    target: int = 20
    sides: int = 6

    def __setstate__(self, state):
        super().__setstate__(state)
        engine_of.register(type(self), _PartlySolving)  # A worker gets a copy of the class.


@engine_of.register(PartlySolvable)
class _PartlySolving(DerivedEngine):
    def pair(self, first, second):
        if self.game.sides == 7:
            raise vs.PolicyError("these policies never finish a match.")
        return _SmallOnly(self.game, super().pair(first, second))


class _SmallOnly(Matchup):
    def __init__(self, game, matchup):
        super().__init__(game)
        self.matchup = matchup

    def play_readably(self, keys, match, log):
        self.matchup.play_readably(keys, match, log)

    def players(self, *coins):
        return self.matchup.players(*coins)

    def chain(self):
        if self.game.target > 20:
            raise vs.NotSolvableError("a target above 20 is past the limit.", advice="Use simulate.")
        return self.matchup.chain()


class Untabulated(Pig):
    """Like Duel: it has no exact answers, and it calls a function at every decision."""

    name = "untabulated"
    solvable = False
    built_ins: ClassVar = {**Pig.built_ins, Hold(): "Like the others here, it flips a coin."}
    sides: int = 6

    def caveat(self):
        return "A made-up game."

    def __setstate__(self, state):
        super().__setstate__(state)
        engine_of.register(type(self), _Untabulating)  # A worker gets a copy of the class.


@engine_of.register(Untabulated)
class _Untabulating(DerivedEngine):
    def prepare(self, policy, progress=None):
        return policy

    def check_limits(self, policy, exact=False):
        pass

    def pair(self, first, second):
        return _Asking(self.game, (first, second))


class _Asking(Matchup):
    def __init__(self, game, policies):
        super().__init__(game)
        self.policies = policies

    def play_readably(self, keys, match, log):
        dice, *coins = keys.streams(match)
        engine_of(self.game).play_match(self.players(*coins), dice, log)

    def players(self, *coins):
        def player(policy, coin):
            if isinstance(policy, Function):
                return policy.answer
            return lambda view: view.options[coin.below(2)]

        return tuple(map(player, self.policies, coins))


def holding_at(total):
    def policy(view):
        return "hold" if view.turn_total >= total else "roll"

    return policy
