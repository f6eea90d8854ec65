"""Exchanges with cards, a roll at a time.

No branch in a loop over all lanes depends on a die. The few lanes that serve or play a card are found as a mask, and
worked on one by one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import int32, uint32, uint64
from numpy.typing import NDArray

from volleysim.championship.kernel.lanes import (
    ATTACK,
    BLOCK,
    COINS,
    DICE,
    ENDING,
    ENTRY,
    EVERY_ROLL,
    FRACTION,
    HAND,
    HIGHEST,
    LOWEST,
    ONE,
    PASS,
    PLACE,
    PLAYED,
    RECEIVER,
    RECEPTION,
    SCORE,
    SERVE,
    SKIPS,
    STREAM,
    VALUE,
    ZERO,
    Narrow,
    Wide,
)
from volleysim.core.compiled.fastdice import (
    GAMMA,
    chance,
    lowest_bit,
    mix,
    next_word,
    split,
    split_in_halves,
    substream,
)
from volleysim.core.compiled.jit import inlined
from volleysim.core.compiled.lanes import LANES, lanes_with_bits
from volleysim.core.dice import Keys

#: A point or a card played: the score or the hand that follows, and how far two sides' places move. For a point those
#: are the receiver's and the other side's; for a card, its player's and the other side's.
CHANGE = np.dtype([("after", "i4"), ("own", "i4"), ("other", "i4")])
#: What a side does at one score with two given hands: where its choices start, and when it may play a card.
PLACES = np.dtype([("row", "u4"), ("on_serve", "u4"), ("lowest", "u4"), ("highest", "u4")])
CARD = np.dtype([("skill", "u1"), ("black_dice", "u1"), ("bonus", "i1"), ("skips", "u1")])


class Carded(NamedTuple):
    sides: int
    #: Axis: the reception dice that are thrown together.
    totals: NDArray[np.int32]
    #: Reception dice that have a word each.
    single_dice: int
    black_die: NDArray[np.int32]
    #: A bit for each roll that starts on a fresh word.
    fresh: int
    #: By roll: the cell of value 0, and how much further on it is for each pattern of later rolls skipped.
    origins: tuple[int, ...]
    spans: tuple[int, ...]
    #: Axes: roll, number.
    cards: NDArray[Any]
    #: Axis: score plus the seat that receives next. The last pair leads to the starting score.
    points: NDArray[Any]
    #: Axes, flattened: hand (the first seat's, then the second's) and skill. A hand is known by its first entry.
    spends: NDArray[Any]
    skill_count: int
    #: Axes: seat, opening hand. Taking it, as a change from nothing; and the thresholds of the pick.
    openings: NDArray[Any]
    picks: NDArray[np.float64]
    #: By seat, the opening hand that needs no coin.
    sure_picks: tuple[int, int]
    #: Both seats' tables, flattened.
    places: NDArray[Any]
    numbers: NDArray[Any]
    #: Whether any coin can make a difference.
    flipping: bool
    #: Axis: seat.
    noise: NDArray[np.float64]
    #: Axes: hand, roll, and the count of options followed by their numbers.
    options: NDArray[np.uint8]
    #: Axes: seat, number, option. The thresholds of each mix.
    mixes: NDArray[np.float64]


@inlined
def deal(wide: Wide, narrow: Narrow, carded: Carded, lane: uint64, keys: Keys, match: int) -> None:
    """Give a new match its hands. The second seat receives first."""
    first_pick, second_pick = uint64(carded.sure_picks[0]), uint64(carded.sure_picks[1])
    if carded.flipping:
        wide[COINS, lane], wide[COINS + 1, lane] = (
            substream(keys.first_coins, match),
            substream(keys.second_coins, match),
        )
        if carded.picks.shape[1] > 1:
            first_pick = _draw(carded.picks[0], chance(_flip(wide, lane, ZERO)))
            second_pick = _draw(carded.picks[1], chance(_flip(wide, lane, ONE)))
    first, second = carded.openings[0, first_pick], carded.openings[1, second_pick]
    narrow[HAND, lane], narrow[PLACE, lane] = second["after"], second["own"] + first["other"]
    narrow[HAND + 1, lane], narrow[PLACE + 1, lane] = first["after"], first["own"] + second["other"]
    narrow[SCORE, lane], wide[PLAYED, lane] = len(carded.points) - 2, 0


@inlined
def carded_exchanges(wide: Wide, narrow: Narrow, bits: NDArray[np.uint32], carded: Carded, live: uint64) -> None:
    """One exchange in every lane, with its serve if it has one. `bits` is `narrow`, read as unsigned."""
    _fresh_words(wide, narrow, RECEPTION)
    serving = live & ~lanes_with_bits(bits[SKIPS], 1 << SERVE)
    _decide(wide, narrow, carded, SERVE, _begin_rallies(narrow, carded, serving))
    _serve(wide, narrow, carded, serving)
    _decide(wide, narrow, carded, RECEPTION, live & _may_play(narrow, bits, RECEPTION))
    _receive(wide, narrow, carded)
    # Written out, so that LLVM knows each roll.
    _later_roll(wide, narrow, bits, carded, PASS, live)
    _later_roll(wide, narrow, bits, carded, ATTACK, live)
    _later_roll(wide, narrow, bits, carded, BLOCK, live)
    _change_sides(narrow)


@inlined
def _begin_rallies(narrow: Narrow, carded: Carded, serving: uint64) -> uint64:
    """Move both sides on to the new score. Returns the lanes that may play a card on the serve."""
    asked = ZERO
    while serving:
        lane = lowest_bit(serving)
        serving &= serving - ONE
        point = carded.points[uint32(narrow[SCORE, lane] + narrow[RECEIVER, lane])]
        narrow[SCORE, lane] = point["after"]
        _move(narrow, carded, lane, ZERO, point["own"])
        asked |= uint64(_move(narrow, carded, lane, ONE, point["other"])["on_serve"]) << lane
    return asked


@inlined
def _move(narrow: Narrow, carded: Carded, lane: uint64, side: uint64, distance: Any) -> Any:
    at = narrow[uint64(PLACE) + side, lane] = int32(narrow[uint64(PLACE) + side, lane] + distance)
    place = carded.places[uint32(at)]
    narrow[uint64(LOWEST) + side, lane] = int32(place["lowest"])
    narrow[uint64(HIGHEST) + side, lane] = int32(place["highest"])
    return place


@inlined
def _may_play(narrow: Narrow, bits: NDArray[np.uint32], roll: int) -> uint64:
    """The lanes that make this roll with a value between the lowest and the highest on which its roller plays cards."""
    side, byte = _side(roll), 8 * (roll - RECEPTION)
    for lane in range(LANES):
        value = int32(min(narrow[VALUE, lane], int32(255)))
        lowest, highest = (
            narrow[uint64(LOWEST) + side, lane] >> byte & 255,
            narrow[uint64(HIGHEST) + side, lane] >> byte & 255,
        )
        narrow[ENTRY, lane] = value - lowest | highest - value | narrow[SKIPS, lane] << 31 - roll
    return ~lanes_with_bits(bits[ENTRY], 1 << 31)


@inlined
def _decide(wide: Wide, narrow: Narrow, carded: Carded, roll: int, asked: uint64) -> None:
    """Make these lanes' decisions, and play their cards."""
    side, cards, origin, span = _side(roll), carded.cards[roll], carded.origins[roll], carded.spans[roll]
    direction = -1 if roll in (RECEPTION, BLOCK) else 1
    while asked:
        lane = lowest_bit(asked)
        asked &= asked - ONE
        row = carded.places[uint32(narrow[uint64(PLACE) + side, lane])]["row"]
        cell = origin + narrow[VALUE, lane] + (narrow[SKIPS, lane] >> roll + 1) * span
        number = uint64(carded.numbers[uint64(row) + uint64(cell)])
        if carded.flipping:
            number = _flipped(wide, narrow, carded, lane, roll, number)
        if number == ZERO:
            continue
        card = cards[number]
        boost = int32(card["bonus"])
        for _ in range(card["black_dice"]):
            face, wide[FRACTION, lane] = split(wide[FRACTION, lane], len(carded.black_die))
            boost = int32(boost + carded.black_die[face])
        narrow[VALUE, lane] += int32(direction * boost)
        narrow[SKIPS, lane] |= card["skips"]
        wide[PLAYED, lane] += ONE << uint64(2 * card["skill"] & 63)
        spend = carded.spends[uint32(narrow[uint64(HAND) + side, lane] + card["skill"])]
        narrow[uint64(HAND) + side, lane] = spend["after"]
        _move(narrow, carded, lane, side, spend["own"])
        _move(narrow, carded, lane, side ^ ONE, spend["other"])


@inlined
def _flipped(wide: Wide, narrow: Narrow, carded: Carded, lane: uint64, roll: int, number: uint64) -> uint64:
    """The option that a table's `number` comes to, after mistakes and mixes."""
    seat = uint64(narrow[RECEIVER, lane]) ^ _side(roll)
    if carded.noise[seat]:
        hand = uint32(narrow[uint64(HAND) + _side(roll), lane]) // uint32(carded.skill_count)
        options = carded.options[hand, uint64(roll)]
        if options[0] > 1 and chance(_flip(wide, lane, seat)) < carded.noise[seat]:
            return uint64(options[ONE + split(_flip(wide, lane, seat), options[0])[0]])
    if number >= uint64(carded.mixes.shape[2]):
        return _draw(carded.mixes[seat, number], chance(_flip(wide, lane, seat)))
    return number


@inlined
def _serve(wide: Wide, narrow: Narrow, carded: Carded, serving: uint64) -> None:
    while serving:
        lane = lowest_bit(serving)
        serving &= serving - ONE
        die, wide[FRACTION, lane] = split(wide[FRACTION, lane], carded.sides)
        narrow[VALUE, lane] = max(narrow[VALUE, lane] + int32(die) + 1, 0)
        if carded.fresh >> RECEPTION & 1:
            wide[STREAM, lane], wide[FRACTION, lane] = next_word(wide[STREAM, lane])


@inlined
def _receive(wide: Wide, narrow: Narrow, carded: Carded) -> None:
    for lane in range(LANES):
        dice, wide[FRACTION, lane] = split(wide[FRACTION, lane], len(carded.totals))
        narrow[DICE, lane] = carded.totals[dice]
    for _ in range(carded.single_dice):
        _fresh_words(wide, narrow, RECEPTION)
        for lane in range(LANES):
            die, wide[FRACTION, lane] = split(wide[FRACTION, lane], carded.sides)
            narrow[DICE, lane] += int32(die + ONE)
    for lane in range(LANES):
        value = int32(narrow[DICE, lane] - narrow[VALUE, lane])
        narrow[VALUE, lane], narrow[ENDING, lane] = value, 8 * value + RECEPTION
        narrow[SKIPS, lane] |= int32(EVERY_ROLL if value <= 0 else 0)


@inlined
def _later_roll(wide: Wide, narrow: Narrow, bits: NDArray[np.uint32], carded: Carded, roll: int, live: uint64) -> None:
    """A pass, an attack or a block. A lane that sits it out throws a die with one side, which leaves its word whole."""
    if carded.fresh >> roll & 1:
        _fresh_words(wide, narrow, roll)
    _decide(wide, narrow, carded, roll, live & _may_play(narrow, bits, roll))
    for lane in range(LANES):
        narrow[DICE, lane] = 1 + (carded.sides - 1 & (narrow[SKIPS, lane] >> roll & 1) - 1)
    for lane in range(LANES):
        narrow[DICE, lane], wide[FRACTION, lane] = split_in_halves(wide[FRACTION, lane], uint32(narrow[DICE, lane]))
    for lane in range(LANES):
        due = int32((narrow[SKIPS, lane] >> roll & 1) - 1)
        value = int32(narrow[VALUE, lane] - narrow[DICE, lane] + due)
        narrow[ENDING, lane] ^= int32((narrow[ENDING, lane] ^ 8 * value + roll) & due)
        narrow[VALUE, lane] = value
        narrow[SKIPS, lane] |= int32(value - 1) >> 31 & EVERY_ROLL


@inlined
def _change_sides(narrow: Narrow) -> None:
    """Where the ball went over, the other side becomes the receiver."""
    for row in HAND, PLACE, LOWEST, HIGHEST:
        for lane in range(LANES):
            swap = int32((narrow[row, lane] ^ narrow[row + 1, lane]) & -int32(narrow[ENDING, lane] >= 8))
            narrow[row, lane] ^= swap
            narrow[row + 1, lane] ^= swap


@inlined
def _fresh_words(wide: Wide, narrow: Narrow, roll: int) -> None:
    """A lane that sits the roll out keeps its stream. It has no more use for its word, as later rolls start anew."""
    for lane in range(LANES):
        wide[STREAM, lane] += GAMMA if roll == RECEPTION or not narrow[SKIPS, lane] >> roll & 1 else ZERO
        wide[FRACTION, lane] = mix(wide[STREAM, lane])


@inlined
def _side(roll: int) -> uint64:
    """0 for the receiver's rolls, and 1 for the other side's."""
    return uint64(not RECEPTION <= roll <= ATTACK)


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
