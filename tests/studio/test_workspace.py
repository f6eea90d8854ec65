import asyncio
from dataclasses import replace
from functools import wraps

import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.analysis import Goal
from volleysim.studio import cards
from volleysim.studio.state import PACE, State
from volleysim.studio.transfers import Upload
from volleysim.studio.work import questions
from volleysim.studio.work.tasks import FIGURES, REPORT, SWEEP
from volleysim.studio.workspace import MAX_UNDO, Studio


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a studio on one folder. Its jobs stay queued."""
    monkeypatch.setattr("volleysim.studio.work.workers.Worker.submit", lambda worker, job: None)
    return lambda game: Studio([], tmp_path).workspace_for(game)


def in_a_loop(test):
    return wraps(test)(lambda start: asyncio.run(test(start)))


def box(state, label):
    return next(name for name, leaf in state.form.boxes() if leaf.label == label)


def typed(state, *entries):
    for label, text in entries:
        state = state.typed(box(state, label), text)
    return state


def put(workspace, label, text, typing=""):
    workspace.do(label, lambda state: typed(state, (label, text)), typing)


def test_a_bad_value_waits_while_other_edits_go_on_and_is_taken_once_it_fits():
    state = State.of(vs.Trolley()).typed("start.1", "30").typed("sides", "many").typed("win_by", "2")
    assert state.game == vs.Trolley(win_by=2)
    assert "below the target" in state.refused["start.1"].problem
    state = state.typed("target", "40")
    assert state.game == vs.Trolley(win_by=2, target=40, start=(0, 30))
    assert state.refused == {"sides": ("many", "Sides of a die must be a whole number, not 'many'.")}


@pytest.mark.parametrize("game", [vs.Trolley(), Pig()], ids=repr)
def test_the_target_can_go_once_there_is_a_round_limit(game):
    state = State.of(game).typed("target", "")
    assert "round_limit" not in state.refused["target"].problem
    assert state.typed("round_limit", "10").game == game.replace(target=None, round_limit=10)


def test_a_new_card_makes_a_red_value_valid_and_leaves_the_others_red():
    state = typed(State.of(vs.Championship()), ("Hand size", "7"), ("Power Spike's bonus", "99"))
    like = state.form.tables["skills"].rows[0]
    state = state.changed(cards.with_card(state.form, "skills", "MVP", like))
    assert state.game.hand_size == 7
    assert [each.problem for each in state.refused.values()] == [
        "Power Spike's bonus must be at most 30 (the limit), not 99."
    ]


def test_a_box_stays_with_its_card_through_a_rename_and_a_removal():
    state = State.of(vs.Duel())
    hit, first = box(state, "Clever Fox's hit"), state.form.tables["roster"].rows[0]
    state = typed(state, ("Clever Fox's name", "Wolf"))
    state = state.changed(cards.without_row(state.game, "roster", first), first.key).typed(hit, "1")
    assert (state.game.roster[0].name, state.game.roster[0].hit) == ("Wolf", 1)
    assert state.before(hit).value == vs.Duel().roster[1].hit
    assert state.typed(first.box("hit"), "2").game == state.game


def test_a_box_stays_with_its_effect_when_an_earlier_one_goes():
    state = State.of(vs.Championship())
    bonus, second = box(state, "Lucky Shot's bonus 4"), state.form.tables["skills"].rows_of("lucky_shot")[1]
    state = state.changed(cards.without_row(state.game, "skills", second), second.key).typed(bonus, "5")
    assert [effect.roll for effect in state.game.skills[-1].effects if effect.bonus] == ["serve"]


def test_a_renamed_card_keeps_its_place_in_fixed_hands_and_its_letter_case():
    state = State.of(vs.Championship(hands=(("power_spike",), ())))
    for name in "mvp", "MVP", "Coach's Call":
        state = state.typed(state.form.tables["skills"].rows[1].box("name"), name)
        assert state.game.hands == ((state.game.skills[1].name,), ())
    assert box(state, "Coach's Call's bonus")
    assert box(typed(state, ("Coach's Call's name", "COACH'S CALL")), "COACH'S CALL's bonus")


def test_a_renamed_card_keeps_its_copies_in_the_deck():
    state = State.of(vs.Duel().replace(**{"cards.jinx": {}}).replace(**{"deck.jinx": 2}))
    game = typed(state, ("Jinx's name", "Evil Eye")).game
    assert (game.cards[0].name, game.deck["evil_eye"]) == ("evil_eye", 2)


def test_edits_to_an_uploaded_roster_are_listed_and_marked():
    own = vs.Duel(roster=[card.replace(name=f"{card.name} II") for card in vs.Duel().roster])
    state = typed(State.of(vs.Duel()).with_cards(own), ("Thunder Tiger II's hit", "1"))
    assert [change.sentence for change in state.changes][1:] == ["Thunder Tiger II's hit is 1, not 8"]
    assert state.before(box(state, "Thunder Tiger II's hit")).value == 8


def test_an_entry_that_is_set_back_to_zero_is_the_baseline_again():
    assert State.of(vs.Trolley()).typed("points.2", "1").typed("points.2", "0").game == vs.Trolley()


def test_only_what_is_on_the_form_can_be_set():
    state = State.of(vs.Duel())
    assert state.typed("roster", "cards.csv") == state


def test_a_goal_or_a_pace_that_cannot_be_read_is_not_in_force():
    goals = {"first_seat": "even", "skill": "", "blowout": "<= 30", "minutes": "10-30"}
    state = replace(State.of(Pig()), goals=goals, pace="soon")
    assert (list(state.brief.goals), set(state.brief.problems)) == (["blowout"], {"first_seat", "minutes", PACE})
    assert "first_seat" not in state.brief.problems["first_seat"]
    brief = replace(state, pace="20 s").brief
    assert (list(brief.goals), brief.pace) == (["blowout", "minutes"], 20)


def test_a_spell_of_typing_is_one_step_and_leaves_no_half_typed_value(start):
    workspace = start(vs.Trolley())
    put(workspace, "Points to win", "2", "a spell")
    put(workspace, "Points to win", "2000", "a spell")
    assert (workspace.state.game, list(workspace.state.refused)) == (vs.Trolley(), ["target"])
    workspace.undo()
    assert (workspace.state.refused, list(workspace.past)) == ({}, [])


def test_undo_takes_back_each_kind_of_step_in_turn_and_its_history_is_bounded(start):
    workspace = start(Pig())
    for target in range(1, MAX_UNDO + 2):
        put(workspace, "Points to win", str(target))
    workspace.store.save(Pig(), "Plain")
    (saved,), states = workspace.store.variants(), []
    for change in {"baseline": workspace.state.form}, {"goals": {}}, {"policy": "random"}, {"moved": (saved.path,)}:
        states.append(workspace.state)
        workspace.do("it", lambda state, change=change: replace(state, **change))
    assert (workspace.store.variants(), len(workspace.past)) == ([], MAX_UNDO)
    for state in reversed(states):
        workspace.undo()
        assert (workspace.state, workspace.store.variants()) == (state, [saved])
    for _ in states:
        workspace.redo()
    assert (workspace.state.policy, workspace.store.variants()) == ("random", [])


@in_a_loop
async def test_an_edit_stops_the_jobs_that_it_makes_pointless_and_no_others(start):
    workspace = start(Pig())
    figures, sweep, report = workspace.current(FIGURES), workspace.start(SWEEP), workspace.start(REPORT)
    workspace.do("a goal", lambda state: replace(state, goals={"skill": ">= 60"}))
    assert [job.busy for job in (figures, sweep, report)] == [True, True, True]
    put(workspace, "Points to win", "9")
    assert [job.busy for job in (figures, sweep, report)] == [False, False, True]
    assert workspace.current(FIGURES).basis[0] == Pig(target=9)


def test_all_the_work_is_there_after_a_restart(start):
    first, sheet = start(vs.Duel()), Upload("scores.xlsx", bytes(range(256)))
    own = vs.Duel(roster=[card.replace(name=f"{card.name} II") for card in vs.Duel().roster])
    put(first, "Points to win", "9")
    first.do("it", lambda state: replace(state, baseline=state.form, goals={"skill": "lots"}, pace="20 s"))
    first.do("it", lambda state: replace(state.with_cards(own), policy="random", score_sheet=sheet))
    put(first, "Clever Fox II's hit", "1")
    put(first, "Clever Fox II's block", "99")
    was, now = first.state, start(vs.Duel()).state
    assert (now.game, now.baseline.game, now.changes) == (was.game, vs.Duel(target=9), was.changes)
    assert (now.goals, now.pace, now.policy, now.score_sheet) == ({"skill": "lots"}, "20 s", "random", sheet)
    assert list(now.refused) == [box(now, "Clever Fox II's block")]
    assert start(vs.Duel()).state.game == was.game


def test_other_rules_on_the_command_line_are_obeyed_and_the_earlier_work_becomes_a_variant(start):
    put(start(vs.Trolley(target=7)), "Lead to win", "2")
    for same in vs.Trolley(target=7), vs.Trolley():
        assert start(same).state.game == vs.Trolley(target=7, win_by=2)
    other = start(vs.Trolley(target=9))
    (rescued,) = other.store.variants()
    assert (other.state.game, rescued.game) == (vs.Trolley(target=9), vs.Trolley(target=7, win_by=2))
    assert rescued.name in other.notice


def test_two_studios_on_one_folder_lose_nothing(start):
    one, other = start(vs.Trolley()), start(vs.Trolley())
    put(one, "Points to win", "7")
    put(other, "Points to win", "9")
    third = start(vs.Trolley())
    assert {third.state.game.target, *(variant.game.target for variant in third.store.variants())} == {7, 9}


def test_kept_work_that_is_damaged_is_set_aside_and_a_folder_that_cannot_be_written_is_told(start, tmp_path):
    put(start(vs.Trolley()), "Points to win", "7")
    (kept,) = tmp_path.glob("trolley/working/*")
    kept.write_text(torn := kept.read_text()[:-20])
    assert "cannot be opened" in start(vs.Trolley()).notice
    assert [path.read_text() for path in kept.parent.iterdir()] == [torn]
    (tmp_path / "pig").write_text("A file in the folder's place.")
    put(blocked := start(Pig()), "Points to win", "7")
    assert (blocked.state.game.target, "not being kept" in blocked.notice) == (7, True)


def test_the_live_figures_are_those_of_compare():
    before, after = Pig(target=8), Pig(target=10)
    assert questions.figures(after, None, 20, before).change == vs.compare(before, after, seconds_per_round=20)


def test_a_search_that_may_change_only_the_sets_tries_some():
    goals = {"first_seat": Goal.of("first_seat", "<= 58")}
    found = questions.suggestions(Pig(target=8), None, None, None, goals, ["sets"], 40)
    assert (found.tried > 0, list(found.answers[0].changes)) == (True, ["sets"])
