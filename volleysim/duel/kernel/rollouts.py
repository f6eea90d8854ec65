"""The kernel behind `search`: play on from a decision, over deals of the cards that the deciding team cannot see."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import substream
from volleysim.compiled.jit import helper, kernel
from volleysim.duel.bots.prices import price
from volleysim.duel.kernel.opening import draw
from volleysim.duel.kernel.play import play_on
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, Bot, Hand, OpenTable, World

#: The margin is a steadier signal than the result, but a win counts as this many points on top of it.
_WIN = 3.0


@kernel
def roll_out(
    seen: NDArray[np.void],
    hand: Hand,
    other_hand_size: int,
    books: NDArray[np.void],
    bots: NDArray[np.void],
    tables: NDArray[np.void],
    worlds: NDArray[np.void],
    options: NDArray[np.int64],
    points: int,
    key: uint64,
    first: int,
    values: NDArray[np.float64],
) -> None:
    """Fill `values`, whose axes are deal and option, with the lead after `points` more points.

    The deals are numbered from `first`, and all the options of a deal meet the same dice.
    """
    book, table, world, seat = books[0], tables[0], worlds[0], seen[0].seat
    for deal in range(len(values)):
        for column in range(len(options)):
            tables[0] = seen[0]
            world.origin = substream(key, first + deal)
            _deal_the_unseen(table, world, book, hand, other_hand_size)
            play_on(table, world, book, bots, points, options[column])
            values[deal, column] = _lead(table, world, book, bots[0], seat)


@helper
def _deal_the_unseen(table: OpenTable, world: World, book: Book, hand: Hand, other_hand_size: int) -> None:
    """Invent a world that agrees with the table and the hand."""
    world.dice = ~world.origin  # For the rest of a point that is under way.
    world.players_dice = substream(world.origin, code.PLAYERS_SECTION)
    world.deck_dice = substream(world.origin, code.DECK_SECTION)
    world.points = world.content = world.players_top = world.pile_top = world.pile_end = 0
    world.players_end = table.face_down_size
    for slot in range(table.face_down_size):
        world.players[slot] = table.face_down[slot]
    for card in range(book.kinds):
        world.hands[table.seat, card], world.hands[1 - table.seat, card] = hand[card], 0
        extra = book.extra_seat != NOTHING and card == book.extra_card
        for _ in range(book.deck[card] + extra - table.discards[card] - hand[card]):
            world.pile[world.pile_end] = card
            world.pile_end += 1
    draw(table, world, 1 - table.seat, other_hand_size)


@helper
def _lead(table: OpenTable, world: World, book: Book, bot: Bot, seat: int) -> float:
    """The lead in points, with what is still in the hands. A point changes a lead by two, won against lost."""
    lead = float(table.score[seat] - table.score[1 - seat])
    if table.phase == code.OVER:
        return lead + (_WIN if lead > 0 else -_WIN)
    for card in range(book.kinds):
        lead += (world.hands[seat, card] - world.hands[1 - seat, card]) * price(table, book, bot, card) / 500
    return lead
