"""The kernel's rules, as a machine that stops at each decision, so that a rollout can start from any of them."""

import numpy as np

from volleysim.compiled.fastdice import next_word, split, substream
from volleysim.compiled.jit import also_inlined, helper, inlined
from volleysim.core.race import Race
from volleysim.duel.kernel.opening import draw, name_setter, pick, place, recruit, remove
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import (
    AT_BLOCK,
    AT_DIG,
    AT_SERVE,
    NO_CONTEST,
    NOTHING,
    Book,
    OpenTable,
    World,
    unpacked,
)
from volleysim.duel.tables.standing import across, add_up, on_the_ball, skill_of, verdict

_is_over = also_inlined(Race.is_over)
#: The other fields of a race, since Numba fills in no defaults.
_PLAIN_RACE = Race(0, 0)[2:]


@inlined
def step(table: OpenTable, world: World, book: Book, option: int) -> None:
    """Take the deciding team's option, and go on to the next decision or to the end of the point."""
    phase = table.phase
    if phase == code.BETWEEN:
        _between_points(table, world, book, option)
    elif phase == code.CONTEST:
        if option == NOTHING:
            table.passes += 1
            _offer_cards(table, world, book, 1 - table.seat)
        else:
            table.passes = 0
            _play_card(table, world, book, option)
    elif phase == code.SERVING or phase == code.HITTING:
        table.target = option
        _open_contest(table, world, book, AT_SERVE if phase == code.SERVING else AT_BLOCK)
    elif phase == code.SETTING:
        _set_to(table, world, book, option)
    else:
        _rare_step(table, world, book, option)
    while table.phase == code.SETTLE:
        _settle(table, world, book)


@helper
def _rare_step(table: OpenTable, world: World, book: Book, option: int) -> None:
    phase = table.phase
    if phase == code.ANSWER:
        if option == NOTHING:
            _close_chain(table, world, book)
        else:
            table.no_ways += 1
            _discard_and_await_answer(table, world, book, option)
    elif phase == code.DRAFT:
        pick(table, world, book, option)
    elif phase == code.LINE_UP:
        place(table, option)
        table.position += 1
        table.phase = code.LINE_UP if table.position <= 6 else code.SETTER
    elif phase == code.SETTER:
        name_setter(table, world, book, option)
    else:
        place(table, option)
        _unpair(table, option)
        table.phase = code.HOLES


# The rally.


@inlined
def _between_points(table: OpenTable, world: World, book: Book, option: int) -> None:
    if option != NOTHING:
        name, leaving, entering = unpacked(option)
        if name == code.SUBSTITUTION:
            _substitute(table, world, leaving, entering)
        else:
            _play_card(table, world, book, option)
    elif table.seat == table.server:
        table.seat ^= 1
    else:
        world.dice = substream(world.origin, code.POINTS_SECTION + world.points)
        table.attacker = table.seat = table.server
        table.phase, table.origin, table.digs = code.SERVING, 1, 0
        if book.by_action:
            table.roll[table.server] = _die(world)
        else:
            _roll_both(table, world)


@inlined
def _set_to(table: OpenTable, world: World, book: Book, origin: int) -> None:
    if table.court[table.attacker, origin] == NOTHING:
        _end_point(table, world, book, table.attacker, code.INJURY)
        return
    table.phase, table.origin = code.HITTING, origin
    if book.by_action:
        table.roll[table.attacker] = _die(world)


@helper
def _open_contest(table: OpenTable, world: World, book: Book, contest: int) -> None:
    defender = ~table.attacker & 1
    table.contest, table.passes = contest, 0
    if book.by_action and not (contest == AT_BLOCK and table.court[defender, across(table.origin)] == NOTHING):
        table.roll[defender] = _die(world)
    add_up(table, book)
    _offer_cards(table, world, book, verdict(table, book)[0])


@inlined
def _offer_cards(table: OpenTable, world: World, book: Book, seat: int) -> None:
    """Give the turn to `seat`. A team that plainly has no card for this contest passes without being asked."""
    while table.passes < 2:
        hand, skill = world.hands[seat & 1], skill_of(table, seat)
        held = hand[skill] | hand[skill + code.DOUBLE] | hand[code.ROLL_AGAIN] | hand[code.FREEZE] | hand[code.OUCH]
        if (held or book.kinds > code.FIRST_NEW) and not table.frozen[seat & 1]:
            table.phase, table.seat = code.CONTEST, seat
            return
        table.passes += 1
        seat ^= 1
    table.phase = code.SETTLE


@inlined
def _settle(table: OpenTable, world: World, book: Book) -> None:
    loser, ending = verdict(table, book)
    attacker, defender = table.attacker & 1, ~table.attacker & 1
    if ending == NOTHING and table.contest == AT_BLOCK:
        if table.court[defender, table.target] != NOTHING:
            table.hit_total = table.attack - table.boost[attacker]
            table.boost[defender] = 0
            _open_contest(table, world, book, AT_DIG)
            return
        loser, ending = defender, code.INJURY
    elif ending == NOTHING and table.contest == AT_DIG:
        table.digs += 1
        world.events[code.DUG] += 1
        if table.digs == code.MAX_DIGS:
            ending = code.STALLED
        elif not book.by_action and table.digs % book.reroll_after == 0:
            world.events[code.LOOP_REROLL] += 1
            _roll_both(table, world)
    if ending != NOTHING:
        rolled_off = ending == code.ROLL_OFF or ending == code.STALLED
        _end_point(table, world, book, _roll_off(world) if rolled_off else loser, ending)
        return
    table.attacker = table.seat = defender
    table.phase, table.contest = code.SETTING, NO_CONTEST
    table.boost[0] = table.boost[1] = 0
    if book.by_action:
        table.roll[defender] = _die(world)


@inlined
def _end_point(table: OpenTable, world: World, book: Book, loser: int, ending: int) -> None:
    loser, winner = loser & 1, ~loser & 1
    world.points += 1
    world.events[ending] += 1
    world.events[code.SERVER_WON] += winner == table.server
    table.score[winner] += 1
    table.contest, table.point_winner = NO_CONTEST, winner
    for seat in range(2):
        table.roll[seat] = table.boost[seat] = table.frozen[seat] = table.substituted[seat] = 0
    won = _is_over(Race(book.target, book.win_by, *_PLAIN_RACE), table.score[0], table.score[1], 0)
    table.phase = code.OVER if won else code.HOLES


@inlined
def after_holes(table: OpenTable, world: World, book: Book) -> None:
    """Ask for the next hole to be filled, or go on to the break between points."""
    signs = 0  # Only a hole is negative.
    for position in range(1, 7):
        signs |= table.court[0, position] | table.court[1, position]
    if signs < 0:
        _ask_for_a_replacement(table)
        return
    table.phase, winner = code.BETWEEN, table.point_winner & 1
    if table.point_winner == NOTHING:  # An Ouch between points made the hole, so the other team's break goes on.
        table.seat ^= 1
        return
    if winner != table.server:
        draw(table, world, winner, book.side_out_draw)
        world.content = 0
        first = table.court[winner, 1]
        for position in range(1, 6):
            table.court[winner, position] = table.court[winner, position + 1]
        table.court[winner, 6] = first
    table.server = table.seat = winner
    table.point_winner = NOTHING


@helper
def _ask_for_a_replacement(table: OpenTable) -> None:
    for seat in (table.server, 1 - table.server):
        for position in range(1, 7):
            if table.court[seat, position] == NOTHING:
                table.phase, table.seat, table.position = code.REPLACE, seat, position
                return


@inlined
def _die(world: World) -> int:
    world.dice, word = next_word(world.dice)
    return int(np.int64(split(word, 6)[0]) + 1)


@inlined
def _roll_both(table: OpenTable, world: World) -> None:
    table.roll[0] = _die(world)
    table.roll[1] = _die(world)


@helper
def _roll_off(world: World) -> int:
    """The seat that loses it."""
    while True:
        first = _die(world)
        second = _die(world)
        if first != second:
            return int(first > second)


# Cards and substitutions.


@inlined
def _play_card(table: OpenTable, world: World, book: Book, move: int) -> None:
    table.pending, table.no_ways = move, 0
    _discard_and_await_answer(table, world, book, move)


@helper
def _discard_and_await_answer(table: OpenTable, world: World, book: Book, move: int) -> None:
    card = unpacked(move)[0]
    world.hands[table.seat, card] -= 1
    table.discards[card] += 1
    world.events[code.PLAYED + card] += 1
    table.seat ^= 1
    if world.hands[table.seat, code.NO_WAY] and not table.frozen[table.seat]:
        table.phase = code.ANSWER
    else:
        _close_chain(table, world, book)


@helper
def _close_chain(table: OpenTable, world: World, book: Book) -> None:
    """`table.seat` does not answer, so the other team has its way."""
    voided = table.no_ways & 1
    seat = table.seat if voided else 1 - table.seat
    table.phase, table.seat = code.BETWEEN, seat
    if not voided and _take_effect(table, world, book):
        _end_point(table, world, book, 1 - seat, code.INJURY)
    elif table.contest != NO_CONTEST:
        add_up(table, book)
        _offer_cards(table, world, book, 1 - seat)


@helper
def _take_effect(table: OpenTable, world: World, book: Book) -> bool:
    """Carry out the pending card. Returns whether that wins the point at once."""
    seat = table.seat & 1
    card, player, other = unpacked(table.pending)
    if code.OUCH <= card <= code.FREE_AGENT:
        world.content = 0
    if card < code.ROLL_AGAIN or card >= code.FIRST_NEW:
        table.boost[seat ^ book.on_other[card]] += book.amount[card]
        draw(table, world, seat, book.draws[card])
    elif card == code.ROLL_AGAIN:
        table.roll[seat] = _die(world)
    elif card == code.FREEZE:
        table.frozen[1 - seat] = 1
    elif card == code.OUCH:
        return _injure(table, 1 - seat, player)
    elif card == code.SWAP:
        for position in range(1, 7):
            there = table.court[seat, position]
            table.court[seat, position] = other if there == player else player if there == other else there
    elif card == code.FREE_AGENT:
        recruit(table, world, seat, player)
    return False


@helper
def _injure(table: OpenTable, seat: int, victim: int) -> bool:
    in_rally = table.contest != NO_CONTEST
    loses_point = in_rally and victim == on_the_ball(table, seat)
    _unpair(table, victim)
    table.bench_size[seat] = remove(table.bench[seat], table.bench_size[seat], victim)
    for position in range(1, 7):
        if table.court[seat, position] == victim:
            table.court[seat, position] = NOTHING
            if not in_rally:
                table.phase, table.seat, table.position = code.REPLACE, seat, position
    return bool(loses_point)


@inlined
def _unpair(table: OpenTable, player: int) -> None:
    if table.partner[player] != NOTHING:
        table.partner[table.partner[player]] = NOTHING
        table.partner[player] = NOTHING


@helper
def _substitute(table: OpenTable, world: World, leaving: int, entering: int) -> None:
    seat = table.seat & 1
    # Only a new server matters to the other team's choice.
    world.content &= 0 if leaving == table.court[table.server, 1] else 2 >> seat
    for position in range(1, 7):
        there = table.court[seat, position]
        table.court[seat, position] = entering if there == leaving else there
    for slot in range(table.bench_size[seat]):
        there = table.bench[seat, slot]
        table.bench[seat, slot] = leaving if there == entering else there
    table.partner[leaving], table.partner[entering] = entering, leaving
    table.substituted[seat] = 1
    if table.setter[seat] == leaving:
        table.setter[seat] = entering
    world.events[code.SUBSTITUTED] += 1
