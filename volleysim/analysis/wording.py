"""A game's metrics in sentences that need no statistics."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from volleysim.analysis.metrics import ALL_METRICS, NO_FIGURE, Metric, rescaled
from volleysim.core.estimates import Estimate, counted
from volleysim.core.game import Game
from volleysim.core.race import Race
from volleysim.edits.labels import Labels


def sentences(game: Game, policy: str, metrics: Mapping[str, Estimate], viable: Sequence[str] = ()) -> dict[str, str]:
    """`viable` names the hands that `viable_picks` counts."""
    unit, (halfway, close, blowout) = game.length_unit, _drama_marks(game)
    ahead = "sets ahead" if game.score_unit == "sets" else "ahead"
    of_matches = "of matches, with a draw as half a win" if "draws" in metrics else "of matches"
    named = f": {'; or '.join(map(Labels(game).reword, viable))}" if viable else ""

    def sentence(name: str, estimate: Estimate) -> str:
        if estimate is NO_FIGURE:
            return f"{ALL_METRICS[name].label}: does not apply in a race to 1."
        said = _spoken(ALL_METRICS[name], rescaled(estimate, 0.5, -1) if name == "mistake_cost" else estimate)
        within, hands = (counted(1, plural) if said == "1" else f"{said} {plural}" for plural in (unit, "hands"))
        return {
            "first_seat": f"The first seat wins {said} {of_matches}: {_fairness(estimate)}.",
            "mean_length": f"A match lasts {said} {unit} on average.",
            "p95_length": f"19 matches in 20 are over within {within}.",
            "skill": f"Against someone who plays at random, {policy} wins {said} of matches.",
            "mistake_cost": (
                f"A player who makes one decision in ten at random wins {said} of matches, in place of half."
            ),
            "lead_changes": f"The lead changes hands {said} times a match on average.",
            "comeback": f"The side that is behind {halfway} still wins {said} of matches.",
            "close_finish": f"{said} of matches are close: {close}.",
            "blowout": f"{said} of matches are blowouts: {blowout}.",
            "draws": f"{said} of matches are drawn.",
            "minutes": f"A match takes {said} minutes on average.",
            "margin": f"The winner ends {said} {ahead} on average.",
            "viable_picks": f"Against best play, either seat has {hands} to pick within 2 points of its best{named}.",
            "decisions": (
                f"A match has {said} decisions where a random choice costs a point or more of the chance to win."
            ),
            "card_spread": f"A typical card of the draft adds {said} more or less winning chance than the average one.",
        }[name]

    return {name: sentence(name, estimate) for name, estimate in metrics.items()}


def _drama_marks(game: Game) -> tuple[str, str, str]:
    """When halfway is, what makes a close finish, and what makes a blowout."""
    race = Race.of(game)

    def score(number: int) -> str:
        return counted(number, "sets") if game.score_unit == "sets" else str(number)

    halfway, goal = f"when the leader reaches {score(race.halfway_score)}", "the target"
    if not race.target:
        halfway, goal = f"after {counted(race.halfway_round, game.length_unit)}", "the winner's score"
    narrowly = f"within {score(race.win_by)} of the winner"
    if not race.target or race.first_score != race.second_score:
        way = f"of the way from its own start to {goal}"
        return halfway, f"the loser gets 80% {way}, or ends {narrowly}", f"the loser gets 40% {way} at most"
    least, most = race.close_score(race.first_score), race.blowout_score(race.first_score)
    close, blowout = f"the loser ends on {score(least)} or more", f"the loser ends on {score(most)} or less"
    if least >= race.target:
        close = f"the loser ends {narrowly}"
    elif race.target - race.win_by < least or race.round_limit:
        close += f", or {narrowly}"
    if race.target - race.win_by <= most or race.round_limit:
        blowout += f", and not {narrowly}"
    return halfway, close, blowout


def _spoken(metric: Metric, estimate: Estimate) -> str:
    value, low, high = map(metric.format, (estimate.value, estimate.low, estimate.high))
    if metric.percent and estimate.value in (0, 1):
        return metric.bare(estimate)
    if low == high:
        return value
    return f"{value} (a rough guess)" if math.isinf(estimate.high) else f"{value} (likely {low} to {high})"


def _fairness(first_seat: Estimate) -> str:
    edge = first_seat.value - 0.5
    if max(first_seat.high - 0.5, 0.5 - first_seat.low) < 0.005:
        return "the seats are even"
    if first_seat.low <= 0.5 <= first_seat.high:
        return "any edge is too small to tell from this many matches"
    size = "slight" if abs(edge) < 0.025 else "real" if abs(edge) < 0.1 else "large"
    return f"a {size} edge for the {'first' if edge > 0 else 'second'} seat"
