import volleysim as vs


class Guess(vs.PhasedGame):
    name = "guess"
    target: int = 2
    shows: bool = False

    def begin(self):
        return self.hide()

    @vs.phase
    def hide(self, table):
        return self.guess(table.roll(2)[0], table.roll(3)[0], table.score[0] < table.score[1])

    @vs.phase
    def guess(self, table, coin, decoy, behind):
        said = table.choose(0, (1, 2, "bluff"), coin=coin if self.shows else None)
        if decoy == 1:
            table.swap()
            table.swap()
        right = behind if said == "bluff" else said == coin and not behind
        table.end_round(int(right), int(not right))
        table.swap()
        return self.hide()


def test_best_play_owns_up_to_an_argument_that_is_not_shown():
    """The decoy makes no difference, and who is behind can be told from the score."""
    assert vs.solve(Guess()).sees == ("coin",)
    assert "coin" in repr(vs.evaluate(Guess(), "random", vs.with_mistakes("optimal", 0.1)))
    assert vs.evaluate(Guess(), "random", "random").sees == ()
    assert vs.solve(Guess(shows=True)).sees == ()
