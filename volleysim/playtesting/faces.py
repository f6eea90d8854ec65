"""The faces of a die, as a log writes them and as people type them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

from volleysim.phases.live import spelt
from volleysim.playtesting.sources import tidy

T = TypeVar("T")


class Faces(Generic[T]):
    """A name for each face of one die. No two are alike, even where the faces are equal or print alike."""

    def __init__(self, faces: Sequence[T]) -> None:
        #: By each face and its repr, which tells 1 from True.
        self._names: dict[tuple[T, str], str] = {}
        self._by_key: dict[str, T] = {}
        # A weighted die holds the same face many times over.
        for face in {id(face): face for face in faces}.values():
            if (face, repr(face)) not in self._names:
                name = tidy(spelt(face)) or "blank"
                if _key(name) in self._by_key or " at 0x" in name:  # An address differs in every run.
                    name = f"face {len(self._names) + 1}"
                self._names[face, repr(face)], self._by_key[_key(name)] = name, face
        self._single = all(len(key) == 1 for key in self._by_key)
        self._separators = ",;" if any(" " in key for key in self._by_key) else ",; "
        # Such as an enum's number.
        self._by_key = {_key(str(face)): face for face in reversed(self._by_key.values()) if str(face)} | self._by_key

    def name(self, face: T) -> str:
        return self._names[face, repr(face)]

    def __str__(self) -> str:
        names = list(self._names.values())
        if all(name.isdecimal() for name in names):
            names.sort(key=int)
            if int(names[-1]) - int(names[0]) + 1 == len(names) > 2:
                return f"{names[0]} to {names[-1]}"
        return ", ".join(names)

    def first_in(self, typed: str) -> tuple[T, str] | None:
        """The face that `typed` begins with, and the rest. Faces of one character need nothing between them."""
        typed = _key(typed)
        for key in sorted(filter(typed.startswith, self._by_key), key=len, reverse=True):
            rest = typed.removeprefix(key)
            if self._single or rest[:1] in self._separators or rest.lstrip()[0] in self._separators:
                return self._by_key[key], rest.lstrip(",; ")
        return None

    def all_in(self, typed: str) -> list[T]:
        """Those in "1 3 5", "135" or "sword, skull". Nothing if any of it is no face."""
        faces = []
        while typed:
            if not (found := self.first_in(typed)):
                return []
            face, typed = found
            faces.append(face)
        return faces


def _key(text: str) -> str:
    return tidy(text).replace("−", "-").casefold()
