"""The figures that are set side by side, worked out alike from a sheet and from the model."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from volleysim.core.estimates import Estimate, student, wilson
from volleysim.core.game import Game
from volleysim.core.tally import Marks
from volleysim.playtesting.model import Floats, Model


class Figure(NamedTuple):
    label: str
    is_share: bool

    @property
    def spec(self) -> str:
        return ".1%" if self.is_share else ".1f"


FIGURES = {
    "first_seat": Figure("first seat wins", True),
    "mean_length": Figure("{unit} a match", False),
    "winning_score": Figure("winner's score", False),
    "first_losing_score": Figure("first seat's score in a loss", False),
    "second_losing_score": Figure("second seat's score in a loss", False),
    "close_finish": Figure("close finishes", True),
    "blowout": Figure("blowouts", True),
}
#: Fewer matches than this can agree by chance, so their spread is taken to be at least the model's.
_FEW = 10


def by_match(game: Game, matches: Floats) -> dict[str, Floats]:
    """Each figure in each row of first score, second score and rounds. NaN where it does not apply."""
    first, second, rounds = matches.T
    loser, marks = np.minimum(first, second), Marks.of(game.target, game.start)
    return {
        "first_seat": 1.0 * (first > second),
        "mean_length": rounds,
        "winning_score": np.maximum(first, second),
        "first_losing_score": np.where(first < second, first, np.nan),
        "second_losing_score": np.where(first > second, second, np.nan),
        "close_finish": 1.0 * (loser >= marks.close),
        "blowout": 1.0 * (loser <= marks.blowout),
    }


def estimates(values: dict[str, Floats], model: dict[str, Floats] | None = None) -> dict[str, Estimate]:
    """The mean of each figure that applies to some match."""
    found = {}
    for name, every in values.items():
        if not len(own := _present(every)):
            continue
        if FIGURES[name].is_share:
            found[name] = wilson(int(own.sum()), len(own))
            continue
        spreads = [own, *([_present(model[name])] if model and len(own) < _FEW else [])]
        spread = max((float(each.std(ddof=1)) for each in spreads if len(each) > 1), default=0.0)
        mean = student(float(own.mean()), spread / math.sqrt(len(own)), len(own))
        found[name] = Estimate(mean.value, max(mean.low, 0.0), mean.high)
    return found


def _present(values: Floats) -> Floats:
    present: Floats = values[~np.isnan(values)]
    return present


def expected(model: Model) -> dict[str, Estimate]:
    """With the model's policy on both sides."""
    if model.exact is None:
        return estimates(by_match(model.game, model.strong_play))
    scores = model.exact.figures.final_scores()
    matches, chances = np.array([(*score, model.exact.length.mean.value) for score in scores]), list(scores.values())
    return {
        name: Estimate.exactly(np.average(own[applies], weights=np.array(chances)[applies]))
        for name, own in by_match(model.game, matches).items()
        if (applies := ~np.isnan(own)).any()
    }


def ranges(model: Model) -> dict[str, tuple[float, float]]:
    """The least and the most of each figure over all pairs of equal players, from perfect to random."""
    means: dict[str, list[float]] = {name: [figure.value] for name, figure in expected(model).items()}
    for matches in list(model.equal.values())[1:]:
        for name, own in by_match(model.game, matches).items():
            if name in means and len(present := _present(own)):
                means[name].append(float(present.mean()))
    return {name: (min(own), max(own)) for name, own in means.items()}


def difference(after: Estimate, before: Estimate) -> Estimate:
    """For independent figures, by Newcombe's method of squaring and adding the reaches of their intervals."""
    gap = after.value - before.value
    below = math.hypot(after.value - after.low, before.high - before.value)
    above = math.hypot(after.high - after.value, before.value - before.low)
    return Estimate(gap, gap - below, gap + above)
