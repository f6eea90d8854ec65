"""The kernel as the readable engine's twin, and what holds in every match."""

import pickle
from collections import Counter
from functools import cache
from itertools import product
from typing import get_args

import numpy as np
import pytest
from hypothesis import given

import volleysim as vs
from tests.duel.strategies import policies, seeds, variants
from tests.duel.table import card
from volleysim.core.dice import keys_of
from volleysim.core.policy import Greedy, Random
from volleysim.core.records import EVENTS
from volleysim.core.replay import Log
from volleysim.duel import BonusCard, cards, roster
from volleysim.duel.engine import DuelMatchup
from volleysim.duel.policies import Tactician
from volleysim.duel.readable import match
from volleysim.duel.readable.state import Gift
from volleysim.duel.tables import numbering as layout
from volleysim.duel.view import Decision
from volleysim.engines import engine_of
from volleysim.testing import check_kernel


def assert_twins(matchup, seed, matches):
    assert matchup.engine == "kernel"
    return check_kernel(matchup, seed, matches)


@given(variants(), policies, policies, seeds)
def test_kernel_and_readable_engine_play_the_same_match(game, first, second, seed):
    assert_twins(engine_of(game).pair(first, second), seed, range(5, 11, 2))


@pytest.mark.parametrize("turn_roll", ["point", "action"])
def test_the_twins_agree_when_every_card_is_played_often(turn_roll):
    game = vs.Duel(deck=dict.fromkeys(cards.CARDS, 8), hand_size=25, turn_roll=turn_roll, target=8, reroll_after=2)
    records = assert_twins(engine_of(game).pair(Random(), vs.with_mistakes(Tactician(), 0.3)), 1, range(40))
    counts = records[:, EVENTS:].sum(axis=0)
    unseen = {event for event, count in zip(game.event_names(), counts, strict=True) if not count}
    assert unseen <= {"smile", "stalled", *["loop_reroll"] * (turn_roll == "action")}


def test_the_twins_agree_on_stalled_rallies():
    game = vs.Duel(roster=[card(f"C{n}", pass_=8) for n in range(20)], deck={}, target=2, reroll_after=25)
    records = assert_twins(engine_of(game).pair(Greedy(), Random()), 0, range(3))
    assert records[:, EVENTS + cards.EVENTS.index("stalled")].min() >= 2


@pytest.mark.parametrize("gift", [Gift(0, card="ouch"), Gift(1, guest=card("Guest", serve=9))])
def test_the_twins_agree_on_a_studys_gift(gift):
    assert_twins(DuelMatchup(vs.Duel(target=6), Tactician(), Tactician(), gift), 2, range(8))


def test_the_twins_agree_at_the_limits():
    big = [vs.duel.invented_roster()[n % 25].replace(name=f"C{n}") for n in range(roster.MAX_ROSTER)]
    new = [BonusCard(f"N{n}", cards.SKILLS, -cards.MAX_AMOUNT, "other", n % 2) for n in range(cards.MAX_NEW_CARDS)]
    deck = dict.fromkeys(cards.card_table((), new), cards.MAX_COPIES)
    game = vs.Duel(roster=big, face_up=200, team_size=12, cards=new, deck=deck, hand_size=cards.MAX_COPIES, target=3)
    assert len(deck) == layout.CARD_KINDS
    assert -cards.MAX_AMOUNT * (sum(deck.values()) + 2) > layout.NO_BLOCK
    assert_twins(DuelMatchup(game, Random(), Tactician(), Gift(1, guest=card("Guest"))), 0, range(2))
    assert layout.SLOTS > roster.MAX_ROSTER
    assert sum(deck.values()) < layout.PILE_SLOTS
    # No move, each substitution and victim, each swap, and the pool.
    assert 1 + 7 * (12 + cards.MAX_COPIES) + 15 + roster.MAX_ROSTER < layout.OPTION_SLOTS


def test_the_kernels_codes_follow_the_rules_names():
    assert [cards.CARDS[code] for code in (layout.PASS, layout.HIT + layout.DOUBLE, layout.OUCH, layout.SMILE)] == [
        "pass_boost_1",
        "hit_boost_2",
        "ouch",
        "smile",
    ]
    assert len(get_args(Decision)) == layout.SETTLE
    assert (layout.MAX_DIGS, layout.MAX_EXTRA_POINTS) == (match.MAX_DIGS, match.MAX_EXTRA_POINTS)


@given(variants(), policies, policies, seeds)
def test_nothing_is_lost_or_doubled_and_every_match_ends(game, first, second, seed):
    log = Log(game)
    played = engine_of(game).pair(first, second).seated(keys_of(seed), 0, log)
    coaches, injured = played.seats, set()

    def checked(view):
        sides = played.sides
        playing = [player for side in sides for player in side.on_court() + side.bench]
        injured.update(player for side in sides for player in side.injured)
        assert sorted([*playing, *injured, *played.face_up, *played.face_down]) == sorted(played.players)
        if view.decision not in ("draft", "line_up", "setter"):
            assert Counter(sides[0].hand + sides[1].hand + played.pile + played.discards) == +Counter(game.deck)
            for side in sides:
                assert side.setter in side.on_court()
                assert len(side.on_court() + side.bench) >= 6
                assert all(side.pairs[other] == one for one, other in side.pairs.items())
                assert all((one in side.bench) != (other in side.bench) for one, other in side.pairs.items())
        assert len(set(map(game.describe_option, [view] * len(view.options), view.options))) == len(view.options)
        assert game.describe_view(view)
        return coaches[view.seat](view)

    played.seats = checked, checked
    match.play(played)
    loser, winner = sorted(log.steps[-1].score)
    assert winner == max(game.target, loser + game.win_by)
    assert sum(log.events[ending] for ending in cards.ENDINGS) == len(log.steps) == winner + loser - sum(game.start)
    assert +Counter({name: log.events[name] for name in played.cards}) == Counter(played.discards)


def test_a_matchup_pickles():
    matchup = engine_of(vs.Duel()).pair(vs.with_mistakes(Tactician(thrift=2), 0.1), Greedy())
    twice = [assert_twins(one, 0, range(2)) for one in (matchup, pickle.loads(pickle.dumps(matchup)))]
    np.testing.assert_array_equal(*twice)


SERVE, PASS, HIT, BLOCK = ("X", 5, 6, 6, 7, 8), (5, "X", 7, 7, 8, 6), (6, 8, 7, "X", 7, 9), (7, 5, 6, 8, 4, "X")


def chance_that_the_server_wins(reroll_after):
    """From the four rows above alone. A rally that comes back to its first hitter goes on until the new rolls."""
    rolls = list(product(range(6), repeat=2))

    def attack(own, other):
        hit, block, dig = HIT[own], BLOCK[other], PASS[other]
        if hit == "X" or block == "X":
            return float(hit != "X")
        if block >= hit:
            return 0.5 * (block == hit)
        return 1.0 if dig == "X" or dig < hit else None

    def rally(own, other, digs, afresh):
        if digs == reroll_after:
            return afresh
        chance = attack(own, other)
        return 1 - rally(other, own, digs + 1, afresh) if chance is None else chance

    afresh = 0.5
    for _ in range(100):
        afresh = np.mean([rally(own, other, 0, afresh) for own, other in rolls])

    def serve(own, other):
        if SERVE[own] == "X":
            return 0
        return 1 if PASS[other] == "X" or PASS[other] < SERVE[own] else 1 - rally(other, own, 0, afresh)

    return np.mean([serve(own, other) for own, other in rolls])


@pytest.mark.parametrize(("policy", "reroll_after"), [("tactician", 6), ("random", 1)])
def test_identical_cards_agree_with_the_value_worked_out_by_hand(policy, reroll_after):
    rows = {"serve": SERVE, "pass": PASS, "hit": HIT, "block": BLOCK}
    same = {f"{skill}_modifiers": row for skill, row in rows.items()} | dict.fromkeys(
        ["serve", "pass_", "hit", "block"], 0
    )
    game = vs.Duel(roster=[card(f"C{n}", **same) for n in range(20)], deck={}, target=3, reroll_after=reroll_after)
    holds = chance_that_the_server_wins(reroll_after)

    @cache
    def first_seat(own, other, serving):
        if 3 in (own, other):
            return own == 3
        point = holds if serving else 1 - holds
        return point * first_seat(own + 1, other, True) + (1 - point) * first_seat(own, other + 1, False)

    result = vs.simulate(game, policy, policy, matches=100_000, rng=0)
    assert result.win_rate.value == pytest.approx(first_seat(0, 0, False), abs=4 * 0.5 / 100_000**0.5)
    points = result.length.mean.value
    error = 0.5 / (100_000 * points) ** 0.5
    assert result.events["value"]["server_won"] / points == pytest.approx(holds, abs=4 * error)
