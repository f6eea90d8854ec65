"""Which charts each object has, and `plot`."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from volleysim.analysis import balance
from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.game import Game, is_users
from volleysim.core.replay import Replay
from volleysim.core.study import Study
from volleysim.studies.catalogue import separate_studies

# Each registers its charts as it is imported.
from volleysim.views.charts import briefs, matches, playtests, rebalancing, variants, workbench  # noqa: F401
from volleysim.views.charts.hooks import Kinds, kinds
from volleysim.views.charts.studies import study_chart
from volleysim.views.drawing import figures
from volleysim.views.drawing.chart import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(subject: object, kind: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw one of an object's charts, on `ax` or on a new figure, and return the axes."""
    figures.check_axes(ax)
    return figures.draw(chart(subject, kind), ax)


def chart(subject: object, kind: str | None = None) -> Chart:
    makers = kinds(subject)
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


@kinds.register
def _of_game(game: Game) -> Kinds:
    if names := separate_studies(game):
        return {name: partial(_named_study, name) for name in names} | {"balance": _balance}
    studies = (_studies if is_users(game) else _kept_studies)(game)
    return {name: partial(_study, study) for name, study in studies.items()} | {"balance": _balance}


def _studies(game: Game) -> dict[str, Study]:
    with suppress(NotSolvableError):
        return game.studies()
    return {}


#: Such a game works out all of its studies at once, and each is plotted by a call of its own.
_kept_studies = lru_cache(maxsize=4)(_studies)


def _named_study(name: str, game: Game) -> Chart:
    return _study(game.studies(name)[name], game)


def _study(study: Study, game: Game) -> Chart:
    return study_chart(study, game.caveat())


def _balance(game: Game) -> Chart:
    return workbench.chances(balance(game, rng=0))
