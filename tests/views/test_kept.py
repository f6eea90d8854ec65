"""A report that is run again takes its chapters from the cache, but only those that would come out the same."""

import pytest

import volleysim as vs
from tests.release.pig import Pig
from volleysim.analysis.survey import Survey
from volleysim.views.pages import kept, reports

GAME = vs.Trolley(target=5, sides=4, offense_dice=3, defense_dice=1)
CARDS = {"target": 2, "sides": 4, "hand_size": 1}


@pytest.fixture(autouse=True)
def surveyed(tmp_path, monkeypatch):
    games = []
    monkeypatch.setattr(kept, "CACHE", kept.DiskCache(str(tmp_path / "chapters"), (".",), 10**7))
    monkeypatch.setattr(kept, "svg", lambda drawing, width, name: f"<svg>{drawing!r}</svg>")
    monkeypatch.setattr(Survey, "_studies", lambda *arguments: {})
    monkeypatch.setattr(
        reports, "Survey", lambda game, *more, **asked: games.append(game) or Survey(game, *more, **asked)
    )
    return games


@pytest.fixture
def page(tmp_path):
    return lambda subject, **options: vs.report(subject, tmp_path / "report.html", **options).read_text("utf-8")


def test_exact_figures_serve_another_seed_and_title(page, surveyed, monkeypatch):
    page(GAME, rng=1)
    again = page(GAME, rng=2, title="Two", notes="Why")
    assert surveyed == [GAME]
    monkeypatch.setattr(reports, "kept_chapter", lambda *arguments: "")
    assert again == page(GAME, rng=2, title="Two", notes="Why")


def test_simulated_figures_serve_only_their_own_seed(page, surveyed):
    pages = [page(vs.Duel(target=2), policy="greedy", matches=100, rng=seed) for seed in (1, 2, 1)]
    assert len(surveyed) == 2
    assert pages[0] == pages[2] != pages[1]


@pytest.mark.parametrize(
    "other", [{"goals": {"first_seat": "40%..70%"}}, {"policy": "greedy"}, {"before": GAME.replace(target=4)}]
)
def test_another_question_is_worked_out_afresh(other, page, surveyed):
    assert page(GAME, rng=0) != page(GAME, rng=0, **other)
    assert len(surveyed) == 2


def test_a_cards_spelling_is_part_of_the_rules(page):
    for name in "MVP", "Mvp":
        card = vs.Skill(name=name, effects=[vs.Effect(roll="serve", bonus=1)])
        assert ("MVP" in page(vs.Championship(skills=[card], **CARDS), rng=0)) == (name == "MVP")


def test_a_users_own_game_is_never_kept(page, surveyed):
    assert page(Pig(target=4), rng=0) == page(Pig(target=4), rng=0)
    assert len(surveyed) == 2


def test_only_the_games_that_changed_are_worked_out_again(page, surveyed):
    longer, longest = GAME.replace(target=6), GAME.replace(target=7)
    page([GAME, longer], rng=0)
    page([GAME, longest], rng=0)
    assert surveyed == [GAME, longer, longest]
