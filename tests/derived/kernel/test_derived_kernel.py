"""However the kernel's tables are fused, and however its lanes are filled, it plays the readable engine's matches."""

import numpy as np
import pytest
from hypothesis import given

import volleysim as vs
from tests.phases.scripts import games, whimsical
from volleysim.core.dice import keys_of
from volleysim.core.records import EVENTS
from volleysim.derived.engine import DerivedEngine
from volleysim.derived.kernel import fusing
from volleysim.derived.matchups import DerivedMatchup
from volleysim.derived.space import space_of
from volleysim.engines import resolve
from volleysim.testing import check_kernel

SLIPPING = vs.with_mistakes("optimal", 0.3)
SMALL = {"sides": 4, "offense_dice": 3, "points": {2: 1, 3: 2}, "target": 4}
GAMES = {
    "rounds all alike": vs.Trolley(**SMALL),
    "looks at the score": vs.Trolley(**SMALL, win_by=2, catch_up=2, next_offense="trailer"),
    "several words a round": vs.Trolley(**SMALL, rerolls=3),
    "holds and picks": vs.Championship(sides=3, target=2, hand_size=1),
}


def paired(game, *policies):
    """Packed afresh."""
    first, second = (DerivedEngine(game).prepare(resolve(game, policy)) for policy in policies)
    return DerivedMatchup(game, space_of(game), first, second)


def played(matchup, matches):
    records = np.zeros((len(matches), EVENTS + len(matchup.game.event_names())), np.int32)
    matchup.play(keys_of(5), matches, records, True)
    return records


@pytest.mark.parametrize("policies", [("optimal", "optimal"), ("optimal", SLIPPING), ("random", "optimal")])
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_match_is_the_same_in_a_crowd_as_alone_and_on_the_readable_engine(game, policies):
    """A crowd flips its coins together, and reuses its lanes."""
    matchup = paired(game, *policies)
    check_kernel(matchup, 5, range(10**12, 10**12 + 12, 3))
    alone = np.concatenate([played(matchup, range(match, match + 1)) for match in range(300)])
    np.testing.assert_array_equal(played(matchup, range(300)), alone)


@pytest.mark.parametrize("room", [0, 300])
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_what_has_no_room_in_the_tables_is_walked_to_the_same_matches(game, room, monkeypatch):
    fused = played(paired(game, "optimal", "optimal"), range(2000))
    monkeypatch.setattr(fusing, "MAX_ENTRIES", room)
    np.testing.assert_array_equal(played(paired(game, "optimal", "optimal"), range(2000)), fused)


@pytest.mark.slow
@given(games())
def test_fusing_changes_no_match_of_a_random_game(game):
    for policies in ("optimal", "optimal"), (whimsical, "optimal"):
        fused = played(paired(game, *policies), range(500))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fusing, "MAX_ENTRIES", 0)
            np.testing.assert_array_equal(played(paired(game, *policies), range(500)), fused)


@pytest.mark.parametrize("policy", ["stay", "greedy"])
def test_seats_that_differ_only_in_their_policy_are_told_apart(policy):
    check_kernel(paired(vs.Trolley(**SMALL), "rulebook", policy), 1, range(10))
