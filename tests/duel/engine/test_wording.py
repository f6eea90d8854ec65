"""What a person at the terminal reads."""

import volleysim as vs
from tests.duel.table import Table
from volleysim.duel import BonusCard, Move


def views(game, seed):
    seen = []
    watched = lambda view: seen.append(view) or vs.policies.Greedy()  # noqa: E731
    vs.replay(game, watched, watched, rng=seed)
    return seen


def test_a_choice_among_players_fits_one_screen():
    game, decisions = vs.Duel(deck={"ouch": 12}, target=4), set()
    for view in (view for seed in range(4) for view in views(game, seed)):
        if isinstance(view.options[0], str):
            menu = [f"     {game.describe_option(view, option)}" for option in view.options]
            screen = [*game.describe_view(view).splitlines(), *menu]
            assert len(screen) <= 23
            assert max(map(len, screen)) <= 79
            decisions.add(view.decision)
    assert decisions == {"draft", "line_up", "setter", "replace"}


def test_the_draft_shows_all_that_is_on_a_card():
    game = vs.Duel(face_up=25, target=1)
    view = views(game, 0)[0]
    row = game.describe_option(view, "Wild Kangaroo").split()
    assert row == ["Wild", "Kangaroo", "OH", "XX7778", "X44444", "XX889(10)", "4X4444", "16", "145"]
    assert "Clever Fox 4/4/24/24/2346/2346" in game.describe_view(view)


def test_a_view_is_private_when_it_shows_the_hand():
    game = vs.Duel(target=2)
    assert {(view.private, "Your cards" in game.describe_view(view)) for view in views(game, 0)} == {
        (True, True),
        (False, False),
    }


def test_a_designers_card_says_what_it_does():
    table = Table(b="jinx", new=[BonusCard("jinx", ["pass", "block"], -2, "other", draw=1)])
    table.point()
    view = next(view for view in table.views if view.decision == "contest")
    assert table.game.describe_option(view, Move("jinx")) == "Jinx (-2 to their pass or block, draw a card)"
