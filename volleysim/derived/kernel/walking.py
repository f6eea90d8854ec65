"""The steps that the kernel takes a lane at a time: choices that were not fused, and whatever is rare."""

import numpy as np
from numpy import int32, uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import GAMMA, WORD_CAPACITY, chance, next_word, split
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import (
    ONE,
    SIGN,
    ZERO,
    Narrow,
    Number,
    Wide,
    load,
    look_up,
    marked,
    narrowed,
    parts,
    store,
    total,
    where,
)
from volleysim.core.race import DRAW, FIRST
from volleysim.derived import nodes
from volleysim.derived.kernel.lanes import (
    CALLED_AS,
    CELL,
    COINS,
    DETAIL,
    ENTRY,
    FRACTION,
    HELD,
    INDEX,
    OFFSET,
    OTHER_HELD,
    PAIR,
    PLACE,
    SEAT,
    SPENT,
    START_MASK,
    STATE,
    STREAM,
    UNSURE,
    WALKING,
    SeatStrategies,
    Steps,
    Tables,
    Throws,
)

#: So few coins are quicker to flip one by one.
_FEW_COINS = 12


@inlined
def enter(wide: Wide, narrow: Narrow, lane: Number, steps: Steps, number: Number) -> None:
    wide[STATE, lane] = state = steps.states[uint32(number)]
    narrow[PLACE, lane], narrow[DETAIL, lane] = int32(state >> uint64(32)), int32(state)


@inlined
def choose(wide: Wide, narrow: Narrow, lanes: NDArray[np.uint8], choices: SeatStrategies) -> None:
    """Leave the choice of each of these lanes in ENTRY."""
    for at in parts():
        slot = load(narrow, DETAIL, at)
        seat = (load(narrow, SEAT, at) ^ slot) & choices.seat_bit
        store(narrow, PAIR, at, load(narrow, HELD, at) * choices.held_count + load(narrow, OTHER_HELD, at))
        store(narrow, INDEX, at, (slot >> 1 << choices.seat_bit) + seat)
        store(narrow, OFFSET, at, (load(narrow, CELL, at) << choices.seat_bit) + seat)
        store(narrow, ENTRY, at, 0)
    # Two short loops, so that many lanes wait for memory together.
    for lane in lanes:
        narrow[INDEX, lane] = choices.rows[
            uint32(choices.pair_starts[uint32(narrow[PAIR, lane])] + narrow[INDEX, lane])
        ]
    for lane in lanes:
        narrow[ENTRY, lane] = choices.numbers[
            uint32(choices.columns[uint32(narrow[OFFSET, lane])] + narrow[INDEX, lane])
        ]
    coins = load(narrow, ENTRY, 0) & 0
    for at in parts():
        coins -= load(narrow, ENTRY, at) >> 31
    if total(coins) > _FEW_COINS:
        _flip_all(wide, narrow, choices)
    if total(coins):
        for lane in marked(narrow[ENTRY], SIGN):
            narrow[ENTRY, lane] = _flip(wide, narrow, lane, choices, narrow[ENTRY, lane], narrow[DETAIL, lane] & 1)
    for at in parts():
        store(narrow, ENTRY, at, load(narrow, ENTRY, at) + (load(narrow, PLACE, at) >> 30 & 1))


@inlined
def _flip_all(wide: Wide, narrow: Narrow, choices: SeatStrategies) -> None:
    """Flip the coins whose first bits are enough to pick an option."""
    for at in parts():
        number, second = load(narrow, ENTRY, at), (load(narrow, SEAT, at) ^ load(narrow, DETAIL, at)) & 1 != 0
        word = next_word(where(second, load(wide, COINS + 1, at), load(wide, COINS, at)))[1]
        mix = where(number < 0, number ^ -1, 0)
        store(narrow, INDEX, at, (mix << choices.coin_bits) + narrowed(word >> 64 - choices.coin_bits))
    look_up(choices.sure_options, narrow[INDEX], narrow[INDEX])
    for at in parts():
        number, option = load(narrow, ENTRY, at), load(narrow, INDEX, at)
        flipped, second = (number & option - UNSURE) >> 31, (load(narrow, SEAT, at) ^ load(narrow, DETAIL, at)) & 1
        store(narrow, ENTRY, at, number ^ (number ^ option) & flipped)
        store(wide, COINS, at, load(wide, COINS, at) + where(flipped & second - 1 != 0, GAMMA, ZERO))
        store(wide, COINS + 1, at, load(wide, COINS + 1, at) + where(flipped & second != 0, GAMMA, ZERO))


@inlined
def walk(wide: Wide, narrow: Narrow, tables: Tables) -> None:
    """Follow an edge of the graph itself, in each lane that waits to."""
    graph, choices = tables.graph, tables.choices
    for lane in marked(narrow[PLACE], WALKING):
        node, child = uint32(narrow[PLACE, lane] & START_MASK), 0
        kind, detail = graph.kinds[node], graph.details[node]
        if kind == nodes.READ:
            enter(wide, narrow, lane, tables.steps, graph.reads[detail >> 1, narrow[HELD + (detail & 1), lane]])
            continue
        if kind == nodes.FINISH:
            narrow[CALLED_AS, lane] = -(DRAW if detail > 1 else FIRST + (narrow[SEAT, lane] ^ detail))
            enter(wide, narrow, lane, tables.steps, len(graph.kinds))
            continue
        if kind == nodes.SCORE:
            child = graph.branches[detail, narrow[CELL, lane]]
        elif kind == nodes.ROLL:
            child = _roll(wide, lane, tables.throws, detail)
        elif kind == nodes.SECRET:
            for side in range(2):
                number = _number(narrow, lane, choices, choices.slot_of[node, side], side)
                option = _flip(wide, narrow, lane, choices, number, side) if number < 0 else number
                child = child * graph.widths[detail + side] + option
        enter(wide, narrow, lane, tables.steps, graph.children[graph.starts[node] + child])


@inlined
def _roll(wide: Wide, lane: Number, throws: Throws, throw: Number) -> int:
    ways, first_rank, first_place = throws.parts[throw]
    if (wide[SPENT, lane] + ONE) * uint64(ways) > WORD_CAPACITY:
        wide[STREAM, lane], wide[FRACTION, lane] = next_word(wide[STREAM, lane])
        wide[SPENT, lane] = 0
    wide[SPENT, lane] = (wide[SPENT, lane] + ONE) * uint64(ways) - ONE
    dice, wide[FRACTION, lane] = split(wide[FRACTION, lane], ways)
    return int(throws.places[throws.ranks[dice + uint64(first_rank)] + first_place])


@inlined
def _number(narrow: Narrow, lane: Number, choices: SeatStrategies, slot: Number, side: Number) -> Number:
    """What `choose` looks up, for one lane."""
    seat = (narrow[SEAT, lane] ^ side) & choices.seat_bit
    pair = choices.pair_starts[narrow[HELD, lane] * choices.held_count + narrow[OTHER_HELD, lane]]
    row = choices.rows[pair + (slot << choices.seat_bit) + seat]
    return choices.numbers[row + choices.columns[(narrow[CELL, lane] << choices.seat_bit) + seat]]


@inlined
def _flip(wide: Wide, narrow: Narrow, lane: Number, choices: SeatStrategies, number: Number, side: Number) -> Number:
    """The first option of a mix whose running total is above this side's next coin."""
    coins = uint64(COINS) + uint32(narrow[SEAT, lane] ^ side)
    wide[coins, lane], word = next_word(wide[coins, lane])
    first, coin, option = uint64(choices.mix_starts[uint32(-1 - number)]), chance(word), ZERO
    size = uint64(choices.mix_starts[uint32(-number)]) - first
    while size > ONE:
        half = size >> ONE
        option += half * uint64(choices.totals[first + option + half - ONE] <= coin)
        size -= half
    return int32(option)
