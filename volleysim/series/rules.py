"""`BestOf`, which makes a match of several sets of any game."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import InstanceOf, SerializeAsAny

from volleysim.core.checks import whole
from volleysim.core.errors import RulesError
from volleysim.core.game import Game, checked_game
from volleysim.core.saved import Data
from volleysim.edits.paths import MAX_SETS, SETS
from volleysim.series.sets import SetView

_AS_IN_A_SET = ("name", "length_unit", "built_ins", "default_policy")
_RACE = ("target", "start", "win_by", "score_cap", "round_limit", "on_tie", "lowest_score")


class BestOf(Game):
    """A match of `game`'s sets, won by the first seat to win most of `sets`. One set is `game` itself.

    Each set starts afresh, and the seats take turns to begin. The score, and so `.target`, is in sets, and the length
    is the rounds of all sets. `replace` takes `sets` and the game's own fields: its `target` is that of a set.
    """

    score_unit: ClassVar[str] = "sets"

    game: SerializeAsAny[InstanceOf[Game]]
    sets: int
    target: int

    def __new__(cls, game: Game | None = None, sets: int = 3) -> Any:
        return checked_game(game) if _checked_sets(sets) == 1 else super().__new__(cls)

    def __init__(self, game: Game, sets: int = 3) -> None:
        if SETS in type(checked_game(game)).model_fields:
            raise RulesError(f"{game.title} already has {SETS}.", advice=f"Change them with .replace({SETS}=…).")
        sets = _checked_sets(sets)
        super().__init__(game=game, sets=sets, target=sets // 2 + 1)  # type: ignore[call-arg]

    if not TYPE_CHECKING:
        title = property(lambda self: f"{self.game.title} (best of {self.sets})".replace(") (best", ", best"))

        def __getattr__(self, name):
            game = vars(self).get("game")
            if game is not None and (name in _AS_IN_A_SET or (name in type(game).model_fields and name not in _RACE)):
                return getattr(game, name)
            return super().__getattr__(name)

        # `Game` has values for these, so `__getattr__` would not be asked.
        solvable = property(lambda self: self.game.solvable)
        unclear_rules = property(lambda self: self.game.unclear_rules)
        path_fields = property(lambda self: self.game.path_fields)

    def _rules_class(self) -> type[Game]:
        return type(self.game)

    def _is_house_rule(self) -> bool:
        return self.game._is_house_rule()

    def _one_set(self) -> Game:
        return self.game

    def _shortcuts(self) -> Mapping[str, list[str]]:
        return self.game._shortcuts()

    def _table_keys(self) -> Mapping[str, Iterable[Any]]:
        return self.game._table_keys()

    def __repr__(self) -> str:
        return f"BestOf({self.game!r}, sets={self.sets})"

    __str__ = __repr__

    def to_data(self) -> Data:
        return self.game.to_data() | {SETS: self.sets}

    def changes(self) -> dict[str, Any]:
        return self.game.changes() | {SETS: self.sets}

    def caveat(self) -> str:
        return self.game.caveat()

    def policies(self) -> dict[str, str]:
        return self.game.policies()

    def event_names(self) -> tuple[str, ...]:
        return self.game.event_names()

    def describe_view(self, view: SetView) -> str:
        return self.game.describe_view(view.view)

    def describe_option(self, view: SetView, option: Any) -> str:
        return self.game.describe_option(view.view, option)


def _checked_sets(sets: object) -> int:
    count = whole(SETS, sets, 1, MAX_SETS, RulesError)
    if count % 2 == 0:
        tie = f"{count // 2}-{count // 2}"
        raise RulesError(
            f"sets must be odd, since {count} sets could end {tie}.", advice=f"Use {count - 1} or {count + 1}."
        )
    return count
