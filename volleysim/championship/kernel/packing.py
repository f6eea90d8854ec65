"""Fills the kernel's tables from the rules' own functions and from two strategies."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.kernel import play as kernel
from volleysim.championship.kernel.carded import CARD, CHANGE, PLACES, Carded
from volleysim.championship.kernel.plain import Plain
from volleysim.championship.match import Words
from volleysim.championship.rolls import ROLLS, Roll, Stage, rolled
from volleysim.championship.tables.numbering import Cases, Hands
from volleysim.championship.tables.strategy import Strategy, Table
from volleysim.core.compiled.records import ALL_ENDED, MAX_STEPS, Records, endless_match
from volleysim.core.dice import Keys
from volleysim.core.tabulation import thresholds

#: Past this size a table for whole exchanges would be no faster than going a roll at a time.
_MAX_PLAIN_TABLE = 1 << 19


class Packed:
    """Two strategies in their seats, ready for the kernel."""

    def __init__(self, cases: Cases, strategies: Sequence[Strategy]) -> None:
        idle = all(strategy.never_plays(cases, seat) for seat, strategy in enumerate(strategies))
        plain = plain_tables(cases) if idle else None
        race = kernel.Race(*cases.race, cases.rules.block == "return", MAX_STEPS)
        self._tables = race, plain, None if plain else carded_tables(cases, strategies)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        row = kernel.play(keys, matches.start, matches.step, records, drama, *self._tables)
        if row != ALL_ENDED:
            raise endless_match(matches[row])


def plain_tables(cases: Cases) -> Plain | None:
    """The tables for matches in which no card is played, if one word and small tables serve an exchange."""
    rules, words = cases.rules, Words.of(cases.rules)
    sides, most = rules.sides, rules.sides * rules.reception_dice
    sizes = sides ** (rules.reception_dice + 1), 2 * most * sides**3
    if words.fresh or words.together < rules.reception_dice or max(sizes) > _MAX_PLAIN_TABLE:
        return None

    # A row for each value after the reception. No ball is above the reception's highest total.
    values = np.arange(-most, most + 1)[:, None]
    endings, going = 8 * values + ROLLS.index("reception"), values > 0
    for roll, faces in zip(ROLLS[2:], np.indices((sides,) * 3).reshape(3, -1) + 1, strict=True):
        values = rolled(roll, values, faces)
        endings, going = np.where(going, 8 * values + ROLLS.index(roll), endings), going & (values > 0)
    totals = _totals(sides, rules.reception_dice)
    served = rolled("reception", rolled("serve", 0, np.arange(1, sides + 1))[:, None], totals).ravel()
    worth = np.zeros(2 * len(served), np.int32)
    worth[len(totals) : 2 * len(totals)], worth[len(served) :] = rolled("reception", 0, totals), served
    return Plain((worth + most) * sides**3, endings.astype(np.int16).ravel(), len(totals), sides**3)


def carded_tables(cases: Cases, strategies: Sequence[Strategy]) -> Carded:
    rules, words = cases.rules, Words.of(cases.rules)
    picks = np.array([strategy.pick_chances(seat) for seat, strategy in enumerate(strategies)])
    # Tables of just the hands that these picks can lead to stay in the processor's cache.
    kept = [_reachable(hands, chances) for hands, chances in zip(cases.hands, picks, strict=True)]
    tables = [strategy.tables[seat].only(kept[seat], kept[1 - seat]) for seat, strategy in enumerate(strategies)]
    places, numbers = [_places(cases, tables[0], strategies[0].noise, 0)], tables[0].rows.ravel()
    if not (
        strategies[0] is strategies[1] and len(set(strategies[0].tables)) == 1 and np.array_equal(kept[0], kept[1])
    ):
        places.append(_places(cases, tables[1], strategies[1].noise, len(numbers)))
        numbers = np.append(numbers, tables[1].rows)
    mixes = np.ones((2, max(len(strategy.mixes) for strategy in strategies), cases.width))
    for seat, strategy in enumerate(strategies):
        mixes[seat, : len(strategy.mixes)] = strategy.thresholds
    noise = np.array([strategy.noise for strategy in strategies])
    spends, openings = zip(*(_hands(cases, tables, kept, seat) for seat in range(2)), strict=True)
    return Carded(
        sides=rules.sides,
        totals=_totals(rules.sides, words.together).astype(np.int32),
        single_dice=rules.reception_dice - words.together,
        black_die=np.array(rules.black_die, np.int32),
        fresh=_bits(words.fresh),
        origins=tuple(cases.origin[Stage(roll)] for roll in ROLLS),
        spans=tuple(cases.top[roll] + 1 for roll in ROLLS),
        cards=_cards(cases),
        points=_points(cases, tables, starts=(0, len(places[0]) * (len(places) - 1))),
        spends=np.concatenate(spends),
        skill_count=len(cases.skills),
        openings=np.array(openings),
        picks=thresholds(picks),
        sure_picks=(int(picks[0].argmax()), int(picks[1].argmax())),
        places=np.concatenate(places),
        numbers=numbers,
        flipping=bool(noise.any() or np.count_nonzero(picks) > 2 or mixes.shape[1] > cases.width),
        noise=noise,
        options=np.concatenate([_options(cases, seat)[kept[seat]] for seat in range(2)]),
        mixes=mixes,
    )


def _reachable(hands: Hands, pick_chances: NDArray[np.float64]) -> NDArray[np.intp]:
    reached = np.zeros(len(hands), bool)
    reached[hands.openings] = pick_chances > 0
    for _ in range(hands.sizes.max()):
        reached[hands.without[reached]] = True
    return np.flatnonzero(reached)


def _places(cases: Cases, table: Table, noise: float, first_number: int) -> NDArray[Any]:
    """For each entry of `row_of`: its row, and the values between which it may play a card."""
    rows = np.zeros(len(table.rows), PLACES)
    rows["row"] = first_number + cases.cell_count * np.arange(len(rows))
    for at, roll in enumerate(ROLLS):
        plays = np.full((len(rows), cases.top[roll] + 1), bool(noise and cases.plays[roll]))
        for stage, origin in cases.origin.items():
            if stage.roll == roll:
                plays |= table.rows[:, origin : cases.cells(stage).stop] > 0
        ever = plays.any(axis=1)
        if roll == "serve":
            rows["on_serve"] = ever
        else:
            lowest, highest = plays.argmax(axis=1), cases.top[roll] - plays[:, ::-1].argmax(axis=1)
            rows["lowest"] |= np.where(ever, lowest.clip(max=255), 255).astype(np.uint32) << 8 * (at - 1)
            rows["highest"] |= np.where(ever, highest.clip(max=255), 0).astype(np.uint32) << 8 * (at - 1)
    return rows[table.row_of.ravel()]


def _cards(cases: Cases) -> NDArray[Any]:
    cards = np.zeros((len(ROLLS), cases.width), CARD)
    for at, roll in enumerate(ROLLS):
        for number, ((_, effect), skill) in enumerate(zip(cases.plays[roll], cases.spent[roll], strict=True), 1):
            cards[at, number] = skill, effect.black_dice, effect.bonus, _bits(effect.skips)
    return cards


def _hands(cases: Cases, tables: Sequence[Table], kept: Sequence[Any], seat: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The changes that spending each card of each hand makes, and those that taking each opening hand makes."""
    hands, first = cases.hands[seat], seat * len(kept[0])
    own_stride, other_stride = tables[seat].row_of.shape[2], tables[1 - seat].row_of.shape[2] > 1

    def change(before: Any, after: Any) -> NDArray[Any]:
        return _changes(
            (first + after) * len(cases.skills), (after - before) * own_stride, (after - before) * other_stride
        )

    left, openings = (np.searchsorted(kept[seat], some) for some in (hands.without[kept[seat]], hands.openings))
    return change(np.arange(len(left))[:, None], left), change(0, openings)


def _points(cases: Cases, tables: Sequence[Table], starts: tuple[int, int]) -> NDArray[Any]:
    """The change that each point makes, and last the one from nothing to the starting score."""
    size, (start, other_start) = cases.score_count, cases.rules.start
    first, second = (np.broadcast_to(table.phases, (size, size)) * table.row_of[0].size for table in tables)
    # Axes: seat, score. Where a seat's part of `row_of` starts at that score.
    places = np.array([first.ravel() + starts[0], second.T.ravel() + starts[1]])
    *scores, receiver = np.indices((size, size, 2), np.int32).reshape(3, -1)
    before = np.ravel_multi_index(scores, (size, size))
    # A point that ends the set leads nowhere, so any score will do for it.
    scored = cases.race.folded(scores[0] + receiver, scores[1] + 1 - receiver)
    after = np.ravel_multi_index(scored, (size, size), mode="clip")
    own, other = (places[seat, after] - places[seat, before] for seat in (receiver, 1 - receiver))
    opening = start * size + other_start
    return np.append(_changes(2 * after, own, other), _changes(np.full(2, 2 * opening), *places[::-1, opening]))


def _options(cases: Cases, seat: int) -> NDArray[np.uint8]:
    options = np.zeros((len(cases.hands[seat]), len(ROLLS), 1 + cases.width), np.uint8)
    for at, roll in enumerate(ROLLS):
        allowed = cases.allowed(seat, roll)
        options[:, at, 0] = allowed.sum(axis=1)
        options[:, at, 1 : 1 + allowed.shape[1]] = np.argsort(~allowed, axis=1, kind="stable")
    return options


def _totals(sides: int, dice: int) -> NDArray[np.int64]:
    """The total of each throw, in the order of `fastdice.split`."""
    return np.indices((sides,) * dice).reshape(dice, -1).sum(axis=0) + dice  # type: ignore[no-any-return]


def _changes(after: NDArray[Any], own: Any, other: Any) -> NDArray[Any]:
    changes = np.zeros(after.shape, CHANGE)
    changes["after"], changes["own"], changes["other"] = after, own, other
    return changes.ravel()


def _bits(rolls: Iterable[Roll]) -> int:
    return sum(1 << ROLLS.index(roll) for roll in rolls)
