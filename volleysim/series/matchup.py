"""Two policies in a match of several sets: the game's own matchups, in each seating by turns."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.chain import Chain
from volleysim.core.counting import is_odd
from volleysim.core.dice import Keys, Stream
from volleysim.core.engine import Engine
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Policy
from volleysim.core.race import DRAW, FIRST, SECOND, Race, ending_of
from volleysim.core.records import CALLED, FIRST_SCORE, LENGTH, SECOND_SCORE, Records
from volleysim.core.replay import Log
from volleysim.series.exact import SetOdds, chain_of
from volleysim.series.kernel import add_set
from volleysim.series.rules import BestOf
from volleysim.series.sets import (
    SetView,
    attempts,
    empty_set,
    in_seats,
    keys_of_set,
    play_sets,
    stream_of_set,
    unfinished_set,
)

#: Calling a kernel costs about as much as playing so many matches on it.
_MATCHES_A_CALL = 300


class SeriesMatchup(Matchup):
    game: BestOf

    def __init__(self, game: BestOf, one_set: Engine, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self._one_set, even = one_set.game, one_set.pair(first, second)
        #: For the sets that the first seat begins, and for the others.
        self._seatings = even, even if first == second else one_set.pair(second, first)
        self.threaded = all(matchup.threaded for matchup in self._seatings)
        self.trainings = even.trainings
        self.default_matches, self.engine = even.default_matches, even.engine
        self.notice, self.sees = even.notice, even.sees

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        @cache
        def of_set(number: int) -> tuple[Player, Player]:
            coins = stream_of_set(first_coins, number), stream_of_set(second_coins, number)
            return in_seats(self._seatings[number % 2].players(*in_seats(coins, number)), number)

        def decide(seat: int, view: SetView) -> Any:
            return of_set(view.number)[seat](view.view)

        return partial(decide, 0), partial(decide, 1)

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        def play(sets: tuple[int, int], number: int, own: Log) -> None:
            self._seatings[number % 2].play_readably(keys_of_set(keys, number), match, own)

        play_sets(self._one_set, self.game.target, log, play)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        target = self.game.target
        for place in range(2 * target - 1):
            rows = np.flatnonzero(np.maximum(records[:, FIRST_SCORE], records[:, SECOND_SCORE]) < target)
            numbers = attempts(place)
            while len(rows):
                played = self._play_set(keys, next(numbers), matches, rows, records)
                endings = self._endings(played, rows)
                if place % 2:
                    endings = np.where(endings == DRAW, DRAW, FIRST + SECOND - endings)
                add_set(records, played, rows, endings, target, drama)
                rows = rows[endings == DRAW]

    def _play_set(self, keys: Keys, number: int, matches: range, rows: NDArray[np.intp], like: Records) -> Records:
        matchup, own, played = self._seatings[number % 2], keys_of_set(keys, number), np.zeros_like(like)
        if len(rows) * (_MATCHES_A_CALL if self.threaded else 1) >= len(played):
            matchup.play(own, matches, played, False)
        else:
            for row in rows.tolist():
                matchup.play(own, matches[row : row + 1], played[row : row + 1], False)
        return played

    def _endings(self, played: Records, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """By the set's own seats."""
        first, second, called = (played[rows, column] for column in (FIRST_SCORE, SECOND_SCORE, CALLED))
        for row in np.flatnonzero(is_odd(Race.of(self._one_set), first, second, called))[:1]:
            raise unfinished_set(first[row], second[row])
        if not played[rows, LENGTH].all():
            raise empty_set()
        return np.asarray(ending_of(first, second, called), np.intp)

    def chain(self) -> Chain:
        even, odd = self._seatings
        odds = SetOdds.of(self._one_set, even.chain())
        return chain_of([odds, odds if odd is even else SetOdds.of(self._one_set, odd.chain())], self.game.target)
