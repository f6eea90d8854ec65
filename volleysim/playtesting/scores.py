"""Whether a match can end as a row of a score sheet says, and who has then won."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np

from volleysim.core.policy import Random
from volleysim.core.race import Race, ending_of
from volleysim.core.replay import spell_score
from volleysim.playtesting.columns import SCORES
from volleysim.playtesting.model import OVERSHOOT, UNPLAYABLE, Model, features
from volleysim.playtesting.sheets import PlayedMatch
from volleysim.running.exact import evaluate

#: For each final score, the endings that it comes with.
_Endings = dict[tuple[int, int], set[int]]


class FinalScores:
    """Goes by the model's matches and, for a score that none of them had, by the exact chances if there are any."""

    def __init__(self, model: Model) -> None:
        self._game, self._race = model.game, Race.of(model.game)
        self._matches = np.concatenate([model.strong_play, model.wild_play])
        first, second, rounds, called = self._matches.astype(int).T
        endings = ending_of(first, second, called)
        self._seen = _by_score(zip(first.tolist(), second.tolist(), endings.tolist(), strict=True))
        #: Whether a phase ends some matches, and whether the scores then do not always tell who won.
        self._calls, self._has_upsets = bool(called.any()), bool((endings != ending_of(first, second)).any())
        self._may_have_no_rounds = not rounds.all()

    def ending(self, match: PlayedMatch) -> int:
        """Of a match to which there is no objection."""
        return match.called or min(self._endings_at(match.first, match.second))

    def objection(self, match: PlayedMatch) -> tuple[str, str] | None:
        """Why no match can end so, after the column that is most likely wrong."""
        first, second, race, unit = match.first, match.second, self._race, self._game.length_unit
        score = spell_score((first, second))
        if not (endings := self._endings_at(first, second)):
            return self._why_not(first, second)
        if not match.called and len(endings) > 1:
            advice = 'Say in a column "winner" who did: first, second, draw, or a name.'
            return "winner", f"under these rules {score} does not tell who won. {advice}"
        if match.called and match.called not in endings and not self._has_upsets:
            advice = "The first seat's score must come first."
            return "winner", f"by the rules, that is not how a match ends at {score}. {advice}"
        if match.rounds == 0 and not self._may_have_no_rounds:
            return "rounds", '"0" is not a whole number of 1 or more. Leave the cell empty if they were not counted.'
        if race.draws and match.rounds > race.round_limit:
            return "rounds", f"a match stops after {race.round_limit} {unit}."
        if match.rounds < race.round_limit and not (self._calls or race.is_over(first, second, match.rounds)):
            return "rounds", f"at {score} a match goes on until {race.round_limit} {unit} have been played."
        return None

    def _endings_at(self, first: int, second: int) -> set[int]:
        race, score = self._race, (first, second)
        if score in self._seen and not self._has_upsets:
            return self._seen[score]
        if (exact := self._exact) is not None:
            # The exact chances stop short of a deuce that goes on for very long.
            endless = not (race.score_cap or race.round_limit) and any(min(own) >= race.target for own in exact)
            return exact.get(race.folded(*score) if endless and score not in exact else score, set())
        if score in self._seen or not self._could_end(first, second):
            return self._seen.get(score, set())
        return set().union(*self._seen.values()) if self._has_upsets else {ending_of(first, second)}

    @cached_property
    def _exact(self) -> _Endings | None:
        """Random play tries every option, so it reaches every ending that anyone can."""
        with suppress(*UNPLAYABLE):
            return _by_score(evaluate(self._game, Random(), Random()).figures.finishes)
        return None

    def _could_end(self, first: int, second: int) -> bool:
        """Without exact chances: whether the score ends the race, and by no more than the model's matches do."""
        race = self._race
        if self._below(first, second) or not (self._calls or race.is_over(first, second, race.round_limit)):
            return False
        if self._calls or race.round_limit or features(self._game, self._matches)[:, OVERSHOOT].any():
            return True
        plays_on = race.win_by > 1 or any(min(own) >= race.target for own in self._seen)
        overshoot = features(self._game, np.array([[first, second, math.nan, 0]]))[0, OVERSHOOT]
        return not overshoot and (min(first, second) < race.target or plays_on)

    def _below(self, first: int, second: int) -> tuple[str, str] | None:
        for seat, (score, start) in enumerate(zip((first, second), self._game.start, strict=True)):
            if score < self._race.lowest_score:
                return SCORES[seat], f"{score} is below the lowest score, which is {self._race.lowest_score}."
            if score < start <= self._matches[:, seat].min():
                return SCORES[seat], f"{score} is below the {start} that this seat starts on."
        return None

    def _why_not(self, first: int, second: int) -> tuple[str, str]:
        race, column, score = self._race, SCORES[second > first], spell_score((first, second))
        if below := self._below(first, second):
            return below
        if race.round_limit and first == second and not (race.draws or self._calls):
            return column, f"nobody has won at {score}: a tie is played on."
        if not (self._calls or race.is_over(first, second, race.round_limit)):
            lead = f" with a lead of {race.win_by}" if race.win_by > 1 else ""
            return column, f"nobody has won at {score}: a match is to {race.target}{lead}."
        if self._game.score_unit == "sets":
            return column, f"a match to {race.target} sets cannot end {score}. Give the sets that each seat won."
        match = f"a match to {race.target}" if race.target else "a match"
        return column, f"{match} cannot end {score} under these rules."


def _by_score(finishes: Iterable[tuple[int, int, int]]) -> _Endings:
    endings: _Endings = defaultdict(set)
    for first, second, ending in finishes:
        endings[first, second].add(ending)
    return dict(endings)
