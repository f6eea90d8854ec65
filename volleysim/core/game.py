"""A game's rules, and the matchup that an engine makes of two policies."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, Self, TypeAlias, runtime_checkable

from pydantic import Field, model_validator

from volleysim.core import upward
from volleysim.core.checks import whole
from volleysim.core.engine import not_solvable
from volleysim.core.errors import InputError
from volleysim.core.fields import Rules, between, namesake, stored_name
from volleysim.core.phrases import Phrase
from volleysim.core.policy import PolicyLike, is_ours
from volleysim.core.race import Race
from volleysim.core.saved import Data
from volleysim.core.upward import Shown

if TYPE_CHECKING:
    from volleysim.core.chain import Chain
    from volleysim.core.dice import Dice, Keys, Stream
    from volleysim.core.policy import Policy
    from volleysim.core.records import Records
    from volleysim.core.replay import Log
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
    #: What its score counts, in the plural.
    score_unit: ClassVar[str] = "points"
    #: Each built-in policy with its one-line description, roughly from weakest to strongest. One must be `Random()`.
    built_ins: ClassVar[Mapping[Policy, str]]
    default_policy: ClassVar[str]
    #: Whether matchups have a `chain`, so that `evaluate` is worth trying.
    solvable: ClassVar[bool] = False
    #: Fields where the published rules can be read in several ways, with the readings.
    unclear_rules: ClassVar[Mapping[str, tuple[Any, ...]]] = {}
    #: Fields that may name a file. In a rules file such a path is relative to that file.
    path_fields: ClassVar[tuple[str, ...]] = ()
    #: Each field, and each change to it, in the words of the rulebook. The keys are paths, in which * is any part.
    _phrases: ClassVar[Mapping[str, Phrase]] = {}

    target: Target | None = Field(description="Points that win.")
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
        if self.target is not None:
            whole("target", self.target, 1, 1 << 30)
            if max(self.start) >= self.target:
                raise ValueError(f"start {self.start} must be below the target of {self.target} for both seats.")
        elif not self._race().round_limit:
            raise ValueError("with no target and no round_limit a match would never end. Set one of them.")
        return self

    def policies(self) -> dict[str, str]:
        """Each built-in policy's name, with a one-line description."""
        return {policy.name: description for policy, description in self.built_ins.items()}

    def studies(
        self, *names: str, rng: int = 0, progress: bool | None = None, policy: PolicyLike = None
    ) -> dict[str, Study]:
        """The game's questions, or those named, each answered as a table with a chart. `policy` plays any matches."""
        return upward.studies(self, names, rng, progress, policy)

    def to_data(self) -> Data:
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

    @abstractmethod
    def event_names(self) -> tuple[str, ...]:
        """The events that a match counts, in the order of a record's columns."""

    def _race(self) -> Race:
        """For `Race.of`."""
        return Race(self.target or 0, vars(self).get("win_by", 1), *self.start)

    def _rules_class(self) -> type[Game]:
        """The class that says how it is played."""
        return type(self)

    def _one_set(self) -> Game:
        return self

    def _is_house_rule(self) -> bool:
        """Whether a subclass has changed how one of our games plays."""
        return False

    # How a view reads to a person at the terminal.

    def describe_view(self, view: Any) -> str:
        return repr(view)

    def describe_option(self, view: Any, option: Any) -> str:
        return str(option)

    def name_choice(self, view: Any) -> str:
        """The kind of choice that a view offers, for the studies."""
        return "choice"

    def name_option(self, view: Any, option: Any) -> str:
        """What taking an option is called. Options with the same name are studied together."""
        return self.describe_option(view, option)


@runtime_checkable
class PlaysItself(Protocol):
    """A game that has no phases, and brings its own readable engine."""

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None: ...


class Matchup(ABC):
    """Two policies in their seats, ready to play. It must pickle, and `play` must be safe from several threads."""

    #: Whether `play` is a kernel that releases the GIL, so that threads speed it up.
    threaded: bool = False
    default_matches: int = 1000
    #: What plays it: "accelerator", "derived" (from the phases), "kernel" (the game's own) or "readable".
    engine: str = "readable"
    #: What a simulation's result should say of it, such as why it is slow.
    notice: str = ""
    #: The arguments that `optimal` acts on in it, though its choices do not show them.
    sees: tuple[str, ...] = ()
    #: How many policies that were trained apart share a seat's matches, as `tally.training_of` deals them.
    trainings: int = 1

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        """The two seats' players for one match on the readable engine. Each flips only its own coins."""

    def players_in(self, match: int, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        """`players` for match number `match`. It matters only where several trainings share the matches."""
        return self.players(first_coins, second_coins)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        """Play these matches into the rows of `records`. A game with a kernel overrides this with its twin."""
        from volleysim.core.replay import Log

        for row, match in enumerate(matches):
            log = Log(self.game, match, narrated=False)
            self.play_readably(keys, match, log)
            records[row] = log.record(drama)

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        dice, *coins = keys.streams(match)
        assert isinstance(self.game, PlaysItself)
        self.game.play_match(self.players_in(match, *coins), dice, log)

    def chain(self) -> Chain:
        """The match as a Markov chain, for `evaluate`."""
        raise not_solvable(self.game)


def one_set(game: Game) -> Game:
    """The game of a best-of's sets. Any other game is its own."""
    return game._one_set()


def is_users(game: Game) -> bool:
    """Whether its class, or that of its sets, is a user's. Such a game may read a constant that has since changed."""
    return not is_ours(game._rules_class())


def checked_game(game: object) -> Game:
    if isinstance(game, type) and issubclass(game, Game):
        raise InputError(f"game is the class {game.__name__}. Call it to get the rules: {game.__name__}().")
    if not isinstance(game, Game):
        raise InputError(f"game must be rules such as vs.Trolley() or vs.load_rules(path), not {game!r}.")
    return game
