"""Fills the kernel's tables from the rules' own functions and from two strategies."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.kernel.carded import CARD, CHANGE, Carded
from volleysim.championship.accelerator.kernel.lanes import ROLL_SHIFT, VALUE_SHIFT
from volleysim.championship.accelerator.kernel.plain import Plain
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.accelerator.tables.strategy import SeatChoices, Strategy
from volleysim.championship.rolls import ROLLS, Roll, Stage, boosted, rolled
from volleysim.championship.rules import Championship
from volleysim.championship.view import plays, pools
from volleysim.compiled.splitmix import WORD_CAPACITY
from volleysim.core.tabulation import thresholds

#: Past this size a table for whole exchanges would be no faster than going a roll at a time.
_MAX_PLAIN_TABLE = 1 << 19
#: The total of dice that are thrown together is looked up in a table of at most this size.
_MAX_THROW = 1 << 16


class Words(NamedTuple):
    """Where an exchange moves to a fresh random word. The kernel needs to know that before any die is thrown.

    Every exchange starts on one, which its serve shares. Under the published rules it needs no other.
    """

    #: The rolls that start on a fresh word, since the last one might have too little left.
    fresh: frozenset[Roll]
    #: How many reception dice share a word. Each further die has its own.
    together: int

    @classmethod
    def of(cls, rules: Championship) -> Words:
        together = max(dice for dice in range(1, rules.reception_dice + 1) if rules.sides**dice <= _MAX_THROW)
        first, second = pools(rules)
        fresh, spent = set(), 1
        for roll in ROLLS:
            black_dice = max((play.effect.black_dice for play in plays(rules, roll, first + second)), default=0)
            outcomes = len(rules.black_die) ** black_dice * rules.sides ** (together if roll == "reception" else 1)
            if spent * outcomes > WORD_CAPACITY:
                fresh.add(roll)
                # A skipped roll starts no word, so each roll that might follow it must start its own.
                spent = 1 if roll == "reception" else WORD_CAPACITY
            spent = rules.sides if roll == "reception" and together < rules.reception_dice else spent * outcomes
        return cls(frozenset(fresh), together)


def packed(cases: Cases, strategies: Sequence[Strategy]) -> tuple[Plain | None, Carded | None]:
    """Two strategies in their seats, ready for the kernel."""
    idle = all(strategy.never_plays(cases, seat) for seat, strategy in enumerate(strategies))
    plain = _plain(cases) if idle else None
    return plain, None if plain else _carded(cases, strategies)


def _plain(cases: Cases) -> Plain | None:
    """The tables for matches in which no card is played, if one word and small tables serve an exchange."""
    rules, words = cases.rules, Words.of(cases.rules)
    sides, most = rules.sides, rules.sides * rules.reception_dice
    sizes = sides ** (rules.reception_dice + 1), 2 * most * sides**3
    if words.fresh or words.together < rules.reception_dice or max(sizes) > _MAX_PLAIN_TABLE:
        return None
    if sizes[0] * sides**3 >> 31:
        return None

    # A row for each value after the reception. No ball is above the reception's highest total.
    values = np.arange(-most, most + 1)[:, None]
    endings, going = values << VALUE_SHIFT | ROLLS.index("reception") << ROLL_SHIFT, values > 0
    for roll, faces in zip(ROLLS[2:], np.indices((sides,) * 3).reshape(3, -1) + 1, strict=True):
        values = rolled(roll, values, faces)
        endings = np.where(going, values << VALUE_SHIFT | ROLLS.index(roll) << ROLL_SHIFT, endings)
        going = going & (values > 0)
    totals = _totals(range(1, sides + 1), rules.reception_dice)
    served = rolled("reception", rolled("serve", 0, np.arange(1, sides + 1))[:, None], totals).ravel()
    worth = np.zeros(2 * len(served), np.int32)
    for values in rolled("reception", 0, totals), served:
        worth[len(values) : 2 * len(values)] = values - np.arange(len(values))
    return Plain((worth + most) * sides**3, endings.astype(np.int32).ravel(), len(totals), sides**3)


def _carded(cases: Cases, strategies: Sequence[Strategy]) -> Carded:
    rules, words = cases.rules, Words.of(cases.rules)
    picks = np.array([strategy.pick_chances(seat) for seat, strategy in enumerate(strategies)])
    # Tables of just the hands that these picks can lead to stay in the processor's cache.
    kept = [np.flatnonzero(hands.reachable(chances)) for hands, chances in zip(cases.hands, picks, strict=True)]
    tables = [strategy.tables[seat].only(kept[seat], kept[1 - seat]) for seat, strategy in enumerate(strategies)]
    shared = strategies[0] is strategies[1] and len(set(strategies[0].tables)) == 1 and np.array_equal(kept[0], kept[1])
    distinct = tables[: 1 if shared else 2]
    choices = [
        table.row_of.ravel() * cases.cell_count + seat * tables[0].rows.size for seat, table in enumerate(distinct)
    ]
    mixes = np.ones((2, max(len(strategy.mixes) for strategy in strategies), cases.width))
    for seat, strategy in enumerate(strategies):
        mixes[seat, : len(strategy.mixes)] = strategy.thresholds
    noise = np.array([strategy.noise for strategy in strategies])
    spends, openings = zip(*(_hands(cases, tables, kept, seat) for seat in range(2)), strict=True)
    (cards, boosts), options = _cards(cases), _options(cases, kept)
    holds = np.concatenate([hands.holds[own] for hands, own in zip(cases.hands, kept, strict=True)])
    return Carded(
        sides=rules.sides,
        totals=_totals(range(1, rules.sides + 1), words.together).astype(np.int32),
        single_dice=rules.reception_dice - words.together,
        fresh=_bits(words.fresh),
        origins=np.array([cases.origin[Stage(roll)] for roll in ROLLS], np.int32),
        spans=np.array([cases.top[roll] + 1 for roll in ROLLS], np.int32),
        cards=cards,
        boosts=boosts,
        points=_points(cases, tables, 0 if shared else len(choices[0])),
        spends=np.concatenate(spends),
        refreshes=cases.refreshes,
        holds=(holds @ 4 ** np.arange(len(cases.skills), dtype=np.int64)).astype(np.uint64),
        strides=np.array([_stride(tables, seat) for seat in range(2)], np.int64),
        openings=np.array(openings),
        picks=thresholds(picks),
        sure_picks=(int(picks[0].argmax()), int(picks[1].argmax())),
        choices=np.concatenate(choices).astype(np.int32),
        numbers=np.concatenate([table.rows for table in distinct], axis=None),
        flipping=bool(noise.any() or np.count_nonzero(picks) > 2 or mixes.shape[1] > cases.width),
        flips_in_play=bool(noise.any() or mixes.shape[1] > cases.width),
        mistakes=np.ceil(noise * 2.0**53).astype(np.uint64),
        option_counts=options.sum(axis=2, dtype=np.int32).ravel(),
        options=np.argsort(~options, axis=2, kind="stable").astype(np.uint8),
        mixes=mixes,
    )


def _cards(cases: Cases) -> tuple[NDArray[Any], NDArray[np.int32]]:
    cards, boosts, start = np.zeros((len(ROLLS), cases.width), CARD), [np.zeros(0)], 0
    for at, roll in enumerate(ROLLS):
        for number, ((_, effect), skill) in enumerate(zip(cases.plays[roll], cases.spent[roll], strict=True), 1):
            boosts.append(boosted(roll, 0, _totals(cases.rules.black_die, effect.black_dice) + effect.bonus))
            cards[at, number] = start, len(boosts[-1]), skill, _bits(effect.skips)
            start += len(boosts[-1])
    return cards, np.concatenate(boosts).astype(np.int32) << VALUE_SHIFT


def _stride(tables: Sequence[SeatChoices], seat: int) -> int:
    """What a step from one of a seat's hands to the next adds to PLACES."""
    own, other = tables[seat].row_of.shape[2], int(tables[1 - seat].row_of.shape[2] > 1)
    return int(own << 32 * seat | other << 32 * (1 - seat))


def _hands(
    cases: Cases, tables: Sequence[SeatChoices], kept: Sequence[Any], seat: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The changes that spending each card of each hand makes, and those that taking each opening hand makes."""
    hands, first, stride = cases.hands[seat], seat * len(kept[0]), _stride(tables, seat)
    left, openings = (np.searchsorted(kept[seat], some) for some in (hands.without[kept[seat]], hands.openings))
    steps = left - np.arange(len(left))[:, None]
    return _changes(first + left, steps * stride), _changes(first + openings, openings * stride)


def _points(cases: Cases, tables: Sequence[SeatChoices], second_start: int) -> NDArray[Any]:
    """The change that each point makes, and last the one from nothing to the starting score."""
    size, (start, other_start) = cases.score_count, cases.rules.start
    first, second = (np.broadcast_to(table.phases, (size, size)) * table.row_of[0].size for table in tables)
    # Axis: score. PLACES with two empty hands.
    places = first.ravel() + (second.T.ravel().astype(np.int64) + second_start << 32)
    *scores, receiver = np.indices((size, size, 2), np.int32).reshape(3, -1)
    before = np.ravel_multi_index(scores, (size, size))
    # A point that ends the set leads nowhere, so any score will do for it.
    scored = cases.race.folded(scores[0] + receiver, scores[1] + 1 - receiver)
    after = np.asarray(np.ravel_multi_index(scored, (size, size), mode="clip"))
    opening = start * size + other_start
    return np.append(
        _changes(2 * after, places[after] - places[before]), _changes(np.full(2, 2 * opening), places[opening])
    )


def _options(cases: Cases, kept: Sequence[Any]) -> NDArray[np.bool_]:
    """Axes: hand (the first seat's, then the second's), roll, number. Whether the hand has that option."""
    options = np.zeros((len(kept[0]) + len(kept[1]), len(ROLLS), cases.width), bool)
    for at, roll in enumerate(ROLLS):
        allowed = np.concatenate([cases.allowed(seat, roll)[kept[seat]] for seat in range(2)])
        options[:, at, : allowed.shape[1]] = allowed
    return options


def _totals(faces: Sequence[int], dice: int) -> NDArray[np.int64]:
    """The total of each throw, in the order of `fastdice.split`."""
    return reduce(np.add.outer, [faces] * dice, np.zeros(1, np.int64)).ravel()


def _changes(after: NDArray[Any], places: Any) -> NDArray[Any]:
    changes = np.zeros(after.shape, CHANGE)
    changes["after"], changes["places"] = after, places
    return changes


def _bits(rolls: Iterable[Roll]) -> int:
    return sum(1 << ROLLS.index(roll) for roll in rolls)
