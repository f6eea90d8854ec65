"""One contract, held by every game."""

import os
import pickle
import random
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import volleysim as vs
from volleysim.core import progress
from volleysim.running import jobs as engine
from volleysim.testing import check_game
from volleysim.trolley.accelerator.tables.numbering import tables_of

pytestmark = pytest.mark.usefixtures("tactician_by_default")
GAMES = {"trolley": vs.Trolley(), "championship": vs.Championship(), "duel": vs.Duel()}
EVERY_CHECK = ["rules", "matches", "kernel", "exact", "best_play", "best_response", "advice"]


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]


@pytest.mark.parametrize(
    ("game", "policies", "checks"),
    [
        (vs.Trolley(target=4), None, EVERY_CHECK),
        (vs.Championship(target=2, win_by=2, skills=["power_spike", "double_block"], hand_size=1), None, EVERY_CHECK),
        (vs.Duel(target=3), ["random", "greedy", "tactician"], EVERY_CHECK[:3]),
    ],
    ids=GAMES,
)
def test_it_passes_the_conformance_suite(game, policies, checks):
    assert check_game(game, policies) == checks


@pytest.mark.parametrize("swap_seats", [False, True])
def test_the_same_seed_gives_the_same_tallies_on_any_threads(game, swap_seats, monkeypatch):
    def run(threads):
        matches = 3001 if game.name == "duel" else 150_001
        return vs.simulate(game, None, "random", matches=matches, rng=5, swap_seats=swap_seats, threads=threads)

    alone = run(1)
    monkeypatch.setattr(engine, "_SOLO_SECONDS", 0)
    assert run(2) == run(7) == alone


@pytest.mark.parametrize("call", [vs.simulate, vs.sample, vs.balance])
def test_progress_false_also_hides_the_bars_of_tables_and_solvers(call, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    small = vs.Trolley(sides=3, target=2)
    for shown in False, None:
        tables_of.cache_clear()
        call(small, lambda view: view.dice, matches=10, progress=shown)
        assert ("Scoring the dice" in capsys.readouterr().err) == (shown is None)


def test_replay_and_sample_are_the_matches_of_the_run(game):
    run = {"a": None, "b": "random", "rng": 11, "swap_seats": True}
    rows, result = vs.sample(game, matches=300, **run), vs.simulate(game, matches=300, **run)
    assert (rows["winner"] == rows["a_seat"]).sum() == result.wins
    assert rows["length"].value_counts(normalize=True).to_dict() == result.length.to_series().to_dict()
    np.testing.assert_allclose(rows[list(result.events.index)].mean(), result.events["value"])
    scores = result.scores
    assert scores["chance"][scores["a"] > scores["b"]].sum() == pytest.approx(result.win_rate.value)
    for match in 0, 17, 299:
        replay = vs.replay(game, match=match, **run)
        told = [replay.winner, match % 2, *replay.score, replay.length, *replay.events.values()]
        assert told == rows.loc[match].tolist()
        assert replay.policies[match % 2] == game.default_policy
    assert vs.sample(game, matches=20, **run).equals(rows.head(20))


def test_a_fresh_seed_repeats_the_run_and_leaves_global_state_alone(game):
    before = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    result = vs.simulate(game, "random", "random", matches=200)
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before  # noqa: NPY002
    assert vs.simulate(game, "random", "random", matches=200, rng=result.seed) == result
    assert vs.simulate(game, "random", "random", matches=200).figures != result.figures


def test_a_policys_coins_do_not_move_the_dice(game):
    plain, flipping = (vs.simulate(game, a, matches=200, rng=2) for a in (None, vs.with_mistakes(None, 1e-9)))
    assert plain.figures == flipping.figures


def test_every_built_in_plays_and_is_gathered(game):
    for policy in game.built_ins:
        assert getattr(vs.policies, type(policy).__name__)() == policy
        assert vs.replay(game.replace(target=2), policy.name, policy, rng=0).length >= 1
    assert game.default_policy in game.policies()


def test_rules_policies_and_results_pickle_and_save(game, tmp_path):
    result = vs.simulate(game.replace(target=4), vs.with_mistakes(None, 0.1), matches=50, rng=0)
    for thing in game, result, vs.replay(game, rng=0), vs.with_mistakes("random", 0.1), *game.built_ins:
        assert pickle.loads(pickle.dumps(thing)) == thing
    result.save(tmp_path / "run.json")
    assert vs.load_result(tmp_path / "run.json") == result


@pytest.mark.slow
def test_calls_from_several_threads_at_once_give_the_right_results(game):
    def run(target):
        return vs.simulate(game.replace(target=target), None, "random", matches=2000, rng=target, threads=2)

    targets = [2, 3, 4, 6, 7, 8] * 2
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(run, targets))
    assert together == [run(target) for target in targets]


def test_the_golden_playthrough_has_not_changed(game):
    """A change to the rules, a policy or the streams shows here as a diff. UPDATE_GOLDEN=1 accepts it."""
    path = Path(__file__).with_name("golden") / f"{game.name}.txt"
    story = f"{vs.replay(game, None, 'random', rng=0, match=17)}\n"
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(story, encoding="utf-8")
    assert story == path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["trolley", "championship"])
def test_memory_does_not_grow_with_the_matches(name):
    def peak(matches):
        tracemalloc.start()
        vs.simulate(GAMES[name], matches=matches, rng=0, threads=1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    vs.simulate(GAMES[name], matches=1)
    assert peak(3_000_000) < 4_000_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"matches": count}, "matches must be") for count in (0, -1, 2.5, True, float("nan"), float("inf"), "10")),
        ({"threads": 0}, "threads must be at least 1"),
        ({"progress": "no"}, "progress must be True or False"),
        ({"swap_seats": "no"}, "swap_seats must be True or False"),
        ({"game": "trolley"}, r"game must be rules such as vs.Trolley\(\)"),
        ({"game": vs.Trolley}, "is the class Trolley"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(vs.InputError, match=message):
        vs.simulate(**{"game": vs.Trolley()} | arguments)


@pytest.mark.parametrize(
    "question", [vs.solve, vs.evaluate, lambda game: vs.best_response(game, None), lambda g: vs.exploitability(g, None)]
)
def test_duel_has_no_exact_answers(question):
    with pytest.raises(vs.NotSolvableError, match="simulate"):
        question(GAMES["duel"])


def test_every_public_name_exists():
    assert all(getattr(vs, name) is not None for name in vs.__all__)
    assert all(issubclass(getattr(vs, name), vs.VolleysimError) for name in vs.__all__ if name.endswith("Error"))
