"""The coach's draft and line-up."""

from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.coach.bot.changes import best_replacement
from volleysim.duel.coach.bot.plans import plan_line_up, remember_pairs
from volleysim.duel.coach.bot.runs import Duos, Playbook
from volleysim.duel.tables.numbering import NOTHING, Book, Table


@helper
def best_pick(table: Table, playbook: Playbook) -> int:
    """The best player in the pool. A setter counts for more while either team lacks as good a one."""
    own, theirs = _best_setting(table, playbook, table.seat), _best_setting(table, playbook, 1 - table.seat)
    best, most = NOTHING, 0.0
    for slot in range(table.face_up_size):
        value = _pick_value(playbook, table.face_up[slot], own, theirs)
        if best == NOTHING or value > most:
            best, most = table.face_up[slot], value
    blind = 0.0
    for slot in range(table.face_down_size):
        blind += _pick_value(playbook, table.face_down[slot], own, theirs) + playbook.gamble
    return NOTHING if blind > most * table.face_down_size else best


@inlined
def _pick_value(playbook: Playbook, player: int, own: float, theirs: float) -> float:
    setting = playbook.setting[player]
    needed, denied = max(setting - own, 0.0), max(setting - theirs, 0.0)
    return float(playbook.rating[player] + playbook.need * needed + playbook.denial * denied)


@inlined
def _best_setting(table: Table, playbook: Playbook, seat: int) -> float:
    best = 0.0 if table.setter[seat] == NOTHING else playbook.setting[table.setter[seat]]
    for slot in range(table.bench_size[seat]):
        best = max(best, playbook.setting[table.bench[seat, slot]])
    return float(best)


@helper
def best_setter(table: Table, playbook: Playbook) -> int:
    best = table.court[table.seat, 1]
    for position in range(2, 7):
        if playbook.setter_worth[table.court[table.seat, position]] > playbook.setter_worth[best]:
            best = table.court[table.seat, position]
    return int(best)


@helper
def best_starter(table: Table, book: Book, playbook: Playbook, duos: Duos) -> int:
    """The player that the plan has for this position or, if a mistake has put that one elsewhere, the best left."""
    seat, slot = table.seat, table.position - 1
    if table.bench_size[seat] == 1:
        return int(table.bench[seat, 0])
    if not playbook.planned:
        plan_line_up(table, book, playbook, duos)
        remember_pairs(playbook)
        playbook.planned = 1
    for place in range(table.bench_size[seat]):
        if table.bench[seat, place] == playbook.cells[slot]:
            return int(playbook.cells[slot])
    return best_replacement(table, playbook, duos)
