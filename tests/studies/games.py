"""Small games for the studies."""

import random

from hypothesis import strategies as st

import volleysim as vs

AIMS = "left", "middle", "right"
DOORS = "red", "green", "blue"


class Shootout(vs.PhasedGame):
    name, length_unit = "shootout", "kicks"
    target: int = 3

    def begin(self):
        return self.kick()

    @vs.phase
    def kick(self, table):
        aim, dive = table.choose_together(AIMS, AIMS)
        table.end_round(1 if aim != dive else 0)
        table.swap()
        return self.kick()


class Maze(vs.PhasedGame):
    """Random rooms, in which one side or both choose a door. The seat `barred` has no red door in the odd rooms."""

    name, events = "maze", DOORS
    target: int = 3
    plan: int = 0
    barred: int | None = None

    def begin(self):
        return self.room(0, 0)

    @vs.phase
    def room(self, table, number, seat):
        doors = [DOORS[1:] if number % 2 and self.barred == (seat + side) % 2 else DOORS for side in (0, 1)]
        chooser = random.Random(f"{self.plan} {number}").randrange(3)
        if chooser == 2:
            taken = table.choose_together(*doors, room=number)
        else:
            taken = (table.choose(chooser, doors[chooser], room=number),)
        for door in taken:
            table.count(door)
        (face,) = table.roll(3)
        if face == 1:  # Any match can end here.
            table.end_round(*((1, 0), (0, 1))[table.roll(2)[0] - 1])
            return self.room(number, seat)
        beyond = random.Random(f"{self.plan} {number} {taken} {face} {table.held[0]}")
        table.held[0] = beyond.randrange(2)
        if beyond.random() < 0.6:
            table.end_round(beyond.randrange(3), beyond.randrange(2))
        if beyond.random() < 0.5:
            table.swap()
            seat = 1 - seat
        return self.room(beyond.randrange(4), seat)


def mazes():
    return st.builds(Maze, plan=st.integers(0, 10**6), target=st.integers(1, 4), win_by=st.integers(1, 2))


class Timeouts(vs.Championship):
    """Libero re-rolls a failed pass. Echo is spent in place of Power Spike, so is useless alone. Mascot is idle."""

    @vs.phase
    def throw(self, table, stage, value, boost, served):
        following = super().throw(table, stage, value, boost, served)
        if stage.roll != "pass" or following.arguments["value"] > 0 or "libero" not in table.held[0]:
            return following
        if table.choose(0, ("let it go", "re-roll"), roll="failed_pass", need=value + boost) == "re-roll":
            self.spend(table, 0, "libero")
            return self.throw(stage, value, boost, served)
        return following

    def spend(self, table, side, skill):
        super().spend(table, side, "echo" if skill == "power_spike" and "echo" in table.held[side] else skill)


def timeouts(**fields):
    skills = ["power_spike", *(vs.Skill(name=name) for name in ("libero", "echo", "mascot"))]
    return Timeouts(**{"target": 2, "sides": 4, "reception_dice": 2, "skills": skills, "hand_size": 2} | fields)
