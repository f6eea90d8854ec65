"""Random rosters, decks and policies."""

import random

from hypothesis import strategies as st

import volleysim as vs
from volleysim.core.policy import Greedy, Random
from volleysim.duel import BonusCard, Player
from volleysim.duel.cards import CARDS, SKILLS
from volleysim.duel.policies import Tactician

seeds = st.integers(0, 2**32)


def _card(number, luck, style):
    """Drawn from a seeded generator, because a Hypothesis draw for each of a roster's thousand cells is slow."""
    strengths, modifiers = style

    def zones():
        return luck.sample(range(1, 7), luck.randint(1, 4))

    return Player(
        name=f"Card {number}",
        role="setter",
        serve_zones=zones(),
        hit_zones=zones(),
        set_zones=[zones() for _ in range(6)] if luck.random() < 0.5 else {},
        **{
            skill: luck.randint(*span)
            for skill, span in zip(("serve", "pass_", "hit", "block"), strengths, strict=True)
        },
        **{f"{skill}_modifiers": luck.choices(modifiers, k=6) for skill in ("serve", "pass", "hit", "block")},
    )


#: The range of each strength, and the modifiers: ordinary cards, wild ones, long rallies, and endless ones.
STYLES = [
    ([(4, 8)] * 4, [0, 0, 0, 0, 1, -1, "X"]),
    ([(0, 50)] * 4, [0, -50, 50, "X"]),
    ([(4, 6), (7, 8), (6, 8), (4, 6)], [0] * 12 + [1, -1, "X"]),
    ([(4, 5), (8, 8), (6, 7), (4, 5)], [0]),
]


def _bonus_card(number, luck):
    skills = luck.sample(SKILLS, luck.choice([0, 1, 1, 2, 4]))
    amount = luck.choice([-50, -3, -2, -1, 0, 1, 2, 3, 50]) if skills else 0
    return BonusCard(f"new {number}", skills, amount, luck.choice(["own", "other"]), luck.choice([0, 0, 1, 3]))


@st.composite
def variants(draw):
    luck, style, team_size = random.Random(draw(seeds)), draw(st.sampled_from(STYLES)), draw(st.integers(6, 12))
    roster = [_card(number, luck, style) for number in range(2 * team_size + draw(st.integers(0, 6)))]
    endless, names = style is STYLES[-1], luck.sample([card.name for card in roster], len(roster))
    target = draw(st.integers(1, 2) if endless else st.integers(2, 9))
    cards = [_bonus_card(number, luck) for number in range(luck.choice([0, 1, 3, 8]))]
    kinds = [*CARDS, *(card.name for card in cards), *luck.choice([[], ["hit_boost_3", "pass_boost_5"]])]
    teams = (names[:team_size], names[-luck.randint(6, team_size) :]) if luck.random() < 0.25 else None
    return vs.Duel(
        cards=cards,
        draft="alternate" if teams else luck.choice(["alternate", "snake"]),
        first_serve=luck.choice(["first", "second"]),
        side_out_draw=luck.choice([0, 1, 1, 3]),
        roster=roster,
        target=target,
        win_by=1 if endless else draw(st.integers(1, 2)),
        start=draw(st.tuples(*[st.integers(0, target // 2)] * 2)),
        deck={card: luck.randint(0, 6) for card in kinds if luck.random() < 0.8} if luck.random() < 0.9 else {},
        face_up=draw(st.integers(0, len(roster))),
        team_size=team_size,
        hand_size=luck.choice([0, 3, 6, 12, 30]),
        teams=teams,
        turn_roll=draw(st.sampled_from(["point", "action"])),
        reroll_after=draw(st.sampled_from([1, 2, 6, 20, 200])),
    )


_weights = st.sampled_from([1, 0, 0.3, 100])
_tacticians = st.builds(
    Tactician, **dict.fromkeys(["serving", "passing", "setting", "hitting", "blocking", "thrift", "injury"], _weights)
)
_plain = st.just(Random()) | st.just(Greedy()) | _tacticians
_careless = st.builds(vs.with_mistakes, _plain, st.sampled_from([0.3, 0.05, 1]))
policies = _plain | _careless | st.builds(vs.with_mistakes, _careless, st.just(0.2))
