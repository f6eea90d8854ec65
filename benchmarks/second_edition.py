"""The Championship with eight cards, two of which need phases of their own."""

import volleysim as vs

LAST = "last: "


class SecondEdition(vs.Championship):
    """A libero re-rolls a reception's lowest die. A time-out, when 2 behind, brings back the last card played."""

    @vs.phase
    def throw(self, table, stage, value, boost, served):
        if stage.roll == "reception" and "libero" in table.held[0]:
            lowest, *others = table.roll(self.sides, self.reception_dice)
            return self.libero(stage, sum(others) + boost - value, lowest, served)
        return super().throw(stage, value, boost, served)

    @vs.phase
    def libero(self, table, stage, rest, low, served):
        if table.choose(0, ("keep", "libero"), roll="libero", value=rest + low, low=low) == "libero":
            self.spend(table, 0, "libero")
            (low,) = table.roll(self.sides)
        return self.settle(stage, rest + low, served)

    @vs.phase
    def serve(self, table):
        for side in 0, 1:
            hand = table.held[side]
            may_call = (
                "time_out" in hand and hand[-1].startswith(LAST) and table.score[side] + 2 <= table.score[1 - side]
            )
            if may_call and table.choose(side, ("wait", "time_out"), roll="time_out") == "time_out":
                table.count("time_out")
                cards = {*hand, hand[-1].removeprefix(LAST)} - {"time_out"}
                table.held[side] = tuple(skill.name for skill in self.skills if skill.name in cards)
        return super().serve(table)

    def spend(self, table, side, skill):
        super().spend(table, side, skill)
        if "time_out" in table.held[side]:
            table.held[side] = (*(card for card in table.held[side] if not card.startswith(LAST)), LAST + skill)


GAME = SecondEdition(skills=[*vs.Championship().skills, vs.Skill(name="libero"), vs.Skill(name="time_out")])
