import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import volleysim as vs
from examples.pig import Pig
from tests.files.strategies import altered, damaged
from volleysim.files import toml
from volleysim.registry import GAMES, game_class
from volleysim.storage import rules_from_text, rules_text

CARDS = vs.duel.invented_roster()


class Piglet(Pig):
    """Other tests import the first release's Pig, and of two classes with one name the later wins."""

    name = "piglet"


NAMES = [card.name for card in CARDS]
GAMES_TO_SAVE = [
    *(game_class(name)() for name in GAMES),
    vs.Trolley(target=21, start=(3, 0), points={2: 1, 5: 9}, link="needed"),
    vs.Championship(win_by=2, black_die=(0, 5), hands=(("power_spike",), ())),
    vs.Championship(skills=(), hand_size=0),
    vs.Duel(deck={}, teams=(NAMES[:6], NAMES[6:13])),
    vs.Duel(roster=[CARDS[0].replace(name='"Zoë" \\ 翔 #1'), *CARDS[1:]]),
    vs.Duel(cards=[vs.duel.BonusCard("jinx", ["pass"], -2, side="other")], deck={"jinx": 2}, draft="snake"),
    vs.Trolley(rerolls=2, defense_points={"derail": 1}, defense_faces=(1, 1, 6), next_offense="trailer"),
    vs.Championship(refresh="rally").replace(**{"skills.lucky_shot.cost": 2, "skills.power_spike.uses": 2}),
    Piglet(target=50),
]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "house.toml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
        return vs.load_rules(path)

    return load


@pytest.mark.parametrize("game", GAMES_TO_SAVE, ids=lambda game: game.name)
def test_saved_rules_load_as_the_same_game(tmp_path, game):
    vs.save_rules(game, tmp_path / "house.toml")
    loaded = vs.load_rules(tmp_path / "house.toml")
    assert (loaded.name, dict(loaded)) == (game.name, dict(game))


@pytest.mark.parametrize("name", GAMES)
def test_every_field_is_written_under_its_description(name):
    game = game_class(name)()
    text = rules_text(game)
    assert tomllib.loads(text).keys() == {
        "game",
        "format",
        "sets",
        *(field for field, value in game if value is not None),
    }
    prose = text.replace("\n# ", " ")
    assert all(field.description in prose for field in type(game).model_fields.values())


def test_the_fields_of_a_card_are_described_even_where_there_is_none_yet():
    assert "#   amount: What it adds" in rules_text(vs.Duel())
    assert "#     black_dice: How many" in rules_text(vs.Championship())


def test_a_house_rule_is_never_stored_or_opened_as_the_stock_game(tmp_path, load):
    class Consolation(vs.Trolley):
        pity: int = 1

    for game in Consolation(target=3, pity=2, offense_dice=2), Consolation(target=3, offense_dice=2).replace(sets=3):
        assert load(rules_text(game)) == game
        vs.evaluate(game, "stay", "stay").save(tmp_path / "run.json")
        assert vs.load_result(tmp_path / "run.json").game == game
    assert load('game = "trolley"') == vs.Trolley()
    with pytest.raises(vs.RulesError, match="for Other, a variant of trolley that is not imported"):
        load(rules_text(game).replace("Consolation", "Other"))


def test_a_file_may_name_a_class_that_only_sets_defaults(load):
    class Brief(vs.Trolley):
        target: int = 3

    assert load('game = "trolley:Brief"') == Brief()


def test_a_subclass_that_overrides_anything_is_stored_as_itself(load):
    class Generous:
        def outcome(self, offense, defense):
            return "trolley_3", 1

    class Mixed(Generous, vs.Trolley):
        pass

    class Refereed(vs.Duel):
        def play_match(self, players, dice, log):
            super().play_match(players, dice, log)

    assert [type(load(rules_text(kind()))) for kind in (Mixed, Refereed)] == [Mixed, Refereed]


def test_a_game_that_takes_the_name_of_one_of_ours_does_not_pass_for_it(load):
    class Copy(Pig):
        name = "trolley"

    assert type(load(rules_text(Copy()))) is Copy


def test_rules_that_come_from_no_folder_cannot_name_a_file():
    assert rules_from_text('game = "duel"\nsets = 3', "upload") == vs.Duel().replace(sets=3)
    with pytest.raises(vs.RulesError, match="upload: roster names another file"):
        rules_from_text('game = "duel"\nroster = "cards.csv"', "upload")


def test_a_saved_roster_does_not_depend_on_its_file(tmp_path):
    vs.duel.save_roster(CARDS[:20], tmp_path / "cards.csv")
    vs.save_rules(vs.Duel(roster=tmp_path / "cards.csv"), tmp_path / "house.toml")
    (tmp_path / "cards.csv").unlink()
    assert vs.load_rules(tmp_path / "house.toml").roster == CARDS[:20]


def test_a_line_added_at_the_end_sets_a_field(load):
    text = rules_text(vs.Duel()).replace("target = 15", "")
    assert load(f"{text}target = 21\n") == vs.Duel(target=21)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(load, encoding, line_end):
    assert load(line_end.join(["# Zoë", 'game = "trolley"', "target = 9"]).encode(encoding)) == vs.Trolley(target=9)


@pytest.mark.parametrize(
    ("text", "game"),
    [
        ('Game = " Trolley Volley "\n"Derail Count" = 4\nLINK = "Needed"', vs.Trolley(derail_count=4, link="needed")),
        ('game = "CHAMPIONSHIP"\nhands = [["Power Spike"], []]', vs.Championship(hands=(("power_spike",), ()))),
        ('game = "Duel"\nwin-by = 2\n[deck]\n"No Way" = 3\nOUCH = 1', vs.Duel(win_by=2, deck={"no_way": 3, "ouch": 1})),
    ],
)
def test_letter_case_and_spaces_do_not_matter(load, text, game):
    assert load(text) == game


@pytest.mark.parametrize("written", ["cards/mine.csv", "cards\\mine.csv"])
def test_a_path_is_relative_to_the_rules_file(tmp_path, written):
    (tmp_path / "cards").mkdir()
    vs.duel.save_roster(CARDS[:20], tmp_path / "cards" / "mine.csv")
    (tmp_path / "house.toml").write_text(f"game = 'duel'\nroster = '{written}'")
    assert vs.load_rules(tmp_path / "house.toml").roster == CARDS[:20]


def test_a_roster_too_short_for_the_draft_is_named(tmp_path):
    vs.duel.save_roster(CARDS[:12], tmp_path / "few.xlsx")
    with pytest.raises(vs.RulesError, match=r"few\.xlsx has 12"):
        vs.Duel(roster=tmp_path / "few.xlsx")


@pytest.mark.parametrize(
    ("line", "error", "message"),
    [
        ("targte = 3", vs.RulesError, ': unknown field "targte". Did you mean "target"'),
        ("target = 0", vs.RulesError, ": target must be at least 1"),
        ("target = nan", vs.RulesError, ": target must be a whole number"),
        ("target = 3\nTarget = 4", vs.RulesError, ": target is set twice"),
        ("target = 3\ntarget = 4", vs.InputError, ", line 3: this is set twice"),
        ("link = needed", vs.InputError, ", line 2: .*Put text in quotation marks"),
        ("link = “needed”", vs.InputError, ", line 2: .*straight quotation marks"),
        ("target: 3", vs.InputError, ", line 2: .*name = value"),
        ("target =\xa03", vs.InputError, ", line 2: .*no-break space"),
        ("start = [1,\n", vs.InputError, ", line 2: "),
        ("format = 2\nnew_field = 1", vs.InputError, ": format 2 is newer than format 1"),
        ("format = true", vs.InputError, ": format must be a whole number"),
        ("a" + ".a" * 100_000 + " = 1", vs.InputError, ", line 2: the name has too many dots"),
        ("start = " + "[" * 100_000, vs.InputError, " has .* nested too deeply"),
        ("target = " + "9" * 5000, vs.InputError, " has a number that is too long"),
        ("#" * 1_000_000, vs.InputError, r" is larger than 1 MB \(the limit\)"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(load, line, error, message):
    with pytest.raises(error, match=rf"house\.toml{message}"):
        load(f'game = "trolley"\n{line}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target = 3", "does not name its game"),
        ('game = "troley"', 'Did you mean "trolley"'),
        ("game = 1", "unknown game"),
    ],
)
def test_the_game_must_be_named(load, text, message):
    with pytest.raises(vs.RulesError, match=message):
        load(text)


def as_toml(data):
    return "\n".join(toml.assignment(name, value) for name, value in data.items() if value is not None)


@pytest.mark.parametrize("game", GAMES_TO_SAVE[:5], ids=lambda game: game.name)
@settings(max_examples=2 * settings().max_examples)
@given(data=st.data())
def test_any_file_gives_a_valid_game_or_one_of_our_errors(load, game, data):
    content = data.draw(altered(game.to_data()).map(as_toml) | damaged(rules_text(game).encode()))
    try:
        loaded = load(content)
    except vs.VolleysimError as error:
        outcome = "house.toml" in str(error)
    else:
        outcome = {load(rules_text(loaded))} == {loaded}
    assert outcome


def test_a_roster_that_is_not_text_says_how_to_name_its_encoding(tmp_path):
    (tmp_path / "cards.csv").write_bytes(b"name,role\n\x81\x8d\x90,setter\n")
    (tmp_path / "rules.toml").write_text('game = "duel"\nroster = "cards.csv"\n')
    with pytest.raises(vs.VolleysimError, match=r"rules\.toml: .*cards\.csv is not text.*--encoding"):
        vs.load_rules(tmp_path / "rules.toml")
