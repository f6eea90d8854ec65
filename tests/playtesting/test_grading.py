import numpy as np
import pandas as pd
import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.playtesting import grade
from volleysim.playtesting.moves import meant

TROLLEY = vs.Trolley(target=3)
CARDS = vs.Championship(target=3, win_by=2, skills=["power_spike", "double_block", "lucky_shot"], hand_size=2)
#: Offense stands on a run of 4, which wins at once.
BY_HAND = [("dice", "2 3 4 5"), ("dice", "5 6"), ("first", "keep all"), ("second", "reroll all"), ("dice", "23")]


def log_of(rows):
    return pd.DataFrame(rows, columns=["Who", "Move"])


class Pennies(vs.PhasedGame):
    """Both show a coin in secret, and side 0 scores what they show if they match."""

    name = "graded_pennies"
    target: int = 4

    def begin(self):
        return self.show()

    @vs.phase
    def show(self, table):
        own, other = table.choose_together((1, 2, 0), (1, 2))
        table.end_round(*((own, 0) if own == other else (0, 1)))
        table.swap()
        return self.show()


@pytest.mark.parametrize(
    "game",
    [TROLLEY, CARDS, TROLLEY.replace(sets=3), Pig(target=40), Pennies()],
    ids=["trolley", "championship", "sets", "pig", "secret"],
)
def test_the_parts_add_up_to_the_result_and_optimal_is_charged_with_nothing(game):
    given_away = 0
    for match in range(4):
        seats = ("random", "optimal")[:: 1 if match % 2 else -1]
        found, told = (
            grade(game, a=seats[0], b=seats[1], rng=1, match=match),
            vs.replay(game, *seats, rng=1, match=match),
        )
        assert (found.score, found.start) == (told.score, vs.solve(game).value)
        assert found.start + found.luck - found.mistakes[0] + found.mistakes[1] == pytest.approx(found.result, abs=1e-9)
        assert found.mistakes[seats.index("optimal")] == 0
        assert grade(game, pd.DataFrame(found.log)).slips == found.slips
        given_away += found.mistakes[seats.index("random")]
    assert given_away > 0


def test_luck_averages_to_nothing():
    # So the mistakes must account for all that a weak policy loses.
    grades = [grade(TROLLEY, a="stay", rng=0, match=match) for match in range(400)]
    loss = vs.solve(TROLLEY).value - vs.evaluate(TROLLEY, "stay").win_rate.value
    for parts, mean in ([own.luck for own in grades], 0), ([own.mistakes[0] for own in grades], loss):
        assert np.mean(parts) == pytest.approx(mean, abs=4 * np.std(parts) / 20)


def test_a_log_written_by_hand_is_graded_as_the_advice_has_it():
    found = grade(TROLLEY, log_of(BY_HAND))
    advice = vs.trolley.advise(TROLLEY, kept=(2, 3, 4, 5), defense=(5, 6)).set_index("keep")["win_chance"].to_dict()
    (slip,) = found.costliest(1)
    assert (found.score, slip.round, slip.chosen) == ((3, 0), 1, "keep nothing")
    assert slip.cost == pytest.approx(max(advice.values()) - advice[()])
    assert slip.better == "keep " + (" ".join(map(str, next(iter(advice)))) or "nothing")


@pytest.mark.parametrize(("game", "name"), [(TROLLEY, "match.csv"), (CARDS, "match.xlsx")])
def test_a_saved_log_and_a_saved_grade_give_the_same_grade(game, name, tmp_path):
    played = grade(game, a="random", b="random", rng=3)
    played.save_log(tmp_path / name)
    read = grade(game, tmp_path / name)
    assert (read.slips, read.luck, read.log) == (played.slips, played.luck, played.log)
    read.save(tmp_path / "grade.json")
    assert vs.load_result(tmp_path / "grade.json") == read
    assert read.plot().figure.axes
    with pytest.raises(vs.InputError, match='row 2, column "move": the match was played with target = 3, not 4'):
        grade(game.replace(target=4), tmp_path / name)


@pytest.mark.parametrize("change", [{"win_by": 2}, {"defense_points": {"derail": 1}}])
def test_a_log_is_refused_under_a_rule_that_it_left_at_its_default(change):
    log = pd.DataFrame(grade(TROLLEY, log_of(BY_HAND)).log)
    with pytest.raises(vs.InputError, match=f"played with {next(iter(change))} = its default, not"):
        grade(TROLLEY.replace(**change), log)


@pytest.mark.parametrize(
    ("at", "rows", "message"),
    [
        (2, [("first", "keep 1 2")], 'row 2, column "Move": "keep 1 2" is not a legal move. The choices are: keep 2 3'),
        (2, [("second", "keep 5")], 'row 2, column "Who": the rules now call for a choice by the first seat'),
        (1, [("dice", "5 7")], 'row 1, column "Move": "7" does not begin with a face of this die .1 to 6'),
        (1, [("dice", "5 6 6")], 'row 1, column "Move": there are more dice'),
        (1, [("dice", "5-6")], '"-6" does not begin with a face'),
        (4, [], "ends at row 3, before the match does. Next is a throw"),
        (4, [("dice", "2"), ("dice", "3"), ("score", "5 to 0")], "row 6.*the score is now 3 to 0"),
        (4, [("dice", "2 3"), ("first", "keep 2")], "row 5.*already over, at 3 to 0"),
        (2, [("Red", "keep 2"), ("first", None)], '(?s)2 rows.*row 2, column "Who".*row 3, column "Move".*empty'),
    ],
)
def test_a_log_that_breaks_the_rules_is_refused_with_its_row_and_column(at, rows, message):
    with pytest.raises(vs.InputError, match=message):
        grade(TROLLEY, log_of([*BY_HAND[:at], *rows, *BY_HAND[at + 1 :]]))


def test_duel_cannot_be_graded():
    with pytest.raises(vs.NotSolvableError, match="cannot be graded"):
        grade(vs.Duel(), log_of(BY_HAND))


class Holding:
    dice = (1, 3, 3, 6)
    options = ((1, 3, 3, 6), (3, 3, 6), (1, 3, 6), (3, 6), (6,), ())


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        *(("reroll 1", (3, 3, 6)), ("Re-roll 3", (1, 3, 6)), ("r 3,1", (3, 6)), ("keep 6 3", (3, 6)), ("k36", (3, 6))),
        *(("keep all", Holding.dice), ("reroll none", Holding.dice), ("reroll all", ()), ("nothing", ()), ("5", (6,))),
        *((typed, None) for typed in ("reroll 2", "reroll 1 1", "reroll", "keep", "3 6", "7", "")),
    ],
)
def test_dice_can_be_named_by_what_is_kept_or_by_what_is_rerolled(typed, kept):
    labels = [f"keep {' '.join(map(str, option)) or 'nothing'}" for option in Holding.options]
    assert meant(typed, Holding, labels) == (None if kept is None else Holding.options.index(kept))


def test_options_that_are_numbers_go_by_those_numbers():
    assert [meant(typed, None, ["0", "1", "5"]) for typed in ("0", "1", "5", "2")] == [0, 1, 2, None]
