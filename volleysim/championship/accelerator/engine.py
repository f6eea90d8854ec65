"""The Championship's accelerator, as an engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from volleysim.championship.accelerator.exact import solver
from volleysim.championship.accelerator.exact.chain import Flow
from volleysim.championship.accelerator.exact.tabulate import check_limits, strategy_of
from volleysim.championship.accelerator.kernel import play as kernel
from volleysim.championship.accelerator.kernel.packing import Words, packed
from volleysim.championship.accelerator.tables.numbering import Cases, cases_of
from volleysim.championship.accelerator.tables.strategy import Strategy, TablePlayer
from volleysim.championship.rolls import ROLLS, Stage
from volleysim.championship.rules import Championship
from volleysim.championship.skills import Skill
from volleysim.championship.view import ChampionshipView, Position, plays, possible_hands, spell
from volleysim.core.chain import Chain
from volleysim.core.checks import whole
from volleysim.core.dice import Keys, Stream
from volleysim.core.errors import InputError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Policy
from volleysim.core.records import ALL_ENDED, MAX_STEPS, Records, endless_match
from volleysim.core.replay import Log, Replay
from volleysim.core.solution import Solution
from volleysim.core.visits import Pick
from volleysim.derived.accelerating import Accelerator
from volleysim.phases.game import PhasedGame
from volleysim.phases.live import LiveTable
from volleysim.phases.table import Call, Throw
from volleysim.phases.view import PhaseView


class TunedTable(LiveTable):
    """Spends its random words as the kernel does."""

    _just_served = False

    @cached_property
    def _words(self) -> Words:
        return Words.of(self._game)

    def _shown_score(self) -> tuple[int, int]:
        return self._race.folded(*self.score)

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
        rules = self.cases.race, self.game.block == "return", MAX_STEPS
        row = kernel.play(keys, matches.start, matches.step, records, drama, *rules, *self._packed)
        if row != ALL_ENDED:
            raise endless_match(matches[row])

    def chain(self) -> Chain:
        return self._chain

    @cached_property
    def _chain(self) -> Chain:
        return Flow(self.cases, self.strategies).chain()

    @cached_property
    def _packed(self) -> tuple[Any, ...]:
        return packed(self.cases, self.strategies)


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
        best = solver.solved(self.game)
        return [solver.pick(self.game).value, *(best.chance(step.score, *step.position) for step in replay.steps)]

    def check_tuned_limits(self, policy: Policy, exact: bool | str) -> None:
        check_limits(self.game, policy, exact)

    def solve(self) -> Solution:
        return solver.solution(self.game)

    def option_values(self, view: Any) -> Sequence[float]:
        return solver.option_win_chances(self.game, view)

    def find_view(self, score: tuple[int, int], shown: Mapping[str, Any]) -> PhaseView:
        """A whole position needs no search."""
        game, roll = self.game, shown.get("roll")
        known = {"score": score[0], "other_score": score[1], "value": None, "skips": ()}
        if not game.hands and shown in [
            {"roll": "pick", "side": side, "hand": (), "other_hand": ()} for side in (0, 1)
        ]:
            return ChampionshipView(**known, **shown, options=possible_hands(game))
        if roll in ROLLS and shown.keys() - {"value"} == {"roll", "skips", "hand", "other_hand"}:
            held = shown["hand"], shown["other_hand"]
            if all(hand == tuple(skill.name for skill in game.skills if skill.name in hand) for hand in held):
                _check_cell(Cases(game, held), Stage(roll, shown["skips"]), shown.get("value"))
                return ChampionshipView(**known | dict(shown), options=(None, *plays(game, roll, held[0])))
        return super().find_view(score, shown)

    def pick_matrix(self) -> Pick | None:
        hands = possible_hands(self.game)
        if self.game.hands or len(hands) == 1:
            return None
        return Pick(hands, hands, solver.solved(self.game).draft(self.game.start))

    def pick_values(self) -> dict[str, tuple[float, float]]:
        if not (pick := self.pick_matrix()):
            return {}
        _, rows, columns = solver.pick(self.game)
        firsts, seconds = (pick.chances @ columns).tolist(), (1 - rows @ pick.chances).tolist()
        return dict(zip(map(spell, pick.first_options), zip(firsts, seconds, strict=True), strict=True))


def _check_cell(cases: Cases, stage: Stage, value: object) -> None:
    values = cases.values(stage.roll)
    if stage not in cases.origin:
        raise InputError(f"no card in these rules leaves the {stage.roll} with skips={stage.skips!r}. Leave skips out.")
    if stage.roll == "serve":
        if value is not None:
            raise InputError("a serve has no value yet. Leave value out.")
    elif value is None:
        raise InputError(f"the {stage.roll} needs the value so far: give value, from {values[0]} to {values[-1]}.")
    else:
        whole(f"value on the {stage.roll}", value, values[0], values[-1])


def _is_plain(skill: Skill) -> bool:
    """Whether a card says no more than its name and its effects."""
    return all(getattr(skill, name) == Skill._usual(name) for name in Skill.model_fields.keys() - {"name", "effects"})
