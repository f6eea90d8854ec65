import os
from pathlib import Path

import pytest

import volleysim as vs
from volleysim.studio.variants import VariantStore

SHORT = vs.Trolley(target=5)


@pytest.fixture
def store(tmp_path):
    return VariantStore(tmp_path / "kept", SHORT)


@pytest.mark.parametrize("name", ["../../up", "/tmp/root", "C:\\con", "..", "<b>é 短</b>", "a\ntarget = 9", "🎲"])
def test_any_name_comes_back_as_text_from_an_ordinary_rules_file_in_the_folder(store, tmp_path, name):
    store.save(SHORT, name, "one\nwin_by = 2")
    (variant,) = VariantStore(tmp_path / "kept", SHORT).variants()
    assert (variant.name, variant.notes, variant.game) == (" ".join(name.split()), "one win_by = 2", SHORT)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [variant.path]
    assert variant.path.parent == tmp_path / "kept" / "trolley"
    assert vs.load_rules(variant.path) == SHORT


@pytest.mark.parametrize(
    ("name", "cause"), [(" ", "a name"), ("x" * 61, "60"), ("a\0", "control"), ("SHORT", "already")]
)
def test_a_bad_name_is_refused_and_nothing_is_lost(store, name, cause):
    store.save(SHORT, "Short")
    with pytest.raises(vs.InputError, match=cause):
        store.save(vs.Trolley(), name)
    assert [variant.game for variant in store.variants()] == [SHORT]


def test_two_studios_that_save_one_name_at_once_keep_both(store, tmp_path, monkeypatch):
    other = VariantStore(tmp_path / "kept", SHORT)
    monkeypatch.setattr(other, "variants", list)
    store.save(SHORT, "Mine")
    other.save(vs.Trolley(), "Mine")
    assert {variant.game for variant in store.variants()} == {SHORT, vs.Trolley()}


def test_files_put_in_the_folder_are_listed_and_a_damaged_one_says_why(store):
    store.folder.mkdir(parents=True)
    vs.save_rules(SHORT.replace(sets=3), store.folder / "sets.toml")
    vs.save_rules(vs.Championship(), store.folder / "stranger.toml")
    (store.folder / "torn.toml").write_text('game = "trolley"\ntarget = ')
    found = {variant.name: variant for variant in store.variants()}
    assert found["sets"].game == SHORT.replace(sets=3)
    assert "another game" in found["stranger"].problem
    assert "line 2" in found["torn"].problem


def test_a_removed_variant_can_be_brought_back_and_overwrites_none(store):
    store.folder.mkdir(parents=True)
    for game in SHORT, vs.Trolley():
        vs.save_rules(game, path := store.folder / "mine.toml")
        store.move(path)
        store.move(path)  # From a second tab.
    assert store.variants() == []
    for variant in store.variants(removed=True):
        store.move(variant.path)
    assert {variant.game for variant in store.variants()} == {SHORT, vs.Trolley()}


def test_a_variant_follows_the_roster_file_that_it_names(tmp_path):
    store = VariantStore(tmp_path, vs.Duel())
    store.folder.mkdir()
    (store.folder / "mine.toml").write_text('game = "duel"\nroster = "cards.csv"')
    for hit in 1, 2:
        vs.duel.save_roster(vs.Duel().replace(**{"roster.0.hit": hit}).roster, store.folder / "cards.csv")
        os.utime(store.folder / "cards.csv", (hit, hit))
        assert [variant.game.roster[0].hit for variant in store.variants()] == [hit]


def test_a_variant_that_release_0_2_saved_opens_whole():
    (variant,) = VariantStore(Path(__file__).parents[1] / "release/v0_2/stored/studio", SHORT).variants()
    rules = vs.Trolley(target=6, start=(0, 1), win_by=2, offense_dice=3, sides=4, defense_points={"derail": 1})
    assert (variant.name, variant.notes, variant.game) == ("Zoë's head start", "Tried on Tuesday.", rules)
