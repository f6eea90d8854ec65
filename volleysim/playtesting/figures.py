"""The figures that are set side by side, worked out alike from a sheet and from the model."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from volleysim.core.estimates import Estimate, share_of_points, student, wilson
from volleysim.core.race import DRAW, FIRST, SECOND, Race, ending_of
from volleysim.playtesting.model import Floats, Model


class Figure(NamedTuple):
    label: str
    is_share: bool

    @property
    def spec(self) -> str:
        return ".1%" if self.is_share else ".1f"


FIGURES = {
    "first_seat": Figure("first seat wins", True),
    "draws": Figure("draws", True),
    "mean_length": Figure("{unit} a match", False),
    "winning_score": Figure("winner's score", False),
    "first_losing_score": Figure("first seat's score in a loss", False),
    "second_losing_score": Figure("second seat's score in a loss", False),
    "close_finish": Figure("close finishes", True),
    "blowout": Figure("blowouts", True),
}
#: Fewer matches than this can agree by chance, so their spread is taken to be at least the model's.
_FEW = 10


def by_match(model: Model, matches: Floats) -> dict[str, Floats]:
    """Each figure in each of the `matches`, which are as `features` takes them. NaN where it does not apply."""
    first, second, rounds, called = matches.T
    ending, race = ending_of(first, second, called), Race.of(model.game)
    close, blowout = race.finish(first, second, ending)
    return {
        "first_seat": (ending == FIRST) + (ending == DRAW) / 2,
        "draws": np.where(model.can_draw, ending == DRAW, np.nan),
        "mean_length": rounds,
        "winning_score": np.where(ending == SECOND, second, first),
        "first_losing_score": np.where(ending == SECOND, first, np.nan),
        "second_losing_score": np.where(ending == FIRST, second, np.nan),
        "close_finish": np.where(race.has_drama, close, np.nan),
        "blowout": np.where(race.has_drama, blowout, np.nan),
    }


def estimates(values: dict[str, Floats], lowest: int, model: dict[str, Floats] | None = None) -> dict[str, Estimate]:
    """The mean of each figure that applies to some match. No score is below `lowest`."""
    found = {}
    for name, every in values.items():
        if not len(own := _present(every)):
            continue
        if FIGURES[name].is_share:
            wins, draws = int((own == 1).sum()), int((own == 0.5).sum())
            found[name] = share_of_points(wins, draws, len(own)) if draws else wilson(wins, len(own))
            continue
        spreads = [own, *([_present(model[name])] if model and len(own) < _FEW else [])]
        spread = max((float(each.std(ddof=1)) for each in spreads if len(each) > 1), default=0.0)
        found[name] = mean_of(own, spread, 0 if name == "mean_length" else lowest)
    return found


def mean_of(values: Floats, spread: float, least: float) -> Estimate:
    mean = student(float(values.mean()), spread / math.sqrt(len(values)), len(values))
    return Estimate(mean.value, max(mean.low, float(least)), mean.high)


def _present(values: Floats) -> Floats:
    return np.extract(~np.isnan(values), values)


def expected(model: Model) -> dict[str, Estimate]:
    """With the model's policy on both sides."""
    if model.exact is None:
        return estimates(by_match(model, model.strong_play), Race.of(model.game).lowest_score)
    finishes, length = model.exact.figures.finishes, model.exact.length.mean.value
    matches, chances = np.array([(a, b, length, ending) for a, b, ending in finishes]), list(finishes.values())
    return {
        name: Estimate.exactly(np.average(own[applies], weights=np.array(chances)[applies]))
        for name, own in by_match(model, matches).items()
        if (applies := ~np.isnan(own)).any()
    }


def ranges(model: Model) -> dict[str, tuple[float, float]]:
    """The least and the most of each figure over all pairs of equal players, from perfect to random."""
    means: dict[str, list[float]] = {name: [figure.value] for name, figure in expected(model).items()}
    for matches in list(model.equal.values())[1:]:
        for name, own in by_match(model, matches).items():
            if name in means and len(present := _present(own)):
                means[name].append(float(present.mean()))
    return {name: (min(own), max(own)) for name, own in means.items()}
