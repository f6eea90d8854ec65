"""Exchanges with cards, a roll at a time.

Every lane looks its decision up and throws its dice as part of a vector. The few that begin a rally, flip a coin or
play a card are found as a mask, and worked on one by one, with no branch that depends on a die.
"""

from typing import Any, NamedTuple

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
    NUMBER,
    PASS,
    PLACES,
    RECEIVER,
    RECEPTION,
    ROLL_COUNT,
    ROLL_SHIFT,
    SCORE,
    SERVE,
    STREAM,
    VALUE_SHIFT,
)
from volleysim.championship.accelerator.tables.numbering import HOLD, NO_CELL
from volleysim.compiled.fastdice import GAMMA, chance, lowest_bit, mix, next_word, split, substream
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import (
    ONE,
    ZERO,
    Narrow,
    Vector,
    Wide,
    gather,
    lanes_of,
    load,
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
    cards: NDArray[Any]
    #: What cards add to BALL.
    boosts: NDArray[np.int32]
    #: Axis: score plus the seat that receives next. The last pair leads to the starting score.
    points: NDArray[Any]
    #: Axes: hand (the first seat's, then the second's), skill.
    spends: NDArray[Any]
    #: Whether spent cards come back after each rally.
    refreshes: bool
    #: Axis: hand. Two bits for each skill, which are 1 if the hand holds it.
    holds: NDArray[np.uint64]
    #: Axis: seat. What a step from one hand to the next adds to PLACES.
    strides: NDArray[np.int64]
    #: Axes: seat, opening hand. Taking it, as a change from nothing; and the thresholds of the pick.
    openings: NDArray[Any]
    picks: NDArray[np.float64]
    #: By seat, the opening hand that needs no coin.
    sure_picks: tuple[int, int]
    #: Both seats' tables, flattened: where the choices start at each place, and the choices.
    choices: NDArray[np.int32]
    numbers: NDArray[Any]
    #: Whether any coin can make a difference.
    flipping: bool
    #: Axis: seat. The chance of a mistake, out of 2**53.
    mistakes: NDArray[np.uint64]
    #: Axes: hand, roll. How many options there are and, on a third axis, their numbers.
    option_counts: NDArray[np.int32]
    options: NDArray[np.uint8]
    #: Axes: seat, number, option. The thresholds of each mix.
    mixes: NDArray[np.float64]


@inlined
def deal(wide: Wide, narrow: Narrow, carded: Carded, lane: uint64, keys: Keys, match: int) -> None:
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
def take_back(wide: Wide, narrow: Narrow, carded: Carded, lane: uint64) -> uint64:
    """Give both seats their opening hands again. Returns how often each skill was played, in two bits each."""
    played = ZERO
    for seat in range(2):
        dealt, left = uint32(narrow[DEALT + seat, lane]), uint32(narrow[HAND + seat, lane])
        played += carded.holds[dealt] - carded.holds[left]
        wide[PLACES, lane] += uint64((int64(dealt) - int64(left)) * carded.strides[seat])
        narrow[HAND + seat, lane] = dealt
    return played


@inlined
def carded_exchanges(wide: Wide, narrow: Narrow, carded: Carded, live: uint64) -> Vector:
    """One exchange in every lane, with its serve if it has one. Returns BALL at its end."""
    serving = load(narrow, BALL) == 0
    _begin_rallies(wide, narrow, carded, live & lanes_of(serving))
    stream, word = next_word(load(wide, STREAM))
    store(wide, STREAM, stream)
    store(wide, FRACTION, word)
    # Written out, so that LLVM knows each roll.
    _roll(wide, narrow, carded, int64(SERVE), live, serving)
    _roll(wide, narrow, carded, int64(RECEPTION), live, serving)
    _roll(wide, narrow, carded, int64(PASS), live, serving)
    _roll(wide, narrow, carded, int64(ATTACK), live, serving)
    _roll(wide, narrow, carded, int64(BLOCK), live, serving)
    return load(narrow, BALL)


@inlined
def _roll(wide: Wide, narrow: Narrow, carded: Carded, roll: Any, live: uint64, serving: Vector) -> None:
    side, ball = int(not RECEPTION <= roll <= ATTACK), load(narrow, BALL)
    due, second = ball & 1 << roll == 0, load(narrow, RECEIVER) != side
    if carded.fresh >> roll & 1:
        # Without a serve, the reception already has a fresh word.
        store(wide, STREAM, load(wide, STREAM) + where(serving if roll == RECEPTION else due, GAMMA, ZERO))
        store(wide, FRACTION, mix(load(wide, STREAM)))
    cell = carded.origins[roll] + (ball >> VALUE_SHIFT)
    if roll > RECEPTION:
        cell += ((ball & EVERY_ROLL) >> roll + 1) * carded.spans[roll]
    choices = where(second, load(narrow, CHOICES + 1), load(narrow, CHOICES))
    if min(carded.mistakes[0], carded.mistakes[1]) >> uint64(53):  # Both seats always slip, so no table counts.
        store(narrow, NUMBER, HOLD)
    else:
        store(narrow, NUMBER, gather(carded.numbers, where(due, choices + cell, NO_CELL)))
    if carded.mistakes[0] or carded.mistakes[1]:
        _make_mistakes(wide, narrow, carded, roll, side, due, second)
    if carded.mixes.shape[1] > carded.mixes.shape[2]:
        _draw_from_mixes(wide, narrow, carded, side, live)
    _play_cards(wide, narrow, carded, roll, side, live & lanes_of(load(narrow, NUMBER) != HOLD))

    ball, fraction = load(narrow, BALL), load(wide, FRACTION)
    dice, rest = split_all(fraction, len(carded.totals) if roll == RECEPTION else carded.sides)
    store(wide, FRACTION, where(due, rest, fraction))
    value = ball >> VALUE_SHIFT
    if roll == SERVE:
        store(narrow, BALL, where(due, where(value + dice < 0, 0, value + dice + 1) << VALUE_SHIFT, ball))
        return
    value = gather(carded.totals, dice) - value if roll == RECEPTION else value - dice - 1
    for _ in range(carded.single_dice if roll == RECEPTION else 0):
        stream, word = next_word(load(wide, STREAM))
        dice, rest = split_all(word, carded.sides)
        store(wide, STREAM, stream)
        store(wide, FRACTION, rest)
        value += dice + 1
    skips = where(value > 0, ball & EVERY_ROLL, EVERY_ROLL)
    store(narrow, BALL, where(due, value << VALUE_SHIFT | roll << ROLL_SHIFT | skips, ball))


@inlined
def _begin_rallies(wide: Wide, narrow: Narrow, carded: Carded, serving: uint64) -> None:
    """Move both seats on to the new score."""
    while serving:
        lane = lowest_bit(serving)
        serving &= serving - ONE
        point = carded.points[uint32(narrow[SCORE, lane] + narrow[RECEIVER, lane])]
        narrow[SCORE, lane] = point["after"]
        _move(wide, narrow, carded.choices, lane, point["places"])


@inlined
def _play_cards(wide: Wide, narrow: Narrow, carded: Carded, roll: int, side: int, playing: uint64) -> None:
    cards = carded.cards[roll]
    while playing:
        lane = lowest_bit(playing)
        playing &= playing - ONE
        card, hand = cards[uint32(narrow[NUMBER, lane])], uint64(HAND) + uint32(narrow[RECEIVER, lane] ^ side)
        throw, wide[FRACTION, lane] = split(wide[FRACTION, lane], card["throws"])
        narrow[BALL, lane] = narrow[BALL, lane] + carded.boosts[uint64(card["start"]) + throw] | card["skips"]
        spend = carded.spends[uint32(narrow[hand, lane]), card["skill"]]
        narrow[hand, lane] = spend["after"]
        _move(wide, narrow, carded.choices, lane, spend["places"])


@inlined
def _move(wide: Wide, narrow: Narrow, choices: NDArray[np.int32], lane: uint64, distance: int) -> None:
    places = wide[PLACES, lane] = wide[PLACES, lane] + uint64(distance)
    narrow[CHOICES, lane], narrow[CHOICES + 1, lane] = choices[uint32(places)], choices[places >> uint64(32)]


@inlined
def _make_mistakes(
    wide: Wide, narrow: Narrow, carded: Carded, roll: int, side: int, due: Vector, second: Vector
) -> None:
    """A seat that may slip flips a coin whenever it has a choice, and then another for the option that it slips to."""
    rate = where(second, carded.mistakes[1], carded.mistakes[0])
    counts = gather(carded.option_counts, where(second, load(narrow, HAND + 1), load(narrow, HAND)) * ROLL_COUNT + roll)
    asked, firsts, seconds = due & (counts > 1) & (rate > ZERO), load(wide, COINS), load(wide, COINS + 1)
    coins, word = next_word(where(second, seconds, firsts))
    store(wide, COINS, where(asked ^ asked & second, coins, firsts))
    store(wide, COINS + 1, where(asked & second, coins, seconds))
    slipping = lanes_of(asked & (word >> uint64(11) < rate))
    while slipping:
        lane = lowest_bit(slipping)
        slipping &= slipping - ONE
        seat = uint64(narrow[RECEIVER, lane] ^ side)
        hand = uint32(narrow[uint64(HAND) + seat, lane])
        option = split(_flip(wide, lane, seat), carded.option_counts[hand, roll])[0]
        narrow[NUMBER, lane] = carded.options[hand, roll, option]


@inlined
def _draw_from_mixes(wide: Wide, narrow: Narrow, carded: Carded, side: int, live: uint64) -> None:
    mixing = live & lanes_of(load(narrow, NUMBER) >= carded.mixes.shape[2])
    while mixing:
        lane = lowest_bit(mixing)
        mixing &= mixing - ONE
        seat = uint64(narrow[RECEIVER, lane] ^ side)
        narrow[NUMBER, lane] = _draw(carded.mixes[seat, narrow[NUMBER, lane]], chance(_flip(wide, lane, seat)))


@inlined
def _flip(wide: Wide, lane: uint64, seat: uint64) -> uint64:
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
