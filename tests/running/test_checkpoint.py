import json
import re
import shutil
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import volleysim as vs
from tests.analysis.calls import CALLS
from tests.analysis.games import Untabulated, holding_at
from tests.release.pig import Hold, Pig
from tests.running.own_game import SOURCE
from volleysim.analysis import measurer
from volleysim.core.tally import Tally
from volleysim.running import checkpoint, runs
from volleysim.running.checkpoint import Played
from volleysim.running.jobs import Job

SAMPLE = Path(__file__).parents[1] / "formats" / "checkpoint-1.json"
GAME = vs.Trolley(target=10)
PIG = Pig(target=30)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "job.checkpoint"


class Counter:
    """Counts the matches that are played, and presses Ctrl-C when `patience` of them have been."""

    def __init__(self, monkeypatch):
        self.matches, self.patience = 0, None
        play = Job.play

        def counted(job, matches, *arguments):
            if self.patience is not None and self.matches >= self.patience:
                self.patience = None
                raise KeyboardInterrupt
            self.matches += len(matches)
            return play(job, matches, *arguments)

        monkeypatch.setattr(Job, "play", counted)
        monkeypatch.setattr("volleysim.running.jobs.CallSizer.matches_in", lambda sizer, seconds: 100)


@pytest.fixture
def counter(monkeypatch):
    return Counter(monkeypatch)


def test_an_interrupted_run_adopts_its_seed_and_plays_only_what_is_left(path, counter):
    counter.patience = 700
    with pytest.raises(KeyboardInterrupt):
        vs.simulate(GAME, matches=2000, swap_seats=True, threads=1, checkpoint=path)
    resumed = vs.simulate(GAME, matches=2000, swap_seats=True, checkpoint=path)
    assert counter.matches == 2000
    assert resumed == vs.simulate(GAME, matches=2000, swap_seats=True, rng=resumed.seed)


@pytest.mark.parametrize("kind", CALLS)
def test_the_workbench_resumes_in_the_middle_of_a_pairing(kind, path, counter):
    call = partial(CALLS[kind], GAME, "greedy", method="simulate", matches=500, threads=1)
    whole = call(rng=7)
    needed, counter.matches, counter.patience = counter.matches, 0, 700
    with pytest.raises(KeyboardInterrupt):
        call(rng=7, checkpoint=path)
    assert call(checkpoint=path) == whole
    assert call(checkpoint=path) == whole
    assert counter.matches == needed


def test_exact_variants_and_a_search_resume_too(path, monkeypatch):
    call = partial(vs.tune, GAME, {"target": range(2, 30)}, {"mean_length": 9}, "stay", budget=16, checkpoint=path)
    seen, exact_result = [], measurer.exact_result

    def interrupted(pairing, drama):
        seen.append(pairing.game.target)
        if len(seen) == 11:
            raise KeyboardInterrupt
        return exact_result(pairing, drama)

    monkeypatch.setattr(measurer, "exact_result", interrupted)
    with pytest.raises(KeyboardInterrupt):
        call()
    resumed = call()
    assert len(seen) == len(resumed.variants) + 1
    assert resumed == call(checkpoint=None, rng=resumed.seed)


def test_the_file_is_kept_up_to_date_in_case_of_a_kill(path, counter, monkeypatch):
    monkeypatch.setattr(checkpoint.Checkpoint, "__exit__", lambda *arguments: None)
    counter.patience = 300
    with pytest.raises(KeyboardInterrupt):
        vs.simulate(GAME, matches=1000, rng=0, threads=1, checkpoint=path)
    assert json.loads(path.read_text())["played"]["run"]["matches"][0][1] >= 100


def test_a_stand_in_is_announced_with_a_checkpoint_too(path):
    for matches in 5, 10:
        assert "stands in" in vs.simulate(vs.Trolley(target=300), matches=matches, checkpoint=path).notice


def test_a_sweep_with_no_policy_named_goes_on_with_both_that_were_stored(path):
    begun = vs.sweep(GAME, {"target": [5]}, "greedy", "stay", checkpoint=path)
    assert vs.sweep(GAME, {"target": [5]}, checkpoint=path) == begun


def test_a_stand_in_plays_its_row_of_a_sweep_with_a_checkpoint_too(path):
    call = partial(vs.sweep, GAME, {"target": [5, 300]}, method="simulate", matches=10, rng=0)
    assert "expected_points plays that row" in call(checkpoint=path).notice
    assert call(checkpoint=path) == call()


def test_a_finished_run_can_be_taken_further_but_not_cut_short(path):
    vs.simulate(GAME, matches=500, rng=0, checkpoint=path)
    assert vs.simulate(GAME, matches=900, checkpoint=path) == vs.simulate(GAME, matches=900, rng=0)
    with pytest.raises(vs.InputError, match="reached match 900, past the 600"):
        vs.simulate(GAME, matches=600, checkpoint=path)


@pytest.mark.parametrize("pooled", [False, True])
def test_the_first_format_still_resumes_gaps_and_all(pooled, path, counter):
    shutil.copy(SAMPLE, path)
    with ThreadPoolExecutor(1) as pool:
        resumed = vs.simulate(PIG, "optimal", "hold", matches=300, checkpoint=path, executor=pool if pooled else None)
    assert counter.matches == 300 - 150
    assert resumed == vs.simulate(PIG, "optimal", "hold", matches=300, rng=2024)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": Pig(target=31)}, r"rules: target \(then 30, now 31\)"),
        ({"b": Hold(21)}, "policies"),
        ({"b": vs.with_mistakes("hold", 0.1)}, "policies"),
        ({"a": "hold", "b": "optimal"}, "policies"),
        ({"rng": 1}, "seed 2024, not 1"),
        ({"swap_seats": True}, "swap_seats"),
    ],
)
def test_another_job_is_refused_and_the_file_is_left_alone(change, message, path):
    shutil.copy(SAMPLE, path)
    with pytest.raises(vs.InputError, match=message):
        vs.simulate(**{"game": PIG, "a": "optimal", "b": "hold"} | change, checkpoint=path)
    assert path.read_bytes() == SAMPLE.read_bytes()


def test_another_workbench_question_is_refused(path):
    vs.sweep(PIG, {"target": [5, 6]}, checkpoint=path)
    with pytest.raises(vs.InputError, match="fields: target"):
        vs.sweep(PIG, {"target": [5, 7]}, checkpoint=path)
    with pytest.raises(vs.InputError, match="settings: method"):
        vs.sweep(PIG, {"target": [5, 6]}, method="simulate", checkpoint=path)
    with pytest.raises(vs.InputError, match="command"):
        vs.balance(PIG, checkpoint=path)


@pytest.mark.parametrize("game", [PIG, Untabulated(target=30)])
@pytest.mark.parametrize("call", [vs.simulate, vs.balance])
def test_a_function_is_known_by_its_behaviour_and_not_its_name(game, call, path):
    settings, memo = {"at": 10}, {}

    def make():
        def policy(view):
            memo[view.turn_total] = True
            return "hold" if view.turn_total >= settings["at"] else "roll"

        return policy

    first = call(game, make(), matches=20, checkpoint=path)
    assert call(game, make(), matches=20, checkpoint=path) == first
    settings["at"] = 11
    with pytest.raises(vs.InputError, match="policies"):
        call(game, make(), matches=20, checkpoint=path)


def test_a_change_too_rare_to_show_in_trial_matches_is_still_noticed(path):
    game = Untabulated(target=30)
    vs.simulate(game, holding_at(500), matches=20, checkpoint=path)
    with pytest.raises(vs.InputError, match="policies"):
        vs.simulate(game, holding_at(501), matches=20, checkpoint=path)


def test_a_table_is_known_by_its_contents(path):
    def table(keep):
        return vs.tabulate(GAME, lambda view: view.dice if keep else ())

    first = vs.simulate(GAME, table(True), matches=20, checkpoint=path)
    assert vs.simulate(GAME, table(True), matches=20, checkpoint=path) == first
    with pytest.raises(vs.InputError, match="policies"):
        vs.simulate(GAME, table(False), matches=20, checkpoint=path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format":1', '"format":2', "format 2.*Upgrade"),
        ('"streams":1', '"streams":0', "version 0 of the random streams"),
        ('"kind":"checkpoint"', '"kind":"result"', "not a checkpoint"),
        ('"finished":{}}', '"fini', "not a checkpoint, or is damaged"),
        ("[0,100]", "[0,101]", "damaged"),
        ("[200,250]", "[50,100]", "damaged"),
        ('"seed":2024', '"seed":"x"', "damaged"),
        ('"played"', '"plaid"', "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_alone(old, new, message, path):
    text = SAMPLE.read_text().replace(old, new)
    path.write_text(text)
    with pytest.raises(vs.InputError, match=message):
        vs.simulate(PIG, "optimal", "hold", checkpoint=path)
    assert path.read_text() == text


def test_a_path_that_cannot_be_written_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.delattr(runs, "slices")
    for call in vs.simulate, vs.balance:
        with pytest.raises(vs.InputError, match="no folder"):
            call(GAME, lambda view: 1 / 0, checkpoint=tmp_path / "nowhere" / "job")


@given(st.permutations(range(8)), st.integers(0, 8))
def test_what_is_missing_is_whatever_was_not_played(order, count):
    played = Played(Tally.empty(5, 0))
    for block in order[:count]:
        played = played.plus(range(10 * block, 10 * block + 10), Tally.empty(5, 0))
    missing = [match for gap in played.missing(80) for match in gap]
    assert missing == [match for match in range(80) if match // 10 in order[count:]]
    assert len(played.spans) <= 4


@pytest.mark.parametrize("game", [GAME, vs.Championship(target=2, hands=(("lucky_shot",), ())), vs.Duel(target=3)])
@pytest.mark.usefixtures("tactician_by_default")
def test_each_game_tells_two_functions_apart(game, path):
    pick = [0]

    def policy(view):
        return view.options[pick[0]]

    first = vs.simulate(game, policy, "random", matches=10, checkpoint=path)
    assert vs.simulate(game, policy, "random", matches=10, checkpoint=path) == first
    pick[0] = -1
    with pytest.raises(vs.InputError, match="policies"):
        vs.simulate(game, policy, "random", matches=10, checkpoint=path)


@pytest.mark.parametrize("pooled", [False, True])
def test_a_real_ctrl_c_stops_a_job_of_days_and_keeps_its_count(pooled, path):
    def press_once_saved():
        while not path.exists():
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    with ThreadPoolExecutor(2) as pool:
        threading.Thread(target=press_once_saved, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            vs.simulate(GAME, matches=10**13, rng=0, threads=2, checkpoint=path, executor=pool if pooled else None)
    assert json.loads(path.read_text())["played"]["run"]["matches"]
    assert vs.simulate(GAME, matches=1000, rng=0).matches == 1000


@pytest.mark.parametrize("call", [vs.simulate, vs.balance])
@pytest.mark.parametrize(
    ("old", "new"),
    [("face % 2", "face % 3 % 2"), ("500", "501"), ('"win": 1', '"win": 2'), ("return None, None", "return 0, 0")],
    ids=["a method", "a constant that seldom matters", "a dict", "another class"],
)
def test_a_change_in_a_game_s_own_code_is_noticed(call, old, new, path, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "__file__", "site-packages/shell/__main__.py", raising=False)

    def game(source):
        exec(source, notebook := {"__name__": "__main__"})
        return notebook["Toss"]()

    first = call(game(SOURCE), matches=20, checkpoint=path)
    again = call(game("\n" + SOURCE.replace("Odd faces", "The odd faces")), matches=20, checkpoint=path)
    assert again.to_json() == first.to_json()
    with pytest.raises(vs.InputError, match="a change in the code of its game"):
        call(game(SOURCE.replace(old, new)), matches=20, checkpoint=path)


def test_a_change_in_an_installed_package_is_noticed(path, tmp_path, monkeypatch):
    (package := tmp_path / "site-packages" / "bots").mkdir(parents=True)
    (package / "__init__.py").write_text("from . import at\ndef bot(view): return view.options[view.score < at.AT]")
    (package / "at.py").write_text("AT = 500")
    monkeypatch.syspath_prepend(package.parent)
    call = partial(vs.simulate, Untabulated(target=30), __import__("bots").bot, "hold", matches=20, checkpoint=path)
    assert call() == call()
    (package / "at.py").write_text("AT = 501")
    with pytest.raises(vs.InputError, match="a change in the code of its policies"):
        call()
    del sys.modules["bots"], sys.modules["bots.at"]


def test_a_change_in_a_phase_is_noticed(path):
    def game(old="", new=""):
        exec(
            (Path(__file__).parents[2] / "examples" / "pig.py").read_text().replace(old, new),
            script := {"__name__": "own"},
        )
        return script["Pig"](target=10)

    call = partial(vs.simulate, a="random", b="random", matches=20, checkpoint=path)
    assert call(game()).figures == call(game()).figures
    with pytest.raises(vs.InputError, match="a change in the code of its game"):
        call(game("face == 1", "face == 1 or total == 500"))


@pytest.mark.parametrize("lost", ["null", "NaN", "Infinity"])
def test_a_finished_figure_that_is_no_number_is_refused(lost, path):
    call = partial(vs.sweep, vs.Trolley(), {"target": [1]}, "stay", "stay", checkpoint=path)
    call()
    path.write_text(re.sub('"value":[^,]*', f'"value":{lost}', path.read_text(), count=1))
    with pytest.raises(vs.InputError, match="is damaged"):
        call()
