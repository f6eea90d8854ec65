"""`BestOf`, which makes a match of several sets of any game."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from pydantic import InstanceOf, SerializeAsAny

from volleysim.core.checks import whole
from volleysim.core.edits.paths import MAX_SETS, SETS
from volleysim.core.errors import RulesError
from volleysim.core.game import Game, Matchup, Player, checked_game
from volleysim.core.policy import Policy, Tabulated
from volleysim.core.replay import Log, Replay
from volleysim.core.solution import Solution
from volleysim.series.exact import beginners_chances
from volleysim.series.matchup import SeriesMatchup
from volleysim.series.sets import SetView, in_seats, play_sets, stream_of_set

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.study import Study

_AS_IN_A_SET = ("name", "length_unit", "built_ins", "default_policy")
_RACE = ("target", "start", "win_by")


class BestOf(Game):
    """A match of `game`'s sets, won by the first seat to win most of `sets`. One set is `game` itself.

    Each set starts afresh, and the seats take turns to begin. The score, and so `.target`, is in sets, and the length
    is the rounds of all sets. `replace` takes `sets` and the game's own fields: its `target` is that of a set.
    """

    game: SerializeAsAny[InstanceOf[Game]]
    sets: int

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
        strong_policy = property(lambda self: self.game.strong_policy)
        path_fields = property(lambda self: self.game.path_fields)

    def _one_set(self) -> Game:
        return self.game

    def __repr__(self) -> str:
        return f"BestOf({self.game!r}, sets={self.sets})"

    __str__ = __repr__

    def to_data(self) -> dict[str, Any]:
        return self.game.to_data() | {SETS: self.sets}

    def changes(self) -> dict[str, Any]:
        return self.game.changes() | {SETS: self.sets}

    def caveat(self) -> str:
        return self.game.caveat()

    def policies(self) -> dict[str, str]:
        return self.game.policies()

    def usual_policy(self) -> str:
        return self.game.usual_policy()

    def event_names(self) -> tuple[str, ...]:
        return self.game.event_names()

    def pick_values(self) -> dict[str, tuple[float, float]]:
        """Each set has its own pick, so these are chances to win a set."""
        return self.game.pick_values()

    def idle_cards(self) -> tuple[str, ...]:
        return self.game.idle_cards()

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        self.game.check_limits(policy, exact)

    def effort(self) -> float:
        return 2 * self.game.effort()

    def studies(self, *, rng: int = 0, progress: bool | None = None, **options: Any) -> dict[str, Study]:
        scope = "These figures are for one set, since each starts afresh."
        return {
            name: dataclasses.replace(study, note=f"{scope} {study.note}".rstrip())
            for name, study in self.game.studies(rng=rng, progress=progress, **options).items()
        }

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        def decide(sets: tuple[int, int], seat: int, view: Any) -> Any:
            return players[seat](SetView(view, in_seats(sets, seat), seat == sum(sets) % 2))

        def play(sets: tuple[int, int], own: Log) -> None:
            seated = in_seats((partial(decide, sets, 0), partial(decide, sets, 1)), sum(sets))
            self.game.play_match(seated, stream_of_set(dice, sum(sets)), own)

        play_sets(self.game, self.target, log, play)

    def matchup(self, first: Policy, second: Policy) -> Matchup:
        return SeriesMatchup(self, self.game, first, second)

    # A set won is never worse than a set lost, so the best play for the set is the best for the match.

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        return self.game.prepare(policy, progress)

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        return self.game.tabulate(policy, progress)

    def best_response(self, policy: Policy) -> Policy:
        return self.game.best_response(policy)

    def solve(self) -> Solution:
        one = self.game.solve()
        chances = beginners_chances(one.value, self.target)[:-1, :-1]
        side = "the side that begins a set"
        return dataclasses.replace(one, game=self, value=float(chances[0, 0]), by_score=chances, side=side)

    def option_values(self, view: SetView) -> Sequence[float]:
        return self._for_the_match(self.game.option_values(view.view), view.sets, view.begins)

    def win_chances(self, replay: Replay) -> Sequence[float]:
        chances: list[float] = []
        for sets, steps in groupby(replay.steps, lambda step: step.position.sets):
            number, own = sum(sets), tuple(step.position.step for step in steps)
            one = dataclasses.replace(replay, game=self.game, policies=in_seats(replay.policies, number), steps=own)
            in_set = [1 - chance if number % 2 else chance for chance in self.game.win_chances(one)]
            chances += self._for_the_match(in_set[bool(number) :], sets, not number % 2)
        return chances

    def _for_the_match(self, chances: Sequence[float], sets: tuple[int, int], begins: bool) -> list[float]:
        """A side's chances to win the match, from its `chances` to win the set and its `sets` before that."""
        table, (own, other) = beginners_chances(self.game.solve().value, self.target), sets
        if begins:
            won, lost = 1 - table[other, own + 1], 1 - table[other + 1, own]
        else:
            won, lost = table[own + 1, other], table[own, other + 1]
        return [float(lost + (won - lost) * chance) for chance in chances]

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
