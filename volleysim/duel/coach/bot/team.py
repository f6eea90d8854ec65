"""The coach's draft and line-up."""

import numpy as np

from volleysim.compiled.jit import helper, inlined
from volleysim.duel.coach.bot.changes import best_replacement
from volleysim.duel.coach.bot.plans import plan_line_up, remember_pairs
from volleysim.duel.coach.bot.runs import Duos, Playbook, someone
from volleysim.duel.tables.numbering import NOTHING, Book, OpenTable


@helper
def best_pick(table: OpenTable, playbook: Playbook) -> int:
    """The best player in the pool. A setter counts for more while either team lacks as good a one."""
    own, theirs = _best_setting(table, playbook, table.seat), _best_setting(table, playbook, 1 - table.seat)
    best, most, blind = NOTHING, np.float32(-np.inf), np.float32(0)
    for slot in range(table.face_up_size):
        value = _pick_value(playbook, table.face_up[slot], own, theirs)
        best, most = table.face_up[slot] if value > most else best, max(most, value)
    for slot in range(table.face_down_size):
        blind += _pick_value(playbook, table.face_down[slot], own, theirs)
    return NOTHING if table.face_down_size and blind > (most - playbook.gamble) * table.face_down_size else best


@inlined
def _pick_value(playbook: Playbook, player: int, own: np.float32, theirs: np.float32) -> np.float32:
    rating, setting = playbook.rating[someone(player)], playbook.setting[someone(player)]
    needed, denied = max(setting, own) - own, max(setting, theirs) - theirs
    return np.float32(rating + playbook.need * needed + playbook.denial * denied)


@inlined
def _best_setting(table: OpenTable, playbook: Playbook, seat: int) -> np.float32:
    best = playbook.setting[someone(table.setter[seat & 1])]  # With no setter yet, that is the 0 of an empty slot.
    for slot in range(table.bench_size[seat & 1]):
        best = max(best, playbook.setting[someone(table.bench[seat & 1, slot])])
    return np.float32(best)


@helper
def best_starter(table: OpenTable, book: Book, playbook: Playbook, duos: Duos) -> int:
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
