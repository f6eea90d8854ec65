"""Which engine plays."""

import pytest

import volleysim as vs
from volleysim.engines import engine_of

pytestmark = pytest.mark.usefixtures("tactician_by_default")


class NoSubstitutions(vs.Duel):
    def play_match(self, players, dice, log):
        def strict(player):
            return lambda view: None if view.decision == "between_points" else player(view)

        super().play_match(tuple(map(strict, players)), dice, log)


def test_a_subclass_that_overrides_the_play_is_honoured_on_the_readable_engine():
    tactician, game = vs.policies.Tactician(), NoSubstitutions(target=5)
    assert engine_of(game).pair(tactician, tactician).engine == "readable"
    assert vs.simulate(game, matches=5, rng=0).events.loc["substitution", "value"] == 0
    assert vs.simulate(vs.Duel(target=5), matches=5, rng=0).events.loc["substitution", "value"] > 0
    assert vs.replay(game, rng=0).events["substitution"] == 0
    with pytest.raises(vs.RulesError, match="NoSubstitutions overrides play_match"):
        vs.duel.card_values(game, matches=1)


def test_a_subclass_that_leaves_the_play_alone_keeps_the_kernel():
    class Short(vs.Duel):
        target: int = 5

    assert engine_of(Short()).pair(vs.policies.Tactician(), vs.policies.Greedy()).engine == "kernel"


def test_such_a_subclass_is_told_why_it_is_slow_and_what_its_studies_leave_out():
    game = NoSubstitutions(target=1)
    assert "NoSubstitutions overrides play_match" in str(vs.simulate(game, matches=2, rng=0))
    (study,) = game.studies(policy="greedy").values()
    assert "values are left out" in study.note
    assert vs.simulate(game.replace(sets=3), matches=3, rng=0).events.loc["substitution", "value"] == 0
