"""The coach between points: this serve as the courts stand, plus what each position promises over the rotation."""

from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.bots.prices import points_left
from volleysim.duel.coach.bot.runs import AS_SETTER, Duos, Playbook, aces, bit_count, run_of, someone
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, Table, packed


@inlined
def share_ahead(table: Table, book: Book, playbook: Playbook) -> float:
    """How much of a position's promise there is still time for."""
    return float(min(points_left(table, book) * playbook.haste, 1.0))


@helper
def best_substitution(table: Table, book: Book, playbook: Playbook, duos: Duos) -> int:
    """The best among the pairs that have been made or planned, if it is worth the break's one substitution."""
    seat, serving, server = table.seat & 1, int(table.seat == table.server), someone(table.court[table.server, 1])
    once, twice = aces(table, book, duos, server, 1 - table.server)
    run, served_to = playbook.runs[server, bit_count(once)], 0 if serving else book.serve_zones[server]
    ahead, best, most = share_ahead(table, book, playbook), NOTHING, playbook.fuss
    for position in range(1, 7):
        leaving = someone(table.court[seat, position])
        entering, gain = table.partner[leaving], 0.0
        if entering == NOTHING:
            entering, gain = playbook.intended[leaving], -playbook.pair_price
            if entering == NOTHING or table.partner[entering] != NOTHING:
                continue
        entering = someone(entering)
        sets, parts = int(leaving == table.setter[seat]), playbook.parts[serving]
        gain += run * (parts[position, entering] - parts[position, leaving])
        gain += run * sets * (parts[AS_SETTER, entering] - parts[AS_SETTER, leaving])
        if served_to >> position & 1:
            others = once & ~duos[server, leaving].aces | twice
            longer = playbook.runs[server, bit_count(others | duos[server, entering].aces)] - run
            gain -= playbook.caution * longer + duos[server, entering].strain - duos[server, leaving].strain
        if serving and position == 1:
            # The receivers get to answer with a substitution, so its usual run counts beside the one against these.
            gain += playbook.aim * (run_of(table, book, playbook, duos, entering) - run)
            gain += playbook.habit * (playbook.serving[entering] - playbook.serving[leaving])
        stage = sets, serving, position - 1
        gain += ahead * (duos[entering, leaving].ahead[stage] - duos[leaving, entering].ahead[stage])
        if gain > most:
            best, most = packed(code.SUBSTITUTION, leaving, entering), gain
    return best


@helper
def best_replacement(table: Table, playbook: Playbook, duos: Duos) -> int:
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
def swap_gain(table: Table, playbook: Playbook, duos: Duos, seat: int, one: int, other: int) -> float:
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
