"""Turns a function of the view into a strategy, asking it only about cases that it tells apart."""

from __future__ import annotations

import numpy as np

from volleysim.core.policy import Function
from volleysim.core.progress import Progress
from volleysim.core.tabulation import MAX_CALLS, Explorer, Mixes
from volleysim.trolley.accelerator.tables.numbering import Tables
from volleysim.trolley.accelerator.tables.strategy import RolePlay, Strategy
from volleysim.trolley.view import TrolleyView, keeps


def tabulated(tables: Tables, target: int, policy: Function, progress: bool | None) -> Strategy:
    explorer, mixes, guards = Explorer(policy, TrolleyView), Mixes(tables.width), tables.defense.hands
    scores = {"score": range(target), "other_score": range(target)}
    rows = {"offense": tables.offense.hands, "defense": tables.offense.keeps}
    cases = sum(map(len, rows.values())) * len(guards)
    roles, everywhere = [], slice(None)
    with Progress(progress, cases, f"Tabulating {policy.name}", "positions") as bar:
        for role, attacks in rows.items():
            # A score's axis is opened up only once the function reads that score.
            choices = np.zeros((1, 1, len(attacks), len(guards)), np.uint32)
            for row, attack in enumerate(attacks):
                for column, guard in enumerate(guards):
                    dice, other_dice = (attack, guard) if role == "offense" else (guard, attack)
                    known = {"role": role, "dice": dice, "other_dice": other_dice, "options": keeps(dice)}
                    for read, choice in explorer.explore(known, scores):
                        for axis, name in enumerate(scores) if read else ():
                            if name in read and choices.shape[axis] < target:
                                if cases * target * choices.shape[1 - axis] > MAX_CALLS:
                                    raise explorer.too_many_cases()
                                choices = np.repeat(choices, target, axis)
                        at = read.get("score", everywhere), read.get("other_score", everywhere), row, column
                        choices[at] = mixes.number(choice)
                bar.advance(len(guards))
            roles.append(RolePlay.of(choices))
    return Strategy(roles[0], roles[1], mixes.chances())
