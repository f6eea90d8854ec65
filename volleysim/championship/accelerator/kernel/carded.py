"""Exchanges with cards, a roll at a time.

Every lane looks its decision up and throws its dice as part of a vector. The few that begin a rally, flip a coin or
play a card are marked, and worked on one by one, with no branch that depends on a die.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint32, uint64
from numpy.typing import NDArray

from volleysim.championship.accelerator.kernel.lanes import (
    ATTACK,
    BALL,
    BLOCK,
    CHOICES,
    COINS,
    DEALT,
    EVERY_ROLL,
    FRACTION,
    HAND,
    INDEX,
    NUMBER,
    OFFSET,
    PASS,
    PLACES,
    RECEIVER,
    RECEPTION,
    ROLL_COUNT,
    ROLL_SHIFT,
    SCORE,
    SERVE,
    SERVING,
    STREAM,
    VALUE_SHIFT,
    end_exchanges,
)
from volleysim.championship.accelerator.tables.numbering import HOLD, NO_CELL
from volleysim.compiled.fastdice import GAMMA, chance, mix, next_word, split, substream
from volleysim.compiled.jit import helper, inlined
from volleysim.compiled.vectors import (
    ONE,
    SIGN,
    ZERO,
    Narrow,
    Number,
    Vector,
    Wide,
    load,
    look_up,
    marked,
    parts,
    split_all,
    store,
    where,
)
from volleysim.core.dice import Keys

#: A point, a pick or a card played: the score or the hand that follows, and what it adds to PLACES.
CHANGE = np.dtype([("after", "i8"), ("places", "i8")])
#: A play. Its run in `boosts` has an entry for each throw of its Black dice.
CARD = np.dtype([("start", "u4"), ("throws", "u2"), ("skill", "u1"), ("skips", "u1")])


class Carded(NamedTuple):
    sides: int
    #: Axis: the reception dice that are thrown together.
    totals: NDArray[np.int32]
    #: Reception dice that have a word each.
    single_dice: int
    #: A bit for each roll that starts on a fresh word.
    fresh: int
    #: Axis: roll. The cell of value 0, and how much further on it is for each pattern of later rolls skipped.
    origins: NDArray[np.int32]
    spans: NDArray[np.int32]
    #: Axes: roll, number.
    cards: NDArray[np.void]
    #: What cards add to BALL.
    boosts: NDArray[np.int32]
    #: Axis: score plus the seat that receives next. The last pair leads to the starting score.
    points: NDArray[np.void]
    #: Axes: hand (the first seat's, then the second's), skill.
    spends: NDArray[np.void]
    #: Whether spent cards come back after each rally.
    refreshes: bool
    #: Axis: hand. Two bits for each skill, which are 1 if the hand holds it.
    holds: NDArray[np.uint64]
    #: Axis: seat. What a step from one hand to the next adds to PLACES.
    strides: NDArray[np.int64]
    #: Axes: seat, opening hand. Taking it, as a change from nothing; and the thresholds of the pick.
    openings: NDArray[np.void]
    picks: NDArray[np.float64]
    #: By seat, the opening hand that needs no coin.
    sure_picks: tuple[int, int]
    #: Both seats' tables, flattened: where the choices start at each place, and the choices.
    choices: NDArray[np.int32]
    numbers: NDArray[np.unsignedinteger]
    #: Whether any coin can make a difference.
    flipping: bool
    #: Whether one can after the pick.
    flips_in_play: bool
    #: Axis: seat. The chance of a mistake, out of 2**53.
    mistakes: NDArray[np.uint64]
    #: Axes, flattened: hand, roll.
    option_counts: NDArray[np.int32]
    #: Axes: hand, roll, option. Its number.
    options: NDArray[np.uint8]
    #: Axes: seat, number, option. The thresholds of each mix.
    mixes: NDArray[np.float64]


@inlined
def deal(wide: Wide, narrow: Narrow, carded: Carded, lane: Number, keys: Keys, match: int) -> None:
    """Give a new match its hands. The second seat receives first."""
    first_pick, second_pick = uint64(carded.sure_picks[0]), uint64(carded.sure_picks[1])
    if carded.flipping:
        wide[COINS, lane] = substream(keys.first_coins, match)
        wide[COINS + 1, lane] = substream(keys.second_coins, match)
        if carded.picks.shape[1] > 1:
            first_pick = _draw(carded.picks[0], chance(_flip(wide, lane, ZERO)))
            second_pick = _draw(carded.picks[1], chance(_flip(wide, lane, ONE)))
    first, second = carded.openings[0, first_pick], carded.openings[1, second_pick]
    narrow[HAND, lane] = narrow[DEALT, lane] = first["after"]
    narrow[HAND + 1, lane] = narrow[DEALT + 1, lane] = second["after"]
    narrow[SCORE, lane], wide[PLACES, lane] = len(carded.points) - 2, first["places"] + second["places"]


@inlined
def take_back(wide: Wide, narrow: Narrow, carded: Carded, lane: Number) -> uint64:
    """Give both seats their opening hands again. Returns how often each skill was played, in two bits each."""
    played = ZERO
    for seat in range(2):
        dealt, left = uint32(narrow[DEALT + seat, lane]), uint32(narrow[HAND + seat, lane])
        played += carded.holds[dealt] - carded.holds[left]
        wide[PLACES, lane] += uint64((int64(dealt) - int64(left)) * carded.strides[seat])
        narrow[HAND + seat, lane] = dealt
    return played


@inlined
def carded_exchanges(wide: Wide, narrow: Narrow, carded: Carded, blocks_return: bool) -> None:
    """One exchange in every lane, with its serve if it has one."""
    for lane in marked(narrow[SERVING], -1):
        point = carded.points[uint32(narrow[SCORE, lane] + narrow[RECEIVER, lane])]
        narrow[SCORE, lane] = point["after"]
        _move(wide, narrow, carded.choices, lane, point["places"])
    for at in parts():
        stream, word = next_word(load(wide, STREAM, at))
        store(wide, STREAM, at, stream)
        store(wide, FRACTION, at, word)
        _ask(narrow, at, carded, int64(SERVE), load(narrow, BALL, at))
    # Written out, so that LLVM knows each roll.
    _roll(wide, narrow, carded, int64(SERVE), blocks_return)
    _roll(wide, narrow, carded, int64(RECEPTION), blocks_return)
    _roll(wide, narrow, carded, int64(PASS), blocks_return)
    _roll(wide, narrow, carded, int64(ATTACK), blocks_return)
    _roll(wide, narrow, carded, int64(BLOCK), blocks_return)


@inlined
def _side(roll: int) -> int:
    """1 for the rolls of the side that is not receiving."""
    return int(not RECEPTION <= roll <= ATTACK)


@inlined
def _ask(narrow: Narrow, at: int, carded: Carded, roll: Number, ball: Vector) -> None:
    """Note where each lane's choice before this roll is to be looked up."""
    cell = carded.origins[roll] + (ball >> VALUE_SHIFT)
    if RECEPTION < roll < BLOCK:
        cell += ((ball & EVERY_ROLL) >> roll + 1) * carded.spans[roll]
    second = load(narrow, RECEIVER, at) != _side(roll)
    choices = where(second, load(narrow, CHOICES + 1, at), load(narrow, CHOICES, at))
    store(narrow, INDEX, at, where(ball & 1 << roll == 0, choices + cell, NO_CELL))


@inlined
def _roll(wide: Wide, narrow: Narrow, carded: Carded, roll: Number, blocks_return: bool) -> None:
    if min(carded.mistakes[0], carded.mistakes[1]) >> uint64(53):  # Both seats always slip, so no table counts.
        narrow[NUMBER] = HOLD
    else:
        look_up(carded.numbers, narrow[INDEX], narrow[NUMBER])
    if carded.fresh >> roll & 1 or carded.flips_in_play:
        _prepare(wide, narrow, carded, roll)
    cards = carded.cards[roll]
    for lane in marked(narrow[NUMBER], ~HOLD):
        card, hand = cards[uint32(narrow[NUMBER, lane])], uint64(HAND) + uint32(narrow[RECEIVER, lane] ^ _side(roll))
        throw, wide[FRACTION, lane] = split(wide[FRACTION, lane], card["throws"])
        narrow[BALL, lane] = narrow[BALL, lane] + carded.boosts[uint64(card["start"]) + throw] | card["skips"]
        spend = carded.spends[uint32(narrow[hand, lane]), card["skill"]]
        narrow[hand, lane] = spend["after"]
        _move(wide, narrow, carded.choices, lane, spend["places"])

    if roll == RECEPTION:
        _receive(wide, narrow, carded)
    for at in parts():
        ball = load(narrow, BALL, at)
        if roll == RECEPTION:
            value = load(narrow, OFFSET, at) - (ball >> VALUE_SHIFT)
        else:
            # A lane that has no roll to make throws a die of one side, which leaves its word as it was.
            die, fraction = split_all(load(wide, FRACTION, at), where(_is_due(narrow, at, roll), carded.sides, 1))
            if roll != BLOCK:
                store(wide, FRACTION, at, fraction)
            value = (ball >> VALUE_SHIFT) + (die + 1 if roll == SERVE else -1 - die)
        if roll == SERVE:
            after = where(value < 0, 0, value) << VALUE_SHIFT
        else:
            after = value << VALUE_SHIFT | roll << ROLL_SHIFT | where(value > 0, ball & EVERY_ROLL, EVERY_ROLL)
        ball = after if roll == RECEPTION else where(_is_due(narrow, at, roll), after, ball)
        if roll == BLOCK:
            end_exchanges(narrow, at, ball, blocks_return)
        else:
            store(narrow, BALL, at, ball)
            _ask(narrow, at, carded, roll + 1, ball)


@inlined
def _is_due(narrow: Narrow, at: int, roll: Number) -> Vector:
    return load(narrow, BALL, at) & 1 << roll == 0


@inlined
def _receive(wide: Wide, narrow: Narrow, carded: Carded) -> None:
    """Leave the total of the reception's dice in OFFSET."""
    for at in parts():
        dice, fraction = split_all(load(wide, FRACTION, at), len(carded.totals))
        store(wide, FRACTION, at, fraction)
        store(narrow, OFFSET, at, dice)
    look_up(carded.totals, narrow[OFFSET], narrow[OFFSET])
    for _ in range(carded.single_dice):
        for at in parts():
            stream, word = next_word(load(wide, STREAM, at))
            die, fraction = split_all(word, carded.sides)
            store(wide, STREAM, at, stream)
            store(wide, FRACTION, at, fraction)
            store(narrow, OFFSET, at, load(narrow, OFFSET, at) + die + 1)


@helper
def _prepare(wide: Wide, narrow: Narrow, carded: Carded, roll: int) -> None:
    """What only some rules and policies need before a roll: a fresh word, and coins."""
    for at in parts() if carded.fresh >> roll & 1 else range(0):
        # Without a serve, the reception already has a fresh word.
        wanted = load(narrow, SERVING, at) != 0 if roll == RECEPTION else _is_due(narrow, at, roll)
        store(wide, STREAM, at, load(wide, STREAM, at) + where(wanted, GAMMA, ZERO))
        store(wide, FRACTION, at, mix(load(wide, STREAM, at)))
    if carded.mistakes[0] or carded.mistakes[1]:
        _make_mistakes(wide, narrow, carded, roll)
    if carded.mixes.shape[1] > carded.mixes.shape[2]:
        for at in parts():
            store(narrow, OFFSET, at, carded.mixes.shape[2] - 1 - load(narrow, NUMBER, at))
        for lane in marked(narrow[OFFSET], SIGN):
            seat = uint64(narrow[RECEIVER, lane] ^ _side(roll))
            narrow[NUMBER, lane] = _draw(carded.mixes[seat, narrow[NUMBER, lane]], chance(_flip(wide, lane, seat)))


@inlined
def _move(wide: Wide, narrow: Narrow, choices: NDArray[np.int32], lane: Number, distance: int) -> None:
    places = wide[PLACES, lane] = wide[PLACES, lane] + uint64(distance)
    narrow[CHOICES, lane], narrow[CHOICES + 1, lane] = choices[uint32(places)], choices[places >> uint64(32)]


@inlined
def _make_mistakes(wide: Wide, narrow: Narrow, carded: Carded, roll: int) -> None:
    """A seat that may slip flips a coin whenever it has a choice, and then another for the option that it slips to."""
    for at in parts():
        second = load(narrow, RECEIVER, at) != _side(roll)
        store(narrow, OFFSET, at, where(second, load(narrow, HAND + 1, at), load(narrow, HAND, at)) * ROLL_COUNT + roll)
    look_up(carded.option_counts, narrow[OFFSET], narrow[OFFSET])
    for at in parts():
        second, firsts, seconds = (
            load(narrow, RECEIVER, at) != _side(roll),
            load(wide, COINS, at),
            load(wide, COINS + 1, at),
        )
        rate = where(second, carded.mistakes[1], carded.mistakes[0])
        asked = _is_due(narrow, at, roll) & (load(narrow, OFFSET, at) > 1) & (rate > ZERO)
        coins, word = next_word(where(second, seconds, firsts))
        store(wide, COINS, at, where(asked ^ asked & second, coins, firsts))
        store(wide, COINS + 1, at, where(asked & second, coins, seconds))
        store(narrow, OFFSET, at, where(asked & (word >> uint64(11) < rate), SIGN, 0))
    for lane in marked(narrow[OFFSET], SIGN):
        seat = uint64(narrow[RECEIVER, lane] ^ _side(roll))
        hand = uint32(narrow[uint64(HAND) + seat, lane])
        option = split(_flip(wide, lane, seat), carded.option_counts[hand * ROLL_COUNT + roll])[0]
        narrow[NUMBER, lane] = carded.options[hand, roll, option]


@inlined
def _flip(wide: Wide, lane: Number, seat: uint64) -> uint64:
    wide[uint64(COINS) + seat, lane], word = next_word(wide[uint64(COINS) + seat, lane])
    return word


@inlined
def _draw(thresholds: NDArray[np.float64], coin: float) -> uint64:
    """The first option whose threshold is above the coin, by a binary search with no branch on it."""
    first, size = ZERO, uint64(len(thresholds))
    while size > ONE:
        half = size >> ONE
        first += half * uint64(thresholds[first + half - ONE] <= coin)
        size -= half
    return first
