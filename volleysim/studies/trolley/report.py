"""Trolley Volley's studies, as titled tables for charts and reports."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.estimates import figure
from volleysim.core.study import Study
from volleysim.engines import engine_of
from volleysim.running.exact import exploitability
from volleysim.studies.answering import answered
from volleysim.studies.trolley.cheat_sheets import cheat_sheet
from volleysim.studies.trolley.questions import advise, volley
from volleysim.trolley.accelerator.exact.solver import decisions
from volleysim.trolley.rules import Trolley
from volleysim.trolley.view import spell

#: The opening roll of the published example, which is bent to fit other dice.
_EXAMPLE = (1, 3, 5, 6), (2, 5)
#: The most decisions for which the studies work out eight best responses.
_MAX_EXPLOITED, _MAX_EFFORT = 30_000_000, 40


def studies(game: Trolley, progress: bool | None) -> dict[str, Study]:
    volleys = cache(partial(_volleys, game))
    wanted: dict[str, tuple[str, Any]] = {
        "expected_points": ("How much does re-rolling well add?", partial(_expected_points, volleys)),
        "volley_points": ("What does a volley score?", partial(_volley_points, volleys)),
        "keeps": ("How much does one choice of keep matter?", _keeps),
        "leaks": ("How good is the published advice?", _leaks),
        "cheat_sheet": ("What should I re-roll?", _cheat_sheet),
    }
    return answered(game, wanted, progress)


def _check_choices(game: Trolley, many_replies: bool = False) -> None:
    if not game.rerolls:
        raise NotSolvableError("with rerolls=0 nobody chooses which dice to keep.")
    if many_replies and (decisions(game) > _MAX_EXPLOITED or engine_of(game).cost() > _MAX_EFFORT):
        raise NotSolvableError("it needs several best responses, and these rules are too large to wait for them.")


def _volleys(game: Trolley) -> pd.DataFrame:
    """By policy on offense, the chance of each number of points against a defense that concedes least."""
    rows = {}
    for name in game.policies():
        with suppress(NotSolvableError):
            rows[name] = volley(game, name, "expected_points")
    if not rows:
        raise NotSolvableError("these rules are too large to work out a volley exactly.")
    return pd.DataFrame(rows).fillna(0.0).sort_index().T.rename_axis(index="policy on offense")


def _expected_points(first_volleys: Callable[[], pd.DataFrame], game: Trolley, question: str) -> Study:
    _check_choices(game)
    volleys = first_volleys()
    points = (volleys @ volleys.columns.to_numpy()).sort_values(ascending=False)
    return Study(
        question=question,
        title=f"The best re-rolls score {points.iloc[0]:.2f} a volley; never re-rolling scores {points['stay']:.2f}",
        table=points.to_frame("expected points"),
        chart="bars",
        measure="expected points a volley",
        note="Exact, for the first volley, against a defense that plays to concede least.",
    )


def _volley_points(first_volleys: Callable[[], pd.DataFrame], game: Trolley, question: str) -> Study:
    volleys = first_volleys()
    return Study(
        question=question,
        title=f"At best, offense scores in {figure(1 - volleys.get(0, pd.Series([0])).min(), '.0%')} of volleys",
        table=volleys.rename(columns=str).rename_axis(columns="points scored"),
        chart="stacked",
        measure="share of volleys",
        percent=True,
        note="Exact, for the first volley, against a defense that plays to concede least.",
    )


def _keeps(game: Trolley, question: str) -> Study:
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
    advice = advice.sort_values("expected_points", ascending=False, kind="stable").head(16)
    labels = pd.Index([spell(keep) for keep in advice["keep"]], name="dice kept")
    return Study(
        question=question,
        title=f"With {spell(offense)} against {spell(defense)}, keeping {labels[0]} scores most",
        table=pd.DataFrame({"expected points": advice["expected_points"].to_numpy()}, index=labels),
        chart="bars",
        measure="expected points",
        note="Exact, against a defense that plays to concede least.",
    )


def _leaks(game: Trolley, question: str) -> Study:
    _check_choices(game, many_replies=True)
    chances = pd.Series({name: 0.5 + exploitability(game, name) for name in game.policies()}).sort_values()
    return Study(
        question=question,
        title=f"A perfect opponent beats the rulebook's advice {figure(chances['rulebook'], '.0%')} of the time",
        table=chances.rename_axis("policy").to_frame("beaten"),
        chart="bars",
        measure="chance that its best response beats it",
        percent=True,
        reference=0.5,
        note="Exact, over both seats. The opponent knows the policy and plays to exploit it.",
    )


def _cheat_sheet(game: Trolley, question: str) -> Study:
    _check_choices(game, many_replies=True)
    sheet = cheat_sheet(game)
    rules = {f"Offense {number}": rule for number, rule in enumerate(sheet.offense, 1)}
    rules |= {f"Defense {number}": rule for number, rule in enumerate(sheet.defense, 1)}
    return Study(
        question=question,
        title=f"These {len(rules)} rules win {figure(0.5 - sheet.loss, '.0%')} of matches against optimal play",
        table=pd.Series(rules).rename_axis("rule").to_frame("what to do"),
        chart="table",
        note="Look at each of your dice as they were rolled. The first rule of your role that fits it decides.",
    )
