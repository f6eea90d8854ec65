"""The kernel's list of options, in the order of `view.options`. Only a random choice needs it."""

from volleysim.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, Hand, OpenTable, World, packed
from volleysim.duel.tables.standing import can_be_injured, fitting_cards, lowest, may_substitute, zones


@helper
def list_options(table: OpenTable, world: World, book: Book) -> int:
    """Fill `world.options`, and return how many there are."""
    phase, seat = table.phase, table.seat
    world.option_count = 0
    if phase == code.DRAFT:
        for slot in range(table.face_up_size):
            _add(world, table.face_up[slot])
        if table.face_down_size:
            _add(world, NOTHING)
    elif phase == code.LINE_UP or phase == code.REPLACE:
        for slot in range(table.bench_size[seat]):
            _add(world, table.bench[seat, slot])
    elif phase == code.SETTER:
        for position in range(1, 7):
            _add(world, table.court[seat, position])
    elif phase == code.BETWEEN:
        _add_break_moves(table, world, world.hands[seat])
    elif phase == code.CONTEST:
        _add_contest_moves(table, world, book, world.hands[seat])
    elif phase == code.ANSWER:
        _add(world, NOTHING)
        _add(world, code.NO_WAY)
    else:
        positions = zones(table, book)
        while positions:
            _add(world, lowest(positions))
            positions &= positions - 1
    return int(world.option_count)


@inlined
def _add(world: World, option: int) -> None:
    world.options[world.option_count] = option
    world.option_count += 1


@helper
def _add_break_moves(table: OpenTable, world: World, hand: Hand) -> None:
    seat = table.seat
    _add(world, NOTHING)
    if not table.substituted[seat]:
        for position in range(1, 7):
            for slot in range(table.bench_size[seat]):
                leaving, entering = table.court[seat, position], table.bench[seat, slot]
                if may_substitute(table, leaving, entering):
                    _add(world, packed(code.SUBSTITUTION, leaving, entering))
    if hand[code.OUCH]:
        _add_victims(table, world)
    if hand[code.SWAP]:
        for one in range(1, 7):
            for other in range(one + 1, 7):
                _add(world, packed(code.SWAP, table.court[seat, one], table.court[seat, other]))
    if hand[code.FREE_AGENT]:
        for slot in range(table.face_up_size):
            _add(world, packed(code.FREE_AGENT, table.face_up[slot], NOTHING))
        if table.face_down_size:
            _add(world, code.FREE_AGENT)


@helper
def _add_contest_moves(table: OpenTable, world: World, book: Book, hand: Hand) -> None:
    _add(world, NOTHING)
    cards = fitting_cards(table, book) | 1 << code.ROLL_AGAIN | 1 << code.FREEZE
    while cards:
        if hand[lowest(cards)]:
            _add(world, lowest(cards))
        cards &= cards - 1
    if hand[code.OUCH]:
        _add_victims(table, world)


@helper
def _add_victims(table: OpenTable, world: World) -> None:
    other = 1 - table.seat
    if can_be_injured(table, other):
        for position in range(1, 7):
            player = table.court[other, position]
            if player != NOTHING and player != table.setter[other]:
                _add(world, packed(code.OUCH, player, NOTHING))
        for slot in range(table.bench_size[other]):
            _add(world, packed(code.OUCH, table.bench[other, slot], NOTHING))
