"""The `greedy` bot: it looks no further than the contest in front of it."""

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import helper
from volleysim.duel.bots.outlook import blocker_total, face_ahead, hitter_total, weakest_zone
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import FAULT, NOTHING, Book, Bot, Hand, OpenTable, packed
from volleysim.duel.tables.standing import can_be_injured, fitting_cards, lowest, on_the_ball, total_of, verdict, zones


@helper
def greedy(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    """Any decision but a break's, where it does nothing."""
    phase, seat = table.phase, table.seat
    if phase == code.CONTEST:
        return _turning_card(table, hand, book)
    if phase == code.SERVING or phase == code.HITTING:
        return weakest_zone(table, book, zones(table, book))
    if phase == code.SETTING:
        return _best_hitter(table, book)
    if phase == code.ANSWER:
        return code.NO_WAY
    if phase == code.DRAFT:
        return _highest(table.face_up, table.face_up_size, bot.rating)
    if phase == code.SETTER:
        return _highest(table.court[seat, 1:], 6, bot.setting)
    return _highest(table.bench[seat], table.bench_size[seat], bot.rating)


@helper
def _highest(players: NDArray[np.int64], size: int, values: NDArray[np.int64]) -> int:
    best = NOTHING
    for slot in range(size):
        if best == NOTHING or values[players[slot]] > values[best]:
            best = players[slot]
    return best


@helper
def _best_hitter(table: OpenTable, book: Book) -> int:
    """The set zone where the hit most exceeds the block."""
    seat, best, most = table.seat, NOTHING, 0
    for origin in range(1, 7):
        if zones(table, book) >> origin & 1:
            hit = hitter_total(table, book, seat, origin, face_ahead(table, book, seat))
            block = blocker_total(table, book, 1 - seat, origin, face_ahead(table, book, 1 - seat))
            margin = FAULT if hit == FAULT else hit - block
            if best == NOTHING or margin > most:
                best, most = origin, margin
    return best


@helper
def _turning_card(table: OpenTable, hand: Hand, book: Book) -> int:
    """In a contest that it stands to lose: the least card that turns it, else Ouch, else a roll or draw that might."""
    seat, other = table.seat, 1 - table.seat
    if verdict(table, book)[0] != seat:
        return NOTHING
    face, boost, other_boost = table.roll[seat], table.boost[seat], table.boost[other]
    cards, least, drawing = fitting_cards(table, book), NOTHING, NOTHING
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if hand[card]:
            amount = book.amount[card]
            theirs = amount * book.on_other[card]
            if not _wins_contest(table, book, face, boost + amount - theirs, other_boost + theirs):
                drawing = card if book.draws[card] and table.pile_size else drawing
            elif least == NOTHING or abs(amount) < abs(book.amount[least]):
                least = card
    if least != NOTHING:
        return least
    victim = on_the_ball(table, other)
    if hand[code.OUCH] and victim != NOTHING and victim != table.setter[other] and can_be_injured(table, other):
        return packed(code.OUCH, victim, NOTHING)
    if hand[code.ROLL_AGAIN]:
        for new_face in range(1, 7):
            if _wins_contest(table, book, new_face, boost, other_boost):
                return code.ROLL_AGAIN
    return drawing


@helper
def _wins_contest(table: OpenTable, book: Book, face: int, boost: int, other_boost: int) -> bool:
    seat, other = table.seat, 1 - table.seat
    own, theirs = total_of(table, book, seat, face, boost), total_of(table, book, other, table.roll[other], other_boost)
    return bool(own > theirs if seat == table.attacker else own >= theirs)
