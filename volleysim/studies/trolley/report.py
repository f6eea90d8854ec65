"""Trolley Volley's studies, as titled tables for charts and reports."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from volleysim.core.checks import capital
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.estimates import figure
from volleysim.core.study import Study
from volleysim.running.exact import exploitability
from volleysim.studies.asking import Question, check_patience
from volleysim.studies.trolley.questions import advise, volley
from volleysim.trolley.rules import Trolley
from volleysim.trolley.view import spell

#: The opening roll of the published example, which is bent to fit other dice.
_EXAMPLE = (1, 3, 5, 6), (2, 5)
_MOST_KEEPS = 8
#: Each built-in, as a player would tell it.
_HABITS = {
    "random": "re-rolling at random",
    "stay": "never re-rolling",
    "rulebook": "the rulebook's advice",
    "greedy": "ignoring their re-roll",
    "safe": "playing to score at all",
    "expected_points": "playing for points",
    "optimal": "best play",
}


def questions(game: Trolley) -> dict[str, Question]:
    volleys = cache(partial(_volleys, game))
    return {
        "expected_points": Question(
            "How much does re-rolling well add?", partial(_expected_points, volleys, game), True
        ),
        "volley_points": Question("How often does offense score?", partial(_volley_points, volleys)),
        "keeps": Question("How much does one choice of keep matter?", partial(_keeps, game), True),
        "leaks": Question("How good is the published advice?", partial(_leaks, game)),
    }


def _check_choices(game: Trolley) -> None:
    if not game.rerolls:
        raise NotSolvableError("with no re-roll, nobody chooses which dice to keep.")


def _volleys(game: Trolley) -> pd.DataFrame:
    """By policy on offense, the chance of each number of points against a defense that concedes least."""
    rows = {}
    for name in game.policies():
        with suppress(NotSolvableError):
            rows[name] = volley(game, name, "expected_points")
    if not rows:
        raise NotSolvableError("these rules are too large to work out a volley exactly.")
    return pd.DataFrame(rows).fillna(0.0).sort_index().T.rename(index=_HABITS).rename_axis(index="offense")


def _expected_points(first_volleys: Callable[[], pd.DataFrame], game: Trolley) -> Study:
    _check_choices(game)
    volleys = first_volleys()
    points = (volleys @ volleys.columns.to_numpy()).sort_values(ascending=False)
    return Study(
        title=f"{capital(points.index[0])} scores {points.iloc[0]:.2f} points a volley; "
        f"never re-rolling scores {points[_HABITS['stay']]:.2f}",
        table=points.to_frame("expected points"),
        chart="bars",
        measure="expected points a volley",
        note="Exact, for the first volley, against a defense that plays to concede least.",
    )


def _volley_points(first_volleys: Callable[[], pd.DataFrame]) -> Study:
    volleys = first_volleys()
    return Study(
        title=f"At best, offense scores in {figure(1 - volleys.get(0, pd.Series([0])).min(), '.0%')} of volleys",
        table=volleys.rename(columns=str).rename_axis(columns="points scored"),
        chart="stacked",
        measure="share of volleys",
        percent=True,
        note="Exact, for the first volley, against a defense that plays to concede least.",
    )


def _keeps(game: Trolley) -> Study:
    _check_choices(game)
    extra = bool(game.catch_up) and game.start[1] - game.start[0] >= game.catch_up
    dice = zip(
        _EXAMPLE, (game.offense_dice + extra, game.defense_dice), (game.offense_faces, game.defense_faces), strict=True
    )
    offense, defense = (
        tuple(
            sorted(
                min(faces or range(1, game.sides + 1), key=lambda own: abs(own - int(face)))
                for face in np.resize(roll, count)
            )
        )
        for roll, count, faces in dice
    )
    seen: dict[str, Any] = {"kept" if game.declares_first == "defense" else "defense": defense}
    try:
        advice = advise(game, offense=offense, score=game.start, **seen)
    except InputError:
        raise NotSolvableError("under this house rule, the published example's roll is not one position.") from None
    advice = advice.sort_values("expected_points", ascending=False, kind="stable").head(_MOST_KEEPS)
    labels = pd.Index([spell(keep) for keep in advice["keep"]], name="dice kept")
    kept = f"the {labels[0]}" if advice["keep"].iloc[0] else "nothing"
    best = advice["expected_points"].iloc[0]
    return Study(
        title=f"With {spell(offense)} against {spell(defense)}, keep {kept}, for {best:.2f} points on average",
        table=pd.DataFrame({"expected points": advice["expected_points"].to_numpy()}, index=labels),
        chart="bars",
        measure="expected points",
        note="Exact, against a defense that plays to concede least.",
    )


def _leaks(game: Trolley) -> Study:
    _check_choices(game)
    check_patience(game, "vs.exploitability")
    chances = pd.Series({name: 0.5 + exploitability(game, name) for name in game.policies()}).sort_values()
    return Study(
        title=f"A perfect opponent beats the rulebook's advice {figure(chances['rulebook'], '.0%')} of the time",
        table=chances.rename(index=_HABITS).rename_axis("way of playing").to_frame("beaten"),
        chart="bars",
        measure="chance that a perfect opponent beats it",
        percent=True,
        reference=0.5,
        note="Exact, over both seats. The opponent knows how you play, and makes the most of it.",
    )
