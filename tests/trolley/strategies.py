"""Random Trolley Volley variants and policies."""

import zlib

from hypothesis import reject
from hypothesis import strategies as st

import volleysim as vs

BUILT_INS = list(vs.Trolley().policies())


@st.composite
def variants(draw, max_target=8):
    target = draw(st.integers(1, max_target))
    try:
        return vs.Trolley(
            target=target,
            start=draw(st.tuples(st.integers(0, target - 1), st.integers(0, target - 1))),
            offense_dice=draw(st.integers(1, 4)),
            defense_dice=draw(st.integers(1, 3)),
            sides=draw(st.integers(3, 6)),
            points=draw(st.dictionaries(st.integers(2, 7), st.integers(0, 6), min_size=2)),
            derail_count=draw(st.integers(2, 5)),
            link=draw(st.sampled_from(["shown", "needed"])),
        )
    except vs.RulesError:
        reject()


def scrambled(salt, reads, mixed):
    """An arbitrary policy that depends on the dice, and on the fields in `reads`."""

    def arbitrary(view):
        seen = (salt, view.role, view.dice, view.other_dice, [getattr(view, field) for field in reads])
        number = zlib.crc32(repr(seen).encode())
        option = view.options[number % len(view.options)]
        return {view.options[0]: 1, option: 1 + (number >> 8) % 3} if mixed else option

    return arbitrary


def policies():
    reads = st.sampled_from([(), ("score",), ("other_score",), ("other_score", "score")])
    plain = st.sampled_from(BUILT_INS) | st.builds(scrambled, st.integers(0, 99), reads, st.booleans())
    return plain | st.builds(vs.with_mistakes, plain, st.sampled_from([0.0, 0.1, 1.0]))


seeds = st.integers(0, 2**64)
