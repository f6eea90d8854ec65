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

ROLLS = FACES * FACES
#: How far a lesson is expected to move in one round: with a trait of the cards, and for one card alone.
_PART_SPREAD, _OWN_PART_SPREAD = 0.03, 0.015
_RATING_SPREAD, _OWN_RATING_SPREAD, _PRICE_SPREAD = 0.15, 0.15, 0.1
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
    #: The chance of a side-out after a fault, a serve that can be passed, and one that cannot without a card.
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


class Cards:
    """What can be read off the player cards, before any match."""

    def __init__(self, book: Book, count: int) -> None:
        self.target, self.count = int(book["target"]), count
        self.deck, self.draws, self.amounts = (book[field][: book["kinds"]] for field in ("deck", "draws", "amount"))
        self.side_out_draw, self.ouch = int(book["side_out_draw"]), bool(self.deck[OUCH])
        self._totals = book["totals"][:count, :, 1 : FACES + 1].astype(np.int64)
        self._hit_zones, self._set_zones = book["hit_zones"][:count], book["set_zones"][:count, 1 : FACES + 1]
        self.serve_zones = (book["serve_zones"][:count, None] >> np.arange(1, POSITIONS + 1) & 1).astype(bool)
        serves, passes = self._totals[:, None, SERVE, :, None], self._totals[None, :, PASS, None, :]
        #: Axes: server, passer, pair of rolls. By how much the serve is too strong, up to 3.
        margins = np.where(serves == FAULT, 0, (serves - passes).clip(0, 3)).reshape(count, count, ROLLS)
        self.aces = ((margins > 0) << np.arange(ROLLS)).sum(axis=2)
        self.depth = (margins - 1).clip(0).mean(axis=2)
        self.faults = (self._totals[:, SERVE] == FAULT).mean(axis=1)

    @cached_property
    def traits(self) -> Floats:
        """Axes: player, trait. Players with like traits are expected to be worth alike, until matches say otherwise."""
        totals = self._totals
        ranks = [
            np.searchsorted(np.sort(totals[:, skill], axis=None), totals[:, skill]) for skill in (PASS, HIT, BLOCK)
        ]
        beaten = np.array(ranks) / totals[:, 0].size
        zones = 1 - 0.5 ** np.bitwise_count(self._hit_zones).astype(float)
        setting = 1 - 0.5 ** np.bitwise_count(self._set_zones).astype(float)
        columns = [
            *beaten.mean(axis=2),
            *(beaten**2).mean(axis=2),
            beaten[1].mean(axis=1) * zones,
            setting.mean(axis=1),
        ]
        return _standardised(np.column_stack([*columns, self.faults]))

    def shares(self, servers: NDArray[Any], aces: NDArray[Any]) -> Floats:
        """A last axis of three: how much of a serve is faults, passed and aces, for this number of acing rolls."""
        faults, aced = np.broadcast_arrays(self.faults[servers], aces / ROLLS)
        return np.stack([faults, (1 - faults - aced).clip(0), aced], axis=-1)

    def runs(self, side_out: Floats, parts: Floats) -> Floats:
        """Axes: server, number of acing rolls. How many points it serves in a row, as far as a match has room."""
        lost = self.shares(np.arange(self.count)[:, None], np.arange(ROLLS + 1)) @ side_out
        lost = (lost * (1 - parts[1, 1, :, None])).clip(0.01, 1)
        return np.asarray((1 - (1 - lost) ** (self.target / 2 + 1)) / lost)

    def aced(self, servers: NDArray[Any], passers: NDArray[Any]) -> NDArray[np.int64]:
        """The acing rolls, as bits, of servers against the six passers in the last axis."""
        return np.where(self.serve_zones[servers], self.aces[servers[..., None], passers], 0)


def first_lessons(cards: Cards, prices: Floats) -> Lessons:
    """Before any match, only serves and passes tell the players apart."""
    side_out, parts = np.array([0.9, 0.65, 0.2]), np.zeros((2, POSITIONS + 1, cards.count))
    dice = Stream(0)
    courts = np.array([[dice.below(cards.count) for _ in range(POSITIONS + 1)] for _ in range(_COURTS)])
    serving, conceded = _tried_everywhere(cards, cards.runs(side_out, parts), courts[:, 0], courts[:, 1:])
    return Lessons(side_out, parts, serving, conceded, np.zeros(cards.count), prices)


def learn(lessons: Lessons, cards: Cards, notes: Notes, spent_weight: float = 1.0) -> Lessons:
    """Move the lessons as far as these notes warrant."""
    return _from_matches(_from_points(lessons, cards, notes.points, spent_weight), cards, notes)


def _from_points(lessons: Lessons, cards: Cards, points: NDArray[Any], spent_weight: float) -> Lessons:
    drew = np.roll(points["side_out"], 1) * (points["number"] > 1)
    whole = points["courts"].min(axis=(1, 2)) >= 0  # Leave out the points with an injury.
    spent, drew, points = (points["spent"] + cards.side_out_draw * drew)[whole], drew[whole], points[whole]
    if not len(points):
        return lessons
    courts = np.ascontiguousarray(points["courts"].transpose(1, 2, 0), np.intp)
    servers, passers = courts[1, 1], courts[0, 1:].T
    aces = np.bitwise_count(np.bitwise_or.reduce(cards.aced(servers, passers), axis=1))
    # A side-out that was bought with a card is worth less, and one that the server paid to prevent counts in part.
    runs, price = cards.runs(lessons.side_out, lessons.parts), cards.deck @ lessons.prices / max(cards.deck.sum(), 1)
    outcomes = points["side_out"] + spent_weight * (spent - spent.mean()) * price / runs[servers, aces]

    shares, parts, traits = cards.shares(servers, aces), lessons.parts.copy(), cards.traits
    spread = _PART_SPREAD**2 * traits @ traits.T + _OWN_PART_SPREAD**2 * np.eye(cards.count)
    stages = [(serving, place, 1 - 2 * serving) for serving in (0, 1) for place in range(POSITIONS + 1)]
    for serving, place, _ in stages:  # A part is measured from the players that are really used there.
        parts[serving, place] -= parts[serving, place][courts[serving, place]].mean()
    before = parts.copy()
    edge = 1 + sum(sign * parts[serving, place][courts[serving, place]] for serving, place, sign in stages)
    scaled = shares * edge[:, None]
    side_out = lessons.side_out + _shift(
        0.1**2 * np.eye(3), scaled.T @ scaled, scaled.T @ (outcomes - scaled @ lessons.side_out), 0.25
    )
    base = shares @ side_out
    weight, surprise = base * base, base * (outcomes - base * edge)
    for serving, place, sign in stages * _SWEEPS:
        players, moved = courts[serving, place], parts[serving, place] - before[serving, place]
        seen = np.bincount(players, weight, cards.count)
        pull = sign * np.bincount(players, surprise, cards.count) + seen * moved
        # The mean belongs to `side_out`, so only differences between the players count here.
        gram, pull = np.diag(seen) - np.outer(seen, seen) / seen.sum(), pull - seen * pull.sum() / seen.sum()
        step = _shift(spread, gram, pull, 0.25) - moved
        step -= seen @ step / seen.sum()
        parts[serving, place] += step
        surprise -= weight * (sign * step)[players]

    openers = np.flatnonzero(drew | (points["number"] == 1))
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
    surprise = notes.leads - seen @ np.concatenate([promise + lessons.surplus, lessons.prices])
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


def _standardised(columns: Floats) -> Floats:
    return np.asarray((columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-3))
