"""The coach's plan: who stands in which slot, and who is meant to be whose partner.

Cell `slot` holds the player on court, and cell `slot + 6` its partner. A plan is improved by trading cells.
"""

from itertools import combinations
from typing import TypeAlias

import numpy as np

from volleysim.compiled.jit import helper, inlined
from volleysim.compiled.words import byte_sum, greater_bytes, lesser_bytes
from volleysim.duel.coach.bot.changes import promise
from volleysim.duel.coach.bot.forecast import forecast
from volleysim.duel.coach.bot.runs import Duos, Playbook, someone
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, OpenTable, packed
from volleysim.duel.tables.standing import lowest

#: Whether the team serves, two slots, and the lanes of what the other four cost as passers.
_Stage: TypeAlias = tuple[int, int, int, int]
#: Every two slots, and then the other four.
_SPLITS = np.array([[*two, *sorted({*range(6)} - {*two})] for two in combinations(range(6), 2)], np.uint8)
#: By slot, the splits whose two include it, as bits.
_SPLITS_OF = np.array([sum(1 << at for at, split in enumerate(_SPLITS) if slot in split[:2]) for slot in range(6)])
#: How many splits a line-up looks at. More gain next to nothing.
_LOOKS = 24
#: A gain below this is rounding.
_LEAST = np.float32(1e-4)


@helper
def plan_line_up(table: OpenTable, book: Book, playbook: Playbook, duos: Duos) -> None:
    """Start with the best servers first, and make the trades that help."""
    seat, cells, serving, team = table.seat & 1, playbook.cells, int(table.seat == table.server), playbook.free
    size = table.position - 1 + table.bench_size[seat]
    for cell in range(12):
        cells[cell] = NOTHING
    playbook.setter = table.bench[seat, 0]
    for place in range(size):
        on_bench = place < table.bench_size[seat]
        player = team[place] = table.bench[seat, place] if on_bench else table.court[seat, size - place]
        if playbook.setter_worth[someone(player)] > playbook.setter_worth[someone(playbook.setter)]:
            playbook.setter = player
    for place in range(size):
        rank, run = 0, playbook.serving[someone(team[place])]
        for other in range(size):
            other_run = playbook.serving[someone(team[other])]
            rank += (other_run > run) | (other_run == run) & (other < place)
        # The receivers' first server stands in position 2.
        cells[rank if serving or rank > 5 else (rank + 1) % 6] = team[place]
    _appraise(table, book, playbook, duos)
    _regroup(playbook, duos, serving)
    for slot in range(6):
        one, other = cells[slot], cells[slot + 6]
        if other != NOTHING and one != playbook.setter:
            kept = promise(playbook, duos, (0, serving, slot), one, other)
            turned = promise(playbook, duos, (0, serving, slot), other, one)
            if other == playbook.setter or turned > kept:
                cells[slot], cells[slot + 6] = other, one


@helper
def plan_pairs(table: OpenTable, book: Book, playbook: Playbook, duos: Duos, may_swap: bool) -> None:
    """With the court as it stands, find the unpaired on the bench their partners."""
    seat, cells, unpaired = table.seat & 1, playbook.cells, 0
    playbook.setter = table.setter[seat]
    for slot in range(6):
        cells[slot] = table.court[seat, slot + 1]
        cells[slot + 6] = table.partner[someone(cells[slot])]
        unpaired |= (cells[slot + 6] == NOTHING) << slot
    empty = unpaired
    for place in range(table.bench_size[seat]):
        player, homes = someone(table.bench[seat, place]), 0
        for slot in range(6):
            homes |= (playbook.intended[someone(cells[slot])] == player) << slot
        if empty and table.partner[player] == NOTHING:
            home = lowest(homes & empty or empty)
            cells[home + 6], empty = player, empty ^ 1 << home
    loose = empty != unpaired
    if loose or may_swap:
        _appraise(table, book, playbook, duos)
    if loose:
        _trade_partners(playbook, duos, int(seat == table.server), unpaired)
    remember_pairs(playbook)


@inlined
def remember_pairs(playbook: Playbook) -> None:
    for slot in range(6):
        one, other = playbook.cells[slot], playbook.cells[slot + 6]
        playbook.intended[someone(one)], playbook.intended[someone(other)] = other, one


@helper
def best_swap(table: OpenTable, playbook: Playbook, duos: Duos, least: float) -> int:
    """The two slots that gain most by trading places, if that is more than `least`. The plan must be fresh."""
    serving, best, most = int(table.seat == table.server), NOTHING, least + _LEAST
    for split in range(len(_SPLITS)):
        stage = _stage(playbook, serving, split)
        a, b, c, d = _four(playbook, stage)
        gain = _value(playbook, duos, stage, c, d, a, b) - _standing(playbook, stage)
        if gain > most:
            best, most = packed(code.SWAP, a, c), gain
    return best


@helper
def _appraise(table: OpenTable, book: Book, playbook: Playbook, duos: Duos) -> None:
    forecast(table, book, playbook, duos)
    for slot in range(6):
        _seat(playbook, duos, int(table.seat == table.server), slot, playbook.cells[slot], playbook.cells[slot + 6])


@inlined
def _slot(playbook: Playbook, duos: Duos, serving: int, slot: int, one: int, other: int) -> tuple[np.float32, int]:
    """What two players promise from a slot, and the lanes of what they cost there as passers. One may be NOTHING."""
    one, other = someone(other if one == NOTHING else one), someone(one if other == NOTHING else other)
    sets = int((one == playbook.setter) | (other == playbook.setter))
    burden = lesser_bytes(playbook.burdens[one], playbook.burdens[other]) & playbook.exposed[slot]
    value = playbook.share * duos[one, other].opening[sets, serving & 1, slot]
    value += max(playbook.serves[one, slot], playbook.serves[other, slot])
    return value - playbook.each_passer * np.float32(byte_sum(burden)), burden


@inlined
def _seat(playbook: Playbook, duos: Duos, serving: int, slot: int, one: int, other: int) -> None:
    playbook.cells[slot], playbook.cells[slot + 6] = (other, one) if one == NOTHING else (one, other)
    playbook.promises[slot], playbook.loads[slot] = _slot(playbook, duos, serving, slot, one, other)


@inlined
def _stage(playbook: Playbook, serving: int, split: int) -> _Stage:
    rest = playbook.loads[_SPLITS[split, 2]]
    for place in range(3, 6):
        rest = greater_bytes(rest, playbook.loads[_SPLITS[split, place]])
    return serving, _SPLITS[split, 0] & 7, _SPLITS[split, 1] & 7, rest


@inlined
def _four(playbook: Playbook, stage: _Stage) -> tuple[int, int, int, int]:
    _, one, other, _ = stage
    return playbook.cells[one], playbook.cells[one + 6], playbook.cells[other], playbook.cells[other + 6]


@inlined
def _cost(playbook: Playbook, rest: int, burden: int, other_burden: int) -> np.float32:
    weakest = greater_bytes(rest, greater_bytes(burden, other_burden))
    return np.float32(playbook.weakest_passer * np.float32(byte_sum(weakest)))


@inlined
def _standing(playbook: Playbook, stage: _Stage) -> np.float32:
    _, one, other, rest = stage
    cost = _cost(playbook, rest, playbook.loads[one], playbook.loads[other])
    return np.float32(playbook.promises[one] + playbook.promises[other] - cost)


@inlined
def _value(playbook: Playbook, duos: Duos, stage: _Stage, a: int, b: int, c: int, d: int) -> np.float32:
    """`_standing`, if `a` and `b` had the one slot, and `c` and `d` the other."""
    serving, one, other, rest = stage
    here, burden = _slot(playbook, duos, serving, one, a, b)
    there, other_burden = _slot(playbook, duos, serving, other, c, d)
    return here + there - _cost(playbook, rest, burden, other_burden)


@inlined
def _take(playbook: Playbook, duos: Duos, stage: _Stage, a: int, b: int, c: int, d: int) -> None:
    serving, one, other, _ = stage
    _seat(playbook, duos, serving, one, a, b)
    _seat(playbook, duos, serving, other, c, d)


@helper
def _regroup(playbook: Playbook, duos: Duos, serving: int) -> None:
    """Share out every two slots' players in the best way, and again if either slot has changed since."""
    waiting, split = (1 << len(_SPLITS)) - 1, NOTHING
    for _ in range(_LOOKS):
        if not waiting:
            break
        split = lowest(waiting & -1 << split + 1 or waiting)
        stage = _stage(playbook, serving, split)
        a, b, c, d = best = _four(playbook, stage)
        least = most = _standing(playbook, stage) + _LEAST
        # With no partner in either slot, the last two ways would leave one empty.
        e, f = (b, c) if b & d != NOTHING else (c, b)
        for way in (c, d, a, b), (a, d, c, b), (c, b, a, d), (a, f, e, d), (e, d, a, f):
            value = _value(playbook, duos, stage, *way)
            if value > most:
                best, most = way, value
        if most > least:
            _take(playbook, duos, stage, *best)
            waiting |= _SPLITS_OF[stage[1]] | _SPLITS_OF[stage[2]]
        waiting ^= 1 << split


@helper
def _trade_partners(playbook: Playbook, duos: Duos, serving: int, slots: int) -> None:
    """Between every two of these slots, if it helps."""
    waiting = (1 << len(_SPLITS)) - 1
    for slot in range(6):
        waiting &= ~(_SPLITS_OF[slot] * (~slots >> slot & 1))
    while waiting:
        stage = _stage(playbook, serving, lowest(waiting))
        waiting &= waiting - 1
        a, b, c, d = _four(playbook, stage)
        if _value(playbook, duos, stage, a, d, c, b) > _standing(playbook, stage) + _LEAST:
            _take(playbook, duos, stage, a, d, c, b)
