"""A die of any faces. Past the table, a face goes by its rank, which is a whole number."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, pairwise
from numbers import Integral
from typing import Any

from volleysim.phases.values import identity

MAX_FACES, MAX_WEIGHT = 1000, 100_000


class Die:
    def __init__(self, faces: Sequence[Hashable], weights: Sequence[int]) -> None:
        distinct = _in_order(list({identity(face): face for face in faces}.values()))
        numbered = all(type(face) is int for face in distinct)
        #: Each face by its rank. A throw is sorted by rank.
        self.by_rank = {face if numbered else rank: face for rank, face in enumerate(distinct)}
        self._ranks = {identity(face): rank for rank, face in self.by_rank.items()}
        #: In the die's own order, each as often as it weighs.
        self.ranks = tuple(chain(*([self.rank(face)] * weight for face, weight in zip(faces, weights, strict=True))))
        self.faces = tuple(self.by_rank[rank] for rank in self.ranks)

    def rank(self, face: Hashable) -> int:
        """Scripted dice may give a value that only equals the face."""
        rank = self._ranks.get(identity(face))
        return next(at for at, own in self.by_rank.items() if own == face) if rank is None else rank


def die_of(die: Any) -> Die:
    """From a number of sides, faces, or a mapping from faces to weights. Raises `ValueError` with advice."""
    if type(die) is int:
        return _numbered(die)
    if isinstance(die, Integral):
        return _numbered(int(die))
    if isinstance(die, str) and re.fullmatch(r"\d*[dD]\d+", die):
        raise ValueError("Give its sides and then the count: 2d6 is table.roll(6, 2).")
    if not hasattr(die, "__getitem__") or not hasattr(die, "__len__") or not 0 < len(die) <= MAX_FACES:
        raise ValueError(f"Give its sides, 1 to {MAX_FACES:,}, a list of its faces, or a dict of their weights.")
    faces, weights = tuple(die), tuple(die.values()) if isinstance(die, Mapping) else None
    if weights and not (
        all(isinstance(one, Integral) and int(one) >= 0 for one in weights) and 0 < sum(weights) <= MAX_WEIGHT
    ):
        raise ValueError(f"Its weights must be whole numbers, none below 0, that add up to 1 to {MAX_WEIGHT:,}.")
    try:
        return _with_faces(identity(faces), weights)
    except TypeError:
        raise ValueError("Its faces must be hashable. Use a tuple or a frozenset.") from None


@lru_cache(maxsize=64)
def _numbered(sides: int) -> Die:
    return die_of(range(1, sides + 1))


@lru_cache(maxsize=256)
def _with_faces(key: tuple[tuple[Hashable, ...], Hashable], weights: tuple[int, ...] | None) -> Die:
    weighed = [pair for pair in zip(key[0], weights or (1,) * len(key[0]), strict=True) if pair[1]]
    return Die(*zip(*weighed, strict=True))


def _in_order(faces: list[Any]) -> list[Any]:
    """Sorted if they can be. Sets sort without an error, but into no order."""
    with suppress(TypeError):
        ordered = sorted(faces)
        if all(low < high or low == high for low, high in pairwise(ordered)):
            return ordered
    return faces
