"""Validated, immutable rules objects, and the field types that they share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    SerializationInfo,
    TypeAdapter,
    ValidationError,
    model_serializer,
    model_validator,
)

from volleysim.core import upward
from volleysim.core.checks import Spelt, plain_name, whole
from volleysim.core.errors import RulesError, under, unknown
from volleysim.core.policy import is_ours

K = TypeVar("K")
V = TypeVar("V")

#: The names of the published games, which no other game may be stored under.
PUBLISHED = ("trolley", "championship", "duel")
_MAX_ITEMS = 10_000
#: Samples and results have these beside a column for each event, so no event or card may take their names.
RESULT_COLUMNS = ("match", "winner", "a_seat", "score_0", "score_1", "length", "win_rate", "mean_length", "p95_length")


def between(low: int, high: int) -> BeforeValidator:
    """For `Annotated[int, between(1, 6)]`."""
    return BeforeValidator(partial(whole, "", low=low, high=high))


#: For `Annotated[Literal[...], Word]`: letter case and spaces do not matter.
Word = BeforeValidator(lambda value: plain_name(value) if isinstance(value, str) else value)


def _written(name: str, info: SerializationInfo) -> str:
    return name.spelling if isinstance(name, Spelt) and info.context == "every field" else str(name)


#: For a name that `card_name` has made: a rules file keeps its spelling, and checkpoints know it without.
KeepsSpelling = PlainSerializer(_written)


class Added:
    """For `Annotated[int, Added]`: a field that the first release lacked.

    At its default it is left out of the rules' data and repr, so that stored checkpoints still know their rules.
    """


class FrozenMap(Mapping[K, V]):
    """A hashable mapping, for fields such as payouts."""

    def __init__(self, items: Mapping[K, V]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: K) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


class Rules(BaseModel):
    """Immutable and hashable. A bad field raises `RulesError`, here and on every `replace`."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True, defer_build=True)

    if not TYPE_CHECKING:  # Type checkers should see the constructor that pydantic derives from the fields.

        def __init__(self, /, *positional, **fields):
            known = type(self).model_fields
            if positional:
                raise RulesError(f"{type(self).__name__} takes its fields by name, as in {next(iter(known))}=….")
            for name in fields:
                if name not in known:
                    raise self._no_such_field(name, known)
            plain = {name: _listed(name, value) for name, value in fields.items()}
            try:
                super().__init__(**plain)
            except ValidationError as error:
                raise _explained(error) from None

        def __setattr__(self, name, value):
            raise AttributeError(f"rules are immutable. Use .replace({name}=…), which returns a changed copy.")

        def model_copy(self, *, update=None, deep=False):
            # Pydantic's own would skip validation.
            return self.replace(**(update or {}))

    def __repr_args__(self) -> Iterator[tuple[str | None, object]]:
        return ((name, value) for name, value in super().__repr_args__() if name not in self._unused())

    @model_serializer(mode="wrap")
    def _without_unused(self, dump: Any, info: SerializationInfo) -> Any:
        """`context="every field"` keeps them."""
        unused = () if info.context == "every field" else self._unused()
        return {name: value for name, value in dump(self).items() if name not in unused}

    @model_validator(mode="after")
    def _keeps_inherited_limits(self) -> Self:
        """A subclass that writes `link: str = "needed"` means a new default, but pydantic drops the field's checks."""
        for name, check in _dropped_checks(type(self)).items():
            try:
                vars(self).update(check.validate_python({name: getattr(self, name)}))
            except ValidationError as error:
                raise _explained(error) from None
        return self

    def _unused(self) -> set[str]:
        fields = type(self).model_fields.items()
        return {name for name, field in fields if Added in field.metadata and getattr(self, name) == self._usual(name)}

    @classmethod
    def _usual(cls, name: str) -> object:
        default = cls.model_fields[name].get_default(call_default_factory=True)
        return FrozenMap(default) if isinstance(default, dict) else default

    def replace(self, /, **changes: Any) -> Self:
        """A copy with these fields changed. A dotted path names a part of one: `**{"deck.ouch": 0}`."""
        return upward.replaced(self, changes)

    @classmethod
    def _no_such_field(cls, name: str, known: Iterable[str], above: str = "") -> RulesError:
        return RulesError(unknown("field", name, known), field=above)

    def _shortcuts(self) -> Mapping[str, list[str]]:
        """More names for paths, each with the paths that it stands for: `{"serve_6": ["serve_modifiers.5"]}`."""
        return {}

    def _table_keys(self) -> Mapping[str, Iterable[object]]:
        """For each table in which an entry that is left out counts 0, every key that a path can name."""
        return {}


def namesake(game: type[Any]) -> type[Any]:
    """The class that a game has its `name` from. For a house rule, that is the game that it changes."""
    return next((kind for kind in reversed(game.__mro__) if vars(kind).get("name") == game.name), game)


def stored_name(game: type[Any]) -> str:
    """What files call a game. One that shares a name is "trolley:HouseRule", so it never passes for the other."""
    named = namesake(game)
    plain = (
        _only_sets_defaults(game, named) if is_ours(named) else named is game and plain_name(game.name) not in PUBLISHED
    )
    return str(game.name) if plain else f"{game.name}:{game.__name__}"


def _only_sets_defaults(game: type[Rules], stock: type[Rules]) -> bool:
    """Whether the stock game's fields tell all of its play. It may have a title and further methods of its own."""
    own = {name for kind in game.__mro__ if kind not in stock.__mro__ for name in vars(kind)} - {"name", "title"}
    overrides = any(hasattr(stock, name) and not name.startswith(("__", "_abc_", "model_")) for name in own)
    return not overrides and game.model_fields.keys() == stock.model_fields.keys()


@lru_cache(maxsize=256)
def _dropped_checks(kind: type[Rules]) -> dict[str, TypeAdapter[dict[str, object]]]:
    """For the package's fields that `kind` declares again as a bare `int` or `str`. Each game checks its own target."""
    stock = next(base for base in kind.__mro__ if is_ours(base) and issubclass(base, Rules))
    checks = {}
    for name, field in stock.model_fields.items() if stock is not kind else ():
        own = kind.model_fields[name]
        if own.annotation in (int, str) and not own.metadata and field.metadata and name != "target":
            checks[name] = TypeAdapter(dict[str, Annotated[field.annotation, *field.metadata]])  # type: ignore[name-defined]
    return checks


def _listed(name: str, value: object, depth: int = 0) -> object:
    """Arrays, ranges and iterators as lists, before pydantic would unroll an endless one."""
    if isinstance(value, np.ndarray) and value.size <= _MAX_ITEMS:
        return value.tolist()
    if isinstance(value, np.ndarray | range | Iterator):
        value = list(islice(value, _MAX_ITEMS + 1))
        if len(value) > _MAX_ITEMS:
            raise RulesError(f"{name} has more than {_MAX_ITEMS:,} items (the limit).")
    if (type(value) is list or type(value) is tuple) and not depth:
        items = [_listed(name, item, 1) for item in value]
        return items if type(value) is list else tuple(items)
    return value


def _explained(error: ValidationError) -> RulesError:
    """Pydantic's first complaint as one sentence about its field."""
    problem = error.errors()[0]
    path = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if (cause := problem.get("ctx", {}).get("error")) is not None:
        return under(path, cause)
    if problem["type"] == "missing":
        return RulesError("is missing.", field=path)
    wanted = problem["msg"].replace("Input should", "must").replace("a valid tuple", "a list").replace("a valid", "a")
    given = repr(problem["input"])
    given = given if len(given) <= 60 else given[:59] + "…"
    choices = re.findall("'([^']*)'", wanted) if problem["type"] in ("literal_error", "enum") else []
    return RulesError(
        f"{wanted}, not {given}." if wanted.startswith("must") else f"{wanted}: {given}.",
        field=path,
        advice="".join(f'Did you mean "{close}"?' for close in get_close_matches(given.strip("'"), choices, 1)),
    )
