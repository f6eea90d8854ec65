"""Trolley Volley's rulebook, as phases. Side 0 is on offense. The fields are in fields.py."""

from __future__ import annotations

from typing import ClassVar

from volleysim.core.errors import InputError
from volleysim.phases.table import Call, Table, phase
from volleysim.trolley.fields import TrolleyFields
from volleysim.trolley.scoring import Hand
from volleysim.trolley.view import DEFENSE, OFFENSE, ROLES, keeps


class Trolley(TrolleyFields):
    """Trolley Volley, by Mattica2000: roll, re-roll once, and score runs that use a defense die."""

    name: ClassVar[str] = "trolley"
    title: ClassVar[str] = "Trolley Volley"

    def begin(self) -> Call:
        return self.volley()

    @phase
    def volley(self, table: Table) -> Call:
        """Both sides roll, in the open."""
        behind = self.catch_up and table.score[DEFENSE] - table.score[OFFENSE] >= self.catch_up
        offense = table.roll(self.offense_faces or self.sides, self.offense_dice + (1 if behind else 0))
        defense = table.roll(self.defense_faces or self.sides, self.defense_dice)
        table.say("{0} rolls {offense} on offense, {1} rolls {defense}.", offense=(*offense,), defense=(*defense,))
        return self.declare(offense, defense, self.rerolls) if self.rerolls else self.settle(offense, defense)

    @phase
    def declare(self, table: Table, offense: Hand, defense: Hand, rerolls: int) -> Call:
        """Offense chooses which dice to keep, from none to all. Or defense does, if it declares first."""
        if self.declares_first == "offense":
            side, dice, other = OFFENSE, offense, defense
        else:
            side, dice, other = DEFENSE, defense, offense
        kept = table.choose(side, keeps(dice), role=ROLES[side], dice=dice, other_dice=other, rerolls_left=rerolls)
        return self.answer(kept, other, len(offense), rerolls)

    @phase
    def answer(self, table: Table, declared: Hand, dice: Hand, offense_dice: int, rerolls: int) -> Call:
        """The other side sees that choice, then makes its own."""
        side = DEFENSE if self.declares_first == "offense" else OFFENSE
        kept = table.choose(side, keeps(dice), role=ROLES[side], dice=dice, other_dice=declared, rerolls_left=rerolls)
        offense_kept, defense_kept = (declared, kept) if side == DEFENSE else (kept, declared)
        return self.reroll_offense(offense_kept, defense_kept, offense_dice, rerolls)

    @phase
    def reroll_offense(self, table: Table, kept: Hand, defense_kept: Hand, offense_dice: int, rerolls: int) -> Call:
        offense = tuple(sorted(kept + table.roll(self.offense_faces or self.sides, offense_dice - len(kept))))
        table.say("Offense keeps {kept} and ends with {dice}.", kept=kept, dice=offense)
        return self.reroll_defense(offense, defense_kept, rerolls)

    @phase
    def reroll_defense(self, table: Table, offense: Hand, kept: Hand, rerolls: int) -> Call:
        defense = tuple(sorted(kept + table.roll(self.defense_faces or self.sides, self.defense_dice - len(kept))))
        table.say("Defense keeps {kept} and ends with {dice}.", kept=kept, dice=defense)
        return self.declare(offense, defense, rerolls - 1) if rerolls > 1 else self.settle(offense, defense)

    @phase
    def settle(self, table: Table, offense: Hand, defense: Hand) -> Call:
        """Score the final dice, and decide who has offense next."""
        outcome, points = self.outcome(offense, defense)
        defense_points = self.defense_points.get(outcome, 0)
        stays_on = points > 0 and self.next_offense != "alternate"
        if self.next_offense == "trailer":
            lead = (table.score[OFFENSE] + points) - (table.score[DEFENSE] + defense_points)
            stays_on = lead < 0 or (lead == 0 and stays_on)
        table.count(outcome)
        verdict = self._verdict(offense, defense, outcome, points)
        table.say(f"{verdict}." if stays_on else f"{verdict}: {{1}} takes offense.")
        table.end_round(points, defense_points)
        if not stays_on:
            table.swap()
        return self.volley()

    def outcome(self, offense: Hand, defense: Hand) -> tuple[str, int]:
        """The event that these final dice make, such as "derail" or "trolley_4", and what offense scores for it."""
        rules = self._volley()
        number = rules.outcome(offense, defense)
        return rules.outcomes[number], rules.gains[number]


def checked_trolley(game: object) -> Trolley:
    if not isinstance(game, Trolley):
        raise InputError(f"this study is for Trolley Volley's rules, such as vs.Trolley(), not {game!r}.")
    return game
