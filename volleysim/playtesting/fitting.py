"""What a sheet says of its players: how often they err, and how fast they play."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from volleysim.core.estimates import Z95, Estimate, jackknife
from volleysim.playtesting.figures import by_match, mean_of
from volleysim.playtesting.model import FIRST_WINS, ONE, ROUNDS, Floats, Model, features, rounds_by_score
from volleysim.playtesting.sheets import PlayedMatch

#: A mistake rate is pinned down when its interval is no wider than this.
PINNED = 0.3
_TRIED = np.arange(101) / 100
#: The model's slope is measured over this range of rates on each side, to rise above its noise.
_SPAN = 0.2


class Group:
    """The matches that were played under one set of rules."""

    def __init__(self, model: Model, matches: Sequence[PlayedMatch]) -> None:
        self.model, self.matches = model, matches
        numbers = np.array([(match.first, match.second, match.rounds, match.called) for match in matches], np.float64)
        self.rows, self.values = features(model.game, numbers), by_match(model, numbers)
        self.minutes = np.array([match.minutes for match in matches])


def mistake_rate(groups: Sequence[Group]) -> tuple[Estimate, float]:
    """The one rate that best explains all the matches, and the standard error that a sheet like this gives it.

    With x the sheet's mean features, and m(r) and C(r) the model's means and covariance at the rate r, it minimises
    Q(r) = n (x - m(r))' C(r)^-1 (x - m(r)). The interval is every rate whose Q is within 1.96² of the least.
    """
    parts = [part for group in groups for part in _parts(group)]

    misfit = np.sum(
        [_distances(model, count, _TRIED, seen - _means(model, _TRIED, seen)) for model, count, seen in parts], 0
    )
    best, plausible = float(_TRIED[misfit.argmin()]), _TRIED[misfit <= misfit.min() + Z95**2]
    unnoted = np.concatenate([np.isnan(group.rows[:, ROUNDS]) for group in groups])
    if unnoted.mean() > 0.5 and plausible[-1] - plausible[0] > PINNED:
        # Scores alone leave the best rate to luck, and the pace would inherit that. Suppose no more than they show.
        best = float(plausible[0])
    half_step = _TRIED[1] / 2
    rate = Estimate(best, max(float(plausible[0] - half_step), 0.0), min(float(plausible[-1] + half_step), 1.0))

    low, high, information = max(best - _SPAN, 0), min(best + _SPAN, 1), 0.0
    for model, count, seen in parts:
        slope = np.diff(_means(model, np.array([low, high]), seen), axis=0) / (high - low)
        information += float(_distances(model, count, np.array([best]), slope)[0])
    return rate, 1 / math.sqrt(information) if information > 0 else math.inf


def _means(model: Model, rates: Floats, seen: Floats) -> Floats:
    """Axes: rate, each feature that was seen."""
    return model.moments_at(rates)[:, ONE, FIRST_WINS : FIRST_WINS + len(seen)]


def _distances(model: Model, count: int, rates: Floats, gaps: Floats) -> Floats:
    """The squared length of each rate's gap in the mean features, in standard errors of `count` matches."""
    moments, used = model.moments_at(np.append(rates, 1)), slice(FIRST_WINS, FIRST_WINS + gaps.shape[1])
    covariances = (moments - moments[:, ONE, :, None] * moments[:, ONE, None, :])[:, used, used]
    # A figure that never varies at one rate, as under perfect play, must still count against that rate.
    precisions = np.linalg.pinv(0.99 * covariances[:-1] + 0.01 * covariances[-1], rtol=1e-9, hermitian=True)
    squares: Floats = np.einsum("ri,rij,rj->r", gaps, precisions, gaps)
    return squares / (1 / count + 1 / model.matches)


def _parts(group: Group) -> list[tuple[Model, int, Floats]]:
    """The count and the mean features of the matches whose rounds were noted, and of the others."""
    noted = ~np.isnan(group.rows[:, ROUNDS])
    parts = group.rows[noted, FIRST_WINS:], group.rows[~noted, FIRST_WINS:ROUNDS]
    return [(group.model, len(rows), rows.mean(axis=0)) for rows in parts if len(rows)]


def pace(groups: Sequence[Group], rate: Estimate) -> Estimate | None:
    """All the seconds over all the rounds, in the matches that were timed. None if none was.

    A match whose rounds were not noted, and do not follow from its score, counts as one of the model's mean length, so
    that the pace gives back the sheet's own minutes. That depends on the players, so the interval takes in every
    plausible mistake rate.
    """
    seconds = 60 * np.concatenate([group.minutes for group in groups])
    timed = ~np.isnan(seconds)
    has_rounds = np.concatenate([group.rows[:, ROUNDS] != 0 for group in groups])[timed]
    # A phase may end a match before its first round, and some rounds must remain whichever match is left out.
    if not timed.any() or has_rounds.sum() < min(len(has_rounds), 2):
        return None

    def ratio(at: float) -> Estimate:
        rounds = np.concatenate([_rounds(group, at) for group in groups])[timed]
        # Long matches vary more, which a plain standard error would miss.
        return jackknife(np.column_stack([seconds[timed], rounds]), lambda totals: totals[:, 0] / totals[:, 1])

    best, *ends = map(ratio, (rate.value, rate.low, rate.high))
    doubt = [end.value - best.value for end in ends]
    below, above = math.hypot(best.value - best.low, min(*doubt, 0)), math.hypot(best.high - best.value, max(*doubt, 0))
    return Estimate(best.value, max(best.value - below, 0.0), best.value + above)


def minutes(groups: Sequence[Group]) -> Estimate | None:
    """The mean of the matches that were timed."""
    timed = np.concatenate([group.minutes[~np.isnan(group.minutes)] for group in groups])
    return mean_of(timed, float(timed.std(ddof=1)), 0) if len(timed) > 1 else None


def _rounds(group: Group, rate: float) -> Floats:
    moments = group.model.moments_at(np.array([rate]))[0]
    weights, unexplained = rounds_by_score(moments)
    expected = group.rows[:, :ROUNDS] @ weights if unexplained < 1e-6 else moments[ONE, ROUNDS]
    return np.where(np.isnan(group.rows[:, ROUNDS]), np.maximum(expected, 1), group.rows[:, ROUNDS])
