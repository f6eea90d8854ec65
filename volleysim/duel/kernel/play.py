"""What Python calls: whole matches, and one bot's decision."""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import chance, next_word, split, substream
from volleysim.compiled.jit import helper, inlined, kernel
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
from volleysim.duel.bots.greedy import greedy
from volleysim.duel.bots.selection import best_change
from volleysim.duel.bots.tactician import tactician
from volleysim.duel.kernel.legal import list_options
from volleysim.duel.kernel.machine import after_holes, step
from volleysim.duel.kernel.opening import set_table
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import UNASKED, Book, Bot, Hand, OpenTable, World


@kernel
def play_matches(
    books: NDArray[np.void],
    bots: NDArray[np.void],
    tables: NDArray[np.void],
    worlds: NDArray[np.void],
    keys: NDArray[np.uint64],
    first: int,
    stride: int,
    records: Records,
    drama: bool,
) -> int:
    """Play matches `first`, `first + stride`, … into `records`. Returns the row of one that did not end, if any."""
    book, table, world = books[0], tables[0], worlds[0]
    for row in range(len(records)):
        begin_match(table, world, book, keys, first + row * stride)
        while True:
            if drama:
                note_score(records, row, table.score[0], table.score[1], book.target)
            if table.phase == code.OVER:
                break
            if world.points == book.target + code.MAX_EXTRA_POINTS:
                return row
            play_on(
                table, world, book, bots, world.points + 1 if drama else book.target + code.MAX_EXTRA_POINTS, UNASKED
            )
        if drama:
            close_drama(records, row)
        write_record(records, row, table, world, book)
    return ALL_ENDED


@kernel
def decide(tables: NDArray[np.void], hand: Hand, books: NDArray[np.void], bots: NDArray[np.void]) -> int:
    """The first bot's choice, without its mistakes."""
    table, book, bot = tables[0], books[0], bots[0]
    return _bot_change(table, hand, book, bot) if table.phase == code.BETWEEN else _bot_choice(table, hand, book, bot)


@inlined
def begin_match(table: OpenTable, world: World, book: Book, keys: NDArray[np.uint64], match: int) -> None:
    world.origin = substream(keys[0], match)
    world.first_coins, world.second_coins = substream(keys[1], match), substream(keys[2], match)
    set_table(table, world, book)


@inlined
def write_record(records: Records, row: int, table: OpenTable, world: World, book: Book) -> None:
    records[row, FIRST_SCORE], records[row, SECOND_SCORE] = table.score[0], table.score[1]
    records[row, LENGTH] = world.points
    for event in range(code.PLAYED + book.kinds):
        records[row, EVENTS + event] = world.events[event]


@inlined
def play_on(table: OpenTable, world: World, book: Book, bots: NDArray[np.void], points: int, option: int) -> None:
    """Take `option` unless it is UNASKED, and let the bots play until the match ends or has this many points.

    It also stops at a decision that the bot hands over.
    """
    plain = not (bots[0].mistakes or bots[1].mistakes or bots[0].hands_over or bots[1].hands_over)
    while table.phase != code.OVER and world.points < points:
        if table.phase == code.HOLES:
            after_holes(table, world, book)
        if option == UNASKED:
            seat = table.seat & 1
            bot = bots[seat]
            if not plain and bot.mistakes > 0:
                option = _mistake(table, world, book, bot)
            if option == UNASKED:
                if not plain and bot.hands_over >> table.phase & 1:
                    return
                if table.phase != code.BETWEEN:
                    option = _bot_choice(table, world.hands[seat], book, bot)
                elif world.content >> seat & 1:  # Most breaks are like the last, and it would answer the same.
                    option = code.NOTHING
                else:
                    option = _bot_change(table, world.hands[seat], book, bot)
                    world.content |= ((option == code.NOTHING) & (table.substituted[seat] == 0)) << seat
        step(table, world, book, option)
        option = UNASKED


@inlined
def _bot_change(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    return code.NOTHING if bot.is_greedy else best_change(table, hand, book, bot)


@inlined
def _bot_choice(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    return greedy(table, hand, book, bot) if bot.is_greedy else tactician(table, hand, book, bot)


@helper
def _mistake(table: OpenTable, world: World, book: Book, bot: Bot) -> int:
    """A random option, or UNASKED if the bot gets to choose. A forced move flips no coin."""
    count = list_options(table, world, book)
    if count == 1:
        return int(world.options[0])
    if chance(_coin(world, table.seat)) >= bot.mistakes:
        return UNASKED
    return int(world.options[split(_coin(world, table.seat), count)[0]])


@inlined
def _coin(world: World, seat: int) -> uint64:
    if seat == 0:
        world.first_coins, word = next_word(world.first_coins)
    else:
        world.second_coins, word = next_word(world.second_coins)
    return word
