import pytest
from hypothesis import given
from hypothesis import strategies as st

import volleysim as vs
from tests.edits.games import Beach, Trick
from volleysim.edits.changes import differences, from_published, told
from volleysim.edits.leaves import leaves

TROLLEY, CHAMPIONSHIP, DUEL = vs.Trolley(), vs.Championship(), vs.Duel()
TIP = vs.Skill(name="tip", effects=[vs.Effect(roll="attack", black_dice=0, bonus=2, skips=["block"])])


class Vetoes(vs.Championship):
    """A house rule, which may have cards with no effect."""

    def begin(self):
        return super().begin()


@pytest.mark.parametrize(
    ("game", "changes", "words"),
    [
        (TROLLEY, {}, ""),
        (TROLLEY, {"defense_dice": 1}, "Defense rolls 1 die, not 2"),
        (TROLLEY, {"points.2": 1}, "A trolley of 2 scores 1 point, not 0"),
        (
            TROLLEY,
            {"target": 9, "start.1": 2},
            "It takes 9 points to win, not 25; the second seat starts with 2 points, not 0",
        ),
        (CHAMPIONSHIP, {"skills.power_spike.bonus": -2}, "Power Spike adds the Black die less 2"),
        (
            CHAMPIONSHIP,
            {"skills.lucky_shot.bonus": 1, "skills.lucky_shot.black_dice": 2},
            "Lucky Shot adds 2 Black dice plus 1",
        ),
        (CHAMPIONSHIP, {"skills.power_spike.skips": []}, "Power Spike adds the Black die to the attack"),
        (CHAMPIONSHIP, {"skills.setter_dump": None}, "Setter Dump is taken out"),
        (CHAMPIONSHIP, {"skills": [*CHAMPIONSHIP.skills, TIP]}, "A new card, Tip, adds 2 to the attack, with no block"),
        (CHAMPIONSHIP, {"skills": CHAMPIONSHIP.skills[::-1]}, "The skills are in another order"),
        (CHAMPIONSHIP, {"black_die.5": 6}, "One face of the Black die is 6, not 9"),
        (DUEL, {"roster.Thunder Tiger.hit": 6}, "Thunder Tiger's hit is 6, not 8"),
        (DUEL, {"roster.Thunder Tiger.serve_6": "X"}, "Thunder Tiger's serve on a 6 is a fault, not +1"),
        (DUEL, {"deck.no_way": 1}, "The deck has 1 copy of No Way, not 6"),
        (
            DUEL,
            {"cards.jinx": {"skills": ["pass"], "amount": -2, "side": "other"}},
            "A new bonus card, Jinx, takes 2 from the other team's pass",
        ),
        (TROLLEY, {"rerolls": 2}, "Each side has 2 re-rolls, not 1"),
        (TROLLEY, {"defense_points.derail": 1}, "Defense scores 1 point for a derail, not 0"),
        (TROLLEY, {"defense_faces": (1, 1, 2, 5, 6, 6)}, "Defense's dice show 1, 1, 2, 5, 6, 6"),
        (TROLLEY, {"catch_up": 5}, "Offense rolls one more die when it is 5 or more behind"),
        (CHAMPIONSHIP, {"skills.power_spike.uses": 2}, "Power Spike can be played 2 times, not 1"),
        (
            CHAMPIONSHIP,
            {"skills.lucky_shot.cost": 2, "hand_size": 5},
            "Lucky Shot costs 2, not 1; each side picks cards that cost up to 5 in all, not 4",
        ),
        (Vetoes(), {"skills.veto": {"effects": []}}, "A new card, Veto, adds to no roll"),
        (Beach(), {"timeouts": True, "cap": 3}, "Timeouts is on, not off; Cap is 3"),
        (Beach(), {"tricks.sky_ball.power": 1}, "Sky Ball's power is 1, not 3"),
        (Beach(), {"tricks": [Trick(name="{lob}"), *Beach().tricks]}, "{Lob} is added"),
    ],
)
def test_a_change_is_told_as_a_rulebook_would(game, changes, words):
    assert told(differences(game, game.replace(**changes))) == words


def test_another_roster_is_one_change_that_names_both(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vs.duel.save_roster([card.replace(name=f"Card {at}") for at, card in enumerate(DUEL.roster)], "mine.csv")
    assert (
        told(from_published(vs.Duel(roster="mine.csv"))) == "The roster is mine.csv (25 players), not the invented one"
    )


def test_a_rosters_folder_is_told_only_where_the_names_are_alike(tmp_path):
    games = []
    for folder in "old", "new":
        (path := tmp_path / folder / "mine.csv").parent.mkdir()
        vs.duel.save_roster([card.replace(name=f"{folder} {at}") for at, card in enumerate(DUEL.roster)], path)
        games.append(vs.Duel(roster=path))
    assert told(from_published(games[1])).startswith("The roster is mine.csv (")
    assert told(differences(*games)).startswith(f"The roster is {path} (")


def test_a_long_list_of_changes_is_counted():
    changes = from_published(DUEL.replace(deck={}))
    assert told(changes, most=3).endswith(f"not 3; and {len(DUEL.deck) - 2} more changes")


def test_a_house_rule_is_a_change_and_may_word_its_own_fields():
    class Pity(vs.Trolley):
        pity: int = 1

        def describe_change(self, change):
            return f"The loser gets {change.after}" if change.path == "pity" else None

    assert [change.sentence for change in from_published(Pity(sides=8))] == [
        "The rules are those of Pity, not Trolley",
        "The dice have 8 sides, not 6",
        "The loser gets 1",
    ]


def test_a_house_rule_never_passes_for_its_game_nor_for_its_earlier_self():
    old, new = (type("House", (vs.Trolley,), {"__module__": __name__})(target=2) for _ in range(2))
    assert told(differences(old, new)) == "The rules are those of another class named House"
    assert repr(vs.solve(new)).startswith("Trolley Volley (House): ")
    assert vs.BestOf(new).title == "Trolley Volley (House, best of 3)"

    class Rowdy(vs.Duel):
        pass

    class Titled(Rowdy):
        title = "Second edition"

    assert (Rowdy().title, repr(Rowdy()), Titled().title) == ("Volleyball Duel (Rowdy)", "Rowdy()", "Second edition")


def test_a_game_whose_name_comes_from_an_unfinished_base_is_its_own_baseline():
    class Base(Beach):
        name = "base"
        height: int

    class Done(Base):
        height: int = 2

    assert told(from_published(Done(height=3))) == "Height is 3, not 2"


@pytest.mark.parametrize("game", [TROLLEY, CHAMPIONSHIP, DUEL], ids=lambda game: game.name)
def test_every_field_of_our_games_has_words_of_its_own(game):
    patterns = [*game._phrases, "target", "start", "win_by"]
    assert type(game).model_fields.keys() <= {pattern.partition(".")[0] for pattern in patterns}


def neighbours(game):
    """Each leaf with each value beside its own."""
    for leaf in leaves(game):
        near = [leaf.value - leaf.step, leaf.value + leaf.step] if type(leaf.value) is int else []
        if leaf.kind != "list" and (leaf.field != "roster" or leaf.card == "Thunder Tiger"):
            yield from ((leaf.path, value) for value in (*near, *leaf.choices) if value != leaf.value)


@pytest.mark.parametrize("game", [TROLLEY, CHAMPIONSHIP, DUEL], ids=lambda game: game.name)
def test_the_differences_lead_from_one_game_to_the_other(game):
    @given(st.lists(st.sampled_from(list(neighbours(game))), min_size=1, max_size=3))
    def check(edits):
        try:
            after = game.replace(**dict(edits))
        except vs.RulesError:
            return
        changes = differences(game, after)
        assert changes
        assert all(change.sentence[0].isupper() and "_" not in change.sentence for change in changes)
        assert game.replace(**{change.path: change.after for change in changes}) == after

    check()
