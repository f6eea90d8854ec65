"""What the coach learns about one set of rules from the notes of its matches.

The chance of a side-out is `(c · [fault, passed, ace]) × (1 + the receivers' parts − the servers' parts)`. The three
shares are counted exactly from the cards. `c` and each player's part in each position are regressed on the points, and
what a player or a bonus card adds to the final lead is regressed on the matches.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.dice import Stream
from volleysim.duel.roster import FACES, POSITIONS
from volleysim.duel.tables.numbering import BLOCK, FAULT, HIT, OUCH, PASS, SERVE, Book

Floats: TypeAlias = NDArray[np.float64]

#: A serve against a passer is a word with a bit for each pair of rolls that aces, so that a court's aces are an OR.
#: Boosts turn near misses, so some pairs count again at other margins. A shift pairs each face with one so far on.
_LAYERS = ((1, range(FACES)), (0, (1, 4)), (2, (2,)), (-1, (5,)))
ROLLS = FACES * sum(len(shifts) for _, shifts in _LAYERS)
#: How far a lesson is expected to move in one round: with a trait of the cards, and for one card alone.
_PART_SPREAD, _OWN_PART_SPREAD = 0.02, 0.008
#: A setter's part is this many times less certain than the others.
_SETTER_SPREAD = 2
_RATING_SPREAD, _OWN_RATING_SPREAD, _PRICE_SPREAD = 0.15, 0.2, 0.08
#: The parts are fitted one position at a time, this many times over.
_SWEEPS = 2
#: How many of the courts that were seen each player is tried in.
_COURTS = 400
_BY_PLAYER = ("parts", "serving", "conceded", "surplus")


class Notes(NamedTuple):
    """What was seen in some matches."""

    points: NDArray[Any]
    #: Axes: match, player.
    drafts: NDArray[Any]
    #: Axes: match, card. How many more of it the first seat was dealt.
    hands: NDArray[np.int16]
    #: The first seat's final lead.
    leads: NDArray[np.int32]

    @classmethod
    def joined(cls, parts: Sequence[Notes]) -> Notes:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Lessons:
    #: What each of `Cards.shares` adds to the chance of a side-out.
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


class Cards:
    """What can be read off the player cards, before any match."""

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
        return _standardised(np.column_stack([*skills, self._hitting, self._setting, self.faults]))

    def guessed_parts(self) -> Floats:
        """Setters with more zones help, and so do good hitters where the best setters set.

        Without this start, self-play can settle on never fielding a setter, and so never learn what one is worth.
        """
        best = self._set_zones[self._setting >= np.quantile(self._setting, 0.85)]
        set_to = (best[..., None] >> np.arange(1, POSITIONS + 1) & 1).mean(axis=(0, 1))
        receiving = np.vstack([0.8 * self._setting, 0.4 * np.outer(set_to, self._hitting)])
        receiving -= receiving.mean(axis=1, keepdims=True)
        return np.array([receiving, receiving / 5 * (np.arange(POSITIONS + 1) != 1)[:, None]])

    def shares(self, servers: NDArray[Any], aces: NDArray[Any]) -> Floats:
        """A last axis of four: the shares of faults, passed serves and aces, and the last two's product for a curve."""
        faults, aced = np.broadcast_arrays(self.faults[servers], aces / self.rolls)
        passed = (1 - faults - aced).clip(0)
        return np.stack([faults, passed, aced, passed * aced], axis=-1)

    def runs(self, side_out: Floats, parts: Floats) -> Floats:
        """Axes: server, number of acing rolls. How many points it serves in a row, as far as a match has room."""
        lost = self.shares(np.arange(self.count)[:, None], np.arange(ROLLS + 1)) @ side_out
        lost = (lost * (1 - parts[1, 1, :, None])).clip(0.01, 1)
        return np.asarray((1 - (1 - lost) ** (self.target / 2 + 1)) / lost)

    def aced(self, servers: NDArray[Any], passers: NDArray[Any]) -> NDArray[np.int64]:
        """The acing rolls, as bits, of servers against the six passers in the last axis."""
        return np.where(self.serve_zones[servers], self.aces[servers[..., None], passers], 0)


def first_lessons(cards: Cards, prices: Floats) -> Lessons:
    side_out, parts = np.array([0.9, 0.65, 0.0, 0.3]), cards.guessed_parts()
    dice = Stream(0)
    courts = np.array([[dice.below(cards.count) for _ in range(POSITIONS + 1)] for _ in range(_COURTS)])
    serving, conceded = _tried_everywhere(cards, cards.runs(side_out, parts), courts[:, 0], courts[:, 1:])
    return Lessons(side_out, parts, serving, conceded, np.zeros(cards.count), prices)


def learn(lessons: Lessons, cards: Cards, notes: Notes) -> Lessons:
    """Move the lessons as far as these notes warrant."""
    learnt = _from_points(lessons, cards, notes.points)
    if cards.drafted:  # Then matches show what the players add, and the promise is only the first guess.
        learnt = replace(learnt, surplus=lessons.surplus + lessons.promise(cards.target) - learnt.promise(cards.target))
    return _from_matches(learnt, cards, notes)


def _from_points(lessons: Lessons, cards: Cards, points: NDArray[Any]) -> Lessons:
    opens = (np.roll(points["side_out"], 1) > 0) | (points["number"] == 1)
    whole = points["courts"].min(axis=(1, 2)) >= 0  # Leave out the points with an injury.
    opens, points = opens[whole], points[whole]
    if not len(points):
        return lessons
    courts = np.ascontiguousarray(points["courts"].transpose(1, 2, 0), np.intp)
    servers, passers = courts[1, 1], courts[0, 1:].T
    aces = np.bitwise_count(np.bitwise_or.reduce(cards.aced(servers, passers), axis=1))
    outcomes = points["side_out"]

    shares, parts, traits = cards.shares(servers, aces), lessons.parts.copy(), cards.traits
    spread = _PART_SPREAD**2 * traits @ traits.T + _OWN_PART_SPREAD**2 * np.eye(cards.count)
    stages = [(serving, place, 1 - 2 * serving) for serving in (0, 1) for place in range(POSITIONS + 1)]
    for serving, place, _ in stages:  # A part is measured from the players that are really used there.
        parts[serving, place] -= parts[serving, place][courts[serving, place]].mean()
    before = parts.copy()
    edge = 1 + sum(sign * parts[serving, place][courts[serving, place]] for serving, place, sign in stages)
    scaled = shares * edge[:, None]
    side_out = lessons.side_out + _shift(
        0.1**2 * np.eye(len(lessons.side_out)),
        scaled.T @ scaled,
        scaled.T @ (outcomes - scaled @ lessons.side_out),
        0.25,
    )
    base = (shares @ side_out).clip(0.01)
    weight, surprise = base * base, base * (outcomes - base * edge)
    for serving, place, sign in stages * _SWEEPS:
        players, moved = courts[serving, place], parts[serving, place] - before[serving, place]
        seen = np.bincount(players, weight, cards.count)
        pull = sign * np.bincount(players, surprise, cards.count) + seen * moved
        # The mean belongs to `side_out`, so only differences between the players count here.
        gram, pull = np.diag(seen) - np.outer(seen, seen) / seen.sum(), pull - seen * pull.sum() / seen.sum()
        step = _shift(spread * (1 if place else _SETTER_SPREAD**2), gram, pull, 0.25) - moved
        step -= seen @ step / seen.sum()
        parts[serving, place] += step
        surprise -= weight * (sign * step)[players]

    openers = np.flatnonzero(opens)
    openers = openers[:: len(openers) // _COURTS + 1] if len(openers) else [0]
    serving, conceded = _tried_everywhere(cards, cards.runs(side_out, parts), servers[openers], passers[openers])
    return replace(lessons, side_out=side_out, parts=parts, serving=serving, conceded=conceded)


def _tried_everywhere(
    cards: Cards, runs: Floats, servers: NDArray[Any], passers: NDArray[Any]
) -> tuple[Floats, Floats]:
    """The mean run in these courts with each player as the server, and with each as the passer in each position."""
    everyone = np.arange(cards.count)[:, None]
    serving = runs[everyone, np.bitwise_count(np.bitwise_or.reduce(cards.aced(everyone, passers), axis=2))]
    aced, conceded = cards.aced(servers, passers), []
    for at in range(POSITIONS):
        others = np.bitwise_or.reduce(np.delete(aced, at, axis=1), axis=1)
        own = np.where(cards.serve_zones[servers, at], cards.aces[servers, everyone], 0)
        conceded.append(runs[servers, np.bitwise_count(others | own)].mean(axis=1))
    return serving.mean(axis=1), np.array(conceded)


def _from_matches(lessons: Lessons, cards: Cards, notes: Notes) -> Lessons:
    promise, length = lessons.promise(cards.target), max(cards.target / 15, 0.2)
    seen = np.column_stack([notes.drafts["side"], notes.hands]).astype(float)
    seen -= seen.mean(axis=0)
    surprise = notes.leads - seen @ np.concatenate([lessons.ratings(cards.target), lessons.prices])
    traits = np.column_stack([cards.traits, _standardised(np.column_stack([promise, lessons.serving]))])
    spread = _PRICE_SPREAD**2 * np.eye(seen.shape[1])
    players = slice(cards.count)
    spread[cards.count :, cards.count :] += _PRICE_SPREAD**2  # All cards may be dearer or cheaper together.
    spread[players, players] = length**2 * (
        _RATING_SPREAD**2 * traits @ traits.T + _OWN_RATING_SPREAD**2 * np.eye(cards.count)
    )
    shift = _shift(spread, seen.T @ seen, seen.T @ surprise, float(surprise.var()) + 1)
    return replace(lessons, surplus=lessons.surplus + shift[players], prices=lessons.prices + shift[cards.count :])


def _shift(spread: Floats, gram: Floats, pull: Floats, noise: float) -> Floats:
    """Bayesian regression: how far the evidence moves coefficients whose prior covariance is `spread`."""
    return np.asarray(np.linalg.solve(spread @ gram + noise * np.eye(len(gram)), spread @ pull), float)


def _coverage(zones: NDArray[Any]) -> Floats:
    """The chance that one of these zones is a good one, if half of all are."""
    return np.asarray(1 - 0.5 ** np.bitwise_count(zones).astype(float))


def _standardised(columns: Floats) -> Floats:
    return np.asarray((columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-3))
