"""Training, its cache, and the coach as a policy."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import volleysim as vs
from tests.release.extensions import Tossed
from volleysim.duel import BonusCard, cards
from volleysim.duel.coach import trained, training, weights
from volleysim.engines import engine_of
from volleysim.policies import Coach

GAME, QUICK = vs.Duel(target=5), Coach(0.02)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VOLLEYSIM_CACHE_DIR", str(tmp_path))
    return tmp_path / "coach"


@pytest.fixture
def trainings(monkeypatch):
    calls = []
    monkeypatch.setattr(trained, "graduate", lambda *args: calls.append(args) or training.graduate(*args))
    return calls


def learnt(coach):
    return [([values.tolist() for values in own.lessons.arrays().values()], own.weights) for own in coach.trainings]


def forget(cache):
    for file in cache.iterdir():
        file.unlink()


@pytest.mark.parametrize("effort", [0, 0.001, 101, -1, float("nan"), "1", True, None])
def test_an_effort_out_of_range_is_refused_at_once(effort):
    with pytest.raises(vs.PolicyError, match=r"effort must be a number from 0\.01 to 100"):
        Coach(effort)


def test_it_is_named_by_its_effort_trained_or_not():
    assert [Coach().name, Coach(1.0).name, Coach(4).name] == ["coach", "coach", "coach(effort=4)"]
    assert QUICK.train(GAME).name == "coach(effort=0.02)"


def test_it_is_for_duel_only():
    for attempt in (lambda: QUICK.train(vs.Trolley()), lambda: vs.simulate(vs.Trolley(), QUICK, matches=1)):
        with pytest.raises(vs.PolicyError, match="not a policy for Trolley"):
            attempt()


def test_training_is_the_same_on_any_threads_and_on_an_executor(cache):
    coach = Coach(0.1)
    alone = learnt(coach.train(GAME, threads=1))
    with ThreadPoolExecutor(2) as pool:
        for options in ({"threads": 3}, {"executor": pool}):
            forget(cache)
            assert learnt(coach.train(GAME, **options)) == alone


def test_every_training_of_every_seed_practises_on_its_own_dice():
    coaches = QUICK, QUICK.retrained(1), QUICK.train(GAME).retrained(2**100 + 7)
    assert len({repr(own) for coach in coaches for own in learnt(coach.train(GAME))}) == 24


@pytest.mark.slow
def test_it_trains_and_plays_in_other_processes(cache):
    here, expected = QUICK.train(GAME), vs.simulate(GAME, QUICK, QUICK, matches=500, rng=0)
    forget(cache)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = QUICK.train(GAME, executor=pool)
        forget(cache)
        assert vs.simulate(GAME, there, there, matches=500, rng=0, executor=pool) == expected
    assert learnt(there) == learnt(here)
    assert not list(cache.iterdir())  # The worker did not train again.


def test_more_effort_is_more_practice():
    practice = trained.Practice(trained.Encoding(vs.Duel()).books)
    matches = [training.matches_in(training.rounds_for(practice, effort)) for effort in (0.5, 1, 2.5, 100)]
    assert matches == pytest.approx([4800, 9600, 24_000, 960_000], rel=0.02)


def test_it_shows_progress(capsys):
    QUICK.train(GAME, progress=True)
    assert "Training the coach" in capsys.readouterr().err


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupt_stops_it_and_leaves_no_file(cache, monkeypatch, threads):
    noted, calls = training._after_round, []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return noted(*arguments)

    monkeypatch.setattr(training, "_after_round", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Coach(100).train(GAME, threads=threads)
    assert len(calls) <= 8  # One round of each training.
    assert not cache.exists()


def test_the_cache_goes_by_the_rules_and_the_effort_but_not_by_names(trainings):
    first = QUICK.train(GAME)
    renamed = GAME.replace(roster=[card.replace(name=f"C{at}") for at, card in enumerate(GAME.roster)])
    assert learnt(QUICK.train(renamed)) == learnt(first)
    assert len(trainings) == 1
    QUICK.train(GAME.replace(**{"roster.Sniper Cobra.serve_6": 0}))
    Coach(0.01).train(GAME)
    assert len(trainings) == 3


def test_one_training_serves_every_head_start(cache, trainings):
    late = learnt(QUICK.train(GAME.replace(start=(4, 3))))
    assert (learnt(QUICK.train(GAME)), len(trainings)) == (late, 1)
    forget(cache)
    assert learnt(QUICK.train(GAME)) == late


def test_a_damaged_cache_is_made_again(cache, trainings):
    first = QUICK.train(GAME)
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole.replace(b"0.", b"1.", 1))
    assert learnt(QUICK.train(GAME)) == learnt(first)
    assert (len(trainings), file.read_bytes()) == (2, whole)


def test_a_cache_that_cannot_be_written_is_a_warning(cache, trainings):
    cache.write_text("in the way")
    with pytest.warns(UserWarning, match="VOLLEYSIM_CACHE_DIR"):
        vs.simulate(GAME, QUICK, Coach(0.02), matches=10, rng=0)
    assert len(trainings) == 1


def test_a_trained_coach_travels_and_is_trained_again_for_other_rules(trainings):
    coach = pickle.loads(pickle.dumps(QUICK.train(GAME)))
    assert engine_of(GAME).prepare(coach) is coach
    other = GAME.replace(roster=GAME.roster[:22])
    assert vs.simulate(other, coach, coach, matches=200, rng=0) == vs.simulate(other, QUICK, QUICK, matches=200, rng=0)
    assert len(trainings) == 2


def test_each_variant_of_a_sweep_has_its_own_coach(trainings):
    vs.sweep(GAME, {"roster.Sniper Cobra.serve": [4, 6]}, a=QUICK, b=QUICK, matches=100, rng=0)
    serves = {int(practice.books[0]["totals"][16, 0, 3]) for _, practice, *_ in trainings}
    assert serves >= {4, 6}


def test_it_learns_which_player_is_the_best_whatever_made_it_so():
    game = vs.Duel().replace(**{"roster.Clumsy Panda.serve": 12})
    ratings = Coach(0.15).train(game).trainings[0].lessons.ratings(game.target)
    assert game.roster[np.argmax(ratings)].name == "Clumsy Panda"


def test_it_learns_what_a_new_card_is_worth():
    """The two cards are alike, but these hitters clear any block."""
    new = [BonusCard("dig_deep", ["pass"], 3), BonusCard("wall", ["block"], 3)]
    roster = [card.replace(hit=20) for card in GAME.roster]
    game = vs.Duel(roster=roster, cards=new, deck={"dig_deep": 8, "wall": 8, "smile": 8})
    prices = dict(
        zip(
            [*cards.CARDS, "dig_deep", "wall"],
            np.mean([own.lessons.prices for own in Coach(0.2).train(game).trainings], axis=0),
            strict=True,
        )
    )
    assert prices["dig_deep"] > prices["wall"] + 0.3
    assert prices["wall"] == pytest.approx(prices["smile"], abs=0.3)


def test_it_hides_a_star_as_its_setter_only_from_a_deck_with_ouch():
    game = vs.Duel().replace(**{"roster.Clumsy Panda.serve": 12})
    safe, exposed = (Coach(0.15).train(game.replace(deck={"ouch": count})).trainings for count in (0, 4))
    assert max(own.weights["shelter"] for own in safe) == 0 < np.median([own.weights["shelter"] for own in exposed])


def test_the_shipped_weights_are_those_that_the_code_names():
    assert list(weights.shipped()) == list(weights.GUESSES)


def test_it_is_the_default_and_needs_no_notice():
    result = vs.simulate(vs.Duel(target=1, deck={}), matches=10, rng=0)
    assert (result.policies, result.notice) == (("coach", "coach"), "")


def test_an_override_is_named_as_something_that_it_did_not_practise():
    assert "practised without that change" in vs.simulate(Tossed(), QUICK, QUICK, matches=2, rng=0).notice
