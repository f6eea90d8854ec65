"""Two strategies in their seats, for the kernel, the readable engine and `evaluate`."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from volleysim.championship.exact.tabulate import strategy_of
from volleysim.championship.kernel import play as kernel
from volleysim.championship.kernel.packing import carded_tables, plain_tables
from volleysim.championship.tables.numbering import cases_of
from volleysim.championship.tables.strategy import TablePlayer
from volleysim.core.compiled.records import ALL_ENDED, MAX_STEPS, endless_match
from volleysim.core.game import Matchup

if TYPE_CHECKING:
    from volleysim.championship.kernel.carded import Carded
    from volleysim.championship.kernel.plain import Plain
    from volleysim.championship.rules import Championship
    from volleysim.core.chain import Chain
    from volleysim.core.compiled.records import Records
    from volleysim.core.dice import Keys, Stream
    from volleysim.core.game import Player
    from volleysim.core.policy import Policy


class ChampionshipMatchup(Matchup):
    threaded = True
    default_matches = 1_000_000
    game: Championship

    def __init__(self, game: Championship, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self.cases = cases_of(game)
        strategy = strategy_of(game, first)
        self.strategies = strategy, strategy if second == first else strategy_of(game, second)
        self._race = kernel.Race(game.target, game.win_by, *game.start, game.block == "return", MAX_STEPS)

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        first, second = self.strategies
        return TablePlayer(self.cases, first, 0, first_coins), TablePlayer(self.cases, second, 1, second_coins)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        row = kernel.play(keys, matches.start, matches.step, records, drama, self._race, *self._tables)
        if row != ALL_ENDED:
            raise endless_match(matches[row])

    def chain(self) -> Chain:
        return self._chain

    @cached_property
    def _chain(self) -> Chain:
        from volleysim.championship.exact.chain import Flow

        return Flow(self.cases, self.strategies).chain()

    @cached_property
    def _tables(self) -> tuple[Plain | None, Carded | None]:
        idle = all(strategy.never_plays(self.cases, seat) for seat, strategy in enumerate(self.strategies))
        plain = plain_tables(self.cases) if idle else None
        return plain, None if plain else carded_tables(self.cases, self.strategies)
