"""Pig: roll one die until you hold and bank the total, or throw a 1 and lose it. Run this file to see its balance."""

import volleysim as vs


class Pig(vs.PhasedGame):
    name, title, length_unit, events = "pig", "Pig", "turns", ("bust",)
    target: int = 100
    sides: int = 6

    def begin(self):
        return self.throw(0)

    @vs.phase
    def throw(self, table, total):
        (face,) = table.roll(self.sides)
        table.say("{0} rolls {face}.", face=face)
        if face == 1:
            table.count("bust")
            table.end_round()
        elif total + face < self.target and table.choose(0, ("roll", "hold"), turn_total=total + face) == "roll":
            return self.throw(total + face)
        else:
            table.end_round(total + face)
        table.swap()
        return self.throw(0)


if __name__ == "__main__":
    print(vs.balance(Pig()))
