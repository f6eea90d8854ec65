"""Random rules and policies for property tests."""

import zlib

from hypothesis import strategies as st

import volleysim as vs
from volleysim.championship.policies import Clutch, Threshold

SKIPPABLE = {
    "serve": (),
    "reception": ("pass", "attack", "block"),
    "pass": ("attack", "block"),
    "attack": ("block",),
    "block": (),
}


@st.composite
def effects(draw):
    roll = draw(st.sampled_from(list(SKIPPABLE)))
    skips = [later for later in SKIPPABLE[roll] if draw(st.booleans())]
    return vs.Effect(roll=roll, black_dice=draw(st.integers(0, 2)), bonus=draw(st.integers(-3, 3)), skips=skips)


@st.composite
def variants(draw, most_skills=3, sides=(2, 3, 4, 6, 8), reception_dice=(1, 2, 3, 3, 4), win_by=(1, 1, 2)):
    names = [f"card_{number}" for number in range(draw(st.integers(0, most_skills)))]
    skills = [
        vs.Skill(name=name, effects=draw(st.lists(effects(), min_size=1, max_size=3, unique=True))) for name in names
    ]
    target = draw(st.integers(1, 3))
    hands = [[name for name in names if draw(st.booleans())] for _ in range(2)]
    return vs.Championship(
        target=target,
        win_by=draw(st.sampled_from(win_by)),
        start=draw(st.tuples(*[st.integers(0, target - 1)] * 2)),
        sides=draw(st.sampled_from(sides)),
        reception_dice=draw(st.sampled_from(reception_dice)),
        black_die=draw(st.lists(st.integers(-3, 9), min_size=1, max_size=6)),
        skills=skills,
        hand_size=len(names) - draw(st.integers(0, len(names))) // 2,
        hands=draw(st.sampled_from([None, hands])),
        block=draw(st.sampled_from(["return", "point"])),
    )


def whimsical(view):
    """Reads every field, and mixes about half the time."""
    fields = view.roll, view.value, view.skips, view.hand, view.other_hand, view.score, view.other_score
    whim = zlib.crc32(repr((*fields, view.serves_first)).encode())
    if whim & 1:
        return view.options[(whim >> 1) % len(view.options)]
    return {option: 1 + (whim >> 2 * at + 1) % 3 for at, option in enumerate(view.options)}


def late_and_low(view):
    return view.options[-1] if view.roll == "pick" or view.other_score >= 1 or (view.value or 0) < 4 else None


def policies():
    plain = st.sampled_from([*vs.Championship().policies(), Threshold(0.1), Clutch(1), whimsical, late_and_low])
    careless = st.builds(vs.with_mistakes, plain, st.sampled_from([0.1, 0.5]))
    return st.one_of(plain, plain, careless, st.builds(vs.with_mistakes, careless, st.just(0.2)))


def seeds():
    return st.integers(0, 2**64)
