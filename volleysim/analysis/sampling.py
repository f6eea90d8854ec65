"""Choosing which points of a grid to measure, when it has too many to try them all."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from volleysim.analysis.variants import Grid, is_number
from volleysim.core.errors import InputError

Point: TypeAlias = tuple[int, ...]

#: Points are proposed this many at a time. It is fixed, so that the answer does not depend on the executor.
_ROUND = 8
#: Optuna proposes points again as it closes in. It is given this many proposals for each point in the budget.
_PATIENCE = 3


def load_optuna(size: int, budget: int) -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError(
            f"{size:,} variants are more than the budget of {budget:,}, so tune needs Optuna to search them. "
            'Run pip install optuna (the "tune" extra), or raise budget to try them all.'
        ) from None
    return optuna


def search(optuna: Any, grid: Grid, budget: int, seed: int, distances: Callable[[list[Point]], list[float]]) -> None:
    """Call `distances` on up to `budget` distinct points in all, led by Optuna's TPE sampler toward the smallest."""
    # Numbers are searched by rank, so that neighbours count as near. Other values have no order.
    ranked = {
        name: sorted(range(len(values)), key=values.__getitem__)
        for name, values in grid.values.items()
        if all(map(is_number, values))
    }
    space = {
        name: optuna.distributions.IntDistribution(0, len(values) - 1)
        if name in ranked
        else optuna.distributions.CategoricalDistribution(range(len(values)))
        for name, values in grid.values.items()
    }
    study, known = _quiet_study(optuna, seed), dict[Point, float]()
    for _ in range(-(-_PATIENCE * budget // _ROUND)):
        if len(known) == budget:
            break
        asked = [study.ask(space) for _ in range(min(_ROUND, budget - len(known)))]
        points = [
            tuple(ranked[name][trial.params[name]] if name in ranked else trial.params[name] for name in space)
            for trial in asked
        ]
        fresh = [point for point in dict.fromkeys(points) if point not in known]
        known.update(zip(fresh, distances(fresh), strict=True))
        for trial, point in zip(asked, points, strict=True):
            study.tell(trial, known[point])


def _quiet_study(optuna: Any, seed: int) -> Any:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32), study_name="volleysim")
    finally:
        optuna.logging.set_verbosity(verbosity)
