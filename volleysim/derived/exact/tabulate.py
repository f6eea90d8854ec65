"""Turning any policy into a strategy, solving where it needs that."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

import numpy as np

from volleysim.core.errors import PolicyError
from volleysim.core.policy import Function, Optimal, Policy, Restricted, Tabulated, apart_from_mistakes
from volleysim.core.race import Race
from volleysim.derived.exact.solver import Solved, solved
from volleysim.derived.exact.sweeps import AGAINST, FREE, WITHIN
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.exploring.kept import explored
from volleysim.derived.nodes import Floats, Strategy
from volleysim.derived.tables.functions import Playbook, refitted, tabulated
from volleysim.derived.tables.strategy import blended, first_options, with_mistakes
from volleysim.phases.view import RoundGoal


def strategy_of(game: Any, policy: Policy, progress: bool | None = None) -> Strategy:
    base, rate = apart_from_mistakes(policy)
    graph = explored(game)
    strategy = _without_mistakes(game, graph, base, progress)
    return with_mistakes(graph.graph.widths, strategy, rate) if rate else strategy


def _without_mistakes(game: Any, graph: Explored, policy: Policy, progress: bool | None) -> Strategy:
    match policy:
        case Optimal():
            return solved(graph, Race.of(game)).strategy
        case Function():
            return tabulated(game, graph, policy, progress)
        case Restricted():
            return _restricted(game, graph, policy, progress)
        case Tabulated(table=Playbook() as book):
            if book.bespoke and policy.game != game:
                raise PolicyError(f'policy "{policy.name}" was worked out for other rules.', advice="Make it again.")
            if book.fits(game, graph):
                return book.strategy
            return refitted(game, graph, policy.name, book.as_function(game), progress)
        case Tabulated():
            return refitted(game, graph, policy.name, policy.table.as_function(policy.game), progress)
    make = _kept if policy.reusable else _built_in
    return make(game.replace(start=(0, 0)) if any(game.start) else game, graph, policy)


def _built_in(game: Any, graph: Explored, policy: Policy) -> Strategy:
    behaviour, widths = game._behaviour(policy), graph.graph.widths
    if behaviour is None:
        return with_mistakes(widths, first_options(widths), 1.0)
    if isinstance(behaviour, RoundGoal):
        mode = AGAINST if behaviour.against_first_options else FREE
        return Solved(graph, Race.of(game), mode, first_options(widths), behaviour.worth).strategy
    return tabulated(game, graph, Function(behaviour), None)


_kept = lru_cache(maxsize=8)(_built_in)


def _restricted(game: Any, graph: Explored, policy: Restricted, progress: bool | None) -> Strategy:
    allowed = tabulated(game, graph, Function(_any_allowed(policy)), progress)
    base, rate = apart_from_mistakes(policy.base)
    if isinstance(base, Optimal):
        chosen = Solved(graph, Race.of(game), WITHIN, allowed).strategy
        chosen = with_mistakes(graph.graph.widths, chosen, rate) if rate else chosen
    else:
        chosen = strategy_of(game, policy.base, progress)
    return blended(graph.graph.widths, chosen, allowed, _kept_within)


def _any_allowed(policy: Restricted) -> Callable[[Any], Any]:
    @wraps(policy.never, ("__name__",), ())
    def spread(view: Any) -> Any:
        return dict.fromkeys(policy.allowed(view), 1)

    return spread


def _kept_within(chances: Floats, allowed: Floats) -> Any:
    kept = chances * (allowed > 0)
    return kept / kept.sum() if kept.any() else 1.0 * (np.arange(len(kept)) == np.argmax(allowed > 0))
