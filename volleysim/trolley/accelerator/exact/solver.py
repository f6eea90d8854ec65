"""The whole match, exactly: optimal play and best responses.

Scores only rise, so they are solved backwards from the target. The one cycle is a volley with no score, which
hands offense over at the same score; `_settle` solves the two volleys of that cycle together.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.trolley.accelerator.exact.odds import Floats, Odds, Volleyed, odds_of
from volleysim.trolley.accelerator.tables.numbering import tables_of
from volleysim.trolley.accelerator.tables.strategy import Layers, Plan, RolePlay, Strategy
from volleysim.trolley.rules import Trolley
from volleysim.trolley.scoring import Volley
from volleysim.trolley.view import TrolleyView

#: The most decisions, over all scores, that a solution may hold.
MAX_DECISIONS = 500_000_000
_TOLERANCE = 1e-14
_KEPT_SOLUTIONS = 4


@dataclass(frozen=True)
class _Solved:
    """Optimal play by the points that each side still needs, so that it holds every smaller target too."""

    #: Axes: what offense needs, what defense needs. Row 0 is a match already won.
    chances: Floats
    #: `layer_at` has the axes of `chances`, for both roles.
    offense: RolePlay
    defense: RolePlay

    @property
    def target(self) -> int:
        return len(self.chances) - 1


_solutions: dict[Volley, _Solved] = {}


def win_chances(game: Trolley) -> Floats:
    """The chance that the side on offense wins under optimal play. Axes: its score, the other side's score."""
    return _by_score(_solved(game).chances, Race.of(game).target)


def optimal(game: Trolley, progress: bool | None = None) -> Strategy:
    solved, target = _solved(game, progress), Race.of(game).target
    offense = RolePlay(_by_score(solved.offense.layer_at, target), solved.offense.layers)
    defense = RolePlay(_by_score(solved.defense.layer_at, target).T, solved.defense.layers)
    return Strategy.pure(offense, defense, tables_of(game._volley()).width, solved=True)


def first_seat_chance(game: Trolley, score: tuple[int, int], offense: int) -> float:
    if max(score) >= Race.of(game).target:
        return float(score[0] > score[1])
    chance = float(win_chances(game)[score[offense], score[1 - offense]])
    return 1 - chance if offense else chance


def option_worths(game: Trolley, view: TrolleyView, worth: Floats) -> list[float]:
    """The `worth` that offense can expect after each of the view's options, if defense then plays to lower it."""
    odds = odds_of(game._volley())
    attack, guard, keep_values = odds.tables.offense.numbers, odds.tables.defense.numbers, odds.keep_values(worth)
    if view.role == "defense":
        return [float(keep_values[guard[keep], attack[view.other_dice]]) for keep in view.options]
    values = odds.best_defense(keep_values)[1]
    return [float(values[attack[keep], guard[view.other_dice]]) for keep in view.options]


def option_win_chances(game: Trolley, view: TrolleyView) -> list[float]:
    chances, gains, target = _solved(game).chances, tables_of(game._volley()).gains, Race.of(game).target
    need, other_need = target - view.score, target - view.other_score
    if view.role == "defense":
        need, other_need = other_need, need
    # Offense's chance to win the match after each outcome.
    worth = np.where(gains > 0, chances[np.maximum(need - gains, 0), other_need], 1 - chances[other_need, need])
    return [1 - chance if view.role == "defense" else chance for chance in option_worths(game, view, worth)]


def best_response(game: Trolley, other: Strategy) -> Strategy:
    check_size(game)
    odds, target = odds_of(game._volley()), Race.of(game).target
    # Both are indexed by what the side on offense needs, then what the side on defense needs.
    mine, theirs = _unsolved(target), _unsolved(target)
    offense, defense, layer_at = Layers(), Layers(), np.zeros((2, target, target), np.int32)
    with Progress(None, target, "Best response", "scores") as bar:
        for need in range(1, target + 1):
            plays = None
            for other_need in range(1, target + 1):
                score, other_score = target - need, target - other_need
                their_defense = other.plan(other.defense, other.defense.layer(other_score, score))
                their_offense = other.plan(other.offense, other.offense.layer(other_score, score))
                attack = _Turn(odds, mine[:, other_need], need, defense=their_defense)
                guard = _Turn(odds, theirs[:, need], other_need, offense=their_offense)
                mine[need, other_need], theirs[other_need, need], plays = _settle(attack, guard, plays)
                layer_at[0, score, other_score] = offense.number(plays[0].offense.choices.astype(np.uint8))
                layer_at[1, score, other_score] = defense.number(plays[1].defense.choices.astype(np.uint8))
            bar.advance()
    return Strategy.pure(offense.role(layer_at[0]), defense.role(layer_at[1]), odds.tables.width, solved=True)


def _solved(game: Trolley, progress: bool | None = None) -> _Solved:
    """The kept solution for this volley, extended to the game's target if it falls short."""
    rules, target = game._volley(), Race.of(game).target
    solved = _solutions.get(rules)
    if solved is None or solved.target < target:
        check_size(game)
        solved = _solutions[rules] = _extended(odds_of(rules), solved, target, progress)
        # The oldest go first. A list, because another thread may be adding one.
        kept = list(_solutions.items())
        while len(kept) > _KEPT_SOLUTIONS or (len(kept) > 1 and sum(_size(s) for _, s in kept) > MAX_DECISIONS / 4):
            _solutions.pop(kept.pop(0)[0], None)
    return solved


def _size(solved: _Solved) -> int:
    return solved.offense.layers.nbytes + solved.defense.layers.nbytes


def _extended(odds: Odds, known: _Solved | None, target: int, progress: bool | None) -> _Solved:
    chances, layer_at = _unsolved(target), np.zeros((2, target + 1, target + 1), np.int32)
    offense, defense = (Layers(known.offense.layers), Layers(known.defense.layers)) if known else (Layers(), Layers())
    done = known.target if known else 0
    if known:
        chances[: done + 1, : done + 1] = known.chances
        layer_at[:, : done + 1, : done + 1] = known.offense.layer_at, known.defense.layer_at
    with Progress(progress and None, target**2 - done**2, "Solving", "scores") as bar:
        for far in range(done + 1, target + 1):
            plays = None
            for near in range(1, far + 1):
                turns = _Turn(odds, chances[:, near], far), _Turn(odds, chances[:, far], near)
                chances[far, near], chances[near, far], plays = _settle(*turns, plays)
                for needs, play in zip(((far, near), (near, far)), plays, strict=True):
                    layer_at[0][needs] = offense.number(play.offense.choices.astype(np.uint8))
                    layer_at[1][needs] = defense.number(play.defense.choices.astype(np.uint8))
            bar.advance(2 * far - 1)
    return _Solved(chances, offense.role(layer_at[0]), defense.role(layer_at[1]))


class _Turn:
    """One side's volley at one score, when every higher score is solved. A side with no plan plays its best."""

    def __init__(
        self, odds: Odds, by_need: Floats, need: int, offense: Plan | None = None, defense: Plan | None = None
    ) -> None:
        self._odds, self._plans, gains = odds, (offense, defense), odds.tables.gains
        self._scores = np.minimum(gains, 1.0)
        self._worth = by_need[np.maximum(need - gains, 0)] * self._scores

    def play(self, if_no_score: float) -> Volleyed:
        return self._odds.best_play(self._worth + if_no_score * (1 - self._scores), *self._plans)

    def chances(self, play: Volleyed) -> tuple[float, float]:
        """The chance to score, and the chance to score and go on to win."""
        return float(play.chances.dot(self._scores)), float(play.chances.dot(self._worth))


def _settle(
    one: _Turn, other: _Turn, guess: tuple[Volleyed, Volleyed] | None
) -> tuple[float, float, tuple[Volleyed, Volleyed]]:
    """Each side's chance to win when it has offense at this score, and how both volleys are played.

    With s the chance to score and w the chance to score and win, the two chances x and y satisfy

        x = w₁ + (1 − s₁)(1 − y),    y = w₂ + (1 − s₂)(1 − x).

    The best plays depend on x and y. Solving the equations for the plays that are best at a trial x is Newton's
    method on a piecewise linear function, so it lands exactly; a bracket with bisection keeps it from cycling.
    """

    def solve(plays: tuple[Volleyed, Volleyed]) -> tuple[float, float]:
        (s1, w1), (s2, w2) = one.chances(plays[0]), other.chances(plays[1])
        x = (w1 + (1 - s1) * (s2 - w2)) / (s1 + (1 - s1) * s2)
        return min(max(x, 0.0), 1.0), min(max(w2 + (1 - s2) * (1 - x), 0.0), 1.0)

    low, high, trial = 0.0, 1.0, solve(guess)[0] if guess else 0.5
    while True:
        reply = other.play(1 - trial)
        scores, wins = other.chances(reply)
        plays = one.play(1 - wins - (1 - scores) * (1 - trial)), reply
        x, y = solve(plays)
        low, high = (trial, high) if x > trial else (low, trial)
        if abs(x - trial) <= _TOLERANCE or high - low <= _TOLERANCE:
            return x, y, plays
        trial = x if low < x < high else (low + high) / 2


def check_size(game: Trolley) -> None:
    """A solution holds both roles' positions at every score."""
    offense, defense, sides = game.offense_dice, game.defense_dice, game.sides
    hands, keeps = comb(offense + sides - 1, offense), comb(offense + sides, offense)
    decisions = Race.of(game).target ** 2 * (hands + keeps) * comb(defense + sides - 1, defense)
    if decisions > MAX_DECISIONS:
        raise NotSolvableError(
            f"these rules have {decisions:,} decisions to solve; the limit is {MAX_DECISIONS:,}.",
            advice="Lower the target or use fewer dice, or simulate with a policy that needs no solution, "
            'such as "expected_points".',
        )


def _unsolved(target: int) -> Floats:
    chances = np.zeros((target + 1, target + 1))
    chances[0] = 1
    return chances


def _by_score(by_need: NDArray[Any], target: int) -> NDArray[Any]:
    return by_need[target:0:-1, target:0:-1]
