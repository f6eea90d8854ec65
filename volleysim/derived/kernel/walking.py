"""The steps that the kernel takes a lane at a time: choices that were not fused, and whatever is rare."""

from numpy import int32, uint32, uint64

from volleysim.compiled.fastdice import WORD_CAPACITY, chance, next_word, split
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import ONE, Narrow, Number, Wide, marked
from volleysim.core.race import DRAW, FIRST
from volleysim.derived import nodes
from volleysim.derived.kernel.lanes import (
    CALLED_AS,
    CELL,
    CHOOSING,
    COINS,
    DETAIL,
    FRACTION,
    HELD,
    INDEX,
    OTHER_HELD,
    PLACE,
    SEAT,
    SPENT,
    START_MASK,
    STREAM,
    WALKING,
    Choices,
    Steps,
    Tables,
    Throws,
)

#: A walk stops after so many nodes, and goes on later, so that an endless one is found out.
_LONGEST_WALK = 16


@inlined
def enter(narrow: Narrow, lane: Number, steps: Steps, number: Number) -> None:
    state = steps.states[uint32(number)]
    narrow[PLACE, lane], narrow[DETAIL, lane] = int32(state >> uint64(32)), int32(state)


@inlined
def choose(wide: Wide, narrow: Narrow, tables: Tables) -> int:
    """Make the choice of each lane that waits for one. Returns the bits of all the places that they lead to."""
    graph, lanes, places = tables.graph, marked(narrow[PLACE], CHOOSING), 0
    # Apart from the coins, whose branches would hold up these look-ups.
    for lane in lanes:
        slot = narrow[DETAIL, lane]
        decision = _decision(narrow, lane, tables, slot >> 1)
        narrow[INDEX, lane] = _number(narrow, lane, tables.choices, decision, slot & 1)
    for lane in lanes:
        node, option = uint32(narrow[PLACE, lane] & START_MASK), int(narrow[INDEX, lane])
        if option < 0:
            seat, width = narrow[SEAT, lane] ^ narrow[DETAIL, lane] & 1, graph.starts[node + ONE] - graph.starts[node]
            option = _flip(wide, lane, tables.choices, seat, option, width)
        enter(narrow, lane, tables.steps, graph.children[uint32(graph.starts[node] + option)])
        places |= narrow[PLACE, lane]
    return places


@inlined
def walk(wide: Wide, narrow: Narrow, counts: Narrow, tables: Tables) -> None:
    """Follow the graph itself in each lane that waits to, as far as a node that has a quicker way."""
    graph = tables.graph
    for lane in marked(narrow[PLACE], WALKING):
        node = uint32(narrow[PLACE, lane] & START_MASK)
        for step in range(_LONGEST_WALK):
            kind, detail, child = graph.kinds[node], graph.details[node], 0
            if kind == nodes.READ:
                held = narrow[uint32(HELD + (detail & 1)), lane]
                node = uint32(graph.reads[uint32(detail >> 1), uint32(held)])
                continue
            if kind == nodes.WRITE:
                narrow[uint32(HELD + (detail & 1)), lane] = detail >> 1
            elif kind == nodes.COUNT:
                counts[uint32(detail + 1), lane] += 1
            elif kind == nodes.SCORE:
                child = graph.branches[uint32(detail), uint32(narrow[CELL, lane])]
            elif kind == nodes.FINISH:
                narrow[CALLED_AS, lane] = -(DRAW if detail > 1 else FIRST + (narrow[SEAT, lane] ^ detail))
                node = uint32(len(graph.kinds))
                break
            elif step:
                break
            elif kind == nodes.ROLL:
                child = _roll(wide, lane, tables.throws, detail)
            elif kind == nodes.SECRET:
                decision = _decision(narrow, lane, tables, tables.choices.slot_of[node])
                for side in range(2):
                    option = int(_number(narrow, lane, tables.choices, decision + side, side))
                    width = graph.widths[uint32(detail + side)]
                    if option < 0:
                        option = _flip(wide, lane, tables.choices, narrow[SEAT, lane] ^ side, option, width)
                    child = child * width + option
            node = uint32(graph.children[uint32(graph.starts[node] + child)])
        enter(narrow, lane, tables.steps, node)


@inlined
def _roll(wide: Wide, lane: Number, throws: Throws, throw: Number) -> int:
    ways, first_rank, first_place = (
        throws.parts[uint32(throw), 0],
        throws.parts[uint32(throw), 1],
        throws.parts[uint32(throw), 2],
    )
    if (wide[SPENT, lane] + ONE) * uint64(ways) > WORD_CAPACITY:
        wide[STREAM, lane], wide[FRACTION, lane] = next_word(wide[STREAM, lane])
        wide[SPENT, lane] = 0
    wide[SPENT, lane] = (wide[SPENT, lane] + ONE) * uint64(ways) - ONE
    dice, wide[FRACTION, lane] = split(wide[FRACTION, lane], ways)
    return int(throws.places[uint32(throws.ranks[dice + uint64(first_rank)] + first_place)])


@inlined
def _decision(narrow: Narrow, lane: Number, tables: Tables, slot: Number) -> Number:
    pair = tables.choices.pair_of[uint32(narrow[HELD, lane]), uint32(narrow[OTHER_HELD, lane])]
    return tables.choices.decisions[uint32(pair), uint32(slot)]


@inlined
def _number(narrow: Narrow, lane: Number, choices: Choices, decision: Number, side: Number) -> Number:
    """An option, or a mix of them, as in a `Strategy`."""
    seat = uint32(narrow[SEAT, lane] ^ side) & uint32(len(choices.rows) - 1)
    return choices.numbers[
        uint32(choices.rows[seat, uint32(decision)] + choices.columns[seat, uint32(narrow[CELL, lane])])
    ]


@inlined
def _flip(wide: Wide, lane: Number, choices: Choices, seat: Number, number: Number, width: Number) -> int:
    """The first option of a mix whose running total is above the seat's next coin."""
    wide[uint32(COINS + seat), lane], word = next_word(wide[uint32(COINS + seat), lane])
    first = uint64(-1 - number)
    option, coin = uint64(choices.guides[first + split(word, width)[0]]), chance(word)
    while choices.totals[first + option] <= coin:
        option += ONE
    return int(int32(option))
