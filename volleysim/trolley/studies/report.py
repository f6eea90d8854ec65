"""Trolley Volley's studies, as titled tables for charts and reports."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import pandas as pd

from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.study import Study
from volleysim.running.exact import exploitability
from volleysim.trolley.exact.solver import decisions
from volleysim.trolley.match import spell
from volleysim.trolley.rules import Trolley
from volleysim.trolley.studies.cheat_sheets import cheat_sheet
from volleysim.trolley.studies.questions import advise, volley

#: The opening roll of the published example, which is bent to fit other dice.
_EXAMPLE = (1, 3, 5, 6), (2, 5)
#: The most decisions for which the studies work out eight best responses.
_MAX_EXPLOITED = 30_000_000


def studies(game: Trolley, progress: bool | None) -> dict[str, Study]:
    """Those that need the solution, or a best response to every policy, are left out when the rules are too large."""
    wanted, found = [_expected_points, _volley_points, _keeps], {}
    if decisions(game) <= _MAX_EXPLOITED:
        wanted += [_leaks, _cheat_sheet]
    with Progress(progress, len(wanted), game.title, "studies") as bar:
        for study in wanted:
            with suppress(NotSolvableError):
                found[study.__name__.lstrip("_")] = study(game)
            bar.advance()
    return found


def _volleys(game: Trolley) -> pd.DataFrame:
    """By policy on offense, the chance of each number of points against a defense that concedes least."""
    rows = {}
    for name in game.policies():
        with suppress(NotSolvableError):
            rows[name] = volley(game, name, "expected_points")
    return pd.DataFrame(rows).T.rename_axis(index="policy on offense")


def _expected_points(game: Trolley) -> Study:
    volleys = _volleys(game)
    points = (volleys @ volleys.columns.to_numpy()).sort_values(ascending=False)
    return Study(
        question="How much does re-rolling well add?",
        title=f"The best re-rolls score {points.iloc[0]:.2f} a volley; never re-rolling scores {points['stay']:.2f}",
        table=points.to_frame("expected points"),
        chart="bars",
        measure="expected points a volley",
        note="Exact, for the first volley, against a defense that plays to concede least.",
    )


def _volley_points(game: Trolley) -> Study:
    volleys = _volleys(game)
    return Study(
        question="What does a volley score?",
        title=f"At best, offense scores in {1 - volleys[0].min():.0%} of volleys",
        table=volleys.rename(columns=str).rename_axis(columns="points scored"),
        chart="stacked",
        measure="share of volleys",
        percent=True,
        note="Exact, for the first volley, against a defense that plays to concede least.",
    )


def _keeps(game: Trolley) -> Study:
    offense, defense = (
        tuple(sorted(min(int(face), game.sides) for face in np.resize(roll, count)))
        for roll, count in zip(_EXAMPLE, (game.offense_dice, game.defense_dice), strict=True)
    )
    advice = advise(game, offense=offense, defense=defense, score=game.start)
    advice = advice.sort_values("expected_points", ascending=False, kind="stable").head(16)
    labels = pd.Index([spell(keep) for keep in advice["keep"]], name="dice kept")
    return Study(
        question="How much does one choice of keep matter?",
        title=f"With {spell(offense)} against {spell(defense)}, keeping {labels[0]} scores most",
        table=pd.DataFrame({"expected points": advice["expected_points"].to_numpy()}, index=labels),
        chart="bars",
        measure="expected points",
        note="Exact, against a defense that plays to concede least.",
    )


def _leaks(game: Trolley) -> Study:
    chances = pd.Series({name: 0.5 + exploitability(game, name) for name in game.policies()}).sort_values()
    return Study(
        question="How good is the published advice?",
        title=f"A perfect opponent beats the rulebook's advice {chances['rulebook']:.0%} of the time",
        table=chances.rename_axis("policy").to_frame("beaten"),
        chart="bars",
        measure="chance that its best response beats it",
        percent=True,
        reference=0.5,
        note="Exact, over both seats. The opponent knows the policy and plays to exploit it.",
    )


def _cheat_sheet(game: Trolley) -> Study:
    sheet = cheat_sheet(game)
    rules = {f"Offense {number}": rule for number, rule in enumerate(sheet.offense, 1)}
    rules |= {f"Defense {number}": rule for number, rule in enumerate(sheet.defense, 1)}
    return Study(
        question="What should I re-roll?",
        title=f"These {len(rules)} rules win {0.5 - sheet.loss:.0%} of matches against optimal play",
        table=pd.Series(rules).rename_axis("rule").to_frame("what to do"),
        chart="table",
        note="Look at each of your dice as they were rolled. The first rule of your role that fits it decides.",
    )
