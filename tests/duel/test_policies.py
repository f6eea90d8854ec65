"""The built-in policies, and functions."""

import copy
import math
import random

import pytest

import volleysim as vs
from tests.duel.table import EVERYWHERE, Table, card
from volleysim.core.dice import Stream, keys_of
from volleysim.core.policy import Greedy, Optimal, Random
from volleysim.core.replay import Log
from volleysim.duel import BonusCard, Move
from volleysim.duel.bots.appraisal import tactician_bot
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.kernel.search import _Rollouts
from volleysim.duel.policies import Search, Tactician
from volleysim.duel.readable import match
from volleysim.engines import engine_of

pytestmark = pytest.mark.usefixtures("tactician_by_default")
GAME = vs.Duel()


@pytest.mark.parametrize("turn_roll", ["point", "action"])
@pytest.mark.parametrize(("better", "worse"), [("greedy", "random"), ("tactician", "greedy")])
def test_the_ladder(better, worse, turn_roll):
    result = vs.simulate(GAME.replace(turn_roll=turn_roll), better, worse, matches=2000, rng=0, swap_seats=True)
    assert result.win_rate.low > 0.8


@pytest.mark.slow
def test_search_beats_tactician():
    """By the margin, which needs fewer matches than the win rate. The benchmark has the win rate."""
    rows = vs.sample(GAME.replace(target=7), Search(400), "tactician", matches=50, rng=0, swap_seats=True)
    margins = (rows["score_0"] - rows["score_1"]) * (1 - 2 * rows["a_seat"])
    assert margins.mean() > 2 * margins.sem()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_rollout_from_any_decision_ends_as_the_match_does_when_nothing_is_left_to_luck(seed):
    """No modifiers, no equal hit and block, no endless rally, and no pile: so the kernel must resume exactly."""
    luck = random.Random(seed)

    def player(number):
        strengths = {"serve": (5, 7), "pass_": (4, 6), "hit": (6, 8), "block": (3, 5, 7)}
        zones = {field: luck.sample(EVERYWHERE, 2) for field in ("serve_zones", "hit_zones")}
        skills = {skill: luck.choice(values) for skill, values in strengths.items()}
        return card(f"C{number}", **skills, **zones, set_zones=[(2, 4)] * 6)

    deck = dict.fromkeys(["pass_boost_2", "hit_boost_2", "block_boost_2", "freeze", "ouch", "swap", "no_way"], 4)
    game = vs.Duel(roster=map(player, range(22)), face_up=22, deck=deck, hand_size=14, target=6)
    matchup, encoding, log, leads = engine_of(game).pair(Tactician(), Tactician()), Encoding(game), Log(game), {}
    bot, played = tactician_bot(Tactician(), encoding.books[0], 22), matchup.seated(keys_of(seed), 0, log)
    tactician = played.seats[0]

    def coach(view):
        option = tactician(view)
        if view.decision not in ("draft", "line_up", "setter"):
            lead = _Rollouts(view, encoding, bot, 100, seed).more([option], 1).item()
            leads.setdefault(-lead if view.seat else lead, set()).add(view.decision)
        return option

    played.seats = coach, coach
    match.play(played)
    lead = log.steps[-1].score[0] - log.steps[-1].score[1]
    assert list(leads) == [lead + math.copysign(3, lead)]
    assert set().union(*leads.values()) >= {"between_points", "serve", "set", "hit", "contest", "no_way"}


def test_search_with_no_budget_to_speak_of_is_the_tactician():
    assert vs.sample(GAME, Search(1), "tactician", matches=2, rng=0).equals(
        vs.sample(GAME, "tactician", "tactician", matches=2, rng=0)
    )


@pytest.mark.parametrize("policy", [Random(), Greedy(), Tactician(), Search(100)], ids=lambda policy: policy.name)
def test_no_policy_peeks(policy):
    """At each decision, ask again with the opponent's hand, the pile and the face-down cards dealt afresh."""
    matchup, luck, redealt = engine_of(GAME.replace(target=6)).pair(policy, policy), random.Random(0), []
    played = matchup.seated(keys_of(3), 0, Log(matchup.game))
    ask = played.ask

    def ask_twice(side, decision, options, **details):
        other, coins = played.other(side), luck.getrandbits(64)
        real = other.hand, played.pile, played.face_down
        hidden = luck.sample(other.hand + played.pile, len(other.hand + played.pile))
        fake = hidden[: len(other.hand)], hidden[len(other.hand) :], luck.sample(real[2], len(real[2]))
        redealt.append(sorted(fake[0]) != sorted(real[0]))
        answers, views = [], []
        for other.hand, played.pile, played.face_down in fake, real:
            coach = matchup.players(Stream(coins), Stream(coins))[0]
            played.seats = [lambda view, coach=coach: views.append(view) or coach(view)] * 2
            answers.append(ask(side, decision, options, **details))
        assert answers[0] == answers[1]
        assert views[:1] == views[1:]
        return answers[1]

    played.ask = ask_twice
    match.play(played)
    assert sum(redealt) > 20


def test_the_report_names_no_card_before_it_is_played():
    replay = vs.replay(GAME.replace(deck={"smile": 30}), "greedy", "greedy", rng=1)
    story = str(replay)
    named = [card.name for card in GAME.roster if card.name in story]
    assert "smile" not in story.lower()
    assert len(named) == 15 + story.count("blind")


def choices(table, policy, dice=(3, 3)):
    """Let a policy play Team 1 for one point, and return its choices other than None."""
    bot, made, scripted = (
        engine_of(table.game).pair(policy, policy).players(Stream(0), Stream(0))[0],
        [],
        table.match.seats[1],
    )

    def coach(view):
        made.append(None if view.decision == "between_points" else bot(view))
        return made[-1]

    table.match.seats = coach, scripted
    table.point(*dice if isinstance(dice[0], tuple) else (dice,))
    return [choice for choice in made if choice is not None]


def test_greedy_takes_the_weakest_block_and_the_tactician_looks_on_to_the_dig():
    cards = {
        "A3": {"set_zones": {3: (2, 4)}},
        "A2": {"hit_zones": (1, 5)},
        "B2": {"block": 4},
        "B4": {"block": 7},
        "B1": {"pass_": 9},
        "B6": {"pass_": 9},
    }
    assert choices(Table(cards=cards), Greedy()) == [4]
    assert choices(Table(cards=cards), Tactician()) == [2, 5]


def test_the_tactician_does_not_save_a_ball_that_it_would_lose_anyway():
    cards = {"B1": {"serve": 8}, "B2": {"block": 9}}
    assert choices(Table("pass_boost_1", cards=cards), Greedy()) == [Move("pass_boost_1")]
    assert choices(Table("pass_boost_1", cards=cards), Tactician()) == []
    assert choices(Table("pass_boost_1 pass_boost_2", cards={"B1": {"serve": 8}}), Tactician()) == [
        Move("pass_boost_1")
    ]


def test_the_tactician_prices_its_cards_by_the_score():
    hand, cards = "pass_boost_1 " * 4, {"B1": {"serve": 11}}
    assert choices(Table(hand, cards=cards), Tactician()) == []
    assert len(choices(Table(hand, cards=cards, start=(0, 14)), Tactician())) == 4
    assert len(choices(Table(hand, cards=cards), Tactician(thrift=0))) == 4


def test_the_tactician_keeps_its_last_no_way_for_an_ouch():
    boost, ouch = ((3, 3), ("B", "at serve", Move("serve_boost_2"))), ((3, 3), ("B", "at serve", Move("ouch", "A5")))
    assert choices(Table("no_way", "serve_boost_2 ouch"), Tactician(), boost) == []
    assert choices(Table("no_way", "serve_boost_2 ouch"), Tactician(), ouch) == [Move("no_way")]
    assert choices(Table("no_way", "serve_boost_2"), Tactician(), boost) == [Move("no_way")]
    assert choices(Table("no_way no_way", "serve_boost_2 ouch"), Tactician(), boost) == [Move("no_way")]


def test_the_tactician_brings_on_a_passer_where_the_serve_will_go():
    table = Table(cards={"A5": {"pass_": 4}, "A6": {"pass_": 3}, "B1": {"serve_zones": (5,)}})
    table.point()
    view = next(view for view in table.views if view.seat == 0)
    bot = engine_of(table.game).pair(Tactician(), Tactician()).players(Stream(0), Stream(0))[0]
    assert bot(view) == Move("substitution", "A5", "A7")


@pytest.mark.parametrize("weight", ["serving", "passing", "setting", "hitting", "blocking", "thrift", "injury"])
def test_each_weight_changes_the_tacticians_play(weight):
    changed = vs.simulate(GAME, Tactician(**{weight: 0}), matches=200, rng=0)
    assert changed.figures != vs.simulate(GAME, matches=200, rng=0).figures


@pytest.mark.parametrize(
    "make",
    [
        *(lambda bad=bad: Tactician(thrift=bad) for bad in (-1, 101, True, float("nan"), "1")),
        *(lambda bad=bad: Search(bad) for bad in (0, 2.5, True, 10**7)),
    ],
)
def test_a_bad_parameter_is_refused(make):
    with pytest.raises(vs.PolicyError, match=r"thrift must be|budget must be"):
        make()


def test_a_policy_of_another_game_is_refused():
    for policy in Optimal(), vs.with_mistakes(Optimal(), 0.1), lambda view: Optimal():
        with pytest.raises(vs.PolicyError, match="not a policy for Volleyball Duel"):
            vs.simulate(GAME, policy, matches=1)


@pytest.mark.parametrize("policy", [Tactician(thrift=0.5), Random(), vs.with_mistakes("greedy", 0.2)])
def test_a_function_can_hand_its_decisions_to_a_built_in(policy):
    assert vs.sample(GAME, lambda view: policy, matches=3, rng=0).equals(vs.sample(GAME, policy, matches=3, rng=0))


def test_a_function_can_mix_its_options():
    cards = [card.replace(serve_zones=EVERYWHERE) for card in GAME.roster]

    def mostly_to_five(view):
        return {1: 1, 3: 0, 5: 3} if view.decision == "serve" else view.options[0]

    story = str(vs.replay(GAME.replace(roster=cards, target=300, deck={}), mostly_to_five, mostly_to_five, rng=0))
    serves = [line.split("to position ")[1][0] for line in story.splitlines() if " serves " in line]
    assert set(serves) == {"1", "5"}
    assert serves.count("5") / len(serves) == pytest.approx(0.75, abs=4 * (0.75 * 0.25 / len(serves)) ** 0.5)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda view: "Nobody", r"returned 'Nobody', which is not one of view.options.\n  on View\(decision='draft'"),
        (lambda view: 1 / 0, "raised ZeroDivisionError"),
        (lambda view: view.team.court.__setitem__(1, None), "raised AttributeError"),
        (lambda view: vs.with_mistakes(copy.copy, 0.1), "only to a built-in"),
    ],
)
def test_a_function_that_misbehaves_is_told_how(function, message):
    with pytest.raises(vs.PolicyError, match=message):
        vs.simulate(GAME, function, matches=1)


def test_nested_mistakes_compound():
    nested = vs.with_mistakes(vs.with_mistakes("greedy", 0.5), 0.5)
    assert vs.sample(GAME, nested, matches=20, rng=0).equals(
        vs.sample(GAME, vs.with_mistakes("greedy", 0.75), matches=20, rng=0)
    )


def test_slower_policies_play_fewer_matches_by_default():
    policies = vs.with_mistakes(Tactician(), 0.1), vs.with_mistakes(min, 0.1), Search()
    assert [engine_of(GAME).pair(Greedy(), policy).default_matches for policy in policies] == [100_000, 1000, 200]


@pytest.mark.parametrize("policy", [Greedy(), Tactician()], ids=lambda policy: policy.name)
def test_the_bots_play_a_designers_card_when_it_turns_a_contest_and_never_against_themselves(policy):
    new = [
        BonusCard("damp", ["serve"], -2, "other"),
        BonusCard("gift", ["serve", "block"], 2, "other"),
        BonusCard("scout", draw=1),
    ]
    hard_serve = {"B1": {"serve": 9}}
    assert choices(Table("damp gift", new=new, cards=hard_serve), policy) == [Move("damp")]
    assert choices(Table("damp gift", new=new), policy) == []
    assert choices(Table("damp gift", new=new, cards={"B1": {"serve": 12}}, start=(0, 14)), policy) == []
    assert choices(Table("pass_boost_3", cards={"B1": {"serve": 10}}), policy) == [Move("pass_boost_3")]
    drawing = Table("scout", pile="pass_boost_2", new=new, cards=hard_serve)
    assert choices(drawing, policy) == [Move("scout"), Move("pass_boost_2")]
    assert choices(Table("scout", new=new, cards=hard_serve), policy) == []


def test_the_tactician_voids_a_designers_card_only_if_it_matters():
    def answers(amount):
        table = Table("no_way", "jinx", new=[BonusCard("jinx", ["pass"], amount, "other")])
        return choices(table, Tactician(), ((3, 3), ("B", "at serve", Move("jinx"))))

    assert (answers(-2), answers(-1)) == ([Move("no_way")], [])


def test_a_copy_of_a_published_boost_is_worth_as_much_as_the_original():
    game = GAME.replace(cards=[BonusCard("twin", ["pass"], 2)], target=7)
    for policy in "greedy", "tactician":
        values = vs.duel.card_values(game, policy, matches=1500, rng=0)
        assert 0 < values.loc["pass_boost_2", "low"] < values.loc["twin", "value"] < values.loc["pass_boost_2", "high"]
