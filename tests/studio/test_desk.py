import asyncio

import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.studio.desk import FIGURES, MAX_UNDO, Studio
from volleysim.studio.form import with_card
from volleysim.studio.work import questions


@pytest.fixture
def desk_of(tmp_path, monkeypatch):
    """Its jobs stay queued."""
    monkeypatch.setattr("volleysim.studio.work.workers.Worker.submit", lambda worker, job: None)
    return lambda game: Studio([], tmp_path).desk_for(game)


def in_a_loop(test):
    return lambda desk_of: asyncio.run(test(desk_of))


@in_a_loop
async def test_a_bad_value_waits_while_other_edits_go_on_and_is_taken_once_it_fits(desk_of):
    desk = desk_of(vs.Trolley())
    desk.edit("start.1", "30")
    desk.edit("sides", "many")
    desk.edit("win_by", "2")
    assert desk.game == vs.Trolley(win_by=2)
    assert "below the target" in desk.refused["start.1"].problem
    desk.edit("target", "40")
    assert desk.game == vs.Trolley(win_by=2, target=40, start=(0, 30))
    assert {path: refusal.text for path, refusal in desk.refused.items()} == {"sides": "many"}


@in_a_loop
async def test_an_edit_stops_the_figures_for_the_older_rules(desk_of):
    desk = desk_of(vs.Trolley())
    desk.edit("target", "9")
    older = desk.jobs[FIGURES]
    desk.edit("target", "10")
    assert older.state == "cancelled"
    assert desk.jobs[FIGURES].basis[:2] == (vs.Trolley(target=10), vs.Trolley())


@in_a_loop
async def test_undo_covers_the_baseline_and_its_history_is_bounded(desk_of):
    desk = desk_of(vs.Trolley())
    for target in range(1, MAX_UNDO + 20):
        desk.edit("target", str(target))
    desk.take_baseline(desk.game)
    desk.undo()
    assert (desk.game.target, desk.baseline, len(desk.past)) == (MAX_UNDO + 19, vs.Trolley(), MAX_UNDO - 1)
    desk.redo()
    assert desk.baseline == desk.game


@in_a_loop
async def test_an_entry_that_is_set_back_to_zero_is_the_baseline_again(desk_of):
    desk = desk_of(vs.Trolley())
    for text in "10":
        desk.edit("points.2", text)
    assert (desk.game, len(desk.past)) == (desk.baseline, 2)


@in_a_loop
async def test_only_what_is_on_the_form_can_be_set(desk_of):
    desk = desk_of(vs.Duel())
    desk.edit("roster", "cards.csv")
    assert (desk.game, desk.refused) == (vs.Duel(), {})


@in_a_loop
async def test_a_renamed_card_keeps_its_copies_in_the_deck(desk_of):
    desk = desk_of(with_card(vs.Duel(), "cards", "jinx", None).replace(**{"deck.jinx": 2}))
    desk.edit("cards.jinx.name", "Evil Eye")
    assert (desk.game.cards[0].name, desk.game.deck["evil_eye"]) == ("evil_eye", 2)


def test_the_live_figures_are_those_of_compare():
    before, after = Pig(target=8), Pig(target=10)
    assert questions.figures(after, before, None, 20).change == vs.compare(before, after, seconds_per_round=20)
