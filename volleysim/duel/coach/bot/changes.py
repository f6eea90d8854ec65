"""The coach between points: this serve as the courts stand, plus what each position promises over the rotation."""

import numpy as np

from volleysim.compiled.jit import helper, inlined
from volleysim.compiled.words import bit_count
from volleysim.duel.bots.prices import points_left
from volleysim.duel.coach.bot.runs import AS_SETTER, Duos, Playbook, aces, run_of, someone
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, OpenTable, packed
from volleysim.duel.tables.standing import lowest

#: Gains are compared in whole steps, this many to a point. With a position in the low bits, `max` needs no branch.
_FINE = np.float32(1 << 20)


@inlined
def share_ahead(table: OpenTable, book: Book, playbook: Playbook) -> float:
    """How much of a position's promise there is still time for."""
    return float(min(points_left(table, book) * playbook.haste, 1.0))


@helper
def best_substitution(table: OpenTable, book: Book, playbook: Playbook, duos: Duos) -> int:
    """The best among the pairs that have been made or planned, if it is worth the break's one substitution."""
    seat, serving, server = table.seat & 1, int(table.seat == table.server), someone(table.court[table.server & 1, 1])
    once, twice = aces(table, book, duos, server, 1 - table.server)
    run, ahead = playbook.runs[server, bit_count(once)], np.float32(share_ahead(table, book, playbook))
    gains, entrants = playbook.gains, playbook.entrants
    # Every position takes the same steps, since the processor cannot foresee which have someone to bring on.
    for position in range(1, 7):
        leaving = someone(table.court[seat, position])
        partner, intended = table.partner[leaving], playbook.intended[leaving]
        is_free = (intended != NOTHING) & (table.partner[someone(intended)] == NOTHING)
        entering = someone(partner if partner != NOTHING else intended if is_free else leaving)
        sets, old, new = int(leaving == table.setter[seat]), playbook.parts[leaving], playbook.parts[entering]
        gain = new[serving, position] - old[serving, position]
        gain += np.float32(sets) * (new[serving, AS_SETTER] - old[serving, AS_SETTER])
        gain = run * gain + ahead * duos[leaving, entering].lift[sets, serving, position - 1]
        gains[position] = gain - playbook.pair_price * np.float32(partner == NOTHING)
        entrants[position] = entering
    if serving:
        # The receivers get to answer with a substitution, so its usual run counts beside the one against these.
        entering = someone(entrants[1])
        gains[1] += playbook.aim * (run_of(table, book, playbook, duos, entering) - run)
        gains[1] += playbook.habit * (playbook.serving[entering] - playbook.serving[server])
    else:
        zones = book.serve_zones[server]
        while zones:
            position = lowest(zones) & 7
            zones &= zones - 1
            now, then = duos[server, someone(table.court[seat, position])], duos[server, someone(entrants[position])]
            longer = playbook.runs[server, bit_count(once & ~now.aces | twice | then.aces)] - run
            gains[position] -= playbook.caution * longer + then.strain - now.strain
    best = 0
    for position in range(1, 7):
        gain = np.int64((gains[position] - playbook.fuss) * _FINE) * (entrants[position] != table.court[seat, position])
        best = max(best, gain << 3 | position)
    position = best & 7
    return packed(code.SUBSTITUTION, table.court[seat, position], entrants[position]) if best >> 3 else NOTHING


@helper
def best_replacement(table: OpenTable, playbook: Playbook, duos: Duos) -> int:
    """Who fills an empty position. That dissolves its pair, which costs what the pair added."""
    seat, serving, best, most = table.seat, int(table.seat == table.server), NOTHING, 0.0
    for place in range(table.bench_size[seat]):
        player = table.bench[seat, place]
        value = promise(playbook, duos, (0, serving, table.position - 1), player, player)
        for position in range(1, 7):
            there = table.court[seat, position]
            if there != NOTHING and there == table.partner[player]:
                stage = int(there == table.setter[seat]), serving, position - 1
                value -= playbook.parting * (duos[there, player].ahead[stage] - duos[there, there].ahead[stage])
        if best == NOTHING or value > most:
            best, most = player, value
    return best


@helper
def swap_gain(table: OpenTable, playbook: Playbook, duos: Duos, seat: int, one: int, other: int) -> float:
    """What either team gains, against typical opponents, if these two players change places."""
    gain, serving = 0.0, int(seat == table.server)
    for position in range(1, 7):
        for player in (one, other):
            if table.court[seat, position] == one or table.court[seat, position] == other:
                partner = player if table.partner[player] == NOTHING else table.partner[player]
                there = promise(
                    playbook, duos, (int(player == table.setter[seat]), serving, position - 1), player, partner
                )
                gain += -there if table.court[seat, position] == player else there
    return gain


@helper
def promise(playbook: Playbook, duos: Duos, stage: tuple[int, int, int], player: int, partner: int) -> float:
    """What a player on court and its partner promise from this stage on, against typical opponents."""
    return float(playbook.worth[player][stage] + duos[player, partner].ahead[stage])
