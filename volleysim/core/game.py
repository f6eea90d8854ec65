"""The protocol: what a game and a matchup must do for the engine, the workbench and the views to work on them.

What its methods take and return is defined below it, and so holds a game as `Any`.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeAlias

from pydantic import Field, model_validator

from volleysim.core.checks import whole
from volleysim.core.edits.paths import namesake, one_set
from volleysim.core.errors import InputError, NotSolvableError, PolicyError
from volleysim.core.fields import Rules, between, stored_name
from volleysim.core.policy import is_ours
from volleysim.core.shown import Shown

if TYPE_CHECKING:
    from volleysim.core.chain import Chain
    from volleysim.core.compiled.records import Records
    from volleysim.core.dice import Dice, Keys, Stream
    from volleysim.core.policy import Policy, Tabulated
    from volleysim.core.replay import Log, Replay
    from volleysim.core.solution import Solution
    from volleysim.core.study import Study

MAX_TARGET = 1000
Target: TypeAlias = Annotated[int, between(1, MAX_TARGET)]
Score: TypeAlias = Annotated[int, between(0, MAX_TARGET)]
#: Makes one seat's decisions in a readable engine: takes a view, returns one of `view.options`.
Player: TypeAlias = Callable[[Any], Any]


class Game(Rules, Shown):
    """A game's rules: two seats race to `target`. Each field's description is its comment in a rules file."""

    #: The name in rules files and on the command line.
    name: ClassVar[str]
    title: ClassVar[str]
    #: What a match's length counts, in the plural.
    length_unit: ClassVar[str]
    #: Each built-in policy with its one-line description, roughly from weakest to strongest. One must be `Random()`.
    built_ins: ClassVar[Mapping[Policy, str]]
    default_policy: ClassVar[str]
    #: A built-in that is stronger than the default but costs more, such as one that must be trained.
    strong_policy: ClassVar[str | None] = None
    #: Whether matchups have a `chain`, so that `evaluate` is worth trying.
    solvable: ClassVar[bool] = False
    #: Fields where the published rules can be read in several ways, with the readings.
    unclear_rules: ClassVar[Mapping[str, tuple[Any, ...]]] = {}
    #: Fields that may name a file. In a rules file such a path is relative to that file.
    path_fields: ClassVar[tuple[str, ...]] = ()

    target: Target = Field(description="Points that win.")
    start: tuple[Score, Score] = Field((0, 0), description="The seats' scores at the start, for handicaps.")

    def __init_subclass__(cls, **options: Any) -> None:
        """A variant that has no title is not left with its parent's, under which its results would pass for those."""
        super().__init_subclass__(**options)
        if "title" not in vars(cls) and isinstance(getattr(cls, "name", None), str):
            named = namesake(cls)
            spelt = re.sub("[_-]", " ", cls.name).title()
            cls.title = spelt if named is cls else f"{getattr(named, 'title', spelt)} ({cls.__name__})"

    @model_validator(mode="before")
    @classmethod
    def _has_no_sets(cls, fields: dict[str, Any]) -> dict[str, Any]:
        for name, value in fields.items():
            if isinstance(value, set | frozenset):
                raise ValueError(f"{name} must be a list, not a set, which has no order.")
        return fields

    @model_validator(mode="after")
    def _starts_below_the_target(self) -> Self:
        whole("target", self.target, 1, 1 << 30)
        if max(self.start) >= self.target:
            raise ValueError(f"start {self.start} must be below the target of {self.target} for both seats.")
        return self

    def policies(self) -> dict[str, str]:
        """Each built-in policy's name, with a one-line description."""
        return {policy.name: description for policy, description in self.built_ins.items()}

    def usual_policy(self) -> str:
        """The policy that plays where none is named."""
        return self.default_policy

    def studies(self, *, rng: int = 0, progress: bool | None = None) -> dict[str, Study]:
        """The game's own questions by name, each answered as a table with a chart."""
        return {}

    def to_data(self) -> dict[str, Any]:
        """The game's name under "game" and every field, as JSON types. The constructor takes the fields back."""
        return {"game": stored_name(type(self)), **self.model_dump(mode="json")}

    def changes(self) -> dict[str, Any]:
        """The fields that differ from the published rules."""
        published = type(self)()  # type: ignore[call-arg]
        return {name: value for name, value in self if value != getattr(published, name)}

    def caveat(self) -> str:
        """A warning that must stand beside this game's results, or nothing."""
        return ""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.changes().items())})"

    __str__ = __repr__

    # What every game provides.

    @abstractmethod
    def event_names(self) -> tuple[str, ...]:
        """The events that a match counts, in the order of a record's columns."""

    @abstractmethod
    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        """The readable engine: play one whole match, and tell `log` what happens."""

    @abstractmethod
    def matchup(self, first: Policy, second: Policy) -> Matchup:
        """Pair two prepared policies, by seat. Raises if either is not for this game, or if the match cannot end."""

    # What a game with tables or a solver adds.

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        """Work to do once a call for each policy, such as tabulating a function."""
        return policy

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        raise PolicyError(f"{self.title} has too many cases to tabulate. Pass the policy to simulate as it is.")

    def solve(self) -> Solution:
        raise self.not_solvable()

    def best_response(self, policy: Policy) -> Policy:
        """The policy that beats a prepared `policy` most often, from either seat."""
        raise self.not_solvable()

    def option_values(self, view: Any) -> Sequence[float]:
        """The deciding side's chance to win after each of `view.options`, if both play optimally from then on."""
        raise self.not_solvable()

    def win_chances(self, replay: Replay) -> Sequence[float]:
        """The first seat's chance under optimal play, at the start of a replay and after each of its steps."""
        raise self.not_solvable()

    def pick_values(self) -> dict[str, tuple[float, float]]:
        """Where a match opens with a secret pick: each option's chance against best play, from each seat."""
        return {}

    def idle_cards(self) -> tuple[str, ...]:
        """The cards that add next to nothing to the hand that holds them."""
        return ()

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        """Raise before any work if this resolved policy is past a limit or, with `exact`, if its chain is.

        `exact="quickly"` comes from a caller that can simulate, and may also refuse a chain that would take minutes.
        """

    def effort(self) -> float:
        """Roughly what exact figures cost, where the published dice games cost 1. A search budgets by it."""
        return 1.0

    def not_solvable(self) -> NotSolvableError:
        return NotSolvableError(f"{self.title} has no exact solution.", advice="Use simulate for an estimate.")

    def _is_house_rule(self) -> bool:
        """Whether a subclass has changed how one of our games plays."""
        return False

    # How a view reads to a person at the terminal.

    def describe_view(self, view: Any) -> str:
        return repr(view)

    def describe_option(self, view: Any, option: Any) -> str:
        return str(option)


class Matchup(ABC):
    """Two policies in their seats, ready to play. It must pickle, and `play` must be safe from several threads."""

    #: Whether `play` is a kernel that releases the GIL, so that threads speed it up.
    threaded: bool = False
    default_matches: int = 1000
    #: What plays it: "accelerator", "derived" (from the phases), "kernel" (the game's own) or "readable".
    engine: str = "readable"
    #: What a simulation's result should say of it, such as why it is slow.
    notice: str = ""

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        """The two seats' players for one match on the readable engine. Each flips only its own coins."""

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        """Play these matches into the rows of `records`. A game with a kernel overrides this with its twin."""
        from volleysim.core.replay import Log

        for row, match in enumerate(matches):
            log = Log(self.game, match, narrated=False)
            self.play_readably(keys, match, log)
            records[row] = log.record(drama)

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        dice, *coins = keys.streams(match)
        self.game.play_match(self.players(*coins), dice, log)

    def chain(self) -> Chain:
        """The match as a Markov chain, for `evaluate`."""
        raise self.game.not_solvable()


def is_users(game: Game) -> bool:
    """Whether its class, or that of its sets, is a user's. Such a game may read a constant that has since changed."""
    return not is_ours(type(one_set(game)))


def checked_game(game: object) -> Game:
    if isinstance(game, type) and issubclass(game, Game):
        raise InputError(f"game is the class {game.__name__}. Call it to get the rules: {game.__name__}().")
    if not isinstance(game, Game):
        raise InputError(f"game must be rules such as vs.Trolley() or vs.load_rules(path), not {game!r}.")
    return game


class Room:
    """A module of a game, imported when one of its names is first read, so that the rules need not import it."""

    def __init__(self, module: str) -> None:
        self.__module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Pydantic, pickle and `abc` probe class attributes for such names.
            raise AttributeError(name)
        return getattr(import_module(self.__module), name)


def kept_in(module: str, name: str) -> Any:
    """A class attribute whose value is `name` in a room: `built_ins = kept_in("….policies", "BUILT_INS")`."""

    class Kept:
        def __get__(self, instance: object, owner: type | None = None) -> Any:
            return getattr(Room(module), name)

    return Kept()
