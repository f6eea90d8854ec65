import pickle
import re

import pytest

import volleysim as vs
from examples.pig import Pig
from tests.studies.games import Shootout

PIG = Pig(target=50)
SMALL_TROLLEY = vs.Trolley(target=4, sides=4, offense_dice=3, defense_dice=1, points={3: 1, 4: 3})


@pytest.fixture(scope="module")
def sheet():
    return vs.cheat_sheet(PIG, rules=4)


def clauses(rule, lead_in):
    """What must hold, and what must not."""
    must, _, must_not = rule.rstrip(".").partition(", unless ")
    return [*filter(None, must.partition(lead_in)[2].split(" and "))], must_not


def pig_by_the_words(rules, target):
    def holds(clause, view):
        lead, needs = view.score - view.other_score, (target - view.score, target - view.other_score)
        numbers = {
            "the turn total is": view.turn_total,
            "your score plus the turn total is": view.score + view.turn_total,
            "your lead plus the turn total is": lead + view.turn_total,
            "you lead by": lead,
            "you trail by": -lead,
            "you need": needs[0],
            "they need": needs[1],
            "the leader needs": min(needs),
        }
        name, low, way, high = re.match(r"(\D+) (-?\d+)(?: or (more|less)| to (-?\d+))?", clause).groups()
        return (way == "less" or numbers[name] >= int(low)) and (way == "more" or numbers[name] <= int(high or low))

    def play(view):
        for rule in rules:
            must, must_not = clauses(rule, " if ")
            exceptions = filter(None, re.split(" or (?!more|less)", must_not))
            if all(holds(one, view) for one in must) and not any(holds(one, view) for one in exceptions):
                return re.match(r"Throw: (\w+)", rule)[1].lower()
        return "roll"

    return play


def test_it_plays_as_its_words_say(sheet):
    assert 1 < len(sheet.rules) <= 4
    assert "Where none does, roll." in sheet.note
    for game in PIG, Pig(target=45):
        by_words, by_sheet = (
            vs.evaluate(game, one, "random") for one in (pig_by_the_words(sheet.rules, game.target), sheet)
        )
        assert by_sheet.win_rate.value == pytest.approx(by_words.win_rate.value, abs=1e-12)


def test_its_figures_are_those_of_any_policy(sheet):
    assert 0 < sheet.loss <= sheet.exploitability < vs.cheat_sheet(PIG, rules=1).exploitability
    assert vs.exploitability(PIG, sheet) == pytest.approx(sheet.exploitability, abs=1e-9)
    assert vs.evaluate(PIG, "optimal", sheet, swap_seats=True).win_rate.value == pytest.approx(0.5 + sheet.loss)


def test_it_is_still_a_policy_when_it_has_been_saved(sheet, tmp_path, import_only):
    import_only(PIG)
    sheet.save(tmp_path / "sheet.json")
    for copy in vs.load_result(tmp_path / "sheet.json"), pickle.loads(pickle.dumps(sheet)):
        assert repr(copy) == repr(sheet)
        assert vs.simulate(PIG, copy, matches=200, rng=0) == vs.simulate(PIG, sheet, matches=200, rng=0)


def test_trolleys_rules_are_asked_of_each_die():
    sheet = vs.trolley.cheat_sheet(SMALL_TROLLEY)

    def keeps(role, traits):
        for rule in (rule for rule in sheet.rules if rule.startswith(role.capitalize())):
            must, must_not = clauses(rule, " a die that ")
            exceptions = re.split(r" or (?!\d|more)", must_not.removeprefix("it "))
            if all(map(traits.get, must)) and not any(map(traits.get, exceptions)):
                return ": Keep" in rule
        return True

    def by_the_words(view):
        return tuple(face for face, traits in SMALL_TROLLEY.die_traits(view) if keeps(view.role, traits))

    by_words, by_sheet = (vs.evaluate(SMALL_TROLLEY, one, "random").win_rate.value for one in (by_the_words, sheet))
    assert by_sheet == pytest.approx(by_words, abs=1e-12)
    assert sheet.exploitability < vs.exploitability(SMALL_TROLLEY, "rulebook") / 2


def test_a_secret_choice_is_mixed():
    sheet = vs.cheat_sheet(Shootout())
    assert sheet.rules[0] == "Kick, in turn: At random, left (33%), middle (33%), right (33%)."
    assert sheet.exploitability == pytest.approx(0, abs=1e-9)


def test_a_game_may_add_words_of_its_own():
    class Lucky(Shootout):
        @vs.phase
        def kick(self, table):
            (face,) = table.roll(12)
            right = table.choose(0, ("go", "stop"), face=face) == ("stop" if (face + table.score[0]) % 3 else "go")
            table.end_round(int(right), int(not right))
            table.swap()
            return self.kick()

        def view_traits(self, view):
            return {"the face and your score make a multiple of 3": (view.face + view.score) % 3 == 0}

    sheet = vs.cheat_sheet(Lucky())
    assert sheet.rules == ("Kick: Stop, unless the face and your score make a multiple of 3.",)
    assert sheet.exploitability == pytest.approx(0, abs=1e-9)


def test_in_a_best_of_its_figures_are_for_the_match():
    match = vs.BestOf(PIG, 3)
    sheet = vs.cheat_sheet(match, rules=1)
    assert sheet.loss > 0.001
    assert vs.evaluate(match, "optimal", sheet, swap_seats=True).win_rate.value == pytest.approx(0.5 + sheet.loss)


def test_what_has_no_sheet_is_refused():
    for game in vs.Duel(), SMALL_TROLLEY.replace(rerolls=0), vs.Trolley(target=1000):
        with pytest.raises(vs.NotSolvableError):
            vs.cheat_sheet(game)
    with pytest.raises(vs.InputError, match="rules must be at least 1"):
        vs.cheat_sheet(PIG, rules=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rules", "leak"), [(Pig(), 5, 0.02), (vs.Trolley(), 10, 0.05), (vs.Championship(), 12, 0.05)]
)
def test_a_few_rules_leak_little(game, rules, leak):
    sheet = vs.cheat_sheet(game, rules)
    assert len(sheet.rules) <= rules
    assert sheet.exploitability <= leak
