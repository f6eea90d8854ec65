"""Numbers, lists and tables as people type them, on a command line or in a form."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice, product
from typing import Any

from volleysim.core.errors import InputError

#: The most values that the ranges in one argument may stand for.
MAX_VALUES = 10_000

_NUMBER = re.compile(r"([+-]?(?:[0-9]{1,50}(?:\.[0-9]{1,50})?|\.[0-9]{1,50})(?:e[+-]?[0-9]{1,2})?)([kmbg%]?)", re.I)
_SCALES: dict[str, int | Fraction] = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "%": Fraction(1, 100)}
_RANGE = re.compile(r"(-?[0-9]{1,15})\.\.(-?[0-9]{1,15})(?:\.\.([0-9]{1,15}))?")
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[\[\](){},:=]|[^\[\](){},:=\s][^\[\](){},:=]*""")
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_PUNCTUATION = {*"[](){},:=", ""}
_WORDS = {"none": None, "null": None, "true": True, "false": False}
_MAX_DEPTH = 10


def number(text: str) -> int | float | None:
    """`1e6`, `1_000_000`, `10M` or `50%` as a number. None if it is not one."""
    if not (found := _NUMBER.fullmatch(re.sub(r"(?<=[0-9])_(?=[0-9])", "", text.strip().replace("−", "-")))):
        return None
    exact = Fraction(found[1]) * _SCALES[found[2].lower()]
    return int(exact) if exact.denominator == 1 else float(exact)


def value(text: str) -> Any:
    """A number, a word, `[a list]` or `{a: table}`. Words need no quotation marks, and `3,0` is a list too."""
    entries = _Reader(text).entries()
    found = entries[0] if len(entries) == 1 and not text.endswith(",") else entries
    if _RANGE.search(text) and list(islice(_expanded(found), 2)) != [found]:
        raise InputError(f'"{text}" is a range. To try several values, use sweep or tune.')
    return found


def choices(text: str) -> Sequence[object]:
    """Values to try: a list with commas, in which `5..40` or `5..40..5` stands for each number in the range."""
    entries = _Reader(text).entries()
    if len(entries) == 1 and isinstance(entries[0], range):
        return entries[0]
    found = list(islice(chain.from_iterable(map(_expanded, entries)), MAX_VALUES + 1))
    if len(found) > MAX_VALUES:
        raise _too_many(text)
    return found


def _expanded(entry: object) -> Iterator[object]:
    if isinstance(entry, range):
        yield from entry
    elif isinstance(entry, list | dict):
        parts = entry.values() if isinstance(entry, dict) else entry
        for picked in product(*(islice(_expanded(part), MAX_VALUES + 1) for part in parts)):
            yield dict(zip(entry, picked, strict=True)) if isinstance(entry, dict) else list(picked)
    else:
        yield entry


def _too_many(text: str) -> InputError:
    return InputError(f'"{text}" stands for more than {MAX_VALUES:,} values (the limit).')


class _Reader:
    """Takes Python's, JSON's and TOML's spelling alike. A shell strips quotation marks, so none are needed."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = deque([*(token.strip() for token in _TOKEN.findall(text)), ""])

    def entries(self, closer: str = "", depth: int = 0) -> list[Any]:
        found = []
        while self._tokens[0] != closer:
            entry = self._entry(depth)
            if closer == "}":
                self._take(":", "=")
                entry = str(entry), self._entry(depth)
            found.append(entry)
            if self._tokens[0] != closer:
                self._take(",")
        self._take(closer)
        return found

    def _entry(self, depth: int) -> object:
        token = self._tokens.popleft()
        if token in _CLOSERS and depth < _MAX_DEPTH:
            entries = self.entries(_CLOSERS[token], depth + 1)
            if token == "{" and len(dict(entries)) < len(entries):
                raise InputError(f'"{self._text}" gives a name twice.')
            return dict(entries) if token == "{" else entries
        if token in _PUNCTUATION:
            raise self._unreadable()
        if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
            return token[1:-1]
        if span := _RANGE.fullmatch(token):
            return self._range(int(span[1]), int(span[2]), int(span[3] or 1))
        typed = number(token)
        return _WORDS.get(token.lower(), token) if typed is None else typed

    def _range(self, first: int, last: int, step: int) -> range:
        if first > last or not step:
            raise InputError(f'"{self._text}" is an empty range. Write low..high, or low..high..step.')
        if (last - first) // step >= MAX_VALUES:
            raise _too_many(self._text)
        return range(first, last + 1, step)

    def _take(self, *wanted: str) -> None:
        if self._tokens.popleft() not in wanted:
            raise self._unreadable()

    def _unreadable(self) -> InputError:
        return InputError(f'cannot read "{self._text}". Write a list as [3,0] and a table as {{3:1,4:3}}, in quotes.')
