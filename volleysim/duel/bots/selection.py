"""The tactician's choices of players: the draft, the line-up, and changes between points."""

from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, Bot, Hand, Table, packed


@helper
def best_pick(table: Table, bot: Bot) -> int:
    """The best player in the pool. A blind pick is worth the mean of the face-down cards."""
    setting = _best_setting(table, bot, True)
    best, most = NOTHING, -1
    for slot in range(table.face_up_size):
        player = table.face_up[slot]
        value = bot.rating[player] + max(bot.setting[player] - setting, 0)
        if value > most:
            best, most = player, value
    blind = 0
    for slot in range(table.face_down_size):
        player = table.face_down[slot]
        blind += bot.rating[player] + max(bot.setting[player] - setting, 0)
    return NOTHING if blind > most * table.face_down_size else best


@inlined
def _best_setting(table: Table, bot: Bot, with_bench: bool) -> int:
    seat, best = table.seat, 0
    for position in range(1, 7):
        if table.court[seat, position] != NOTHING:
            best = max(best, bot.setting[table.court[seat, position]])
    for slot in range(table.bench_size[seat] * with_bench):
        best = max(best, bot.setting[table.bench[seat, slot]])
    return best


@helper
def best_for_position(table: Table, bot: Bot) -> int:
    """The player on the bench who promises most from the position that is being filled."""
    seat, best, most = table.seat, NOTHING, 0
    lining_up, setting = table.phase == code.LINE_UP, _best_setting(table, bot, False)
    values = (bot.claim if lining_up else bot.promise)[int(seat == table.server), table.position]
    for slot in range(table.bench_size[seat]):
        player = table.bench[seat, slot]
        value = values[player]
        if lining_up and table.position == 6:  # The last chance to field a better setter.
            value += max(bot.setting[player] - setting, 0)
        if best == NOTHING or value > most:
            best, most = player, value
    return best


@helper
def best_setter(table: Table, bot: Bot) -> int:
    best = table.court[table.seat, 1]
    for position in range(2, 7):
        if bot.setting[table.court[table.seat, position]] > bot.setting[best]:
            best = table.court[table.seat, position]
    return int(best)


@inlined
def best_change(table: Table, hand: Hand, book: Book, bot: Bot) -> int:
    """Between points. It keeps Ouch for a contest, where it wins a point as well."""
    if hand[code.FREE_AGENT] and table.face_up_size + table.face_down_size:
        return packed(code.FREE_AGENT, best_pick(table, bot), NOTHING)
    move = NOTHING if table.substituted[table.seat] else _best_substitution(table, book, bot)
    return _best_swap(table, bot) if move == NOTHING and hand[code.SWAP] else move


@helper
def _best_substitution(table: Table, book: Book, bot: Bot) -> int:
    seat, best, most = table.seat, NOTHING, 0
    serving = int(seat == table.server)
    served_to = 0 if serving else book.serve_zones[table.court[table.server, 1]]
    for position in range(1, 7):
        leaving, worth = table.court[seat, position], bot.worth[serving, position]
        receives, sets = served_to >> position & 1, leaving == table.setter[seat]
        now = worth[leaving] + receives * bot.reception[leaving] + sets * bot.setting[leaving]
        partner = table.partner[leaving]
        if partner != NOTHING:
            gain = worth[partner] + receives * bot.reception[partner] + sets * bot.setting[partner] - now
            if gain > most:
                best, most = packed(code.SUBSTITUTION, leaving, partner), gain
            continue
        for slot in range(table.bench_size[seat]):
            entering = table.bench[seat, slot]
            gain = worth[entering] + receives * bot.reception[entering] + sets * bot.setting[entering] - now
            if gain - bot.pair_price > most and table.partner[entering] == NOTHING:
                best, most = packed(code.SUBSTITUTION, leaving, entering), gain - bot.pair_price
    return best


@helper
def _best_swap(table: Table, bot: Bot) -> int:
    seat, best, most = table.seat, NOTHING, bot.prices[code.SWAP]
    promise = bot.promise[int(seat == table.server)]
    for one in range(1, 7):
        for other in range(one + 1, 7):
            first, second = table.court[seat, one], table.court[seat, other]
            gain = promise[one, second] + promise[other, first] - promise[one, first] - promise[other, second]
            if gain > most:
                best, most = packed(code.SWAP, first, second), gain
    return best
