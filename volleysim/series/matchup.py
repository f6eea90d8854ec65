"""Two policies in a match of several sets: the game's own matchups, in each seating by turns."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np

from volleysim.core.chain import Chain
from volleysim.core.dice import Keys, Stream
from volleysim.core.engine import Engine
from volleysim.core.game import Game, Matchup, Player
from volleysim.core.policy import Policy
from volleysim.core.records import ALL_ENDED, FIRST_SCORE, SECOND_SCORE, Records
from volleysim.core.replay import Log
from volleysim.series.exact import SetOdds, chain_of
from volleysim.series.kernel import add_set
from volleysim.series.sets import SetView, in_seats, keys_of_set, play_sets, stream_of_set, unfinished_set


class SeriesMatchup(Matchup):
    def __init__(self, game: Game, one_set: Engine, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self._one_set, even = one_set.game, one_set.pair(first, second)
        #: For the sets that the first seat begins, and for the others.
        self._seatings = even, even if first == second else one_set.pair(second, first)
        self.threaded = all(matchup.threaded for matchup in self._seatings)
        self.default_matches, self.engine = even.default_matches, even.engine
        self.notice = even.notice

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        @cache
        def of_set(number: int) -> tuple[Player, Player]:
            coins = stream_of_set(first_coins, number), stream_of_set(second_coins, number)
            return in_seats(self._seatings[number % 2].players(*in_seats(coins, number)), number)

        def decide(seat: int, view: SetView) -> Any:
            return of_set(sum(view.sets))[seat](view.view)

        return partial(decide, 0), partial(decide, 1)

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        def play(sets: tuple[int, int], own: Log) -> None:
            self._seatings[sum(sets) % 2].play_readably(keys_of_set(keys, sum(sets)), match, own)

        play_sets(self._one_set, self.game.target, log, play)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        target = self.game.target
        for number in range(2 * target - 1):
            matchup, own, played = self._seatings[number % 2], keys_of_set(keys, number), np.zeros_like(records)
            if number < target or self.threaded:
                # A kernel is quicker to play a set for every match than to be called for each that needs one.
                matchup.play(own, matches, played, False)
            else:
                for row in np.flatnonzero(records[:, [FIRST_SCORE, SECOND_SCORE]].max(axis=1) < target).tolist():
                    matchup.play(own, matches[row : row + 1], played[row : row + 1], False)
            if (row := add_set(records, played, number, target, self._one_set.target, drama)) != ALL_ENDED:
                raise unfinished_set(*played[row, [FIRST_SCORE, SECOND_SCORE]].tolist())

    def chain(self) -> Chain:
        even, odd = self._seatings
        odds = SetOdds.of(self._one_set, even.chain())
        return chain_of([odds, odds if odd is even else SetOdds.of(self._one_set, odd.chain())], self.game.target)
