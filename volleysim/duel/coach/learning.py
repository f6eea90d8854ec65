"""The regressions that turn notes into lessons.

The chance of a side-out is `(side_out · shares) × (1 + the receivers' parts − the servers' parts)`, where the shares of
faults and aces are counted from the cards. `side_out` and the parts are regressed on the points. What a player or a
bonus card adds to the final lead is regressed on the matches. Each round's prior is the lesson so far.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from volleysim.core.dice import Stream
from volleysim.duel.coach.lessons import Lessons, Notes
from volleysim.duel.coach.reading import CardFacts, Floats, standardised
from volleysim.duel.roster import POSITIONS

#: How far a lesson is expected to move in one round: with a trait of the cards, and for one card alone.
_PART_SPREAD, _OWN_PART_SPREAD = 0.02, 0.008
_RATING_SPREAD, _OWN_RATING_SPREAD = 0.15, 0.2
_PRICE_SPREAD, _SIDE_OUT_SPREAD = 0.08, 0.1
#: A setter's part is this many times less certain than the others.
_SETTER_SPREAD = 2
#: The parts are fitted one position at a time, this many times over.
_SWEEPS = 2
#: How many of the courts that were seen each player is tried in.
_COURTS = 400
#: The variance of one point's outcome.
_TOSS = 0.25


def first_lessons(cards: CardFacts, prices: Floats) -> Lessons:
    side_out, parts = np.array([0.9, 0.65, 0.0, 0.3]), cards.guessed_parts()
    dice = Stream(0)
    courts = np.array([[dice.below(cards.count) for _ in range(POSITIONS + 1)] for _ in range(_COURTS)])
    serving, conceded = _tried_everywhere(cards, cards.runs(side_out, parts), courts[:, 0], courts[:, 1:])
    return Lessons(side_out, parts, serving, conceded, np.zeros(cards.count), prices)


def learn(lessons: Lessons, cards: CardFacts, notes: Notes) -> Lessons:
    """Move the lessons as far as these notes warrant."""
    learnt = _from_points(lessons, cards, notes.points)
    if cards.drafted:  # Then matches show what the players add, and the promise is only the first guess.
        learnt = replace(learnt, surplus=lessons.surplus + lessons.promise(cards.target) - learnt.promise(cards.target))
    return _from_matches(learnt, cards, notes)


def _from_points(lessons: Lessons, cards: CardFacts, points: NDArray[np.void]) -> Lessons:
    opens = (np.roll(points["side_out"], 1) > 0) | (points["number"] == 1)
    whole = points["courts"].min(axis=(1, 2)) >= 0  # Leave out the points with an injury.
    opens, points = opens[whole], points[whole]
    if not len(points):
        return lessons
    courts = np.ascontiguousarray(points["courts"].transpose(1, 2, 0), np.intp)
    servers, passers = courts[1, 1], courts[0, 1:].T
    aces = np.bitwise_count(np.bitwise_or.reduce(cards.aced(servers, passers), axis=1))
    side_out, parts = _fitted(lessons, cards, courts, cards.shares(servers, aces), points["side_out"])
    openers = np.flatnonzero(opens)
    openers = openers[:: len(openers) // _COURTS + 1] if len(openers) else np.zeros(1, np.intp)
    serving, conceded = _tried_everywhere(cards, cards.runs(side_out, parts), servers[openers], passers[openers])
    return replace(lessons, side_out=side_out, parts=parts, serving=serving, conceded=conceded)


def _fitted(
    lessons: Lessons, cards: CardFacts, courts: NDArray[np.integer], shares: Floats, outcomes: NDArray[np.integer]
) -> tuple[Floats, Floats]:
    """`side_out`, and then `parts` by backfitting. `courts` has the axes of `parts`, with the point for the player."""
    parts, traits = lessons.parts.copy(), cards.traits
    spread = _PART_SPREAD**2 * traits @ traits.T + _OWN_PART_SPREAD**2 * np.eye(cards.count)
    stages = [(serving, place, 1 - 2 * serving) for serving in (0, 1) for place in range(POSITIONS + 1)]
    for serving, place, _ in stages:  # A part is measured from the players that are really used there.
        parts[serving, place] -= parts[serving, place][courts[serving, place]].mean()
    before = parts.copy()
    edge = np.asarray(1 + sum(sign * parts[serving, place][courts[serving, place]] for serving, place, sign in stages))
    scaled = shares * edge[:, None]
    pull = scaled.T @ (outcomes - scaled @ lessons.side_out)
    side_out = lessons.side_out + _shift(_SIDE_OUT_SPREAD**2 * np.eye(len(pull)), scaled.T @ scaled, pull, _TOSS)
    base = (shares @ side_out).clip(0.01)
    weight, surprise = base * base, base * (outcomes - base * edge)
    for serving, place, sign in stages * _SWEEPS:
        players, moved = courts[serving, place], parts[serving, place] - before[serving, place]
        seen = np.bincount(players, weight, cards.count)
        pull = sign * np.bincount(players, surprise, cards.count) + seen * moved
        # The mean belongs to `side_out`, so only differences between the players count here.
        gram, pull = np.diag(seen) - np.outer(seen, seen) / seen.sum(), pull - seen * pull.sum() / seen.sum()
        step = _shift(spread * (1 if place else _SETTER_SPREAD**2), gram, pull, _TOSS) - moved
        step -= seen @ step / seen.sum()
        parts[serving, place] += step
        surprise -= weight * (sign * step)[players]
    return side_out, parts


def _tried_everywhere(
    cards: CardFacts, runs: Floats, servers: NDArray[np.integer], passers: NDArray[np.integer]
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


def _from_matches(lessons: Lessons, cards: CardFacts, notes: Notes) -> Lessons:
    promise, length = lessons.promise(cards.target), max(cards.target / 15, 0.2)
    seen = np.column_stack([notes.drafts["side"], notes.hands]).astype(float)
    seen -= seen.mean(axis=0)
    surprise = notes.leads - seen @ np.concatenate([lessons.ratings(cards.target), lessons.prices])
    traits = np.column_stack([cards.traits, standardised(np.column_stack([promise, lessons.serving]))])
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
