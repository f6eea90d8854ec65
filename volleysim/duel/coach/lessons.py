"""What the coach sees in its matches, and what it has learned from them about one set of rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.duel.coach.reading import Floats

_BY_PLAYER = ("parts", "serving", "conceded", "surplus")


class Notes(NamedTuple):
    """What was seen in some matches."""

    points: NDArray[np.void]
    #: Axes: match, player.
    drafts: NDArray[np.void]
    #: Axes: match, card. How many more of it the first seat was dealt.
    hands: NDArray[np.int16]
    #: The first seat's final lead.
    leads: NDArray[np.int32]

    @classmethod
    def joined(cls, parts: Sequence[Notes]) -> Notes:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Lessons:
    #: What each of `CardFacts.shares` adds to the chance of a side-out.
    side_out: Floats
    #: Axes: whether its team serves, the setter and then positions 1 to 6, player.
    parts: Floats
    #: Each player's mean run as the server, and (axes: position, player) the run that it allows as a passer.
    serving: Floats
    conceded: Floats
    #: The points of final lead that a player adds beyond what the above suggest, and that a card in the hand adds.
    surplus: Floats
    prices: Floats

    def of(self, players: NDArray[np.intp]) -> Lessons:
        """For a list of these players, in which one may come twice."""
        return replace(self, **{name: getattr(self, name)[..., players] for name in _BY_PLAYER})

    def toward(self, other: Lessons, share: float) -> Lessons:
        """Rounded, to hide a last-bit difference between processors or between their numbers of threads."""
        pairs = zip(self.arrays().values(), other.arrays().values(), strict=True)
        return Lessons(*(np.round(own + share * (theirs - own), 5) for own, theirs in pairs))

    def arrays(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def worth(self) -> Floats:
        """Axes as in `parts`: the points that a player adds in one turn of serving, against typical teams."""
        worth = self.parts * self.conceded.mean()
        worth[1, 1] = self.serving
        worth[0, 1:] -= self.conceded
        return np.asarray(worth - np.median(worth, axis=2, keepdims=True))

    def promise(self, target: int) -> Floats:
        """What a player should add to the lead, if it can mostly be kept out of the positions that it is bad in."""
        worth = self.worth[:, 1:]
        return np.asarray(np.maximum(worth, worth / 4).sum(axis=(0, 1)) * target / 15)

    def ratings(self, target: int) -> Floats:
        """What each player adds to the final lead."""
        return self.promise(target) + self.surplus
