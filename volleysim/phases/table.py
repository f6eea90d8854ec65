"""Phases, and the table at which they are played."""

from __future__ import annotations

import inspect
import re
import reprlib
import traceback
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, wraps
from itertools import combinations_with_replacement
from math import comb, factorial, prod
from numbers import Integral
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeAlias, TypeVar, cast

from volleysim.core.errors import RulesError, unknown
from volleysim.phases.die import Die, die_of
from volleysim.phases.values import identity

P = ParamSpec("P")
T = TypeVar("T")
#: A number of sides, the faces, or each face's weight.
DieLike: TypeAlias = int | Iterable[Hashable]

MAX_DICE, MAX_POINTS = 100, 10_000
#: A view has these of its own, so a phase cannot show another value under their names.
VIEW_FIELDS = ("options", "score", "other_score", "decision", "side", "secret", "fields")


class Call(tuple[Any, tuple[Any, ...]]):
    """A phase and its arguments: what calling a phase returns."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return str(self[0].__name__)

    @property
    def arguments(self) -> dict[str, Any]:
        names = self[0].parameters
        return {names[at] if at < len(names) else f"argument {at + 1}": value for at, value in enumerate(self[1])}

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={reprlib.repr(value)}' for name, value in self.arguments.items())})"


def phase(method: Callable[Concatenate[Any, Table, P], Call | None]) -> Callable[Concatenate[Any, P], Call]:
    """Mark a method as a phase. It takes the table and hashable arguments, and returns the next phase.

    Call it without the table, as in `return self.throw(0)`. That only names it, so paths that meet again are explored
    once. Given the table, it runs at once, which lets an override do part of its work through `super()`.
    """
    signature = inspect.signature(method)
    if len(signature.parameters) < 2:
        raise RulesError(f"the phase {method.__name__} must take the table, as in def {method.__name__}(self, table).")
    if any(one.kind in (one.KEYWORD_ONLY, one.VAR_KEYWORD) for one in signature.parameters.values()):
        raise RulesError(f"the phase {method.__name__} has a keyword-only argument. Leave out its * or **.")

    # Stored checkpoints hold a digest of this function's bytecode, so it must stay as it is.
    @wraps(method)
    def named(self: Any, *arguments: Any, **keywords: Any) -> Call:
        if arguments and isinstance(arguments[0], Table):
            if arguments[0]._call[0] is named:
                raise Misuse(f"passes itself the table. Leave it out, as in return self.{method.__name__}(…).")
            return method(self, *arguments, **keywords)  # type: ignore[return-value]
        if keywords:
            bound = signature.bind(self, None, *arguments, **keywords)
            bound.apply_defaults()
            arguments = bound.args[2:]
        return Call((named, arguments))

    vars(named).update(body=method, parameters=tuple(signature.parameters)[2:])
    return cast(Any, named)  # type: ignore[no-any-return]


def is_phase(value: object) -> bool:
    return inspect.isfunction(value) and "body" in vars(value)


class Misuse(Exception):
    """A phase asked the table for something that makes no sense. The text follows the phase's name."""


class Throw(NamedTuple):
    """Some like dice, thrown together."""

    faces: tuple[Any, ...]
    dice: int

    @property
    def outcome_count(self) -> int:
        return comb(len(set(self.faces)) + self.dice - 1, self.dice)


@lru_cache(maxsize=256)
def outcomes_of(throw: Throw) -> dict[tuple[Any, ...], float]:
    """Each sorted outcome, in ascending order, with its chance."""
    ways, dice = Counter(throw.faces), throw.dice
    return {
        outcome: factorial(dice)
        // prod(map(factorial, Counter(outcome).values()))
        * prod(map(ways.__getitem__, outcome))
        / len(throw.faces) ** dice
        for outcome in combinations_with_replacement(sorted(ways), dice)
    }


class Decision(NamedTuple):
    """What a side is asked: its view, less the score and what is held."""

    phase: str
    side: int
    options: tuple[Any, ...]
    shown: tuple[tuple[str, Hashable], ...]
    secret: bool


class Table:
    """What a phase plays on. Side 0 is the side in turn, at first the first seat, and side 1 is the other."""

    #: An error that came from a player or the dice, for which the phase is not to blame.
    _passing: BaseException | None = None
    _call: Call
    #: Whether a phase has called `end_match`.
    _called = False

    def roll(self, die: DieLike, count: int = 1) -> tuple[Any, ...]:
        """Throw `count` dice, and get a sorted tuple. Faces that cannot be sorted come in the die's own order.

        `die` is a number of sides, or faces, which may repeat, or a mapping from faces to whole-number weights.
        """
        raise NotImplementedError

    def choose(self, side: int, options: Sequence[T], **shown: Hashable) -> T:
        """Have a side take one of `options`. Its view holds what is `shown`. A single option is taken unasked."""
        raise NotImplementedError

    def choose_together(self, options: Sequence[T], other_options: Sequence[T], **shown: Hashable) -> tuple[T, T]:
        """Have sides 0 and 1 choose in secret, and get both choices."""
        raise NotImplementedError

    def swap(self) -> None:
        """The sides trade places. Their scores and what they hold go with them."""
        raise NotImplementedError

    def end_round(self, points: int = 0, other_points: int = 0) -> None:
        """Add a round, and add to each side's score or take from it. The match ends here once the race is won."""
        raise NotImplementedError

    def end_match(self, winner: int | None) -> None:
        """End the match now, for side 0 or 1, or with None as a draw. The phase need return nothing."""
        raise NotImplementedError

    @property
    def round(self) -> int:
        """The rounds played so far."""
        raise NotImplementedError

    @property
    def score(self) -> tuple[int, int]:
        """Side 0's and side 1's."""
        raise NotImplementedError

    @cached_property
    def held(self) -> Held:
        """`held[side]` is a hashable value that stays with its side, such as a hand. It is None until it is set."""
        return Held(self, "")

    def store(self, name: str) -> Held:
        """`store(name)[side]` is one more value that stays with its side, as `held[side]` does."""
        if not isinstance(name, str) or not name:
            raise Misuse(f'names the store {reprlib.repr(name)}. Give it a word, as in table.store("spent")[0].')
        return Held(self, name)

    def count(self, event: str) -> None:
        """Count one of the game's `events`."""
        raise NotImplementedError

    def say(self, text: str, /, **values: object) -> None:
        """Add a line to the replay. `{0}` and `{1}` are the sides' names, and `{name}` is one of `values`."""

    def end_opening(self) -> None:
        """What was said so far, such as a pick, comes before the replay's first round."""

    def _held_by(self, side: int, store: str) -> Hashable:
        """`table.held` is the store with no name."""
        raise NotImplementedError

    def _hold(self, side: int, store: str, value: Hashable) -> None:
        raise NotImplementedError

    def _run(self, game: Any, call: Call) -> Call | None:
        """Play one phase, and return the next, or None if it ended the match."""
        self._call = call
        try:
            following = call[0].body(game, self, *call[1])
            if self._called:
                return None
            if type(following) is not Call:
                raise Misuse(_not_a_phase(following))
            try:
                hash(following)
            except TypeError:
                raise Misuse(_unhashable(following.arguments, f"passes {following.name}")) from None
        except Misuse as misuse:
            raise RulesError(f"the phase {call!r} {misuse}") from None
        except Exception as error:
            if error is self._passing:
                raise
            raise _raised(f"the phase {call!r}", error) from error
        return following

    def _decision(
        self, side: int, options: Iterable[object], shown: Mapping[str, Hashable], secret: bool = False
    ) -> Decision:
        if type(options) is not tuple:
            if isinstance(options, str | set | frozenset) or not hasattr(options, "__iter__"):
                raise Misuse(f"offers {reprlib.repr(options)}. Give the options in order, as a tuple or a list.")
            options = tuple(options)
        if not options:
            raise Misuse("offers no option. A choice needs at least one, such as None for passing.")
        if not shown.keys().isdisjoint(VIEW_FIELDS):
            taken = next(name for name in shown if name in VIEW_FIELDS)
            raise Misuse(f"shows {taken}, which every view has already. Leave it out, or give it another name.")
        decision = Decision(self._call[0].__name__, checked_side(side), options, tuple(shown.items()), secret)
        try:
            hash(decision)
            distinct = set(options)
        except TypeError:
            raise Misuse(_unhashable({"options": options, **shown}, "gives a choice")) from None
        if len(distinct) < len(options) and len(distinct) < len(set(map(identity, options))):
            raise Misuse(f"offers {reprlib.repr(options)}, of which two compare equal, so no policy could tell which.")
        return decision


class Held:
    """A value for each side."""

    __slots__ = ("_store", "_table")

    def __init__(self, table: Table, store: str) -> None:
        self._table, self._store = table, store

    def __getitem__(self, side: int) -> Any:
        return self._table._held_by(checked_side(side), self._store)

    def __setitem__(self, side: int, value: Hashable) -> None:
        try:
            hash(value)
        except TypeError:
            place = f'store("{self._store}")' if self._store else "held"
            raise Misuse(_unhashable({f"{place}[{side}]": value}, "sets")) from None
        self._table._hold(checked_side(side), self._store, value)

    def __iter__(self) -> Iterator[Any]:
        return iter((self[0], self[1]))


def opening(game: Any) -> Call:
    """The game's first phase."""
    try:
        call = game.begin()
    except Exception as error:
        raise _raised("begin()", error) from error
    if type(call) is not Call:
        raise RulesError(f"begin() {_not_a_phase(call)}")
    if not can_hash(call):
        raise RulesError(f"begin() {_unhashable(call.arguments, f'passes {call.name}')}")
    return call


def checked_side(side: int) -> int:
    if side not in (0, 1):
        raise Misuse(f"names the side {reprlib.repr(side)}. Side 0 is the side in turn, and side 1 is the other.")
    return int(side)


def checked_winner(winner: int | None) -> int | None:
    if winner is None:
        return None
    # `end_match(won)` would give the match to side 1 just when side 0 has won it.
    if isinstance(winner, bool) or not isinstance(winner, Integral) or winner not in (0, 1):
        raise Misuse(f"ends the match for {reprlib.repr(winner)}. The winner is side 0 or 1, or None for a draw.")
    return int(winner)


def checked_throw(die: DieLike, count: int) -> tuple[Die, int]:
    if not (type(count) is int or isinstance(count, Integral)) or not 0 <= count <= MAX_DICE:
        raise Misuse(f"rolls {count!r} dice. The count must be a whole number from 0 to {MAX_DICE}.")
    try:
        return die_of(die), int(count)
    except ValueError as advice:
        raise Misuse(f"rolls the die {reprlib.repr(die)}. {advice}") from None


def checked_points(points: int) -> int:
    if not (type(points) is int or isinstance(points, Integral)) or abs(points) > MAX_POINTS:
        raise Misuse(
            f"scores {reprlib.repr(points)} points. They must be a whole number from -{MAX_POINTS:,} to {MAX_POINTS:,}."
        )
    return int(points)


def unknown_event(event: object, events: Sequence[str]) -> Misuse:
    return Misuse(f"counts an {unknown('event', event, events)} Each event must be listed in the class's events.")


def _not_a_phase(value: object) -> str:
    fix = "It must return the next one, as in return self.throw(0), where throw is marked @vs.phase."
    if callable(value):
        fix = "Call it, as in return self.throw(0)."
    return f"returns {reprlib.repr(value)}, which is not a phase. {fix}"


def can_hash(value: object) -> bool:
    """For what is not checked in every run of a phase. There, the call would slow exploring."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _unhashable(values: Mapping[str, object], verb: str) -> str:
    name = next(name for name, value in values.items() if not can_hash(value))
    return f"{verb} {name}={reprlib.repr(values[name])}, which cannot be hashed. Use a tuple or a frozenset."


def _raised(who: str, error: Exception) -> RulesError:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(__file__).parent not in Path(frame.filename).parents]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    text = re.sub(r"^\w*Table\.(?=\w+\(\))", "table.", str(error))
    cause = f"{who} raised {type(error).__name__}{place}: {text}"
    if isinstance(error, TypeError) and "required positional" in text and not text.startswith("table."):
        return RulesError(f"{cause}.", advice="If that is a phase, mark it @vs.phase.")
    return RulesError(cause)
