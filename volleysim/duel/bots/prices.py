"""What the tactician's cards are worth in its hand, in thousandths of a point."""

from volleysim.compiled.jit import inlined
from volleysim.duel.bots.outlook import SURE
from volleysim.duel.tables.numbering import AT_BLOCK, DOUBLE, NOTHING, Book, Bot, Hand, OpenTable
from volleysim.duel.tables.standing import player_of, skill_of

#: It stacks the published boosts up to this much.
MOST_BOOST = 4


@inlined
def points_left(table: OpenTable, book: Book) -> int:
    """How many points the leader needs before it has match point."""
    ahead, behind = max(table.score[0], table.score[1]), min(table.score[0], table.score[1])
    return int(max(book.target, behind + book.win_by) - ahead - 1)


@inlined
def price(table: OpenTable, book: Book, bot: Bot, card: int) -> int:
    """A card in the hand loses its worth as the chances to play it run out."""
    return int(bot.prices[card] * min(points_left(table, book), 8) >> 3)


@inlined
def boosts_held(table: OpenTable, hand: Hand) -> int:
    """How much it would add with published boosts in this contest, at most."""
    if table.contest == AT_BLOCK and player_of(table, table.seat) == NOTHING:
        return 0
    skill = skill_of(table, table.seat)
    return int(min(hand[skill] + 2 * hand[skill + DOUBLE], MOST_BOOST))


@inlined
def boost_for(table: OpenTable, hand: Hand, book: Book, bot: Bot, skill: int, need: int) -> tuple[int, int]:
    """The first card of the cheapest published boosts that add up to `need`, and the price of them all."""
    doubles = min(hand[skill + DOUBLE], max(need >> 1, need - hand[skill] + 1 >> 1))
    singles = max(need - 2 * doubles, 0)
    if singles > hand[skill]:
        return NOTHING, 2 * SURE
    cost = singles * price(table, book, bot, skill) + doubles * price(table, book, bot, skill + DOUBLE)
    return skill + DOUBLE * (doubles > 0), cost
