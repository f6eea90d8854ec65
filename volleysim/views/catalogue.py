"""Which charts each object has, and `plot`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from matplotlib.axes import Axes

from volleysim.analysis import Balance, Comparison, Sweep, Tournament, Tuning, balance
from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.game import Game
from volleysim.core.replay import Replay
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.core.study import Study
from volleysim.views import figures, match_charts, variant_charts, workbench_charts
from volleysim.views.chart import Chart
from volleysim.views.study_charts import study_chart


def plot(subject: object, kind: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw one of an object's charts, on `ax` or on a new figure, and return the axes."""
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, such as plt.subplots()[1], not {type(ax).__name__}.")
    return figures.draw(chart(subject, kind), ax)


def chart(subject: object, kind: str | None = None) -> Chart:
    makers = _kinds(subject)
    if kind is None:
        first, *others = makers.values()
        if isinstance(subject, Replay):
            with suppress(NotSolvableError):
                return first(subject)
            first = others[0]
        return first(subject)
    named = {plain_name(name): maker for name, maker in makers.items()}
    if plain_name(str(kind)) not in named:
        raise InputError(f'a {type(subject).__name__} has no chart "{kind}". Choose from: {", ".join(makers)}.')
    return named[plain_name(str(kind))](subject)


def _kinds(subject: object) -> dict[str, Callable[[Any], Chart]]:
    """What makes each of its charts, the default first."""
    match subject:
        case Result():
            kinds = {"win_rate": match_charts.win_rate, "length": match_charts.length, "margin": match_charts.margins}
            return kinds | ({"events": match_charts.events} if subject.game.event_names() else {})
        case Replay():
            return {"win_chance": match_charts.win_chance, "score": match_charts.score}
        case Solution():
            return {"by_score": match_charts.by_score} | ({"picks": match_charts.picks} if subject.picks else {})
        case Study():
            return {subject.chart: study_chart}
        case Game():
            return {name: partial(_study, name=name) for name in _studies(subject)} | {"balance": _balance}
        case Tournament():
            return {"matrix": workbench_charts.matrix, "ratings": workbench_charts.ratings}
        case Balance():
            return {"chances": workbench_charts.chances, "drama": workbench_charts.drama}
        case Comparison():
            return {
                "chances": workbench_charts.before_and_after,
                "length": workbench_charts.lengths,
                "differences": workbench_charts.differences,
            }
        case Sweep():
            shapes = {"lines": variant_charts.lines, "heatmap": variant_charts.heatmap}
            order = list(shapes)[:: 1 if variant_charts.suits_lines(subject) else -1]
            measures = {"": "win_rate", "length_": "mean_length"}
            return {
                start + name: partial(shapes[name], figure=figure)
                for start, figure in measures.items()
                for name in order
            }
        case Tuning():
            return {name: partial(variant_charts.ranking, figure=name) for name in ("distance", *subject.goals)}
    raise InputError(f"there is no chart for a {type(subject).__name__}. Plot rules, a result, a replay or a study.")


@lru_cache(maxsize=4)
def _studies(game: Game) -> dict[str, Study]:
    """Kept, because a game works out all of its studies at once, and each is plotted by a call of its own."""
    with suppress(NotSolvableError):
        return game.studies()
    return {}


def _study(game: Game, name: str) -> Chart:
    return study_chart(_studies(game)[name], game.caveat())


def _balance(game: Game) -> Chart:
    return workbench_charts.chances(balance(game, rng=0))
