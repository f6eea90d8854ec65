"""The next six turns of serving for each team, as the coach expects them against this very opponent.

A *slot* is a place in the rotation, named by its position now, less one. It holds a player and maybe a partner.
A serve finds the weakest passer in its zones, so what passers cost is a maximum and not a sum. To take six maxima at
once, the six turns of receiving share one word, in lanes of ten bits.
"""

from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.bots.prices import points_left
from volleysim.duel.coach.bot.runs import Duos, Playbook, bit_count, lowest_zone
from volleysim.duel.tables.numbering import NOTHING, Book, Table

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
    playbook.share = playbook.shares[left]
    for slot in range(6):
        playbook.exposed[slot] = 0
    for turn in range(6):
        zones = book.serve_zones[playbook.their_servers[(turn + serving) % 6]]
        for at in range(6):
            playbook.exposed[(at + turn) % 6] |= (zones >> at + 1 & 1) * LANE_TOP << _LANE * turn
    aced = playbook.aced
    for cell in range(12):
        player = playbook.cells[cell]
        if player == NOTHING:
            continue
        burden = 0
        for turn in range(6):
            excess = duos[playbook.their_servers[(turn + serving) % 6], player].excess
            burden |= int(excess * playbook.turns[left, 2 * turn + serving]) << _LANE * turn
            aced[turn] = aced[turn + 6] = duos[player, playbook.their_passers[turn]].aces
            aced[turn + 12] = 0
        playbook.burdens[player] = burden
        zones = book.serve_zones[player]
        while zones:
            at = lowest_zone(zones) - 1
            zones &= zones - 1
            for turn in range(6):
                aced[turn + 12] |= aced[at + turn]
        for turn in range(6):
            run = playbook.runs[player, bit_count(aced[turn + 12])] * playbook.turns[left, 2 * turn + 1 - serving]
            playbook.serves[player, (turn + 1 - serving) % 6] = playbook.own_serves * run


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
        server = passer = table.court[other, slot + 1]
        partner = NOTHING if server == NOTHING else table.partner[server]
        if (partner == NOTHING and server != table.setter[other]) or server == NOTHING:
            best = _best(free, count, playbook.serving, server, playbook.eagerness)
            if best != NOTHING and (first or turn):  # A server that is about to serve has had its chance to leave.
                count -= 1
                partner, free[best] = free[best], free[count]
            unpaired |= (partner == NOTHING or server == NOTHING) << slot
        if server == NOTHING:
            server = passer = partner
        elif partner != NOTHING:
            server = partner if (first or turn) and playbook.serving[partner] > playbook.serving[server] else server
            passer = partner if playbook.passing[partner] > playbook.passing[passer] else passer
        playbook.their_servers[slot], playbook.their_passers[slot] = server, passer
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
    best, most = NOTHING, -1e9 if rival == NOTHING else values[rival] + margin
    for place in range(count):
        if values[players[place]] > most:
            best, most = place, values[players[place]]
    return best
