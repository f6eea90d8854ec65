"""A game whose rules are written once, as phases."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from volleysim.core.checks import whole
from volleysim.core.errors import InputError, NotSolvableError, RulesError, unknown
from volleysim.core.fields import RESULT_COLUMNS, between
from volleysim.core.game import MAX_TARGET, Game, Matchup, Player, Room
from volleysim.core.policy import (
    TIE,
    Function,
    Mistakes,
    Optimal,
    Policy,
    Random,
    Restricted,
    Tabulated,
    apart_from_mistakes,
    not_for,
    resolve,
)
from volleysim.core.race import Race
from volleysim.phases.live import Answers, spelt
from volleysim.phases.table import Call, is_phase, phase
from volleysim.phases.view import PhaseView

if TYPE_CHECKING:
    import pandas as pd

    from volleysim.core.dice import Dice
    from volleysim.core.replay import Log, Replay
    from volleysim.core.solution import Solution

MAX_WIN_BY = 10
_DERIVED = Room("volleysim.phases.matchup")


class PhasedGame(Game):
    """A game written as phases. A subclass needs only `name`, `target`, `begin` and its phases.

    The replay, the compiled simulation, the exact solution and the game at the terminal are all derived from them.
    """

    length_unit: ClassVar[str] = "rounds"
    #: What `table.count` may count. In a house rule, these are added to the game's own.
    events: ClassVar[tuple[str, ...]] = ()
    built_ins: ClassVar[Mapping[Policy, str]] = {
        Random(): "Takes any option, at random.",
        Optimal(): "Minimax on the chance to win the match.",
    }
    default_policy: ClassVar[str] = "optimal"
    solvable: ClassVar[bool] = True
    #: False has even the published rules run on the engine that is derived from the phases.
    accelerated: ClassVar[bool] = True
    view_type: ClassVar[type[Any]] = PhaseView
    #: What a view calls the deciding side's `table.held`, and the other side's.
    held_names: ClassVar[tuple[str, str]] = ("held", "other_held")
    #: The room with a tuned solver and kernel for the phases of the class that names it.
    _accelerator: ClassVar[Room | None] = None

    win_by: Annotated[int, between(1, MAX_WIN_BY)] = Field(default=1, description="The lead needed to win.")

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, value in list(vars(cls).items()):
            if inspect.isfunction(value) and not is_phase(value) and is_phase(getattr(super(cls, cls), name, None)):
                setattr(cls, name, phase(value))
        if isinstance(vars(cls).get("events"), tuple | list):
            cls.events = tuple(dict.fromkeys((*super(cls, cls).events, *cls.events)))  # type: ignore[misc]

    @model_validator(mode="after")
    def _is_a_race(self) -> Self:
        # A subclass that declares these again loses their limits.
        whole("target", self.target, 1, MAX_TARGET, RulesError)
        whole("win_by", self.win_by, 1, MAX_WIN_BY, RulesError)
        if not isinstance(getattr(type(self), "name", None), str):
            raise RulesError(f'{type(self).__name__} has no name. Give the class one, with no type: name = "pig".')
        for name, value in self:
            try:
                hash(value)
            except TypeError:
                raise RulesError(
                    f"the field {name} cannot be hashed.", advice="Make it a tuple, or a tuple of pairs."
                ) from None
        self._check_new_phases()
        events = self.events
        if not isinstance(events, tuple | list) or not all(isinstance(event, str) for event in events):
            raise RulesError(f'events must be a tuple of names, as in ("bust",), not {events!r}.')
        names = (*RESULT_COLUMNS, *self.event_names())
        for event in (event for event in events if names.count(event) > 1):
            raise RulesError(f'"{event}" already names an event or a column of the results. Choose another name.')
        return self

    def begin(self) -> Call:
        """The first phase, as in `return self.throw(0)`."""
        raise NotImplementedError("a phased game needs a method begin(self) that returns its first phase")

    def show_held(self, held: Any) -> Any:
        """What a view shows of a side's `table.held`."""
        return held

    def event_names(self) -> tuple[str, ...]:
        return tuple(self.events)

    def advise(self, decision: str | None = None, *, score: Sequence[int] | None = None, **shown: Any) -> pd.DataFrame:
        """Each `option` of one choice with its `win_chance`, best first, if both sides play their best afterwards.

        Args:
            decision: The phase's name, where the other arguments fit more than one.
            score: The deciding side's, then the other side's. None is the start.
            shown: Enough of the view's other fields to tell the position, such as `turn_total=12`.
        """
        import pandas as pd

        wanted = shown if decision is None else {"decision": decision, **shown}
        self._check_play_match()
        view, chances = _DERIVED.advice.described(
            self, self._checked_score(self.start if score is None else score), wanted
        )
        ranked = sorted(
            range(len(chances)), key=lambda at: 0 if chances[at] >= max(chances) - TIE else 1 - chances[at] + TIE
        )
        options = pd.Series([view.options[at] for at in ranked], dtype=object)
        return pd.DataFrame({"option": options, "win_chance": [chances[at] for at in ranked]})

    def describe_view(self, view: Any) -> str:
        usual = ("options", "score", "other_score", "decision", "side", "secret")
        shown = {name: getattr(view, name) for name in view.fields if name not in usual}
        said = [f"{name.replace('_', ' ')}: {spelt(value)}" for name, value in shown.items() if value is not None]
        heading = view.decision.replace("_", " ").capitalize() + ", in secret" * view.secret
        return f"{heading} ({'; '.join(said)})." if said else f"{heading}."

    # The protocol. Each question goes to the accelerator if it covers these rules, and otherwise to the derived engine.

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        table = self._accelerator.Table if self._accelerator and self._is_accelerated() else _DERIVED.Table
        table(self, players, dice, log).play()

    def matchup(self, first: Policy, second: Policy) -> Matchup:
        return self._engine(first, second).pair(self, first, second)  # type: ignore[no-any-return]

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        if isinstance(policy, Mistakes):
            return Mistakes(self.prepare(policy.base, progress), policy.rate)
        if not isinstance(policy, Function | Restricted):
            return policy
        engine = self._engine(policy)
        return engine.prepare(self, policy, progress) if engine is _DERIVED else self.tabulate(policy, progress)

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        return self._engine(policy).tabulate(self, policy, progress)  # type: ignore[no-any-return]

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        self._engine(policy).check_limits(self, policy, exact)

    def usual_policy(self) -> str:
        """Where the rules are too large for the default, the strongest built-in that they are not too large for."""
        if not self._is_accelerated():
            for policy in resolve(self, self.default_policy), *reversed(list(self.built_ins)):
                with suppress(NotSolvableError):
                    self.check_limits(policy)
                    return policy.name
        return self.default_policy

    def solve(self) -> Solution:
        return self._engine().solve(self)  # type: ignore[no-any-return]

    def best_response(self, policy: Policy) -> Policy:
        return self._engine(policy).best_response(self, policy)  # type: ignore[no-any-return]

    def option_values(self, view: Any) -> Sequence[float]:
        return self._engine().option_values(self, view)  # type: ignore[no-any-return]

    def win_chances(self, replay: Replay) -> Sequence[float]:
        engine = _DERIVED if isinstance(replay.steps[0].position, Answers) else self._engine()
        return engine.win_chances(self, replay)  # type: ignore[no-any-return]

    def pick_values(self) -> dict[str, tuple[float, float]]:
        return self._engine().pick_values(self)  # type: ignore[no-any-return]

    def effort(self) -> float:
        usual = type(self).model_fields["target"].default
        return (Race.of(self).score_count / usual) ** 2 if isinstance(usual, int) else 1.0

    def _engine(self, *policies: Policy) -> Room:
        self._check_play_match()
        for policy, _ in map(apart_from_mistakes, policies):
            table = getattr(policy, "table", None)
            if isinstance(policy, Restricted) or type(table).__module__.startswith("volleysim.phases."):
                return _DERIVED
        return self._accelerator if self._accelerator and self._is_accelerated() else _DERIVED

    def _is_accelerated(self) -> bool:
        return self.accelerated and self._accelerator is not None and not self._is_house_rule() and self._is_covered()

    def _is_house_rule(self) -> bool:
        """Whether a subclass overrides any part of the play of the class that has the accelerator."""
        own, stock = type(self), self._stock()
        if own is stock:
            return False
        methods = (
            name for name, value in vars(stock).items() if inspect.isroutine(value) or isinstance(value, property)
        )
        parts = {name for name in methods if not hasattr(PhasedGame, name) and not name.startswith("__")} | {
            "begin",
            "events",
            "event_names",
            "show_held",
            "held_names",
            "view_type",
        }
        return any(inspect.getattr_static(own, name) is not inspect.getattr_static(stock, name) for name in parts)

    def _stock(self) -> type[PhasedGame]:
        return next(kind for kind in type(self).__mro__ if "_accelerator" in vars(kind))

    def _check_new_phases(self) -> None:
        """A misspelt override would otherwise be answered with the published game's figures."""
        own, stock = type(self), self._stock()
        if own is stock or stock is PhasedGame or self._is_house_rule():
            return
        phases = [name for name, value in vars(stock).items() if is_phase(value)]
        for name, value in inspect.getmembers_static(own, inspect.isfunction):
            misspelt = value.__code__.co_varnames[1:2] == ("table",) and get_close_matches(name, phases, 1, 0.8)
            if not hasattr(stock, name) and (is_phase(value) or misspelt):
                raise RulesError(
                    f"{own.__name__} overrides no phase of {stock.title}: {unknown('phase', name, phases)}"
                )

    def _is_covered(self) -> bool:
        """Whether the accelerator knows what these fields say."""
        return False

    def _behaviour(self, policy: Policy) -> Any:
        """How a built-in plays: a function of the view, a `RoundGoal`, or None for any option at random."""
        if isinstance(policy, Random):
            return None
        if not callable(policy):
            raise not_for(self, policy)
        return policy

    def _check_play_match(self) -> None:
        if type(self).play_match is not PhasedGame.play_match:
            phases = [name for name, _ in inspect.getmembers_static(type(self), is_phase)]
            raise RulesError(
                f"{type(self).__name__} overrides play_match, which the kernel and the solver would not follow.",
                advice=f"Override a phase in its place: {', '.join(phases)}.",
            )

    def _checked_score(self, score: Any) -> tuple[int, int]:
        if isinstance(score, str) or not hasattr(score, "__len__") or len(score) != 2:
            raise InputError(f"score must be two numbers, yours and then the other side's, not {score!r}.")
        own, other = (whole("each score", points, 0, 10**9) for points in score)
        if Race.of(self).is_over(own, other):
            raise InputError(f"the match is already over at {own}-{other}: the target is {self.target}.")
        return Race.of(self).folded(own, other)
