"""How the tactician weighs a designer's own bonus cards. Values are in thousandths of a point."""

from volleysim.compiled.jit import helper, inlined
from volleysim.duel.bots.outlook import SURE, outlook_with
from volleysim.duel.bots.prices import MOST_BOOST, boost_for, boosts_held, price
from volleysim.duel.tables.numbering import FIRST_NEW, HIT, NOTHING, Book, Bot, Hand, OpenTable
from volleysim.duel.tables.standing import playable, skill_of

#: A draw comes with its card whenever that is played. Having it now is worth one part in this many.
_SOONER = 4


@inlined
def _outlook_after(table: OpenTable, book: Book, card: int, player: int, copies: int, boost: int) -> int:
    """The deciding team's chance once the seat `player` has played these copies, and it has added `boost`."""
    seat, amount = table.seat, copies * book.amount[card]
    own = amount if player ^ book.on_other[card] == seat else 0
    return outlook_with(
        table, book, table.roll[seat], table.boost[seat] + own + boost, table.boost[1 - seat] + amount - own
    )


@inlined
def _drawn(table: OpenTable, book: Book, card: int) -> int:
    return int(min(book.draws[card], table.pile_size))


@helper
def best_new_card(table: OpenTable, hand: Hand, book: Book, bot: Bot, now: int) -> tuple[int, int, bool]:
    """The card that gains most over the chance `now`, that gain, and whether it is played for the point.

    It may be the first of several copies, and published boosts may follow.
    """
    best, most, for_the_point = NOTHING, 0, False
    for card in range(FIRST_NEW, book.kinds):
        drawn = _drawn(table, book, card) * (1 + bot.draw_price // _SOONER)
        helps = book.amount[card] * (1 - 2 * book.on_other[card]) > 0
        if hand[card] and (helps or drawn) and playable(table, book, card):
            for copies in range(1, min(hand[card], MOST_BOOST) + 1):
                for need in range(boosts_held(table, hand) + 1):
                    swing = _outlook_after(table, book, card, table.seat, copies, need) - now
                    cost = boost_for(table, hand, book, bot, skill_of(table, table.seat), need)[1]
                    gain = swing + drawn - cost - copies * price(table, book, bot, card)
                    if gain > most:
                        best, most, for_the_point = card, gain, swing > 0
    return best, most, for_the_point


@helper
def stake_of(table: OpenTable, book: Book, bot: Bot, card: int, now: int) -> int:
    """What a No Way would gain in the chain that this card began."""
    ours = table.no_ways & 1
    swing = _outlook_after(table, book, card, table.seat ^ ours ^ 1, 1, 0) - now
    return int((swing if ours else -swing) + _drawn(table, book, card) * bot.draw_price)


@helper
def price_to_lift_a_hit(table: OpenTable, hand: Hand, book: Book, bot: Bot, need: int) -> int:
    """The price of the cheapest card that adds `need` to its own hit."""
    least = 2 * SURE
    for card in range(FIRST_NEW, book.kinds):
        if hand[card] and book.fits[0, HIT] >> card & 1 and book.amount[card] >= need:
            least = min(least, price(table, book, bot, card))
    return least
