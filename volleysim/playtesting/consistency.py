"""Could these matches have come from these rules, with any players?

Against one pair of players, a sheet is taken apart into figures that are nearly independent: who won, each seat's
score when it lost, how far the winner passed the target, and the rounds given the score. Fisher's method joins their
p-values. A head start shows most plainly as a seat that never ends low, which that would dilute, so the lowest score of
the seat that won more often is tested apart, by Bonferroni's rule. The sheet's p-value is the largest over all pairs,
so it is small only if no pair explains it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from volleysim.playtesting.fitting import Group
from volleysim.playtesting.model import (
    DRAWN,
    FIRST_LOSING,
    FIRST_WINS,
    OVERSHOOT,
    ROUNDS,
    Floats,
    Model,
    Profile,
    rounds_by_score,
)
from volleysim.playtesting.sheets import PlayedMatch

LEVEL = 0.05
#: People are not bots, so a figure of the model is trusted no more than the mean of this many matches.
_TRUST = 1000
#: The same for unequal players. There are far more ways to be unequal than the model plays, and people fall between.
_UNEQUAL_TRUST = 200
#: A seat's losing scores are judged only if the model has seen it lose this often.
_ENOUGH_LOSSES = 30
#: The share of the level that goes to the lowest score.
_LOWEST_SHARE = 0.6


class Fit(NamedTuple):
    #: The players who come closest.
    who: str
    p_value: float
    #: Whether equally matched players will do.
    equal_players: bool
    #: The figures that do not fit, the worst first. Empty when the whole does.
    off: tuple[str, ...]


def fit(group: Group, level: float) -> Fit:
    model, rows = group.model, group.rows

    def judged(profiles: Iterable[Profile], trust: int) -> list[tuple[float, str, dict[str, float]]]:
        return sorted((_test(profile, rows, model.matches, trust) for profile in profiles), key=lambda test: -test[0])

    equal = judged(model.equal_profiles, _TRUST)
    if equal[0][0] >= level:
        return Fit(equal[0][1], equal[0][0], True, ())
    unequal = judged(_unequal(model, float(rows[:, FIRST_WINS].mean()), _seat_bias(group.matches)), _UNEQUAL_TRUST)
    p_value, who, values = max(equal[0], unequal[0], key=lambda test: test[0])
    if p_value >= level:
        return Fit(who, p_value, False, ())
    # A gap in skill can soak up the plainest sign, such as one seat winning too often, so equal players are heard too.
    among_equals = {name: max(own.get(name, 1) for *_, own in equal) for name in values}
    evidence = {name: min(values[name], among_equals[name]) for name in values}
    ranked = sorted(evidence, key=evidence.__getitem__)
    return Fit(who, p_value, False, tuple(name for name in ranked if name == ranked[0] or evidence[name] < LEVEL / 5))


def _seat_bias(matches: Sequence[PlayedMatch]) -> float:
    """How much more often the stronger player may have had one seat: 0 if all took turns, 1 if nobody ever did."""
    firsts = Counter(match.first_player.casefold() for match in matches if match.first_player and match.second_player)
    seconds = Counter(match.second_player.casefold() for match in matches if match.first_player and match.second_player)
    return 1 - (firsts & seconds).total() / len(matches)


def _unequal(model: Model, first_wins: float, bias: float) -> Iterator[Profile]:
    """Each unequal pair, seated so as to come as near to the first seat's wins as the names allow."""
    for seated, swapped in model.unequal_profiles:
        one, other = seated.means[FIRST_WINS], swapped.means[FIRST_WINS]
        share = float(np.clip((one - first_wins) / (one - other or 1), (1 - bias) / 2, (1 + bias) / 2))
        seats = f", seated that way in {max(share, 1 - share):.0%} of matches" if 0.005 < share < 0.995 else ""
        yield seated.mixed(swapped, share, (seated if share <= 0.5 else swapped).who + seats)


def _test(profile: Profile, rows: Floats, simulated: int, trust: int) -> tuple[float, str, dict[str, float]]:
    """The sheet's p-value against these players, who they are, and each figure's own p-value."""
    values = _p_values(profile, rows, simulated, trust)
    p_value = min(_joined(values) / (1 - _LOWEST_SHARE), 1.0)
    for name, scores, chances in _losses(profile, rows, simulated):
        if 2 * len(scores) < len(rows):
            never_lower = float(chances[int(scores.min()) :].sum()) ** len(scores)
            p_value, values[name] = min(p_value, never_lower / _LOWEST_SHARE), min(values.get(name, 1), never_lower)
    return p_value, profile.who, values


def _losses(profile: Profile, rows: Floats, simulated: int) -> Iterator[tuple[str, Floats, Floats]]:
    """For each seat that lost: the figure's name, its scores above the lowest, and the chance of each in a loss."""
    for seat, name in enumerate(("first_losing_score", "second_losing_score")):
        scores = rows[rows[:, FIRST_WINS] == seat, FIRST_LOSING + seat] - profile.lowest
        if len(scores) and (losses := profile.losing[seat].sum()) * simulated >= _ENOUGH_LOSSES:
            yield name, scores, profile.losing[seat] / losses


def _p_values(profile: Profile, rows: Floats, simulated: int, trust: int) -> dict[str, float]:
    """Two-sided, by figure. One that says nothing, such as a winner who always ends on the target, is left out."""
    values: dict[str, float] = {}

    def compare(name: str, gaps: Floats, variance: float, step: float = 0) -> None:
        """`gaps` are the matches' departures from the model. Their sum moves in steps of `step`."""
        if len(gaps) and max(variance, np.abs(gaps).max() ** 2) > 1e-6:
            gap = max(abs(gaps.sum()) - step / 2, 0) / len(gaps)
            noise = max(variance, 1 / simulated) * (1 / len(gaps) + 1 / simulated + 1 / trust)
            values[name] = math.erfc(gap / math.sqrt(2 * noise))

    for name, column in ("first_seat", FIRST_WINS), ("draws", DRAWN), ("winning_score", OVERSHOOT):
        compare(name, rows[:, column] - profile.means[column], profile.covariance[column, column], 1)

    for name, scores, chances in _losses(profile, rows, simulated):
        points = np.arange(len(chances))
        compare(name, scores - chances @ points, float(chances @ (points - chances @ points) ** 2), 1)

    noted = rows[~np.isnan(rows[:, ROUNDS])]
    weights, variance = rounds_by_score(profile.moments)
    compare("mean_length", noted[:, ROUNDS] - noted[:, :ROUNDS] @ weights, variance)
    return values


def _joined(p_values: dict[str, float]) -> float:
    from scipy.special import chdtrc

    surprise = -2 * sum(math.log(max(value, 1e-300)) for value in p_values.values())
    return float(chdtrc(2 * len(p_values), surprise)) if p_values else 1.0
