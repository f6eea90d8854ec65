"""A game whose rules are written once, as phases."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import model_validator

from volleysim.core import upward
from volleysim.core.errors import RulesError, unknown
from volleysim.core.fields import RESULT_COLUMNS
from volleysim.core.game import PlaysItself
from volleysim.core.policy import Optimal, Policy, Random, is_ours, not_for
from volleysim.phases.endings import Endings
from volleysim.phases.live import spelt
from volleysim.phases.table import VIEW_FIELDS, Call, can_hash, is_phase, phase
from volleysim.phases.view import PhaseView

if TYPE_CHECKING:
    import pandas as pd


_PARTS_OF_PLAY = ("begin", "events", "event_names", "show_held", "held_names", "view_type", "ends_at_target")


class PhasedGame(Endings):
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
    view_type: ClassVar[type[PhaseView]] = PhaseView
    #: What a view calls the deciding side's `table.held`, and the other side's.
    held_names: ClassVar[tuple[str, str]] = ("held", "other_held")
    #: Of one of our games: the parts of its play as they were written, so that a later patch to one is noticed.
    _as_written: ClassVar[Mapping[str, object]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, value in list(vars(cls).items()):
            if inspect.isfunction(value) and not is_phase(value) and is_phase(getattr(super(cls, cls), name, None)):
                setattr(cls, name, phase(value))
        if isinstance(vars(cls).get("events"), tuple | list):
            cls.events = tuple(dict.fromkeys((*super(cls, cls).events, *cls.events)))  # type: ignore[misc]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if is_ours(cls):
            methods = inspect.getmembers_static(cls, lambda one: inspect.isroutine(one) or isinstance(one, property))
            own = {name for name, _ in methods} - {*dir(PhasedGame)}
            cls._as_written = {name: inspect.getattr_static(cls, name) for name in (*own, *_PARTS_OF_PLAY)}

    @model_validator(mode="after")
    def _can_be_explored(self) -> Self:
        if not isinstance(getattr(type(self), "name", None), str):
            raise RulesError(f'{type(self).__name__} has no name. Give the class one, with no type: name = "pig".')
        for name, value in self:
            if not can_hash(value):
                raise RulesError(f"the field {name} cannot be hashed.", advice="Make it a tuple, or a tuple of pairs.")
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
            shown: Enough of the view's other fields to tell the position, such as `turn_total=12`. Under a
                `round_limit`, `round` is the rounds played so far, and at first 0.
        """
        return upward.advice(self, decision, score, shown)

    def describe_view(self, view: Any) -> str:
        shown = {name: getattr(view, name) for name in view.fields if name not in VIEW_FIELDS}
        said = [f"{name.replace('_', ' ')}: {spelt(value)}" for name, value in shown.items() if value is not None]
        heading = view.decision.replace("_", " ").capitalize()
        if view.secret:
            heading += ", in secret"
        return f"{heading} ({'; '.join(said)})." if said else f"{heading}."

    # The words of the studies.

    def name_choice(self, view: Any) -> str:
        """The kind of choice that a view offers. In a secret choice, each side's is a kind of its own."""
        name: str = view.decision.replace("_", " ")
        return f"{name}, {('in turn', 'out of turn')[view.side]}" if view.secret else name

    def name_option(self, view: Any, option: Any) -> str:
        """What taking an option is called. Options with the same name are studied together."""
        words = "pass" if option is None else self.describe_option(view, option)
        return words if isinstance(option, str | None) else f"choose {words}"

    def view_traits(self, view: Any) -> Mapping[str, float]:
        """More that a rule of thumb may go by: a sentence for each truth, and a noun for each number."""
        return {}

    def die_traits(self, view: Any) -> Sequence[tuple[Any, Mapping[str, bool]]]:
        """Where each option is a tuple of dice to keep: each die's face, and words that complete "a die that …"."""
        return ()

    def _effort(self, standings: float, accelerated: bool) -> float:
        """`Engine.cost` from the fields alone. A search asks it of many more variants than it goes on to explore."""
        return standings / 25**2

    def _is_house_rule(self) -> bool:
        """Whether a subclass, or a patch, has replaced any part of the play of one of our games."""
        own = type(self)
        return any(inspect.getattr_static(own, name) is not part for name, part in self._as_written.items())

    def _stock(self) -> type[PhasedGame]:
        return next(kind for kind in type(self).__mro__ if is_ours(kind) and issubclass(kind, PhasedGame))

    def _check_new_phases(self) -> None:
        """A misspelt override would otherwise be answered with the published game's figures."""
        own, stock = type(self), self._stock()
        if own is stock or stock is PhasedGame or self._is_house_rule():
            return
        phases = [name for name, _ in inspect.getmembers_static(stock, is_phase)]
        for name, value in inspect.getmembers_static(own, inspect.isfunction):
            misspelt = value.__code__.co_varnames[1:2] == ("table",) and get_close_matches(name, phases, 1, 0.8)
            if not hasattr(stock, name) and (is_phase(value) or misspelt):
                raise RulesError(
                    f"{own.__name__} overrides no phase of {stock.title}: {unknown('phase', name, phases)}"
                )

    def _behaviour(self, policy: Policy) -> Any:
        """How a built-in plays: a function of the view, a `RoundGoal`, or None for any option at random."""
        if isinstance(policy, Random):
            return None
        if not callable(policy):
            raise not_for(self, policy)
        return policy

    def _check_play_match(self) -> None:
        if isinstance(self, PlaysItself):
            phases = [name for name, _ in inspect.getmembers_static(type(self), is_phase)]
            raise RulesError(
                f"{type(self).__name__} overrides play_match, which the kernel and the solver would not follow.",
                advice=f"Override a phase in its place: {', '.join(phases)}.",
            )
