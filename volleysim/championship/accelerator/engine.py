"""The Championship's accelerator, as an engine."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from volleysim.championship.accelerator.exact import solver
from volleysim.championship.accelerator.exact import tabulate as tabulation
from volleysim.championship.accelerator.exact.chain import Flow
from volleysim.championship.accelerator.exact.tabulate import strategy_of
from volleysim.championship.accelerator.kernel.packing import Packed
from volleysim.championship.accelerator.tables.numbering import Cases, cases_of
from volleysim.championship.accelerator.tables.strategy import Strategy, TablePlayer
from volleysim.championship.policies import Clutch, Eager, Never, Threshold, by_habit
from volleysim.championship.rolls import Stage
from volleysim.championship.rules import Championship
from volleysim.championship.skills import Play, Skill
from volleysim.championship.view import ChampionshipView, Position, Words, spell
from volleysim.core.game import Matchup
from volleysim.core.policy import Policy, Tabulated
from volleysim.core.replay import Log, Replay
from volleysim.core.solution import Solution
from volleysim.derived.accelerating import Accelerator
from volleysim.phases.game import PhasedGame
from volleysim.phases.live import LiveTable
from volleysim.phases.table import Call, Throw

if TYPE_CHECKING:
    from volleysim.core.chain import Chain
    from volleysim.core.dice import Keys, Stream
    from volleysim.core.game import Player
    from volleysim.core.records import Records

#: A card that adds less than this to the chance of winning one rally is idle.
_IDLE = 0.005


class TunedTable(LiveTable):
    """Spends its random words as the kernel does."""

    _just_served = False

    @cached_property
    def _words(self) -> Words:
        return Words.of(self._game)

    def _enter(self, call: Call) -> None:
        if call.name == "declare":
            roll = call[1][0].roll
            if roll in self._words.fresh or (roll == "reception" and not self._just_served):
                self._dice.new_word()
            self._just_served = roll == "serve"

    def _throw(self, throw: Throw, numbered: bool) -> Sequence[Any]:
        faces: list[int] = []
        for die in range(throw.dice):
            if numbered and die >= self._words.together:
                self._dice.new_word()
            faces += self._dice.roll(len(throw.faces)) if numbered else [self._dice.roll_faces(throw.faces)]
        return faces

    def _position(self) -> Position:
        first, second = map(self._game.show_held, self._held)
        return Position(self._seat, (first, second))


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

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        dice, *coins = keys.streams(match)
        TunedTable(self.game, self.players(*coins), dice, log).play()

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        self._packed.play(keys, matches, records, drama)

    def chain(self) -> Chain:
        return self._chain

    @cached_property
    def _chain(self) -> Chain:
        return Flow(self.cases, self.strategies).chain()

    @cached_property
    def _packed(self) -> Packed:
        return Packed(self.cases, self.strategies)


class ChampionshipAccelerator(Accelerator):
    known_fields: ClassVar = frozenset(
        "target start win_by sides reception_dice black_die skills hand_size hands block refresh".split()  # noqa: SIM905
    )
    table_type: ClassVar = TunedTable

    @classmethod
    def covers(cls, game: PhasedGame) -> bool:
        assert isinstance(game, Championship)
        return super().covers(game) and all(_is_plain(skill) for skill in game.skills)

    @property
    def game(self) -> Championship:
        assert isinstance(self._game, Championship)
        return self._game

    def tuned_pair(self, first: Policy, second: Policy) -> Matchup:
        return ChampionshipMatchup(self.game, first, second)

    def tuned_table(self, policy: Policy, progress: bool | None) -> Strategy:
        return strategy_of(self.game, policy, progress)

    def tuned_response(self, policy: Policy) -> Strategy:
        return solver.best_response(self.game, strategy_of(self.game, policy))

    def tuned_win_chances(self, replay: Replay) -> Sequence[float]:
        return solver.first_seat_chances(self.game, replay)

    def check_tuned_limits(self, policy: Policy, exact: bool | str) -> None:
        tabulation.check_limits(self.game, policy, exact)

    def solve(self) -> Solution:
        return solver.solution(self.game)

    def option_values(self, view: Any) -> Sequence[float]:
        return solver.option_win_chances(self.game, view)

    def pick_values(self) -> dict[str, tuple[float, float]]:
        best, (_, rows, columns) = solver.solved(self.game), solver.pick(self.game)
        draft, hands = best.draft(self.game.start), best.cases.hands[0]
        if len(draft) == 1:
            return {}
        chances = zip(hands.openings, (draft @ columns).tolist(), (1 - rows @ draft).tolist(), strict=True)
        return {spell(hands.names[hand]): (first, second) for hand, first, second in chances}


def _is_plain(skill: Skill) -> bool:
    """Whether a card says no more than its name and its effects."""
    return all(getattr(skill, name) == Skill._usual(name) for name in Skill.model_fields.keys() - {"name", "effects"})


def idle_cards(game: Championship) -> tuple[str, ...]:
    worth = _Appraisal(game)
    return (
        ()
        if game._is_house_rule()
        else tuple(skill.name for skill in game.skills if worth.strength(skill.name) < _IDLE)
    )


def behaviour(game: Championship, policy: Policy) -> Any:
    """How a heuristic, or a table that the accelerator made, plays on the derived engine. None for any other."""
    if isinstance(policy, Tabulated) and isinstance(policy.table, Strategy):
        return partial(_from_the_table, cases_of(policy.game), policy.table)
    return (
        partial(by_habit, game, _Appraisal(game), policy)
        if isinstance(policy, Never | Eager | Clutch | Threshold)
        else None
    )


def _from_the_table(cases: Cases, strategy: Strategy, view: ChampionshipView) -> Any:
    if view.roll == "pick":
        hands = cases.hands[view.side]
        return dict(zip([hands.names[hand] for hand in hands.openings], strategy.pick_chances(view.side), strict=True))
    seat = int(view.hand not in cases.hands[0].number or view.other_hand not in cases.hands[1].number)
    table, numbers = (
        strategy.tables[seat],
        (cases.hands[seat].number[view.hand], cases.hands[1 - seat].number[view.other_hand]),
    )
    scores = (view.score, view.other_score) if table.phases.size > 1 else (0, 0)
    cells = table.rows[table.row(*scores, *numbers), cases.cells(Stage(view.roll, view.skips))]
    mix = strategy.mixes[cells[cases.values(view.roll).index(view.value or 0)]]
    chances = dict(zip((None, *cases.plays[view.roll]), (1 - strategy.noise) * mix, strict=False))
    return {option: chances[option] + strategy.noise / len(view.options) for option in view.options}


class _Appraisal:
    """Of these dice and cards in one rally as published, which is all that the heuristics weigh."""

    def __init__(self, game: Championship) -> None:
        dice = {name: getattr(game, name) for name in ("sides", "reception_dice", "black_die", "block")}
        skills = tuple(skill.replace(cost=1, uses=1) for skill in game.skills if skill.effects)
        self._cases = cases_of(Championship(target=1, skills=skills, hand_size=min(len(skills), 1), **dice))

    @cached_property
    def _strengths(self) -> dict[str, float]:
        alone = {name: self._cases.rules.replace(hands=((name,), ())) for name in self._cases.skills}
        return {name: solver.solve_afresh(rules).values[0, 0, :, -1, 0].mean() - 0.5 for name, rules in alone.items()}

    def strength(self, skill: str) -> float:
        return self._strengths.get(skill, 0.0)

    def gain(self, view: ChampionshipView, play: Play) -> float:
        cases, stage = self._cases, Stage(view.roll, view.skips)  # type: ignore[arg-type]
        if stage not in cases.origin or play not in cases.plays[stage.roll]:
            return 0.0
        cell = cases.origin[stage] + min(max(view.value or 0, 0), cases.top[stage.roll])
        return float(tabulation.rally_gains(cases)[cell, 1 + cases.plays[stage.roll].index(play)])
