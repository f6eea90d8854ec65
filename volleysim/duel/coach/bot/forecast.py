"""The next six turns of serving for each team, as the coach expects them against this very opponent.

A *slot* is a place in the rotation, named by its position now, less one. It holds a player and maybe a partner.
A serve finds the weakest passer in its zones, so what passers cost is a maximum and not a sum. To take six maxima at
once, the six turns of receiving share one word, a byte each.
"""

from typing import Any

import numpy as np

from volleysim.compiled.jit import helper, inlined
from volleysim.compiled.words import bit_count
from volleysim.duel.bots.prices import points_left
from volleysim.duel.coach.bot.runs import Duos, Playbook, someone
from volleysim.duel.tables.numbering import NOTHING, Book, OpenTable
from volleysim.duel.tables.standing import lowest

#: The most that a passer may cost in one turn.
LANE_TOP = 255
_LANE, _ONES = 8, 0x0101_0101_0101


@helper
def forecast(table: OpenTable, book: Book, playbook: Playbook, duos: Duos) -> None:
    """For each player in `playbook.cells`: its runs from each slot, and what it would cost as a passer in each turn."""
    serving, left = int(table.seat == table.server), min(points_left(table, book), len(playbook.turns) - 1)
    _imagine_the_opponent(table, playbook)
    playbook.share, turns = playbook.shares[left], playbook.turns[left]
    playbook.their_servers[6] = playbook.their_servers[0]
    targets = 0  # In each turn's lane, the slots that the serve may go to, as bits.
    for turn in range(6):
        zones = book.serve_zones[someone(playbook.their_servers[turn + serving])] >> 1
        targets |= ((zones << turn | zones >> 6 - turn) & 0b111111) << _LANE * turn
    for slot in range(6):
        playbook.exposed[slot] = (targets >> slot & _ONES) * LANE_TOP
    # As tuples, these are worked out once. LLVM must assume that a store to the playbook changes any array.
    servers, passers = _six(playbook.their_servers[serving:], 1), _six(playbook.their_passers, 1)
    receptions, serves, aced = _six(turns[serving:], 2), _six(turns[1 - serving :], 2), playbook.aced
    for cell in range(12):
        player = playbook.cells[cell]
        if player == NOTHING:
            continue
        player, burden = someone(player), np.int64(0)
        for turn in range(6):
            burden |= np.int64(duos[someone(servers[turn]), player].excess * receptions[turn]) << _LANE * turn
            aced[turn] = aced[turn + 6] = duos[player, someone(passers[turn])].aces
        playbook.burdens[player] = burden
        zones, aces = book.serve_zones[player], (0, 0, 0, 0, 0, 0)
        while zones:
            more = _six(aced[lowest(zones) - 1 & 7 :], 1)
            zones &= zones - 1
            aces = _either(aces, more)
        for turn in range(6):
            run = playbook.runs[player, bit_count(aces[turn])] * (serves[turn] * playbook.own_serves)
            playbook.serves[player, turn + 1 - serving] = run
        playbook.serves[player, 0] = playbook.serves[player, 6 - 6 * serving]


@inlined
def _six(values: Any, step: int) -> tuple[Any, ...]:
    return values[0], values[step], values[2 * step], values[3 * step], values[4 * step], values[5 * step]


@inlined
def _either(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, int, int, int, int, int]:
    return a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3], a[4] | b[4], a[5] | b[5]


@inlined
def _imagine_the_opponent(table: OpenTable, playbook: Playbook) -> None:
    """Who will serve and pass from each of its slots, if it makes good use of the players that are still unpaired."""
    other, free, count = 1 - table.seat, playbook.free, 0
    for place in range(table.bench_size[other]):
        free[count] = table.bench[other, place]
        count += table.partner[free[count]] == NOTHING
    first, unpaired = int(table.seat == table.server), 0
    for turn in range(6):
        slot = turn + first if turn < 5 else 5 - 5 * first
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
    best, most = NOTHING, np.float32(-np.inf if rival == NOTHING else values[someone(rival)] + margin)
    for place in range(count):
        value = values[someone(players[place])]
        best, most = place if value > most else best, max(most, value)
    return best
