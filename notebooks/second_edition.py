"""A second edition of the Championship, for notebook 6."""

import volleysim as vs


class SecondEdition(vs.Championship):
    @vs.phase
    def throw(self, table, stage, value, boost, served):
        """Libero: re-roll a pass or an attack that failed."""
        following = super().throw(table, stage, value, boost, served)
        failed = stage.roll in ("pass", "attack") and following.arguments["value"] <= 0
        if failed and "libero" in table.held[0]:
            shown = {"roll": stage.roll, "value": value + boost, "skips": stage.skips}
            if table.choose(0, ("let it go", "libero"), **shown) == "libero":
                self.spend(table, 0, "libero")
                table.say("{0} plays Libero, and rolls again.")
                return self.throw(stage, value, boost, served)
        return following

    def spend(self, table, side, skill):
        """Remember the last card that a side spent, for as long as it could take it back."""
        super().spend(table, side, skill)
        table.store("last")[side] = skill if "time_out" in table.held[side] else None

    @vs.phase
    def serve(self, table):
        """Time Out: before a serve, a side that is behind may take back the last card that it spent."""
        for side in 0, 1:
            last = table.store("last")[side]
            allowed = last and table.score[side] < table.score[1 - side]
            if allowed and table.choose(side, ("wait", "time_out"), roll="time_out", card=last) == "time_out":
                self.spend(table, side, "time_out")
                table.held[side] = tuple(sorted((*table.held[side], last)))
                table.say("A Time Out brings back {card}.", card=last)
        return super().serve(table)


old_cards = ["setter_dump", "power_spike", "back_row_attack", "lucky_shot"]
new_cards = [vs.Skill(name="libero"), vs.Skill(name="time_out")]
edition = SecondEdition(skills=old_cards + new_cards, win_by=2, score_cap=7)
