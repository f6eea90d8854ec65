"""The tactician's choices of players: the draft, the line-up, and changes between points."""

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, SLOTS, Book, Bot, Hand, OpenTable, packed
from volleysim.duel.tables.standing import at, lowest

#: An option's number goes in this many bits under its value, so that `max` finds the best without a branch.
_RANK_BITS = 12
_LAST = (1 << _RANK_BITS) - 1
_NO_OPTION = -1 << 60


@inlined
def _ranked(value: int, number: int) -> int:
    """The lower number wins a tie."""
    return (value << _RANK_BITS) + _LAST - number


@inlined
def _unranked(ranked: int) -> tuple[int, int]:
    return ranked >> _RANK_BITS, _LAST - (ranked & _LAST)


@helper
def best_pick(table: OpenTable, bot: Bot) -> int:
    """The best player in the pool. A blind pick is worth the mean of the face-down cards."""
    seat, setting, best, blind = table.seat & 1, _best_setting(table, bot), _ranked(-1, 0), 0
    for slot in range(table.bench_size[seat]):
        setting = max(setting, bot.setting[table.bench[seat, slot] & SLOTS - 1])
    for slot in range(table.face_up_size):
        player = table.face_up[slot] & SLOTS - 1
        best = max(best, _ranked(bot.rating[player] + max(bot.setting[player] - setting, 0), slot))
    for slot in range(table.face_down_size):
        player = table.face_down[slot] & SLOTS - 1
        blind += bot.rating[player] + max(bot.setting[player] - setting, 0)
    most, slot = _unranked(best)
    return NOTHING if blind > most * table.face_down_size else int(table.face_up[slot])


@inlined
def _best_setting(table: OpenTable, bot: Bot) -> int:
    best = 0
    for position in range(1, 7):
        best = max(best, bot.setting[at(table, table.seat, position)])
    return best


@helper
def best_for_position(table: OpenTable, bot: Bot) -> int:
    """The player on the bench who promises most from the position that is being filled."""
    seat, best, lining_up = table.seat, _NO_OPTION, table.phase == code.LINE_UP
    values = (bot.claim if lining_up else bot.promise)[int(seat == table.server), table.position]
    # The last place in the line-up is the last chance to field a better setter.
    setting = _best_setting(table, bot) if lining_up and table.position == 6 else -_NO_OPTION
    for slot in range(table.bench_size[seat]):
        player = table.bench[seat, slot] & SLOTS - 1
        best = max(best, _ranked(values[player] + max(bot.setting[player] - setting, 0), slot))
    return int(table.bench[seat, _unranked(best)[1]])


@helper
def best_setter(table: OpenTable, worths: NDArray[np.number]) -> int:
    """`worths` is by player."""
    best = table.court[table.seat, 1]
    for position in range(2, 7):
        if worths[table.court[table.seat, position]] > worths[best]:
            best = table.court[table.seat, position]
    return int(best)


@inlined
def best_change(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    """Between points. It keeps Ouch for a contest, where it wins a point as well."""
    if hand[code.FREE_AGENT] and table.face_up_size + table.face_down_size:
        return packed(code.FREE_AGENT, best_pick(table, bot), NOTHING)
    move = NOTHING if table.substituted[table.seat] else _best_substitution(table, book, bot)
    return _best_swap(table, bot) if move == NOTHING and hand[code.SWAP] else move


@inlined
def _best_substitution(table: OpenTable, book: Book, bot: Bot) -> int:
    seat, best, unpaired = table.seat & 1, _ranked(0, 0), 0
    serving = int(seat == table.server)
    served_to = 0 if serving else book.serve_zones[at(table, table.server, 1)]
    for slot in range(table.bench_size[seat]):
        unpaired |= (table.partner[table.bench[seat, slot] & SLOTS - 1] == NOTHING) << slot
    for position in range(1, 7):
        leaving = at(table, seat, position)
        worth = bot.worth[serving + (2 * served_to >> position & 2) + 3 * (leaving == table.setter[seat]), position]
        # Looked for even if `leaving` has a partner, so that every position takes the same branches.
        newcomer, slots = _NO_OPTION, unpaired
        while slots:
            slot = lowest(slots)
            slots &= slots - 1
            newcomer = max(newcomer, _ranked(worth[table.bench[seat, slot] & SLOTS - 1], slot))
        partner = table.partner[leaving]
        newcomer += (partner != NOTHING) * _NO_OPTION - (bot.pair_price << _RANK_BITS)
        entering = max(newcomer, _ranked(worth[partner & SLOTS - 1], 0))
        best = max(best, entering - (worth[leaving] << _RANK_BITS) - (position << 8))
    gain, number = _unranked(best)
    if gain == 0:
        return NOTHING
    position, slot = divmod(number, 1 << 8)
    leaving = table.court[seat, position]
    partner = table.partner[leaving]
    return packed(code.SUBSTITUTION, leaving, table.bench[seat, slot] if partner == NOTHING else partner)


@helper
def _best_swap(table: OpenTable, bot: Bot) -> int:
    seat, best, most = table.seat, NOTHING, bot.prices[code.SWAP]
    promise = bot.promise[int(seat == table.server)]
    for one in range(1, 7):
        for other in range(one + 1, 7):
            first, second = at(table, seat, one), at(table, seat, other)
            gain = promise[one, second] + promise[other, first] - promise[one, first] - promise[other, second]
            if gain > most:
                best, most = packed(code.SWAP, first, second), gain
    return best
