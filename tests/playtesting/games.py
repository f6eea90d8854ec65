"""Games that end their own way, or throw odd dice."""

import enum

import volleysim as vs

Symbol = enum.IntEnum("Symbol", "SKULL SWORD")
Suit = enum.Enum("Suit", "HEARTS SPADES")
DICE = {
    "words": ("hit", "Miss", "big hit", "Q", ""),
    "enum": tuple(Suit),
    "numbered enum": tuple(Symbol),
    "sets": (frozenset({"hit"}), frozenset({"hit", "surge"}), frozenset({"surge"}), frozenset()),
    "mixed": ("worm", 1, None, "1", -1, "=2", (1, 2)),
    "equal": (1, True, Symbol.SKULL, 1.0),
    "weights": {"hit": 1, "miss": 3},
}


class Symbols(vs.PhasedGame):
    """Two odd dice score if one shows the first face, and then a side may gamble on a d6."""

    name = "playtested_symbols"
    target: int = 3
    die: str = "words"

    def begin(self):
        return self.turn()

    @vs.phase
    def turn(self, table):
        best = next(iter(DICE[self.die]))
        points = int(any(repr(face) == repr(best) for face in table.roll(DICE[self.die], 2)))
        if points and table.choose(0, ("bank", "gamble")) == "gamble":
            points = 2 * (table.roll(6)[0] > 4)
        table.end_round(points)
        table.swap()
        return self.turn()


class Penalties(vs.PhasedGame):
    """Four throws, in which scores fall too. A bold throw counts double."""

    name = "playtested_penalties"
    target: int | None = None
    round_limit: int | None = 4
    on_tie: str = "draw"
    lowest_score: int = -3

    def begin(self):
        return self.turn()

    @vs.phase
    def turn(self, table):
        stake = table.choose(0, (1, 2))
        table.end_round(stake * table.roll((-1, 0, 1, 1))[0])
        table.swap()
        return self.turn()


class Knockout(vs.PhasedGame):
    """A race to 4, but whoever swings and throws a 6 wins on the spot, and on a 1 loses."""

    name = "playtested_knockout"
    target: int = 4

    def begin(self):
        return self.turn()

    @vs.phase
    def turn(self, table):
        swings, (face,) = table.choose(0, ("swing", "jab")) == "swing", table.roll(6)
        if swings and face in (1, 6):
            return table.end_match(0 if face == 6 else 1)
        table.end_round((2 if swings else 1) * (face > 3))
        table.swap()
        return self.turn()
