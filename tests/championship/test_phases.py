"""The phases, on scripted dice."""

import pytest

import volleysim as vs
from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.engines import engine_of
from volleysim.phases.live import LiveTable

NO_CARDS = vs.Championship(hands=((), ()))


def hold(view):
    return None


def first_card(view):
    return view.options[1]


class Scripted(LiveTable):
    """Plays a part of a set. The first seat has the ball."""

    def play_until(self, call, ends):
        self._held = list(self._game.hands)
        while not ends(call):
            call = self._run(self._game, call)
        return call

    def rally(self):
        """The winner."""
        self._run(self._game, self.play_until(self._game.serve(), lambda call: call.name == "lose_rally"))
        return self._seat

    def exchange(self, ball):
        """The second seat receives. Returns the last roll, and the value that it left."""

        def ends(call):
            return call.name == "settle" and (call.arguments["value"] <= 0 or not call.arguments["stage"].following())

        self.swap()
        stage, value, _ = self.play_until(self._game.receive(ball, False), ends).arguments.values()
        return stage.roll, value


def table(game, faces, players=(hold, hold)):
    return Scripted(game, players, ScriptedDice(faces), Log(game))


def counted(match):
    assert not match._dice.faces, "some dice were not rolled"
    return {event: count for event, count in match._log.events.items() if count and event != "server_won"}


@pytest.mark.parametrize(
    ("faces", "event"),
    [([6, 1, 2, 2], "failed_reception"), ([4, 3, 4, 1, 4], "failed_pass"), ([4, 6, 1, 3, 2, 6], "failed_attack")],
    ids="ABC",
)
def test_published_examples_that_end_the_rally(faces, event):
    match = table(NO_CARDS, faces)
    assert match.rally() == 0
    assert counted(match) == {"exchange": 1, event: 1}


@pytest.mark.parametrize(
    ("faces", "next_ball", "winner"),
    [
        ([2, 1, 5, 3, 1, 3, 5], "Second seat receives a ball of 2", 0),
        ([1, 6, 5, 5, 3, 2, 1], "First seat receives a ball of 9", 1),
    ],
    ids="DE",
)
def test_published_examples_that_go_on(faces, next_ball, winner):
    lines = []
    log = Log(NO_CARDS, listener=lines.append)
    assert Scripted(NO_CARDS, (hold, hold), ScriptedDice([*faces, 1, 1, 1, 6]), log).rally() == winner
    assert [line for line in lines if "receives" in line][1].startswith(next_ball)


def test_a_block_to_exactly_zero_returns_a_ball_of_zero():
    match = table(NO_CARDS, [2, 1, 5, 3, 1, 3, 3, 1, 1, 1, 3])
    assert match.rally() == 0
    assert counted(match) == {"exchange": 2, "block_return": 1, "failed_pass": 1}


def test_under_the_other_reading_a_block_wins_the_rally():
    match = table(NO_CARDS.replace(block="point"), [2, 1, 5, 3, 1, 3, 5])
    assert match.rally() == 0
    assert counted(match) == {"exchange": 1, "blocked": 1}


@pytest.mark.parametrize(
    ("hands", "faces", "ending"),
    [
        # A ball of 2 is received with 3 3 3, which leaves 7. The Black die comes before the die that it helps.
        (((), ("setter_dump",)), [9, 6], ("pass", 10)),
        (((), ("power_spike",)), [1, 4, 2], ("attack", 8)),
        (((), ("back_row_attack",)), [1, 4, 2, 3], ("block", 5)),
        ((("double_block",), ()), [1, 1, 9, 2], ("block", -6)),
    ],
)
def test_each_skill_follows_its_formula(hands, faces, ending):
    match = table(vs.Championship(hands=hands), [3, 3, 3, *faces], (first_card, first_card))
    assert match.exchange(ball=2) == ending
    assert counted(match) == {"exchange": 1, sum(hands, ())[0]: 1}
    assert match._held == [(), ()]


def test_a_jump_float_serve_adds_to_the_ball():
    match = table(vs.Championship(hands=(("jump_float_serve",), ())), [9, 3, 4, 4, 4], (first_card, hold))
    assert match.rally() == 0
    assert counted(match) == {"exchange": 1, "failed_reception": 1, "jump_float_serve": 1}


def test_a_serve_taken_below_zero_is_a_ball_of_zero():
    game = vs.Championship(black_die=(-5, 0), hands=(("jump_float_serve",), ()))
    match = table(game, [-5, 2, 1, 1, 1, 2, 1], (first_card, hold))
    assert match.rally() == 0
    assert counted(match) == {"exchange": 1, "failed_attack": 1, "jump_float_serve": 1}


def test_a_lucky_shot_can_save_a_reception_and_is_then_spent():
    match = table(vs.Championship(hands=((), ("lucky_shot",))), [9, 1, 1, 1, 1, 1, 1], (hold, first_card))
    assert match.exchange(ball=6) == ("block", 3)


def test_a_dump_that_stays_at_zero_is_a_failed_pass():
    match = table(vs.Championship(hands=((), ("setter_dump",))), [2, 1, 2, 2, 1, 4], (hold, first_card))
    assert match.rally() == 0
    assert counted(match) == {"exchange": 1, "failed_pass": 1, "setter_dump": 1}


def test_a_skip_is_carried_past_the_next_roll_and_shown():
    quick = vs.Skill(name="quick", effects=[vs.Effect(roll="pass", black_dice=0, bonus=2, skips=["block"])])
    game = vs.Championship(skills=[quick, "back_row_attack"], hands=((), ("quick", "back_row_attack")))
    views = []
    match = table(game, [3, 3, 3, 1, 4, 2], (hold, lambda view: views.append(view) or view.options[1]))
    assert match.exchange(ball=2) == ("attack", 10)
    assert [(view.roll, view.value, view.skips) for view in views] == [("pass", 7, ()), ("attack", 8, ("block",))]


def test_the_winner_serves_and_deuce_views_are_folded():
    game = vs.Championship(target=2, win_by=2, hands=(("jump_float_serve",),) * 2)
    ace, sideout, seen = [6, 1, 1, 1], [1, 6, 6, 6, 1, 1, 1, 1, 1, 1], []

    def player(seat):
        return lambda view: seen.append((seat, view.score, view.other_score))

    log = Log(game)
    engine_of(game).play_match((player(0), player(1)), ScriptedDice(ace + sideout + ace + sideout + ace + ace), log)
    assert [step.score for step in log.steps] == [(1, 0), (1, 1), (1, 2), (2, 2), (3, 2), (4, 2)]
    assert seen == [(0, 0, 0), (0, 1, 0), (1, 1, 1), (1, 2, 1), (0, 1, 1), (0, 2, 1)]
    assert log.events["server_won"] == 4


def test_views_and_options_read_well():
    game, views = vs.Championship(), []

    def watch(view):
        views.append(view)
        return view.options[-1]

    engine_of(game).play_match((watch, watch), vs.core.dice.Stream(1), Log(game))
    assert game.describe_view(views[0]) == "Pick 4 skills. You serve first."
    assert game.describe_view(views[1]) == "Pick 4 skills. You receive first."
    assert [game.describe_option(views[2], option) for option in views[2].options] == [
        "hold",
        "jump_float_serve (serve + Black die)",
        "lucky_shot (serve + Black die)",
    ]
    for view in views:
        assert len({game.describe_option(view, option) for option in view.options}) == len(view.options)
