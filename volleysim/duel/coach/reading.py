"""What the coach can read off the cards, before any match."""

from __future__ import annotations

from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.duel.roster import FACES, POSITIONS
from volleysim.duel.tables.numbering import BLOCK, FAULT, HIT, OUCH, PASS, SERVE, Book

Floats: TypeAlias = NDArray[np.float64]

#: A serve against a passer is a word with a bit for each pair of rolls that aces, so that a court's aces are an OR.
#: Boosts turn near misses, so some pairs count again at other margins. A shift pairs each face with one so far on.
_LAYERS = ((1, range(FACES)), (0, (1, 4)), (2, (2,)), (-1, (5,)))
ROLLS = FACES * sum(len(shifts) for _, shifts in _LAYERS)


class CardFacts:
    def __init__(self, book: Book, count: int) -> None:
        self.target, self.count = int(book["target"]), count
        self.deck, self.draws, self.amounts = (book[field][: book["kinds"]] for field in ("deck", "draws", "amount"))
        self.ouch, self.drafted = bool(self.deck[OUCH]), not book["team_sizes"][0]
        self._totals = book["totals"][:count, :, 1 : FACES + 1].astype(np.int64)
        self._hit_zones, self._set_zones = book["hit_zones"][:count], book["set_zones"][:count, 1 : FACES + 1]
        self.serve_zones = (book["serve_zones"][:count, None] >> np.arange(1, POSITIONS + 1) & 1).astype(bool)
        serves, passes = self._totals[:, None, SERVE, :, None], self._totals[None, :, PASS, None, :]
        margins = np.where(serves == FAULT, FAULT, serves - passes)
        layers = _LAYERS if self.deck @ np.abs(self.amounts) else _LAYERS[:1]
        faces = np.arange(FACES)
        bits = [margins[..., faces, (faces + shift) % FACES] >= least for least, shifts in layers for shift in shifts]
        self.rolls = FACES * len(bits)
        #: Axes: server, passer.
        self.aces = (np.concatenate(bits, axis=2) << np.arange(self.rolls)).sum(axis=2)
        self.depth = (margins - 1).clip(0, 2).mean(axis=(2, 3))
        self.faults = (self._totals[:, SERVE] == FAULT).mean(axis=1)

    @cached_property
    def _skills(self) -> Floats:
        """Axes: pass, hit and block; player; face. The share of the roster's totals in that skill that it beats."""
        totals = [self._totals[:, skill] for skill in (PASS, HIT, BLOCK)]
        return np.array([np.searchsorted(np.sort(own, axis=None), own) / own.size for own in totals])

    @cached_property
    def _hitting(self) -> Floats:
        return np.asarray(self._skills[1].mean(axis=1) * _coverage(self._hit_zones))

    @cached_property
    def _setting(self) -> Floats:
        return np.asarray(_coverage(self._set_zones).mean(axis=1))

    @cached_property
    def traits(self) -> Floats:
        """Axes: player, trait. Players with like traits are expected to be worth alike, until matches say otherwise."""
        skills = [*self._skills.mean(axis=2), *(self._skills**2).mean(axis=2)]
        return standardised(np.column_stack([*skills, self._hitting, self._setting, self.faults]))

    def guessed_parts(self) -> Floats:
        """Setters with more zones help, and so do good hitters where the best setters set.

        Without this start, self-play can settle on never fielding a setter, and so never learn what one is worth.
        """
        best = self._set_zones[self._setting >= np.quantile(self._setting, 0.85)]
        set_to = (best[..., None] >> np.arange(1, POSITIONS + 1) & 1).mean(axis=(0, 1))
        receiving = np.vstack([0.8 * self._setting, 0.4 * np.outer(set_to, self._hitting)])
        receiving -= receiving.mean(axis=1, keepdims=True)
        return np.array([receiving, receiving / 5 * (np.arange(POSITIONS + 1) != 1)[:, None]])

    def shares(self, servers: NDArray[np.integer], aces: NDArray[np.integer]) -> Floats:
        """A last axis of four: the shares of faults, passed serves and aces, and the last two's product for a curve."""
        faults, aced = np.broadcast_arrays(self.faults[servers], aces / self.rolls)
        passed = (1 - faults - aced).clip(0)
        return np.stack([faults, passed, aced, passed * aced], axis=-1)

    def runs(self, side_out: Floats, parts: Floats) -> Floats:
        """Axes: server, number of acing rolls. How many points it serves in a row, as far as a match has room."""
        lost = self.shares(np.arange(self.count)[:, None], np.arange(ROLLS + 1)) @ side_out
        lost = (lost * (1 - parts[1, 1, :, None])).clip(0.01, 1)
        return np.asarray((1 - (1 - lost) ** (self.target / 2 + 1)) / lost)

    def aced(self, servers: NDArray[np.integer], passers: NDArray[np.integer]) -> NDArray[np.int64]:
        """The acing rolls, as bits, of servers against the six passers in the last axis."""
        return np.where(self.serve_zones[servers], self.aces[servers[..., None], passers], 0)


def _coverage(zones: NDArray[np.integer]) -> Floats:
    """The chance that one of these zones is a good one, if half of all are."""
    return np.asarray(1 - 0.5 ** np.bitwise_count(zones).astype(float))


def standardised(columns: Floats) -> Floats:
    return np.asarray((columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-3))
