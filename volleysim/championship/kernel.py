"""The fast twin of `volleysim.championship.match`. `volleysim.championship.tables` fills what it looks up.

64 matches advance together, one to a lane, a roll at a time. No branch in a hot loop depends on a die: the lanes that
need more work are noted in a mask, which a later loop goes through. Indexes are unsigned, so that Numba adds no
wrap-around checks.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from volleysim.championship.counters import (
    MAYBE_OVER,
    ONE,
    SETTLE_EVERY,
    ZERO,
    Race,
    armed_at,
    is_endless,
    open_record,
    settle,
)
from volleysim.core.fastdice import GAMMA, chance, lowest_bit, mix, next_word, split, substream
from volleysim.core.jit import helper, inlined, kernel
from volleysim.core.lanes import LANES, lanes_with_bits
from volleysim.core.records import ALL_ENDED, Records

Array: TypeAlias = NDArray[Any]

SERVE, RECEPTION, PASS, ATTACK, BLOCK = range(5)
#: A spot is a roll and a value as one number. This one is the start of a rally.
SERVE_SPOT = 0


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


#: A match in progress. `receiver` indexes the seats, `turn` the steps, `score` the scores, and `match` the records.
#: `played` has two bits for each skill.
LANE = _record(
    stream="u8", fraction="u8", counts="u8", armed="u8", match="u8", played="u8", spot="u4", receiver="u4", turn="u4", score="u4"
)
_ANY, _NUMBER = 0xFFFF_FFFF, (1 << 21) - 1
#: One side of a lane. `phase` and the strides index `row_of`. `row` is where its present choices start.
SEAT = _record(
    coins="u8",
    noise="f8",
    row="u4",
    hand="u4",
    phase="u4",
    hand_stride="u4",
    other_stride="u4",
    first_hand="u4",
    first_mix="u8",
)
#: What one roll does from a spot. Where that roll is not due it has one outcome, and leaves the spot as it is.
THROW = _record(after="u4", outcomes="u2", cell="u2")
#: What the end of an exchange does. A turn is who receives and who served, as the first of its steps.
STEP = _record(counts="u8", turn="u2", crosses="u2", spot="u4")
#: The score after a point, and each seat's phase at that score.
SCORE = _record(after="u4", first_phase="u4", second_phase="u4")
#: A card played from a cell: the spot before its Black dice, and which way they move it.
CARD = _record(spot="u4", skill="u1", black_dice="u1", direction="i2")


class Tables(NamedTuple):
    #: Axes: roll, spot.
    throws: Array
    #: Axis: the reception dice that are thrown together.
    totals: Array
    #: Axis: spot. How an exchange that stops there has ended.
    endings: Array
    #: Axis: turn plus ending.
    steps: Array
    opening_turn: int
    #: Axis: score plus the seat that won the point. The last pair leads to the starting score.
    scores: Array
    #: Axes: cell, number.
    cards: Array
    black_die: Array
    #: Axis: roll. Whether it starts on a fresh word.
    fresh: Array
    sides: int
    #: Reception dice that have a word each.
    single_dice: int
    skill_count: int
    first_skill_column: int
    #: Axes: hand, skill.
    without: Array
    #: Axes: hand, roll, and the count of options followed by their numbers.
    options: Array
    #: Both seats' tables, flattened.
    row_of: Array
    numbers: Array
    #: Axes: number, option.
    mixes: Array
    #: Axes: seat, hand. The thresholds of the pick.
    picks: Array
    sure_picks: tuple[int, int]
    #: Whether the pick takes a coin, and whether any coin can make a difference.
    picking: bool
    flipping: bool
    #: Whether a seat makes mistakes, so that every cell needs a second look.
    noisy: bool


@kernel
def play(
    tables: Tables, race: Race, lanes: Array, seats: Array, keys: Any, first: int, step: int, records: Records, drama: bool
) -> int:
    """Play matches `first`, `first + step`, … into `records`. Returns `ALL_ENDED`, or the row of one that did not."""
    marks = np.zeros(LANES, np.uint32)
    # A lane with no match left to play goes on rolling unrecorded, which keeps every loop a fixed length.
    live, free, started, rounds = ZERO, ~ZERO, 0, 0
    while True:
        while free and started < len(records):
            at = lowest_bit(free)
            free, live = free & free - ONE, live | ONE << at
            _start(tables, lanes, seats, at, keys, first + started * step)
            lanes[at]["match"] = started
            lanes[at]["counts"] = lanes[at]["armed"] = armed_at(race, race.first_start, race.second_start, drama)
            open_record(race, records, uint64(started), drama)
            started += 1
        if not live:
            return ALL_ENDED
        _exchange(tables, lanes, seats, live, marks)
        rounds += 1
        due = live & lanes_with_bits(marks, MAYBE_OVER) if rounds % SETTLE_EVERY else live
        while due:
            at = lowest_bit(due)
            due &= due - ONE
            lane = lanes[at]
            row = lane["match"]
            armed = settle(race, records, row, lane["counts"] - lane["armed"], drama)
            if armed:
                lane["counts"] = lane["armed"] = armed
                if is_endless(race, records, row):
                    return int64(row)  # type: ignore[return-value]
            else:
                free, live, played = free | ONE << at, live ^ ONE << at, lane["played"]
                for skill in range(uint64(tables.skill_count)):
                    records[row, uint64(tables.first_skill_column) + skill] = played >> skill + skill & uint64(3)


@inlined
def _start(tables: Tables, lanes: Array, seats: Array, at: uint64, keys: Any, match: int) -> None:
    lane = lanes[at]
    lane["stream"], lane["played"], lane["receiver"] = substream(keys[0], match), 0, at + at + ONE
    lane["spot"], lane["turn"], lane["score"] = SERVE_SPOT, tables.opening_turn, len(tables.scores) - 2
    for side in range(2):
        seat = seats[at + at + uint64(side)]
        seat["hand"] = tables.sure_picks[side]
        if tables.flipping:
            seat["coins"] = substream(keys[1 + side], match)
            if tables.picking:
                seat["hand"] = _draw(tables.picks[side], chance(_flip(seat)))


@helper
def _exchange(tables: Tables, lanes: Array, seats: Array, live: uint64, marks: Array) -> None:
    """One exchange in every lane, with its serve if it has one. Each roll marks who may play a card on the next."""
    for at in range(LANES):
        lane = lanes[at]
        lane["stream"], lane["fraction"] = next_word(lane["stream"])
        marks[at] = lane["spot"]
    serving = live & ~lanes_with_bits(marks, _ANY)
    asked = _begin_rallies(tables, lanes, seats, serving)
    for roll in range(BLOCK + 1):
        if roll > RECEPTION and tables.fresh[roll]:
            _fresh_words(tables, lanes, roll)
        _decide(tables, lanes, seats, roll, asked)
        if roll == SERVE:
            _serve(tables, lanes, seats, serving, marks)
        elif roll == RECEPTION:
            _receive(tables, lanes, seats, marks)
        elif roll < BLOCK:
            _pass_or_attack(tables, lanes, seats, roll, marks)
        else:
            _block(tables, lanes, marks)
        asked = live & lanes_with_bits(marks, _ANY if tables.noisy else _NUMBER)


@inlined
def _begin_rallies(tables: Tables, lanes: Array, seats: Array, serving: uint64) -> uint64:
    """Move the seats on to the new score. Returns the lanes that may play a card on the serve."""
    serve, asked, bits = tables.throws[SERVE, SERVE_SPOT], ZERO, uint64(_ANY if tables.noisy else _NUMBER)
    while serving:
        at = lowest_bit(serving)
        serving &= serving - ONE
        lane, first, second = lanes[at], seats[at + at], seats[at + at + ONE]
        server = lane["receiver"] ^ ONE
        score = tables.scores[lane["score"] + (server & ONE)]
        lane["score"], first["phase"], second["phase"] = score["after"], score["first_phase"], score["second_phase"]
        _find_rows(tables, first, second)
        asked |= uint64(_mark(tables, seats[server], serve) & bits != ZERO) << at
    return asked


@inlined
def _serve(tables: Tables, lanes: Array, seats: Array, serving: uint64, marks: Array) -> None:
    serves, receptions, fresh = tables.throws[SERVE], tables.throws[RECEPTION], tables.fresh[RECEPTION]
    while serving:
        lane = lanes[lowest_bit(serving)]
        serving &= serving - ONE
        die, lane["fraction"] = split(lane["fraction"], tables.sides)
        lane["spot"] = serves[lane["spot"]]["after"] + die
        if fresh:
            lane["stream"], lane["fraction"] = next_word(lane["stream"])
    for at in range(LANES):
        lane = lanes[at]
        marks[at] = _mark(tables, seats[lane["receiver"]], receptions[lane["spot"]])


@inlined
def _receive(tables: Tables, lanes: Array, seats: Array, marks: Array) -> None:
    receptions, passes = tables.throws[RECEPTION], tables.throws[PASS]
    for at in range(LANES):
        lane = lanes[at]
        dice, lane["fraction"] = split(lane["fraction"], len(tables.totals))
        spot = uint64(receptions[lane["spot"]]["after"]) + tables.totals[dice]
        for _ in range(tables.single_dice):
            lane["stream"], word = next_word(lane["stream"])
            die, lane["fraction"] = split(word, tables.sides)
            spot += die + ONE
        lane["spot"], marks[at] = spot, _mark(tables, seats[lane["receiver"]], passes[spot])


@inlined
def _pass_or_attack(tables: Tables, lanes: Array, seats: Array, roll: int, marks: Array) -> None:
    throws, next_throws, blocker = tables.throws[roll], tables.throws[roll + 1], uint64(roll + 1 == BLOCK)
    for at in range(LANES):
        lane = lanes[at]
        throw = throws[lane["spot"]]
        die, lane["fraction"] = split(lane["fraction"], throw["outcomes"])
        spot = throw["after"] - die
        lane["spot"], marks[at] = spot, _mark(tables, seats[lane["receiver"] ^ blocker], next_throws[spot])


@inlined
def _block(tables: Tables, lanes: Array, marks: Array) -> None:
    """Roll the block, and end the exchange. The marks are then the points."""
    blocks = tables.throws[BLOCK]
    for at in range(LANES):
        lane = lanes[at]
        throw = blocks[lane["spot"]]
        spot = throw["after"] - split(lane["fraction"], throw["outcomes"])[0]
        step = tables.steps[lane["turn"] + tables.endings[spot]]
        counts = lane["counts"] + step["counts"]
        lane["counts"], lane["spot"], lane["turn"] = counts, step["spot"], step["turn"]
        lane["receiver"] ^= step["crosses"]
        marks[at] = counts & uint64(MAYBE_OVER)


@inlined
def _fresh_words(tables: Tables, lanes: Array, roll: int) -> None:
    throws = tables.throws[roll]
    for at in range(LANES):
        lane = lanes[at]
        # A lane that sits this roll out keeps its stream. It has no more use for its word, as later rolls start anew.
        lane["stream"] += GAMMA * uint64(throws[lane["spot"]]["outcomes"] > 1)
        lane["fraction"] = mix(lane["stream"])


@inlined
def _decide(tables: Tables, lanes: Array, seats: Array, roll: int, asked: uint64) -> None:
    """Make these lanes' decisions. A card rolls its Black dice and moves the spot."""
    throws, by_other_side = tables.throws[roll], uint64(not RECEPTION <= roll <= ATTACK)
    while asked:
        lane = lanes[lowest_bit(asked)]
        asked &= asked - ONE
        roller = lane["receiver"] ^ by_other_side
        seat, cell = seats[roller], throws[lane["spot"]]["cell"]
        number = uint64(tables.numbers[seat["row"] + cell])
        if tables.flipping:
            number = _flipped(tables, seat, roll, number)
            if number == ZERO:
                continue
        card = tables.cards[cell, number]
        spot = int64(card["spot"])
        for _ in range(card["black_dice"]):
            face, lane["fraction"] = split(lane["fraction"], len(tables.black_die))
            spot += card["direction"] * tables.black_die[face]
        lane["spot"] = spot
        lane["played"] += ONE << uint64(2 * card["skill"])
        seat["hand"] = tables.without[seat["first_hand"] + seat["hand"], card["skill"]]
        _find_rows(tables, seat, seats[roller ^ ONE])


@inlined
def _flipped(tables: Tables, seat: Any, roll: int, number: uint64) -> uint64:
    """The option that a table's `number` comes to, after mistakes and mixes."""
    hand = seat["first_hand"] + seat["hand"]
    count = tables.options[hand, uint64(roll), 0]
    if seat["noise"] > 0 and count > 1 and chance(_flip(seat)) < seat["noise"]:
        return uint64(tables.options[hand, uint64(roll), ONE + split(_flip(seat), count)[0]])
    if number >= uint64(tables.mixes.shape[1]):
        return _draw(tables.mixes[seat["first_mix"] + number], chance(_flip(seat)))
    return number


@inlined
def _mark(tables: Tables, seat: Any, throw: Any) -> uint64:
    return uint64(tables.numbers[seat["row"] + throw["cell"]]) | uint64(throw["cell"]) << uint64(21)


@inlined
def _find_rows(tables: Tables, one: Any, other: Any) -> None:
    hand, other_hand = one["hand"], other["hand"]
    one["row"] = tables.row_of[one["phase"] + hand * one["hand_stride"] + other_hand * one["other_stride"]]
    other["row"] = tables.row_of[other["phase"] + other_hand * other["hand_stride"] + hand * other["other_stride"]]


@inlined
def _flip(seat: Any) -> uint64:
    seat["coins"], word = next_word(seat["coins"])
    return word


@inlined
def _draw(thresholds: Array, coin: float) -> uint64:
    """The first option whose threshold is above the coin, by a binary search with no branch on it."""
    first, size = ZERO, uint64(len(thresholds))
    while size > ONE:
        half = size >> ONE
        first += half * uint64(thresholds[first + half - ONE] <= coin)
        size -= half
    return first


