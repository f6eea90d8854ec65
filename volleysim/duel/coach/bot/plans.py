"""The coach's plan: who stands in which slot, and who is meant to be whose partner.

Cell `slot` holds the player on court, and cell `slot + 6` its partner. A plan is improved by trading cells.
"""

from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.coach.bot.changes import promise
from volleysim.duel.coach.bot.forecast import forecast, lane_max, lane_min, lane_sum
from volleysim.duel.coach.bot.runs import Duos, Playbook, someone
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, Table, packed

#: What two slots may trade: everything, their partners, their starters, or a starter for a partner either way.
_ALL, _PARTNERS, _STARTERS, _STARTER_FOR_PARTNER, _PARTNER_FOR_STARTER = range(5)
_EVERY_SLOT = 0b111111
#: How often a line-up tries every trade. More passes gain next to nothing.
_PASSES = 2
#: A gain below this is rounding.
_LEAST = 1e-4


@helper
def plan_line_up(table: Table, book: Book, playbook: Playbook, duos: Duos) -> None:
    """Start with the best servers first, and make the trades that help."""
    seat, cells, serving, size = table.seat, playbook.cells, int(table.seat == table.server), 0
    for cell in range(12):
        cells[cell] = NOTHING
    playbook.setter = table.bench[seat, 0]
    for place in range(1 - table.position, table.bench_size[seat]):
        player = table.court[seat, -place] if place < 0 else table.bench[seat, place]
        if playbook.setter_worth[player] > playbook.setter_worth[playbook.setter]:
            playbook.setter = player
        cell = size
        while cell and playbook.serving[cells[cell - 1]] < playbook.serving[player]:
            cells[cell] = cells[cell - 1]
            cell -= 1
        cells[cell], size = player, size + 1
    for slot in range(0 if serving else 5):  # The receivers' first server stands in position 2.
        cells[0], cells[slot + 1] = cells[slot + 1], cells[0]
    _appraise(table, book, playbook, duos)
    for _ in range(_PASSES):
        _improve(playbook, duos, serving, _EVERY_SLOT, _ALL, _PARTNER_FOR_STARTER)
    for slot in range(6):
        one, other = cells[slot], cells[slot + 6]
        if other != NOTHING and one != playbook.setter:
            kept = promise(playbook, duos, (0, serving, slot), one, other)
            turned = promise(playbook, duos, (0, serving, slot), other, one)
            if other == playbook.setter or turned > kept:
                cells[slot], cells[slot + 6] = other, one


@helper
def plan_pairs(table: Table, book: Book, playbook: Playbook, duos: Duos, may_swap: bool) -> None:
    """With the court as it stands, find the unpaired on the bench their partners."""
    seat, cells, unpaired = table.seat, playbook.cells, 0
    playbook.setter = table.setter[seat]
    for slot in range(6):
        cells[slot] = table.court[seat, slot + 1]
        cells[slot + 6] = table.partner[cells[slot]]
        unpaired |= (cells[slot + 6] == NOTHING) << slot
    loose = False
    for place in range(table.bench_size[seat]):
        player, home = table.bench[seat, place], NOTHING
        for slot in range(6 if table.partner[player] == NOTHING else 0):
            if cells[slot + 6] == NOTHING and (home == NOTHING or playbook.intended[cells[slot]] == player):
                home = slot
        if home != NOTHING:
            cells[home + 6], loose = player, True
    if loose or may_swap:
        _appraise(table, book, playbook, duos)
    if loose:
        _improve(playbook, duos, int(seat == table.server), unpaired, _PARTNERS, _PARTNERS)
    remember_pairs(playbook)


@inlined
def remember_pairs(playbook: Playbook) -> None:
    for slot in range(6):
        one, other = playbook.cells[slot], playbook.cells[slot + 6]
        playbook.intended[one] = other
        if other != NOTHING:
            playbook.intended[other] = one


@helper
def best_swap(table: Table, playbook: Playbook, duos: Duos, least: float) -> int:
    """The two slots that gain most by trading places, if that is more than `least`. The plan must be fresh."""
    cells, serving, best, most = playbook.cells, int(table.seat == table.server), NOTHING, least + _LEAST
    for one in range(6):
        for other in range(one + 1, 6):
            rest = _burden_of_the_rest(playbook, one, other)
            here, burden = _slot(playbook, duos, serving, one, cells[other], cells[other + 6])
            there, other_burden = _slot(playbook, duos, serving, other, cells[one], cells[one + 6])
            gain = here + there - _cost(playbook, rest, burden, other_burden) - _standing(playbook, rest, one, other)
            if gain > most:
                best, most = packed(code.SWAP, cells[one], cells[other]), gain
    return best


@helper
def _appraise(table: Table, book: Book, playbook: Playbook, duos: Duos) -> None:
    forecast(table, book, playbook, duos)
    for slot in range(6):
        one, other = playbook.cells[slot], playbook.cells[slot + 6]
        playbook.promises[slot], playbook.loads[slot] = _slot(
            playbook, duos, int(table.seat == table.server), slot, one, other
        )


@inlined
def _slot(playbook: Playbook, duos: Duos, serving: int, slot: int, one: int, other: int) -> tuple[float, int]:
    """What two players promise from a slot, and the lanes of what they cost there as passers."""
    one, other, serving = someone(one), someone(one if other == NOTHING else other), serving & 1
    sets = int((one == playbook.setter) | (other == playbook.setter))
    burden = lane_min(playbook.burdens[one], playbook.burdens[other]) & playbook.exposed[slot]
    value = playbook.share * duos[one, other].opening[sets, serving, slot]
    value += max(playbook.serves[one, slot], playbook.serves[other, slot])
    return value - playbook.each_passer * lane_sum(burden), burden


@inlined
def _burden_of_the_rest(playbook: Playbook, one: int, other: int) -> int:
    rest = 0
    for slot in range(6):
        rest = lane_max(rest, playbook.loads[slot] * ((slot != one) & (slot != other)))
    return rest


@inlined
def _cost(playbook: Playbook, rest: int, burden: int, other_burden: int) -> float:
    return float(playbook.weakest_passer * lane_sum(lane_max(rest, lane_max(burden, other_burden))))


@inlined
def _standing(playbook: Playbook, rest: int, one: int, other: int) -> float:
    cost = _cost(playbook, rest, playbook.loads[one], playbook.loads[other])
    return float(playbook.promises[one] + playbook.promises[other] - cost)


@helper
def _improve(playbook: Playbook, duos: Duos, serving: int, slots: int, first_trade: int, last_trade: int) -> None:
    """Try these kinds of trade between every two of these slots."""
    cells = playbook.cells
    for one in range(6):
        for other in range(one + 1, 6):
            if not slots >> one & slots >> other & 1:
                continue
            rest = _burden_of_the_rest(playbook, one, other)
            most = _standing(playbook, rest, one, other) + _LEAST
            for trade in range(first_trade, last_trade + 1):
                a, b, c, d = cells[one], cells[one + 6], cells[other], cells[other + 6]
                if trade == _ALL:
                    a, b, c, d = c, d, a, b
                elif trade == _PARTNERS:
                    b, d = d, b
                elif trade == _STARTERS:
                    a, c = c, a
                elif trade == _STARTER_FOR_PARTNER:
                    a, d = d, a
                else:
                    b, c = c, b
                if a == NOTHING or c == NOTHING:
                    a, b, c, d = (b, a, c, d) if a == NOTHING else (a, b, d, c)
                    if a == NOTHING or c == NOTHING:
                        continue
                here, burden = _slot(playbook, duos, serving, one, a, b)
                there, other_burden = _slot(playbook, duos, serving, other, c, d)
                value = here + there - _cost(playbook, rest, burden, other_burden)
                if value > most:
                    cells[one], cells[one + 6], cells[other], cells[other + 6] = a, b, c, d
                    playbook.promises[one], playbook.loads[one] = here, burden
                    playbook.promises[other], playbook.loads[other] = there, other_burden
                    most = value + _LEAST
