"""Turning any policy into a strategy, solving where it needs that."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps

import numpy as np

from volleysim.core.errors import PolicyError
from volleysim.core.policy import Function, Lookahead, Optimal, Policy, Restricted, Tabulated, apart_from_mistakes
from volleysim.core.tabulation import ByScore
from volleysim.derived.exact.solver import Solved, solved
from volleysim.derived.exact.sweeps import AGAINST, FREE, WITHIN
from volleysim.derived.nodes import Floats, Strategy
from volleysim.derived.space import Latest, Space
from volleysim.derived.tables.functions import tabulated
from volleysim.derived.tables.playbook import Playbook
from volleysim.derived.tables.strategy import blended, first_options, with_mistakes
from volleysim.phases.game import PhasedGame
from volleysim.phases.view import PhaseView, RoundGoal, net_points

#: A function of the view, or None for any option at random.
Behaviour = Callable[[PhaseView], object] | RoundGoal | None
_kept = Latest[Strategy](8)


def strategy_of(game: PhasedGame, space: Space, policy: Policy, progress: bool | None = None) -> Strategy:
    base, rate = apart_from_mistakes(policy)
    strategy = _without_mistakes(game, space, base, progress)
    return with_mistakes(space.explored.widths, strategy, rate) if rate else strategy


def strategies_of(game: PhasedGame, space: Space, first: Policy, second: Policy) -> tuple[Strategy, Strategy]:
    """Equal policies get the very same strategy, which halves some of the work."""
    strategy = strategy_of(game, space, first)
    return strategy, strategy if second == first else strategy_of(game, space, second)


def behaviour_of(game: PhasedGame, policy: Policy) -> Behaviour:
    """How a policy plays that needs no solution of the match."""
    if isinstance(policy, Function):
        return policy.function
    if isinstance(policy, Tabulated):
        return policy.table.as_function(policy.game)  # type: ignore[no-any-return]
    if isinstance(policy, ByScore):
        policy = policy.for_rules(game)
    return RoundGoal(net_points) if isinstance(policy, Lookahead) else game._behaviour(policy)


def allowed_by(game: PhasedGame, space: Space, policy: Restricted, progress: bool | None = None) -> Strategy:
    """Any of the options that a restricted policy may take."""

    @wraps(policy.never, ("__name__",), ())
    def spread(view: PhaseView) -> dict[object, int]:
        return dict.fromkeys(policy.allowed(view), 1)

    return tabulated(game, space, Function(spread), progress)


def _without_mistakes(game: PhasedGame, space: Space, policy: Policy, progress: bool | None) -> Strategy:
    match policy:
        case Optimal():
            return solved(space).strategy
        case Function():
            return tabulated(game, space, policy, progress)
        case ByScore():
            return _or_best(space, tabulated(game, space, policy.for_rules(game), progress))
        case Restricted():
            return _restricted(game, space, policy, progress)
        case Tabulated(table=Playbook() as book):
            if book.bespoke and policy.game != game:
                raise PolicyError(f'policy "{policy.name}" was worked out for other rules.', advice="Make it again.")
            return book.fitted(space) or _refitted(game, space, policy.name, book.as_function(game), progress)
        case Tabulated():
            return _refitted(game, space, policy.name, policy.table.as_function(policy.game), progress)
    make = partial(_built_in, game, space, policy)
    return _kept.get((space.rules, game.replace(start=(0, 0)), policy), make) if policy.reusable else make()


def _built_in(game: PhasedGame, space: Space, policy: Policy) -> Strategy:
    behaviour, widths = behaviour_of(game, policy), space.explored.widths
    firsts = first_options(len(widths), space.grid.cell_count)
    if behaviour is None:
        return with_mistakes(widths, firsts, 1.0)
    if isinstance(behaviour, RoundGoal):
        return Solved(space, AGAINST if behaviour.against_first_options else FREE, firsts, behaviour).strategy
    return tabulated(game, space, Function(behaviour), None)


def _or_best(space: Space, strategy: Strategy) -> Strategy:
    """Best play wherever a strategy gives no option any chance."""
    widths = np.zeros(len(strategy.rows), int)
    widths[strategy.row_of] = space.explored.widths
    totals, starts = np.cumsum(np.append(0, strategy.chances)), -1 - strategy.rows
    mixed = (strategy.rows < 0) & (widths[:, None] > 0)
    if (totals[(starts + widths[:, None])[mixed]] > totals[starts[mixed]]).all():
        return strategy
    best_play = solved(space).strategy
    return blended(space.explored.widths, strategy, best_play, lambda own, best: own if own.any() else best)


def _refitted(
    game: PhasedGame, space: Space, name: str, function: Callable[[PhaseView], object], progress: bool | None
) -> Strategy:
    """A table from other rules, which `function` reads, if it holds every case of these."""
    try:
        return tabulated(game, space, Function(function), progress)
    except PolicyError as error:
        raise PolicyError(
            f'policy "{name}" is a table for other rules, and has no answer to some of the choices in these.',
            advice="Make it again for these rules, or pass the policy that it came from.",
        ) from error


def _restricted(game: PhasedGame, space: Space, policy: Restricted, progress: bool | None) -> Strategy:
    allowed, (base, rate) = allowed_by(game, space, policy, progress), apart_from_mistakes(policy.base)
    if isinstance(base, Optimal):
        chosen = Solved(space, WITHIN, allowed).strategy
        chosen = with_mistakes(space.explored.widths, chosen, rate) if rate else chosen
    else:
        chosen = strategy_of(game, space, policy.base, progress)
    return blended(space.explored.widths, chosen, allowed, _kept_within)


def _kept_within(chances: Floats, allowed: Floats) -> Floats:
    kept = chances * (allowed > 0)
    return kept / kept.sum() if kept.any() else np.eye(1, len(kept), int(np.argmax(allowed > 0))).ravel()
