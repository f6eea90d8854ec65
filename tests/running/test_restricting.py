from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import volleysim as vs

pytestmark = pytest.mark.usefixtures("tactician_by_default")
DUEL = vs.Duel(target=3)
RUN = partial(vs.simulate, DUEL, b="greedy", matches=10, rng=0, swap_seats=True)


def but_the_last(view, option):
    return option != view.options[-1]


def test_barring_nothing_plays_the_same_matches_and_says_how():
    found = RUN(vs.restrict("greedy", never=lambda view, option: False))
    assert found.figures == RUN("greedy").figures
    assert (found.engine, "not best play" in found.notice) == ("readable", True)


@pytest.mark.parametrize("rate", [0, 0.3])
def test_a_barred_choice_is_replaced(rate):
    restricted = vs.with_mistakes(vs.restrict("greedy", never=but_the_last), rate)
    by_hand = vs.with_mistakes(lambda view: view.options[-1], rate)
    with ThreadPoolExecutor(1) as pool:
        assert RUN(restricted, executor=pool).figures == RUN(by_hand).figures != RUN("greedy").figures


@pytest.mark.parametrize("game", [DUEL, vs.Trolley(target=2, offense_dice=2, sides=5)])
def test_a_checkpoint_knows_what_is_barred(game, tmp_path):
    def barring(places):
        return vs.restrict("greedy", never=lambda view, option: option == view.options[places[0]])

    call = partial(vs.simulate, game, b="greedy", matches=5, checkpoint=tmp_path / "run")
    assert call(barring([0])) == call(barring([0]))
    with pytest.raises(vs.InputError, match="policies"):
        call(barring([-1]))
