"""What every accelerator shares: it is the derived engine, with tuned answers for the rules that it knows."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Function, Lookahead, Mistakes, Policy, Restricted, Tabulated, apart_from_mistakes
from volleysim.core.race import Race
from volleysim.core.tabulation import ByScore, DerivedTable
from volleysim.derived.engine import DerivedEngine
from volleysim.phases.game import PhasedGame
from volleysim.phases.live import Answers, LiveTable

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.replay import Log, Replay


class Accelerator(DerivedEngine):
    """Each `tuned_` method takes only policies that the tuned tables can hold. The derived engine plays the others."""

    #: The fields that it follows at any value. It covers no rules in which another field of the game is changed.
    known_fields: ClassVar[frozenset[str]]
    #: Spends its random words as the tuned kernel does.
    table_type: ClassVar[type[LiveTable]]

    @classmethod
    def covers(cls, game: PhasedGame) -> bool:
        stock = game._stock()
        others = stock.model_fields.keys() - cls.known_fields
        as_published = all(getattr(game, name) == stock._usual(name) for name in others)
        return game.accelerated and as_published and not game._is_house_rule()

    @abstractmethod
    def tuned_pair(self, first: Policy, second: Policy) -> Matchup: ...

    @abstractmethod
    def tuned_table(self, policy: Policy, progress: bool | None) -> object: ...

    @abstractmethod
    def tuned_response(self, policy: Policy) -> object: ...

    @abstractmethod
    def tuned_win_chances(self, replay: Replay) -> Sequence[float]: ...

    @abstractmethod
    def check_tuned_limits(self, policy: Policy, exact: bool | str) -> None: ...

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        if isinstance(policy, Mistakes) or not _is_tuned(policy):
            return super().prepare(policy, progress)
        return self.tabulate(policy, progress) if isinstance(policy, Function) else policy

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        if not _is_tuned(policy):
            return super().tabulate(policy, progress)
        return Tabulated(policy.name, self.game, self.tuned_table(policy, progress))

    def pair(self, first: Policy, second: Policy) -> Matchup:
        return self.tuned_pair(first, second) if _is_tuned(first) and _is_tuned(second) else super().pair(first, second)

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        self.table_type(self.game, players, dice, log).play()

    def can_draw(self) -> bool:
        return False

    def best_response(self, policy: Policy) -> Policy:
        if not _is_tuned(policy):
            return super().best_response(policy)
        return Tabulated(f"best response to {policy.name}", self.game, self.tuned_response(policy))

    def win_chances(self, replay: Replay) -> Sequence[float]:
        if isinstance(replay.steps[0].position, Answers):
            return super().win_chances(replay)
        return self.tuned_win_chances(replay)

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        if _is_tuned(policy):
            self.check_tuned_limits(policy, exact)
        else:
            super().check_limits(policy, exact)

    def cost(self) -> float:
        return self.game._effort(Race.of(self.game).score_count ** 2, accelerated=True)


def _is_tuned(policy: Policy) -> bool:
    base = apart_from_mistakes(policy)[0]
    return not isinstance(
        base.table if isinstance(base, Tabulated) else base, Restricted | ByScore | Lookahead | DerivedTable
    )
