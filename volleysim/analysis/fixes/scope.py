"""Which values a search may set, and within what bounds: `only`, `keep` and `within`."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from numbers import Real
from statistics import median
from typing import NamedTuple, TypeAlias

from volleysim.analysis.variants import is_number
from volleysim.core.errors import InputError, VolleysimError
from volleysim.core.game import Game
from volleysim.edits.leaves import Leaf, leaves
from volleysim.edits.paths import Keys, locate, names_of, parts_of, value_at

Paths: TypeAlias = Iterable[str] | str
#: By path, in which * stands for every card or entry: the least and the most. None leaves an end open.
Within: TypeAlias = Mapping[str, Sequence[float | None]]

_NUMBERS = ("whole", "number")


class Adjustable(NamedTuple):
    leaf: Leaf
    #: The least and the most that it may be set to, if it is a number.
    low: float
    high: float
    #: Values of one family make the same kind of answer, such as those on one card or on the faces of one die.
    family: str
    #: How far a card's figure is above that of the middle card.
    excess: float = 0

    @property
    def has_values(self) -> bool:
        is_whole = self.leaf.kind == "whole" and math.isfinite(self.low)
        return (math.ceil(self.low) if is_whole else self.low) <= self.high

    def between(self, low: float, high: float) -> Adjustable:
        return self._replace(low=max(self.low, low), high=min(self.high, high))


class Scope:
    """The `values` that may be set. With no bound, a card's figure stays among those of the present cards."""

    def __init__(self, game: Game, only: Paths | None, keep: Paths, within: Within | None) -> None:
        self._game = game
        every = {each.leaf.path: each for each in _single_values(game)}
        self._paths = list(every)
        self._places = {path: list(locate(game, path).values) for path in every} if only or keep or within else {}
        bounded = self._bounded(within or {}, [each for each in every.values() if each.leaf.kind in _NUMBERS])
        allowed, fenced = None if only is None else self._named("only", only), self._named("keep", keep)
        spanned = _within_their_spans(every.values())
        self.values = [
            bounded.get(path, each)._replace(excess=each.excess)
            for path, each in (every | spanned).items()
            if allowed is None or self._is_inside(each.leaf, allowed)
            if not any(_overlap(place, other) for other in fenced for place in self._places[path])
        ]
        #: A path with * for each figure that cannot move, because every card has it the same.
        self.shared = list(
            dict.fromkeys(
                ".*.".join(_role(each.leaf))
                for each in self.values
                if each.leaf.card and each.low == each.high and each.leaf.path not in bounded
            )
        )

    def _is_inside(self, leaf: Leaf, wholes: set[Keys]) -> bool:
        places = self._places.get(leaf.path, [()])
        return all(any(place[:depth] in wholes for depth in range(1, len(place) + 1)) for place in places)

    def _named(self, option: str, paths: Paths) -> set[Keys]:
        if not isinstance(paths, Iterable):
            raise InputError(f'{option} must be a list of fields, such as ["target", "start"], not {paths!r}.')
        found: set[Keys] = set()
        for path in [paths] if isinstance(paths, str) else paths:
            if not isinstance(path, str) or "*" not in path:
                found |= locate(self._game, path).values.keys()
            elif places := set(_matching(self._game, path)):
                found |= places
            else:
                raise InputError(f'"{path}" names nothing.', field=option, advice=_nearest(path, self._paths))
        return found

    def _bounded(self, within: Within, numbers: Sequence[Adjustable]) -> dict[str, Adjustable]:
        """By path. Where two bounds speak of one number, the one that names fewer holds."""
        if not isinstance(within, Mapping):
            raise InputError(f'within must give bounds by path, as in {{"target": (10, 20)}}, not {within!r}.')
        covered = {}
        for path in within:
            places = set(_matching(self._game, str(path)))
            covered[path] = [each for each in numbers if self._is_inside(each.leaf, places)]
            if not covered[path]:
                advice = _nearest(str(path), [each.leaf.path for each in numbers])
                raise InputError(f'"{path}" names no number of these rules.', field="within", advice=advice)
        bounded: dict[str, Adjustable] = {}
        for path in sorted(within, key=lambda path: -len(covered[path])):
            low, high = _ends(path, within[path])
            narrowed = {each.leaf.path: each.between(low, high) for each in covered[path]}
            if not any(each.has_values for each in narrowed.values()):
                own = covered[path][0]
                kind = "whole numbers" if own.leaf.kind == "whole" else "numbers"
                advice = f"It takes {kind} from {own.low:g} to {own.high:g}, and the lower bound comes first."
                raise InputError(f'"{path}" has no value from {low:g} to {high:g}.', field="within", advice=advice)
            bounded |= narrowed
        return bounded


def _within_their_spans(values: Iterable[Adjustable]) -> dict[str, Adjustable]:
    """The figures on cards, by path."""
    alike = defaultdict(list)
    for each in values:
        if each.leaf.card and is_number(each.leaf.value):
            alike[_role(each.leaf)].append(each)
    spanned = {}
    for figures in alike.values():
        numbers = [each.leaf.value for each in figures]
        least, middle, most = min(numbers), median(numbers), max(numbers)
        for each in figures:
            spanned[each.leaf.path] = each.between(least, most)._replace(excess=each.leaf.value - middle)
    return spanned


def _role(leaf: Leaf) -> tuple[str, str]:
    """What the same figure is called on every card."""
    words = leaf.path.removeprefix(f"{leaf.field}.{leaf.card}").split(".")
    last_name = max(at for at, word in enumerate(words) if not word.isdecimal())
    return leaf.field, ".".join(words[last_name:])


def _single_values(game: Game) -> Iterator[Adjustable]:
    """A list of numbers gives its items."""
    for leaf in leaves(game):
        low, high = -math.inf if leaf.low is None else leaf.low, math.inf if leaf.high is None else leaf.high
        if leaf.kind != "list":
            yield Adjustable(leaf, low, high, f"{leaf.field}.{leaf.card}" if leaf.card else leaf.path)
        elif not leaf.card:
            for at, item in enumerate(leaf.value or ()):
                if is_number(item):
                    kind = "whole" if isinstance(item, int) else "number"
                    yield Adjustable(
                        replace(leaf, path=f"{leaf.path}.{at}", value=item, kind=kind), low, high, leaf.path
                    )


def _matching(game: Game, pattern: str, known: str = "") -> Iterator[Keys]:
    """The places that there are for a path with * in it, below the path `known`."""
    head, star, tail = pattern.partition("*")
    with suppress(VolleysimError):
        if not star:
            yield from locate(game, known + pattern).values
            return
        whole = value_at(game, (known + head).removesuffix(".")) if known + head else game
        for name in names_of(whole, parts_of(whole)):
            yield from _matching(game, tail, known + head + name)


def _nearest(path: str, paths: Sequence[str]) -> str:
    starred = {".".join([field, "*", *rest[1:]]) for field, *rest in (each.split(".") for each in paths) if rest}
    # A figure that is named with no card is meant for them all.
    choices = [each for each in starred if each.endswith(f".{path}")] or (starred if "*" in path else paths)
    return " ".join(f'Did you mean "{near}"?' for near in get_close_matches(path, choices, 1, 0))


def _ends(path: str, bounds: object) -> tuple[float, float]:
    if isinstance(bounds, range) and bounds:
        return min(bounds[0], bounds[-1]), max(bounds[0], bounds[-1])
    match bounds:
        case [Real() | None as low, Real() | None as high] if low == low and high == high:  # Not NaN.
            return -math.inf if low is None else float(low), math.inf if high is None else float(high)
    raise InputError(f'"{path}" needs the least and the most, such as (4, 8), not {bounds!r:.60}.', field="within")


def _overlap(one: Keys, other: Keys) -> bool:
    return one[: len(other)] == other[: len(one)]
