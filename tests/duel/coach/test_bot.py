"""The coach at the table: legal, blind to hidden cards, the same on both engines, and strong."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import volleysim as vs
from tests.duel.kernel.test_play import assert_twins
from tests.duel.strategies import policies, seeds, variants
from tests.duel.table import card
from volleysim.core.dice import keys_of
from volleysim.core.replay import Log
from volleysim.duel import BonusCard, cards, roster
from volleysim.duel.engine import DuelMatchup
from volleysim.duel.readable import match
from volleysim.duel.readable.state import Gift
from volleysim.engines import engine_of
from volleysim.policies import Coach

NOVICE = Coach(0.01)
GAME = vs.Duel(target=7)
CROWDED = vs.Duel(deck=dict.fromkeys(cards.CARDS, 8), hand_size=25, target=8)
coaches = st.just(NOVICE) | st.builds(vs.with_mistakes, st.just(NOVICE), st.sampled_from([0.05, 0.4]))


@settings(max_examples=settings().max_examples // 2)  # Each variant has its own trainings.
@given(variants(), coaches, coaches | policies, seeds, st.booleans())
def test_its_moves_are_legal_and_the_same_on_both_engines(game, coach, other, seed, goes_first):
    """The readable engine raises on a move that is not among the options."""
    assert_twins(engine_of(game).pair(*(coach, other)[:: 1 if goes_first else -1]), seed, range(5, 9, 2))


@pytest.mark.parametrize("rate", [0, 0.2])
def test_its_plans_survive_injuries_swaps_free_agents_and_mistakes(rate):
    coach = vs.with_mistakes(NOVICE, rate)
    records = assert_twins(engine_of(CROWDED).pair(coach, coach), 1, range(12))
    counts = dict(zip(CROWDED.event_names(), records[:, -len(CROWDED.event_names()) :].sum(axis=0), strict=True))
    assert all(counts[event] for event in ("ouch", "swap", "free_agent", "freeze", "no_way", "substitution"))


def test_it_plays_at_the_limits():
    big = [vs.duel.invented_roster()[n % 25].replace(name=f"C{n}") for n in range(roster.MAX_ROSTER)]
    game = vs.Duel(roster=big, face_up=200, team_size=12, deck={"free_agent": 40, "swap": 9}, hand_size=20, target=3)
    assert_twins(DuelMatchup(game, NOVICE, NOVICE, Gift(1, guest=big[7].replace(name="Guest"))), 0, range(2))


def test_a_function_may_hand_it_some_decisions():
    luck = random.Random(0)

    def helped(view):
        return NOVICE if luck.random() < 0.7 else luck.choice(view.options)

    assert vs.simulate(CROWDED, helped, helped, matches=6, rng=0).matches == 6


def test_the_cards_hidden_from_it_never_change_its_choice():
    """Its twin makes every decision too, but always with the other hand, the pile and the face-down cards redealt."""
    matchup, luck, redealt, decisions = engine_of(CROWDED).pair(NOVICE, NOVICE), random.Random(0), [], set()
    for index in range(3):
        played = matchup.seated(keys_of(3), index, Log(CROWDED))
        twins = matchup.seated(keys_of(3), index, Log(CROWDED)).seats, played.seats

        def ask_twice(side, decision, options, played=played, ask=played.ask, twins=twins, **details):
            other = played.other(side)
            real, hidden = (other.hand, played.pile, played.face_down), other.hand + played.pile
            luck.shuffle(hidden)
            fake = hidden[: len(other.hand)], hidden[len(other.hand) :], luck.sample(real[2], len(real[2]))
            redealt.append(sorted(fake[0]) != sorted(real[0]))
            answers = []
            for played.seats, (other.hand, played.pile, played.face_down) in zip(twins, (fake, real), strict=True):
                answers.append(ask(side, decision, options, **details))
            assert answers[0] == answers[1]
            decisions.add(decision)
            return answers[1]

        played.ask = ask_twice
        match.play(played)
    assert sum(redealt) > 100
    assert decisions >= {"draft", "line_up", "setter", "between_points", "contest", "no_way", "replace"}


def test_it_beats_the_tactician():
    assert vs.simulate(vs.Duel(), Coach(0.4), "tactician", matches=3000, rng=0, swap_seats=True).win_rate.low > 0.66


def test_it_serves_with_the_player_that_these_receivers_cannot_pass():
    """Two servers differ only in their zone, and the receivers' one weak passer stands in zone 5."""
    special = {"A7": {"serve": 7, "serve_zones": (6,)}, "A8": {"serve": 7, "serve_zones": (5,)}, "B5": {"pass_": 6}}
    teams = [[f"A{n}" for n in range(1, 9)], [f"B{n}" for n in range(1, 7)]]
    players = [card(name, **special.get(name, {})) for team in teams for name in team]
    game = vs.Duel(roster=players, teams=teams, deck={}, first_serve="first", target=5)
    assert "brings on A8 for A1" in str(vs.replay(game, NOVICE, NOVICE, rng=0))
    assert vs.simulate(game, NOVICE, NOVICE, matches=10, rng=0).length.mean.value == 5


def test_it_plays_a_designers_cards_that_help_and_never_one_that_does_nothing():
    new = [BonusCard("jinx", ["pass"], -3, "other"), BonusCard("scout", draw=2), BonusCard("shrug")]
    game = GAME.replace(cards=new, deck={"jinx": 5, "scout": 3, "shrug": 5, "pass_boost_2": 9})
    played = vs.simulate(game, Coach(0.05), Coach(0.05), matches=300, rng=0).events["value"]
    assert played["jinx"] > 1
    assert played["scout"] > 1
    assert played["shrug"] == 0
