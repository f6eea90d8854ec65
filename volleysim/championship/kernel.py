"""The fast twins of `volleysim.championship.match`. `volleysim.championship.tables` fills what they look up.

Many matches advance together, one to a lane, an exchange at a time. No branch in a hot loop depends on a die: lanes
that need more work are written to a list, which a later loop goes through. Indexes are unsigned, so that Numba adds
no wrap-around checks.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from volleysim.core.fastdice import GAMMA, chance, mix, next_word, split, substream
from volleysim.core.jit import helper, inlined, kernel
from volleysim.core.records import (
    ALL_ENDED,
    EVENTS,
    FIRST_SCORE,
    LENGTH,
    SECOND_SCORE,
    Records,
    close_drama,
    note_score,
)

Array: TypeAlias = NDArray[Any]

LANES = 256
SERVE, RECEPTION, PASS, ATTACK, BLOCK = range(5)
ZERO, ONE = uint64(0), uint64(1)

#: A lane's `counts` is eight one-byte counters: each seat's points, then the first six events. When a top bit is set
#: the lane is settled into its record. The points start high, so that this happens as soon as the set might be over.
COUNTED_EVENTS = 6
_TOP_BITS, _TOP = uint64(0x8080808080808080), 128
_EXCHANGES = EVENTS + 4

#: A spot is a roll and a value as one number. This one is the start of a rally.
SERVE_SPOT = 0


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


#: A match in progress. `receiver` indexes the seats, `turn` the steps, `score` the scores, and `match` the records.
LANE = _record(
    stream="u8", fraction="u8", counts="u8", armed="u8", spot="u4", receiver="u4", turn="u4", score="u4", match="u8"
)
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
#: The same without cards. It sets up the next exchange: the dice up to its reception, and the row for its ball.
PLAIN_STEP = _record(counts="u8", turn="u4", outcomes="u4", first_total="u8", ball="u8")
#: The score after a point, and each seat's phase at that score.
SCORE = _record(after="u4", first_phase="u4", second_phase="u4")
#: A card played from a cell: the spot before its Black dice, and which way they move it.
CARD = _record(spot="u4", skill="u1", black_dice="u1", direction="i2")


class Race(NamedTuple):
    """What ends a match."""

    target: int
    win_by: int
    first_start: int
    second_start: int
    most_exchanges: int


class PlainTables(NamedTuple):
    #: Axis: turn plus ending.
    steps: Array
    #: The step before a match's first exchange.
    opening: int
    #: Axis: a reception's dice, and from there on a serve's die with them. Their total, as a row of `endings`.
    totals: Array
    #: Axes, flattened: the value after the reception, and the three dice of the pass, attack and block.
    endings: Array
    last_outcomes: int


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
    #: Whether the pick takes a coin, and whether any coin can make a difference.
    picking: bool
    flipping: bool
    #: All ones if a seat makes mistakes, so that every cell needs a second look.
    noisy: int


@kernel
def play_plain(
    tables: PlainTables, race: Race, key: uint64, first_match: int, stride: int, records: Records, drama: bool
) -> int:
    """Play matches in which no card is played. Returns `ALL_ENDED`, or the row of one that did not."""
    streams, words, counts = np.empty(LANES, uint64), np.empty(LANES, uint64), np.empty(LANES, uint64)
    armed, matches = np.empty(LANES, uint64), np.empty(LANES, uint64)
    steps, due = np.empty(LANES, np.uint32), np.empty(LANES, np.uint32)
    live = started = min(LANES, len(records))
    opening = _armed(race, race.first_start, race.second_start, drama)
    for lane in range(live):
        streams[lane], matches[lane] = substream(key, first_match + lane * stride), lane
        steps[lane], counts[lane], armed[lane] = tables.opening, opening, opening
        _open(race, records, lane, drama)
    while live:
        # Kept apart from the look-ups, so that LLVM can vectorise it.
        for lane in range(live):
            streams[lane] += GAMMA
            words[lane] = mix(streams[lane])
        # Backward, because a lane that closes takes over the last one.
        for at in range(_plain_exchanges(tables, words, steps, counts, live, due) - 1, -1, -1):
            lane = due[uint64(at)]
            rearmed = _settle(race, records, matches[lane], counts[lane] - armed[lane], drama)
            if records[matches[lane], _EXCHANGES] > race.most_exchanges:
                return int64(matches[lane])  # type: ignore[return-value]
            if rearmed:
                counts[lane] = armed[lane] = rearmed
            elif started < len(records):
                streams[lane], matches[lane] = substream(key, first_match + started * stride), started
                steps[lane], counts[lane], armed[lane] = tables.opening, opening, opening
                _open(race, records, uint64(started), drama)
                started += 1
            else:
                live -= 1
                streams[lane], matches[lane], steps[lane] = streams[live], matches[live], steps[live]
                counts[lane], armed[lane] = counts[live], armed[live]
    return ALL_ENDED


@helper
def _plain_exchanges(tables: PlainTables, words: Array, steps: Array, counts: Array, live: int, due: Array) -> int:
    """One exchange in every lane, with its serve if it has one. Lists the lanes to settle."""
    listed = ZERO
    for lane in range(uint64(live)):
        last = tables.steps[steps[lane]]
        first_dice, fraction = split(words[lane], last["outcomes"])
        last_dice = split(fraction, tables.last_outcomes)[0]
        value = tables.totals[last["first_total"] + first_dice] - last["ball"]
        step = last["turn"] + tables.endings[value + last_dice]
        counted = counts[lane] + tables.steps[step]["counts"]
        steps[lane], counts[lane], due[listed] = step, counted, lane
        listed += uint64(counted & _TOP_BITS != ZERO)
    return int64(listed)  # type: ignore[return-value]


@kernel
def play(
    tables: Tables,
    race: Race,
    lanes: Array,
    seats: Array,
    keys: tuple[uint64, uint64, uint64],
    first_match: int,
    stride: int,
    records: Records,
    drama: bool,
) -> int:
    """Play matches with cards. Returns `ALL_ENDED`, or the row of one that did not."""
    serving, asked, due = np.empty(LANES, np.uint32), np.empty(LANES, np.uint32), np.empty(LANES, np.uint32)
    live = started = len(lanes)
    for at in range(live):
        lanes[at]["receiver"] = 2 * at
        _start(tables, race, lanes[at], seats, keys, first_match + at * stride, records, at, drama)
    while live:
        servers, waiting = _begin_exchanges(tables, lanes, seats, live, serving, asked)
        _decide(tables, lanes, seats, SERVE, due, _begin_rallies(tables, lanes, seats, serving, servers, due), records)
        waiting = _serve(tables, lanes, seats, serving, servers, asked, waiting)
        for roll in range(RECEPTION, BLOCK + 1):
            if roll > RECEPTION and tables.fresh[roll]:
                _fresh_words(tables, lanes, live, roll)
            _decide(tables, lanes, seats, roll, asked, waiting, records)
            if roll == RECEPTION:
                waiting = _receive(tables, lanes, seats, live, asked)
            elif roll < BLOCK:
                waiting = _pass_or_attack(tables, lanes, seats, live, roll, asked)
        # Backward, because a lane that closes takes over the last one.
        for at in range(_block(tables, lanes, live, due) - 1, -1, -1):
            lane = lanes[due[uint64(at)]]
            rearmed = _settle(race, records, lane["match"], lane["counts"] - lane["armed"], drama)
            if records[lane["match"], _EXCHANGES] > race.most_exchanges:
                return int64(lane["match"])  # type: ignore[return-value]
            if rearmed:
                lane["counts"] = lane["armed"] = rearmed
            elif started < len(records):
                _start(tables, race, lane, seats, keys, first_match + started * stride, records, uint64(started), drama)
                started += 1
            else:
                live -= 1
                lanes[due[uint64(at)]] = lanes[live]
    return ALL_ENDED


@inlined
def _start(
    tables: Tables, race: Race, lane: Any, seats: Array, keys: Any, match: int, records: Records, row: Any, drama: bool
) -> None:
    lane["stream"], lane["match"] = substream(keys[0], match), row
    lane["spot"], lane["turn"], lane["score"] = SERVE_SPOT, tables.opening_turn, len(tables.scores) - 2
    lane["counts"] = lane["armed"] = _armed(race, race.first_start, race.second_start, drama)
    lane["receiver"] |= ONE
    for side in range(2):
        seat, coin = seats[lane["receiver"] - uint64(1 - side)], 0.0
        if tables.flipping:
            seat["coins"] = substream(keys[1 + side], match)
            if tables.picking:
                coin = chance(_flip(seat))
        seat["hand"] = _draw(tables.picks[side], coin)
    _open(race, records, row, drama)


@helper
def _begin_exchanges(
    tables: Tables, lanes: Array, seats: Array, live: int, serving: Array, asked: Array
) -> tuple[uint64, uint64]:
    """Give every lane a word. Lists those at a serve, and those of the rest that may play a card on the reception."""
    receptions, servers, waiting = tables.throws[RECEPTION], ZERO, ZERO
    for at in range(uint64(live)):
        lane = lanes[at]
        lane["stream"], lane["fraction"] = next_word(lane["stream"])
        spot = lane["spot"]
        wants = _may_play(tables, seats[lane["receiver"]], receptions[spot])
        serving[servers] = asked[waiting] = at
        servers += uint64(spot == SERVE_SPOT)
        waiting += wants
    return servers, waiting


@helper
def _begin_rallies(tables: Tables, lanes: Array, seats: Array, serving: Array, servers: uint64, asked: Array) -> uint64:
    """Move the tables on to the new score. Lists the lanes that may play a card on the serve."""
    serve, waiting = tables.throws[SERVE, SERVE_SPOT], ZERO
    for entry in range(servers):
        at = serving[entry]
        lane = lanes[at]
        server = lane["receiver"] ^ ONE
        score = tables.scores[lane["score"] + (server & ONE)]
        first, second = seats[server & ~ONE], seats[server | ONE]
        lane["score"], first["phase"], second["phase"] = score["after"], score["first_phase"], score["second_phase"]
        _find_rows(tables, first, second)
        asked[waiting] = at
        waiting += _may_play(tables, seats[server], serve)
    return waiting


@helper
def _serve(
    tables: Tables, lanes: Array, seats: Array, serving: Array, servers: uint64, asked: Array, waiting: uint64
) -> uint64:
    """Adds to the list of lanes that may play a card on the reception."""
    serves, receptions, fresh = tables.throws[SERVE], tables.throws[RECEPTION], tables.fresh[RECEPTION]
    for entry in range(servers):
        at = serving[entry]
        lane = lanes[at]
        die, lane["fraction"] = split(lane["fraction"], tables.sides)
        lane["spot"] = spot = serves[lane["spot"]]["after"] + die
        if fresh:
            lane["stream"], lane["fraction"] = next_word(lane["stream"])
        asked[waiting] = at
        waiting += _may_play(tables, seats[lane["receiver"]], receptions[spot])
    return waiting


@helper
def _receive(tables: Tables, lanes: Array, seats: Array, live: int, asked: Array) -> uint64:
    """Lists the lanes that may play a card on the pass."""
    receptions, passes, waiting = tables.throws[RECEPTION], tables.throws[PASS], ZERO
    for at in range(uint64(live)):
        lane = lanes[at]
        dice, lane["fraction"] = split(lane["fraction"], len(tables.totals))
        spot = uint64(receptions[lane["spot"]]["after"]) + tables.totals[dice]
        for _ in range(tables.single_dice):
            lane["stream"], word = next_word(lane["stream"])
            die, lane["fraction"] = split(word, tables.sides)
            spot += die + ONE
        wants = _may_play(tables, seats[lane["receiver"]], passes[spot])
        lane["spot"], asked[waiting] = spot, at
        waiting += wants
    return waiting


@helper
def _pass_or_attack(tables: Tables, lanes: Array, seats: Array, live: int, roll: int, asked: Array) -> uint64:
    """Lists the lanes that may play a card on the next roll."""
    throws, next_throws, waiting = tables.throws[roll], tables.throws[roll + 1], ZERO
    blocker = uint64(roll + 1 == BLOCK)
    for at in range(uint64(live)):
        lane = lanes[at]
        throw = throws[lane["spot"]]
        die, fraction = split(lane["fraction"], throw["outcomes"])
        spot = throw["after"] - die
        wants = _may_play(tables, seats[lane["receiver"] ^ blocker], next_throws[spot])
        lane["spot"], lane["fraction"], asked[waiting] = spot, fraction, at
        waiting += wants
    return waiting


@helper
def _block(tables: Tables, lanes: Array, live: int, due: Array) -> int:
    """Roll the block and end the exchange. Lists the lanes to settle."""
    blocks, listed = tables.throws[BLOCK], ZERO
    for at in range(uint64(live)):
        lane = lanes[at]
        throw = blocks[lane["spot"]]
        spot = throw["after"] - split(lane["fraction"], throw["outcomes"])[0]
        step = tables.steps[lane["turn"] + tables.endings[spot]]
        counted = lane["counts"] + step["counts"]
        lane["counts"], lane["spot"], lane["turn"], due[listed] = counted, step["spot"], step["turn"], at
        lane["receiver"] ^= step["crosses"]
        listed += uint64(counted & _TOP_BITS != ZERO)
    return int64(listed)  # type: ignore[return-value]


@helper
def _fresh_words(tables: Tables, lanes: Array, live: int, roll: int) -> None:
    throws = tables.throws[roll]
    for at in range(uint64(live)):
        lane = lanes[at]
        # A lane that sits this roll out keeps its stream. It has no more use for its word, as later rolls start anew.
        lane["stream"] += GAMMA * uint64(throws[lane["spot"]]["outcomes"] > 1)
        lane["fraction"] = mix(lane["stream"])


@helper
def _decide(
    tables: Tables, lanes: Array, seats: Array, roll: int, asked: Array, waiting: uint64, records: Records
) -> None:
    """Make the listed lanes' decisions. A card rolls its Black dice and moves the spot."""
    throws, by_other_side = tables.throws[roll], uint64(roll == SERVE or roll == BLOCK)
    for entry in range(waiting):
        lane = lanes[asked[entry]]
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
        seat["hand"] = tables.without[seat["first_hand"] + seat["hand"], card["skill"]]
        _find_rows(tables, seat, seats[roller ^ ONE])
        records[lane["match"], uint64(tables.first_skill_column) + card["skill"]] += 1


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
def _may_play(tables: Tables, seat: Any, throw: Any) -> uint64:
    cell = uint64(throw["cell"])
    return uint64(tables.numbers[seat["row"] + cell] | cell & uint64(tables.noisy) != ZERO)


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


@inlined
def _open(race: Race, records: Records, row: Any, drama: bool) -> None:
    if race.first_start or race.second_start:
        records[row, FIRST_SCORE], records[row, SECOND_SCORE] = race.first_start, race.second_start
        if drama:
            note_score(records, row, race.first_start, race.second_start, race.target)


@inlined
def _armed(race: Race, first: Any, second: Any, drama: bool) -> uint64:
    """Counters that reach a top bit once a seat may have won or, for the drama, on every point. Never 0."""
    most = 1 if drama else _TOP - 1
    first_needs = min(max(race.target, second + race.win_by) - first, most)
    second_needs = min(max(race.target, first + race.win_by) - second, most)
    return uint64(_TOP - first_needs | _TOP - second_needs << 8)


@inlined
def _settle(race: Race, records: Records, row: uint64, counts: uint64, drama: bool) -> uint64:
    """Add a lane's counters to its record. Returns the counters to go on with, or 0 if the set is over."""
    packed = int64(counts)
    first = records[row, FIRST_SCORE] + (packed & 255)
    second = records[row, SECOND_SCORE] + (packed >> 8 & 255)
    records[row, FIRST_SCORE], records[row, SECOND_SCORE] = first, second
    records[row, LENGTH] = first + second - race.first_start - race.second_start
    for event in range(COUNTED_EVENTS):
        records[row, EVENTS + event] += packed >> 16 + 8 * event & 255
    if drama:
        note_score(records, row, first, second, race.target)
    if max(first, second) < race.target or abs(first - second) < race.win_by:
        return _armed(race, first, second, drama)
    if drama:
        close_drama(records, row)
    return ZERO
