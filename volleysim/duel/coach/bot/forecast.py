"""The next six turns of serving for each team, as the coach expects them against this very opponent.

A *slot* is a place in the rotation, named by its position now, less one. It holds a player and maybe a partner.
A serve finds the weakest passer in its zones, so what passers cost is a maximum and not a sum. To take six maxima at
once, the six turns of receiving share one word, in lanes of ten bits.
"""

from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.bots.prices import points_left
from volleysim.duel.coach.bot.runs import Duos, Playbook, bit_count, someone
from volleysim.duel.tables.numbering import NOTHING, Book, Table
from volleysim.duel.tables.standing import lowest

#: The most that a lane may hold, so that six of them add up within one.
LANE_TOP = 127
_LANE, _ONES = 10, sum(1 << 10 * turn for turn in range(6))
_GUARDS = _ONES << 7


@inlined
def _not_below(one: int, other: int) -> int:
    """Full lanes where `one` is at least `other`."""
    kept = ((one | _GUARDS) - other) & _GUARDS
    return kept - (kept >> 7)


@inlined
def lane_max(one: int, other: int) -> int:
    return other ^ (one ^ other) & _not_below(one, other)


@inlined
def lane_min(one: int, other: int) -> int:
    return one ^ (one ^ other) & _not_below(one, other)


@inlined
def lane_sum(lanes: int) -> int:
    return lanes * _ONES >> 5 * _LANE & (1 << _LANE) - 1


@helper
def forecast(table: Table, book: Book, playbook: Playbook, duos: Duos) -> None:
    """For each player in `playbook.cells`: its runs from each slot, and what it would cost as a passer in each turn."""
    serving, left = int(table.seat == table.server), min(points_left(table, book), len(playbook.turns) - 1)
    _imagine_the_opponent(table, playbook)
    playbook.share, turns = playbook.shares[left], playbook.turns[left]
    playbook.their_servers[6] = playbook.their_servers[0]
    for slot in range(6):
        playbook.exposed[slot] = 0
    for turn in range(6):
        zones = book.serve_zones[playbook.their_servers[turn + serving]]
        for at in range(6):
            playbook.exposed[(at + turn) % 6] |= (zones >> at + 1 & 1) * LANE_TOP << _LANE * turn
    aced = playbook.aced
    for cell in range(12):
        player = playbook.cells[cell]
        if player == NOTHING:
            continue
        player, burden = someone(player), 0
        for turn in range(6):
            excess = duos[someone(playbook.their_servers[turn + serving]), player].excess
            burden |= int(excess * turns[2 * turn + serving]) << _LANE * turn
            aced[turn] = aced[turn + 6] = duos[player, someone(playbook.their_passers[turn])].aces
            aced[turn + 12] = 0
        playbook.burdens[player] = burden
        zones = book.serve_zones[player]
        while zones:
            at = lowest(zones) - 1 & 7
            zones &= zones - 1
            for turn in range(6):
                aced[turn + 12] |= aced[at + turn]
        for turn in range(6):
            run = playbook.runs[player, bit_count(aced[turn + 12])] * turns[2 * turn + 1 - serving]
            playbook.serves[player, turn + 1 - serving] = playbook.own_serves * run
        playbook.serves[player, 0] = playbook.serves[player, 6 - 6 * serving]


@inlined
def _imagine_the_opponent(table: Table, playbook: Playbook) -> None:
    """Who will serve and pass from each of its slots, if it makes good use of the players that are still unpaired."""
    other, free, count = 1 - table.seat, playbook.free, 0
    for place in range(table.bench_size[other]):
        free[count] = table.bench[other, place]
        count += table.partner[free[count]] == NOTHING
    first, unpaired = int(table.seat == table.server), 0
    for turn in range(6):
        slot = (turn + first) % 6
        player = table.court[other, slot + 1]
        # A server that is about to serve has had its chance to leave.
        may_change = first + turn > 0
        partner = NOTHING if player == NOTHING else table.partner[player]
        if player == NOTHING or (partner == NOTHING and player != table.setter[other]):
            best = _best(free, count, playbook.serving, player, playbook.eagerness)
            if player == NOTHING or (may_change and best != NOTHING):
                count -= 1
                partner, free[best] = free[best], free[count]
            if player == NOTHING or partner == NOTHING:
                unpaired |= 1 << slot
        if player == NOTHING:  # The opponent is still to line up.
            player = partner
        if partner == NOTHING:
            partner = player
        serves_better = may_change and playbook.serving[partner] > playbook.serving[player]
        playbook.their_servers[slot] = partner if serves_better else player
        playbook.their_passers[slot] = partner if playbook.passing[partner] > playbook.passing[player] else player
    while unpaired and count:
        weakest = NOTHING
        for slot in range(6):
            passing = playbook.passing[playbook.their_passers[slot]]
            if unpaired >> slot & 1 and (
                weakest == NOTHING or passing < playbook.passing[playbook.their_passers[weakest]]
            ):
                weakest = slot
        best = _best(free, count, playbook.passing, playbook.their_passers[weakest], 0.0)
        if best == NOTHING:
            break
        count, unpaired = count - 1, unpaired ^ 1 << weakest
        playbook.their_passers[weakest], free[best] = free[best], free[count]


@inlined
def _best(players: Playbook, count: int, values: Playbook, rival: int, margin: float) -> int:
    """The place of the player that is worth most, if that is more than `margin` above `rival`."""
    best, most = NOTHING, values[rival] + margin
    if rival == NOTHING:
        best, most = 0, values[players[0]]
    for place in range(count):
        if values[players[place]] > most:
            best, most = place, values[players[place]]
    return best
