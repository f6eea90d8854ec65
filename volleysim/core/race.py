"""How a match ends: a race to a target, a limit of rounds, or both. And how close an ending was."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    #: A whole number or an array of them, and what comparing those gives.
    Scores: TypeAlias = Any
    Flags: TypeAlias = Any

#: A seat that leads or has won. `DRAW` is only ever an ending.
NOBODY, FIRST, SECOND, DRAW = range(4)
_NEVER = 1 << 30


class _HasRace(Protocol):
    def _race(self) -> Race: ...


class Race(NamedTuple):
    """Kernels take it as it is, and read its fields. Its methods take arrays of scores too."""

    #: 0 where there is none, as for `score_cap` and `round_limit`.
    target: int
    win_by: int
    #: The seats' scores at the start.
    first_score: int = 0
    second_score: int = 0
    score_cap: int = 0
    round_limit: int = 0
    #: Whether a tie at the round limit is a draw. Otherwise play goes on until a round ends with one side ahead.
    draws: bool = False
    lowest_score: int = 0
    #: False where a phase ends the match, and the target only sets the scale for drama.
    ends_at_target: bool = True

    @classmethod
    def of(cls, game: _HasRace) -> Race:
        return game._race()

    def after(self, score: Scores, gain: Scores) -> Scores:
        """A side's score once it has gained, or lost, these points."""
        total = score + gain
        return total + (self.lowest_score - total) * (total < self.lowest_score)

    def is_over(self, score: Scores, other_score: Scores, rounds: Scores = 0) -> Flags:
        """Whether the match ends at this score, after so many rounds, with no word from a phase."""
        lead = abs(score - other_score)
        over = lead < 0
        if self.target and self.ends_at_target:
            over = ((score >= self.target) | (other_score >= self.target)) & (lead >= self.win_by)
        if self.score_cap:
            over = over | ((score >= self.score_cap) | (other_score >= self.score_cap)) & (lead > 0)
        if self.round_limit:
            over = over | (rounds >= self.round_limit) & ((lead > 0) | self.draws)
        return over

    def folded(self, score: Scores, other_score: Scores) -> tuple[Scores, Scores]:
        """Past deuce, both scores lowered equally until the lower is one short of the target."""
        excess = (score + other_score - abs(score - other_score)) // 2 - (self.target - 1)
        excess = excess * (excess > 0)
        return score - excess, other_score - excess

    def in_play(self) -> NDArray[np.bool_]:
        """Axes: score, other score. Whether a match can stand at these folded scores."""
        score, other = np.indices((self.score_count,) * 2)
        return ~self.is_over(score, other) & (np.minimum(score, other) < self.target)  # type: ignore[no-any-return]

    @property
    def score_count(self) -> int:
        """Folded scores are below this while the match is on."""
        return self.target + self.win_by - 1

    # Drama. Scores count progress toward the target.

    @property
    def has_drama(self) -> bool:
        """In a race to 1 there is no lead to lose, and no way to have come."""
        return self.target != 1

    @property
    def halfway_score(self) -> int:
        """Half the way from the lower starting score to the target, rounded up. With no target it never comes."""
        return (self.target + min(self.first_score, self.second_score) + 1) // 2 if self.target else _NEVER

    @property
    def halfway_round(self) -> int:
        """With no target, halfway comes after so many rounds. With one it never comes by rounds."""
        return _NEVER if self.target else (self.round_limit + 1) // 2

    def close_score(self, loser_start: Scores, winner_score: Scores = 0) -> Scores:
        """The least that is 80% of the loser's way: to the target or, with none, to the winner's final score."""
        goal = self.target or winner_score
        return goal - (goal - loser_start) // 5

    def blowout_score(self, loser_start: Scores, winner_score: Scores = 0) -> Scores:
        """The most that is within 40% of that way."""
        return loser_start + 2 * ((self.target or winner_score) - loser_start) // 5

    def finish(self, first: Scores, second: Scores, ending: Scores) -> tuple[Flags, Flags]:
        """Whether a match with these final scores by seat was a close finish, and whether it was a blowout."""
        first_won = ending == FIRST
        winner, loser = np.where(first_won, first, second), np.where(first_won, second, first)
        start = np.where(first_won, self.second_score, self.first_score)
        close = (margin(first, second, ending) <= self.win_by) | (loser >= self.close_score(start, winner))
        return close, ~close & (loser <= self.blowout_score(start, winner))


def ending_of(first: Scores, second: Scores, called: Scores = NOBODY) -> Scores:
    """`FIRST`, `SECOND` or `DRAW`: what a phase `called`, or else what the final scores say."""
    return called + (called == NOBODY) * (DRAW - (DRAW - FIRST) * (first > second) - (DRAW - SECOND) * (second > first))


def margin(first: Scores, second: Scores, ending: Scores) -> Scores:
    """The winner's lead. It is 0 in a draw, and where a phase gave the match to the side that was behind."""
    return np.maximum(np.select([ending == FIRST, ending == SECOND], [first - second, second - first]), 0)


def winning_seat(ending: int) -> int | None:
    """0 or 1, or None for a draw."""
    return None if ending == DRAW else int(ending) - FIRST
