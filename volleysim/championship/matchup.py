"""Two strategies in their seats, for the kernel, the readable engine and `evaluate`."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from volleysim.championship import kernel, plain_kernel, tables
from volleysim.championship.cases import cases_of
from volleysim.championship.counters import Race
from volleysim.championship.strategies import strategy_of
from volleysim.championship.strategy import TablePlayer
from volleysim.core.game import Matchup
from volleysim.core.lanes import LANES
from volleysim.core.records import ALL_ENDED, MAX_STEPS, endless_match

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from volleysim.championship.rules import Championship
    from volleysim.core.chain import Chain
    from volleysim.core.dice import Keys, Stream
    from volleysim.core.game import Player
    from volleysim.core.policy import Policy
    from volleysim.core.records import Records


class ChampionshipMatchup(Matchup):
    threaded = True
    default_matches = 1_000_000
    game: Championship

    def __init__(self, game: Championship, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self.cases = cases_of(game)
        strategy = strategy_of(game, first)
        self.strategies = strategy, strategy if second == first else strategy_of(game, second)
        self._race = Race(game.target, game.win_by, *game.start, MAX_STEPS)

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        first, second = self.strategies
        return TablePlayer(self.cases, first, 0, first_coins), TablePlayer(self.cases, second, 1, second_coins)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        job = matches.start, matches.step, records, drama
        if self._plain_tables:
            row = plain_kernel.play(self._plain_tables, self._race, keys.dice, *job)
        else:
            general, seats = self._tables
            row = kernel.play(general, self._race, np.zeros(LANES, kernel.LANE), np.tile(seats, LANES), (*keys,), *job)
        if row != ALL_ENDED:
            raise endless_match(matches[row])

    def chain(self) -> Chain:
        from volleysim.championship.flow import Flow

        return Flow(self.cases, self.strategies).chain()

    @cached_property
    def _plain_tables(self) -> plain_kernel.PlainTables | None:
        idle = all(strategy.never_plays(self.cases, seat) for seat, strategy in enumerate(self.strategies))
        return tables.plain_tables(self.cases) if idle else None

    @cached_property
    def _tables(self) -> tuple[kernel.Tables, NDArray[Any]]:
        return tables.tables(self.cases, self.strategies)
