import pytest

import volleysim as vs
from volleysim.studio.shelf import Shelf

SHORT = vs.Trolley(target=5)


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "kept", SHORT)


@pytest.mark.parametrize("name", ["../../up", "/tmp/root", "C:\\con", "..", "<b>é 短</b>", "a\ntarget = 9", "🎲"])
def test_any_name_comes_back_as_text_from_an_ordinary_rules_file_in_the_folder(shelf, tmp_path, name):
    shelf.save(SHORT, name, "one\nwin_by = 2")
    (variant,) = Shelf(tmp_path / "kept", SHORT).variants()
    assert (variant.name, variant.notes, variant.game) == (" ".join(name.split()), "one win_by = 2", SHORT)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [variant.path]
    assert variant.path.parent == tmp_path / "kept" / "trolley"
    assert vs.load_rules(variant.path) == SHORT


@pytest.mark.parametrize(
    ("name", "cause"), [(" ", "a name"), ("x" * 61, "60"), ("a\0", "control"), ("SHORT", "already")]
)
def test_a_bad_name_is_refused_and_nothing_is_lost(shelf, name, cause):
    shelf.save(SHORT, "Short")
    with pytest.raises(vs.InputError, match=cause):
        shelf.save(vs.Trolley(), name)
    assert [variant.game for variant in shelf.variants()] == [SHORT]


def test_two_studios_that_save_one_name_at_once_keep_both(shelf, tmp_path, monkeypatch):
    other = Shelf(tmp_path / "kept", SHORT)
    monkeypatch.setattr(other, "variants", list)
    shelf.save(SHORT, "Mine")
    other.save(vs.Trolley(), "Mine")
    assert {variant.game for variant in shelf.variants()} == {SHORT, vs.Trolley()}


def test_files_put_in_the_folder_are_listed_and_a_damaged_one_says_why(shelf):
    shelf.folder.mkdir(parents=True)
    vs.save_rules(SHORT.replace(sets=3), shelf.folder / "sets.toml")
    vs.save_rules(vs.Championship(), shelf.folder / "stranger.toml")
    (shelf.folder / "torn.toml").write_text('game = "trolley"\ntarget = ')
    found = {variant.name: variant for variant in shelf.variants()}
    assert found["sets"].game == SHORT.replace(sets=3)
    assert "another game" in found["stranger"].problem
    assert "line 2" in found["torn"].problem


def test_a_removed_variant_can_still_be_found(shelf):
    shelf.save(SHORT, "Short")
    (variant,) = shelf.variants()
    shelf.remove(variant)
    shelf.remove(variant)  # From a second tab.
    assert shelf.variants() == []
    assert [vs.load_rules(path) for path in (shelf.folder / "removed").iterdir()] == [SHORT]
