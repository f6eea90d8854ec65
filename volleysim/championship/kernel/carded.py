"""Exchanges with cards, a roll at a time.

Every lane looks its decision up and throws its dice as part of a vector. The few that begin a rally, flip a coin or
play a card are found as a mask, and worked on one by one with no branch that depends on a die.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from volleysim.championship.kernel.lanes import (
    ATTACK,
    CHOICES,
    COINS,
    DEALT,
    EVERY_ROLL,
    FRACTION,
    HAND,
    NUMBER,
    PLACE,
    PLAYED,
    RECEIVER,
    RECEPTION,
    ROLL_COUNT,
    SCORE,
    SERVE,
    SKIPS,
    STREAM,
    VALUE,
)
from volleysim.championship.tables.numbering import HOLD, NO_CELL
from volleysim.core.compiled.fastdice import GAMMA, chance, lowest_bit, mix, next_word, split, substream
from volleysim.core.compiled.jit import inlined
from volleysim.core.compiled.vectors import (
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

#: A point or a card played: the score or the hand that follows, and how far two sides' places move. For a point those
#: are the receiver's and the other side's; for a card, its player's and the other side's.
CHANGE = np.dtype([("after", "i4"), ("own", "i4"), ("other", "i4")])
#: A play: what it adds to PLAYED, and its run in `boosts`, which has an entry for each throw of its Black dice.
CARD = np.dtype([("played", "u8"), ("start", "u4"), ("throws", "u2"), ("skill", "u1"), ("skips", "u1")])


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
    #: What cards add to the value.
    boosts: NDArray[np.int8]
    #: Axis: score plus the seat that receives next. The last pair leads to the starting score.
    points: NDArray[Any]
    #: Axes: hand (the first seat's, then the second's), skill.
    spends: NDArray[Any]
    #: Whether spent cards come back after each rally.
    refreshes: bool
    #: Axes: seat, whose place. How far a step from one hand to the next moves the seat's own place, and the other's.
    strides: NDArray[np.int32]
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
    narrow[HAND, lane], narrow[PLACE, lane] = second["after"], second["own"] + first["other"]
    narrow[HAND + 1, lane], narrow[PLACE + 1, lane] = first["after"], first["own"] + second["other"]
    narrow[DEALT, lane], narrow[DEALT + 1, lane] = first["after"], second["after"]
    narrow[SCORE, lane], wide[PLAYED, lane] = len(carded.points) - 2, 0


@inlined
def refresh(narrow: Narrow, carded: Carded, lane: uint64) -> None:
    """Between two rallies, give both sides back the cards that they spent."""
    for side in range(2):
        seat = narrow[RECEIVER, lane] ^ side
        steps = narrow[DEALT + seat, lane] - narrow[HAND + side, lane]
        narrow[HAND + side, lane] += steps
        narrow[PLACE + side, lane] += steps * carded.strides[seat, 0]
        narrow[PLACE + 1 - side, lane] += steps * carded.strides[seat, 1]


@inlined
def carded_exchanges(wide: Wide, narrow: Narrow, carded: Carded, live: uint64) -> Vector:
    """One exchange in every lane, with its serve if it has one. Returns the endings."""
    ending = load(narrow, SKIPS)  # Any vector will do, since every lane makes a reception.
    serving = ending == 0
    _begin_rallies(narrow, carded, live & lanes_of(serving))
    stream, fraction = next_word(load(wide, STREAM))
    store(wide, FRACTION, fraction)
    for roll in range(ROLL_COUNT):
        side, skips = uint64(not RECEPTION <= roll <= ATTACK), load(narrow, SKIPS)
        due = skips & 1 << roll == 0
        if carded.fresh >> roll & 1:
            # Without a serve, the reception already has a fresh word.
            stream = where(serving if roll == RECEPTION else due, stream + GAMMA, stream)
            store(wide, FRACTION, mix(stream))
        cell = carded.origins[roll] + load(narrow, VALUE) + (skips >> roll + 1) * carded.spans[roll]
        store(narrow, NUMBER, gather(carded.numbers, load(narrow, CHOICES + int(side)) + where(due, cell, NO_CELL)))
        if carded.mistakes[0] or carded.mistakes[1]:
            _make_mistakes(wide, narrow, carded, roll, side, due)
        if carded.mixes.shape[1] > carded.mixes.shape[2]:
            _draw_from_mixes(wide, narrow, carded, side, live)
        _play_cards(wide, narrow, carded, roll, side, live & lanes_of(load(narrow, NUMBER) != HOLD))

        value, fraction = load(narrow, VALUE), load(wide, FRACTION)
        dice, rest = split_all(fraction, len(carded.totals) if roll == RECEPTION else carded.sides)
        if roll == SERVE:
            after = where(value + dice < 0, 0, value + dice + 1)
        elif roll == RECEPTION:
            after = gather(carded.totals, dice) - value
            for _ in range(carded.single_dice):
                stream, word = next_word(stream)
                dice, rest = split_all(word, carded.sides)
                after += dice + 1
        else:
            after = value - dice - 1
        store(wide, FRACTION, where(due, rest, fraction))
        store(narrow, VALUE, where(due, after, value))
        if roll != SERVE:
            ending = where(due, 8 * after + roll, ending)
            store(narrow, SKIPS, where(due & (after <= 0), EVERY_ROLL, load(narrow, SKIPS)))
    store(wide, STREAM, stream)

    # Where the ball went over, the other side becomes the receiver.
    for row in range(HAND, CHOICES + 1, 2):
        own, other = load(narrow, row), load(narrow, row + 1)
        store(narrow, row, where(ending >= 8, other, own))
        store(narrow, row + 1, where(ending >= 8, own, other))
    return ending


@inlined
def _begin_rallies(narrow: Narrow, carded: Carded, serving: uint64) -> None:
    """Move both sides on to the new score."""
    while serving:
        lane = lowest_bit(serving)
        serving &= serving - ONE
        point = carded.points[uint32(narrow[SCORE, lane] + narrow[RECEIVER, lane])]
        narrow[SCORE, lane] = point["after"]
        _move(narrow, carded.choices, lane, ZERO, point)


@inlined
def _play_cards(wide: Wide, narrow: Narrow, carded: Carded, roll: int, side: uint64, playing: uint64) -> None:
    cards = carded.cards[roll]
    while playing:
        lane = lowest_bit(playing)
        playing &= playing - ONE
        card = cards[uint32(narrow[NUMBER, lane])]
        throw, wide[FRACTION, lane] = split(wide[FRACTION, lane], card["throws"])
        narrow[VALUE, lane] += carded.boosts[uint64(card["start"]) + throw]
        narrow[SKIPS, lane] |= card["skips"]
        wide[PLAYED, lane] += card["played"]
        spend = carded.spends[uint32(narrow[uint64(HAND) + side, lane]), card["skill"]]
        narrow[uint64(HAND) + side, lane] = spend["after"]
        _move(narrow, carded.choices, lane, side, spend)


@inlined
def _move(narrow: Narrow, choices: NDArray[np.int32], lane: uint64, side: uint64, change: Any) -> None:
    own, other = side + uint64(PLACE), (side ^ ONE) + uint64(PLACE)
    place, other_place = uint32(narrow[own, lane] + change["own"]), uint32(narrow[other, lane] + change["other"])
    narrow[own, lane], narrow[own + uint64(CHOICES - PLACE), lane] = place, choices[place]
    narrow[other, lane], narrow[other + uint64(CHOICES - PLACE), lane] = other_place, choices[other_place]


@inlined
def _make_mistakes(wide: Wide, narrow: Narrow, carded: Carded, roll: int, side: uint64, due: Vector) -> None:
    """A side that may slip flips a coin whenever it has a choice, and then another for the option that it slips to."""
    second = load(narrow, RECEIVER) != side
    rate = where(second, carded.mistakes[1], carded.mistakes[0])
    counts = gather(carded.option_counts, load(narrow, HAND + int(side)) * ROLL_COUNT + roll)
    asked, firsts, seconds = due & (counts > 1) & (rate > ZERO), load(wide, COINS), load(wide, COINS + 1)
    coins, word = next_word(where(second, seconds, firsts))
    store(wide, COINS, where(asked ^ asked & second, coins, firsts))
    store(wide, COINS + 1, where(asked & second, coins, seconds))
    slipping = lanes_of(asked & (word >> uint64(11) < rate))
    while slipping:
        lane = lowest_bit(slipping)
        slipping &= slipping - ONE
        hand, word_of_lane = (
            uint32(narrow[uint64(HAND) + side, lane]),
            _flip(wide, lane, uint64(narrow[RECEIVER, lane]) ^ side),
        )
        narrow[NUMBER, lane] = carded.options[hand, roll, split(word_of_lane, carded.option_counts[hand, roll])[0]]


@inlined
def _draw_from_mixes(wide: Wide, narrow: Narrow, carded: Carded, side: uint64, live: uint64) -> None:
    mixing = live & lanes_of(load(narrow, NUMBER) >= carded.mixes.shape[2])
    while mixing:
        lane = lowest_bit(mixing)
        mixing &= mixing - ONE
        seat = uint64(narrow[RECEIVER, lane]) ^ side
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
