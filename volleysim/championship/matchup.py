"""Two strategies in their seats, for the kernel, the readable engine and `evaluate`."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from volleysim.championship.exact import solver
from volleysim.championship.exact.tabulate import strategy_of
from volleysim.championship.kernel.packing import Packed
from volleysim.championship.match import spell
from volleysim.championship.tables.numbering import cases_of
from volleysim.championship.tables.strategy import TablePlayer
from volleysim.core.game import Matchup

if TYPE_CHECKING:
    from volleysim.championship.rules import Championship
    from volleysim.core.chain import Chain
    from volleysim.core.compiled.records import Records
    from volleysim.core.dice import Keys, Stream
    from volleysim.core.game import Player
    from volleysim.core.policy import Policy


class ChampionshipMatchup(Matchup):
    threaded = True
    engine = "accelerator"
    default_matches = 1_000_000
    game: Championship

    def __init__(self, game: Championship, first: Policy, second: Policy) -> None:
        super().__init__(game)
        self.cases = cases_of(game)
        strategy = strategy_of(game, first)
        self.strategies = strategy, strategy if second == first else strategy_of(game, second)

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        first, second = self.strategies
        return TablePlayer(self.cases, first, 0, first_coins), TablePlayer(self.cases, second, 1, second_coins)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        self._packed.play(keys, matches, records, drama)

    def chain(self) -> Chain:
        return self._chain

    @cached_property
    def _chain(self) -> Chain:
        from volleysim.championship.exact.chain import Flow

        return Flow(self.cases, self.strategies).chain()

    @cached_property
    def _packed(self) -> Packed:
        return Packed(self.cases, self.strategies)


def pick_values(game: Championship) -> dict[str, tuple[float, float]]:
    best, (_, rows, columns) = solver.solved(game), solver.pick(game)
    draft, hands = best.draft(game.start), best.cases.hands[0]
    if len(draft) == 1:
        return {}
    chances = zip(hands.openings, (draft @ columns).tolist(), (1 - rows @ draft).tolist(), strict=True)
    return {spell(hands.names[hand]): (first, second) for hand, first, second in chances}


def idle_cards(game: Championship) -> tuple[str, ...]:
    """Those that add under half a point to the chance of winning one rally, held alone against no cards."""

    def chance(*hand: str) -> float:
        one_rally = game.replace(target=1, win_by=1, start=(0, 0), hands=(hand, ()))
        return float(solver.solve_afresh(one_rally).values[0, 0, :, -1, 0].mean())

    return tuple(skill.name for skill in game.skills if chance(skill.name) < 0.505)
