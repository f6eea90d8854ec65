"""The one place that picks an engine for some rules. An engine's code is imported when it is first picked."""

from __future__ import annotations

from functools import singledispatch

from volleysim.championship.rules import Championship
from volleysim.core.engine import Engine
from volleysim.core.game import Game, checked_game
from volleysim.core.own_engine import OwnEngine
from volleysim.core.policy import Policy, PolicyLike, policy_for
from volleysim.duel.rules import Duel
from volleysim.phases.game import PhasedGame
from volleysim.series.rules import BestOf
from volleysim.trolley.rules import Trolley


@singledispatch
def engine_of(game: Game) -> Engine:
    return OwnEngine(checked_game(game))


@engine_of.register
def _derived(game: PhasedGame) -> Engine:
    from volleysim.derived.engine import DerivedEngine

    return DerivedEngine(game)


@engine_of.register
def _trolley(game: Trolley) -> Engine:
    from volleysim.trolley.accelerator.engine import TrolleyAccelerator

    return TrolleyAccelerator(game) if TrolleyAccelerator.covers(game) else _derived(game)


@engine_of.register
def _championship(game: Championship) -> Engine:
    from volleysim.championship.accelerator.engine import ChampionshipAccelerator

    return ChampionshipAccelerator(game) if ChampionshipAccelerator.covers(game) else _derived(game)


@engine_of.register
def _duel(game: Duel) -> Engine:
    from volleysim.duel.engine import DuelEngine

    return DuelEngine(game)


@engine_of.register
def _series(game: BestOf) -> Engine:
    from volleysim.series.engine import SeriesEngine

    return SeriesEngine(game, engine_of(game.game))


def resolve(game: Game, policy: PolicyLike) -> Policy:
    """The policy object that a name, a function or None stands for in this game."""
    return policy_for(game, policy, engine_of(game).usual_policy)
