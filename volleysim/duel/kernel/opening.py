"""The kernel's rules before the first point: the draft, the line-ups and the deal."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import next_word, split, substream
from volleysim.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, PLAYERS_SECTION, Book, OpenTable, World


@helper
def set_table(table: OpenTable, world: World, book: Book) -> None:
    """Start a match on the dice of `world.origin`."""
    table.server, table.point_winner, table.contest = book.first_server, NOTHING, code.NO_CONTEST
    table.seat = table.face_up_size = table.face_down_size = world.points = world.content = 0
    for seat in range(2):
        table.score[seat], table.setter[seat] = book.start[seat], NOTHING
        table.roll[seat] = table.boost[seat] = table.frozen[seat] = table.substituted[seat] = table.bench_size[seat] = 0
        for position in range(1, 7):
            table.court[seat, position] = NOTHING
    for card in range(book.kinds):
        table.discards[card] = world.hands[0, card] = world.hands[1, card] = 0
    for event in range(code.PLAYED + book.kinds):
        world.events[event] = 0
    for player in range(book.players + 1):
        table.partner[player] = NOTHING
    if book.team_sizes[0]:
        _field_teams(table, book)
    else:
        _deal_players(table, world, book)


@helper
def _field_teams(table: OpenTable, book: Book) -> None:
    for player in range(book.players):
        table.face_up[player] = player
    table.face_up_size = book.players
    for seat in range(2):
        for slot in range(book.team_sizes[seat]):
            player = book.teams[seat, slot]
            table.face_up_size = remove(table.face_up, table.face_up_size, player)
            if slot < 6:
                table.court[seat, slot + 1] = player
            else:
                table.bench[seat, slot - 6] = player
        table.bench_size[seat] = book.team_sizes[seat] - 6
    table.phase = code.SETTER


@helper
def _deal_players(table: OpenTable, world: World, book: Book) -> None:
    for player in range(book.players):
        world.players[player] = table.face_down[player] = player
    world.players_top, world.players_end = 0, book.players
    world.players_dice = substream(world.origin, PLAYERS_SECTION)
    for slot in range(book.face_up):
        table.face_up[slot] = _turn_up(world)
        table.face_down[table.face_up[slot]] = NOTHING
    for player in range(book.players):
        table.face_down[table.face_down_size] = table.face_down[player]
        table.face_down_size += table.face_down[player] != NOTHING
    table.face_up_size, table.phase = book.face_up, code.DRAFT


@helper
def pick(table: OpenTable, world: World, book: Book, player: int) -> None:
    recruit(table, world, table.seat, player)
    picks = table.bench_size[0] + table.bench_size[1]
    table.seat = (picks + 1 >> 1 if book.snake else picks) & 1
    if picks == 2 * book.team_size:
        if book.guest_seat != NOTHING:
            table.bench[book.guest_seat, book.team_size - 1] = book.players
        table.phase, table.seat, table.position = code.LINE_UP, 0, 1


@inlined
def place(table: OpenTable, player: int) -> None:
    """Move a player from the bench to the position that is being filled."""
    seat = table.seat
    table.court[seat, table.position] = player
    table.bench_size[seat] = remove(table.bench[seat], table.bench_size[seat], player)


@helper
def name_setter(table: OpenTable, world: World, book: Book, player: int) -> None:
    table.setter[table.seat] = player
    if table.seat == 0:
        table.seat, table.position = 1, 1
        table.phase = code.SETTER if book.team_sizes[0] else code.LINE_UP
    else:
        _deal_cards(table, world, book)
        table.phase, table.seat = code.BETWEEN, table.server


@helper
def _deal_cards(table: OpenTable, world: World, book: Book) -> None:
    world.pile_top, world.pile_end = 0, book.pile_size
    for slot in range(book.pile_size):
        world.pile[slot] = book.pile[slot]
    world.deck_dice, table.pile_size = substream(world.origin, code.DECK_SECTION), world.pile_end
    for turn in range(2 * book.hand_size):
        draw(table, world, turn & 1, 1)
    if book.extra_seat != NOTHING:
        world.hands[book.extra_seat, book.extra_card] += 1


@inlined
def draw(table: OpenTable, world: World, seat: int, count: int) -> None:
    for _ in range(min(count, world.pile_end - world.pile_top)):
        world.deck_dice, card = _next_of_shuffle(world.pile, world.pile_top, world.pile_end, world.deck_dice)
        world.pile_top += 1
        world.hands[seat & 1, card] += 1
        table.pile_size, world.content = world.pile_end - world.pile_top, 0


@helper
def recruit(table: OpenTable, world: World, seat: int, player: int) -> None:
    if player == NOTHING:
        player = _turn_up(world)
        table.face_down_size = remove(table.face_down, table.face_down_size, player)
    else:
        table.face_up_size = remove(table.face_up, table.face_up_size, player)
    table.bench[seat, table.bench_size[seat]] = player
    table.bench_size[seat] += 1


@inlined
def _turn_up(world: World) -> int:
    top, end = world.players_top, world.players_end
    world.players_dice, player = _next_of_shuffle(world.players, top, end, world.players_dice)
    world.players_top += 1
    return player


@inlined
def _next_of_shuffle(pile: NDArray[np.int64], top: int, end: int, dice: uint64) -> tuple[uint64, int]:
    """One step of `Stream.shuffled`: the advanced stream, and the card that comes to the top."""
    dice, word = next_word(dice)
    other = top + np.int64(split(word, end - top)[0])
    card, pile[other] = pile[other], pile[top]
    return dice, card


@inlined
def remove(players: NDArray[np.int64], size: int, player: int) -> int:
    """Take a player out of a list if it is there, and return the new size."""
    kept = 0
    for slot in range(size):
        there = players[kept & code.SLOTS - 1] = players[slot]
        kept += there != player
    return kept
