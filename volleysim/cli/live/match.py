"""One sitting: the match, its grade, and what is kept of it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from volleysim.cli import show
from volleysim.cli.live.keyboard import Keyboard, LeftError, RealDice, UndoError
from volleysim.cli.terminal import note, say, table, tell
from volleysim.core.dice import keys_of, seed_of
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.estimates import counted, points_of_chance
from volleysim.core.game import Game, Matchup, Player
from volleysim.core.policy import PolicyLike
from volleysim.core.race import Race
from volleysim.core.replay import Log, spell_score
from volleysim.engines import engine_of, resolve
from volleysim.playtesting import Grade, add_match
from volleysim.playtesting.grading import graded
from volleysim.playtesting.logs import Recording, save_log
from volleysim.playtesting.writing import WINNERS

#: What the story calls a person who gave no name.
PERSON = "Player"


class _LiveLog(Log):
    def __init__(self, game: Game, names: tuple[str, str], keyboard: Keyboard) -> None:
        super().__init__(game, names=names, listener=keyboard.narrate)
        self._narrate = keyboard.narrate

    def end_step(self, score: tuple[int, int], position: object = None) -> None:
        super().end_step(score, position)
        self._narrate(f"Score: {self.names[0]} {score[0]}, {self.names[1]} {score[1]}")
        self._narrate("")


class Sitting:
    """A person in `seat` plays `against` a policy. With no seat, two people play. The dice are the seed's match 0."""

    def __init__(
        self,
        game: Game,
        people: Sequence[str],
        seat: int | None,
        against: PolicyLike,
        real_dice: bool,
        seed: int | None,
    ) -> None:
        self.game, self.real_dice, self.seed = game, real_dice, seed_of(seed)
        #: The person's seat, and the policy in both seats.
        self.bot: tuple[int, Matchup] | None = None
        if seat is None:
            first, second = people or (f"{PERSON} 1", f"{PERSON} 2")
        else:
            opponent, person = engine_of(game).prepare(resolve(game, against)), people[0] if people else PERSON
            first, second = (opponent.name, person) if seat else (person, opponent.name)
            self.bot = seat, engine_of(game).pair(opponent, opponent)
        self.names = first, second

    def play(self, log_path: str | None = None, sheet: str | None = None, variant: str = "") -> None:
        gradable = _is_gradable(self.game)
        keyboard, began = Keyboard(self.game, self.names, self.bot is None, gradable), time.monotonic()
        self._introduce(keyboard)
        recording, stop = self._match(keyboard)
        minutes, log = max((time.monotonic() - began) / 60, 0.01), recording.log

        def keep_log(path: str) -> None:
            save_log(recording.rows(), path)
            note(f"Wrote {path}")

        def keep_result(path: str) -> None:
            timed = minutes if self.real_dice else None  # Only then does the clock show the pace at a table.
            rounds, winner = len(log.steps), WINNERS.get(log.called)
            try:
                add_match(
                    path, log.score, rounds=rounds, minutes=timed, players=self.names, variant=variant, winner=winner
                )
            except InputError:
                note(f"Not added: {log.score[0]} to {log.score[1]}, in {rounds} rounds and {minutes:.1f} minutes.")
                raise
            note(f"Added the match to {path}")

        # Done from the last to the first, each whatever happens to the others.
        with ExitStack() as closing:
            if gradable and not stop:
                closing.callback(self._grade, recording)
            if sheet is not None and not stop:
                closing.callback(keep_result, sheet)
            if log_path is not None:
                closing.callback(keep_log, log_path)
            if isinstance(stop, KeyboardInterrupt):
                raise stop
            say(self._ending(log, finished=not stop))

    def _grade(self, recording: Recording) -> None:
        grade = graded(recording)
        _review(grade, self.bot[0]) if self.bot else show.answer(grade)

    def _introduce(self, keyboard: Keyboard) -> None:
        if self.bot:
            seat = self.bot[0]
            who = f"against {self.names[1 - seat]}"
            seats = f"You are {self.names[seat]}, in the {('first', 'second')[seat]} seat."
        else:
            who, seats = " against ".join(self.names), f"{self.names[0]} has the first seat."
        race, length = Race.of(self.game), ""
        if race.target and self.game.score_unit != "sets":  # The title says how many sets.
            length = f" to {race.target}"
        if race.round_limit:
            length += f"{' or' if length else ''} for {counted(race.round_limit, self.game.length_unit)}"
        tell(f"{self.game.title}{length}, {who} (seed {self.seed}).", self.game.caveat())
        tell(f"{seats} {keyboard.how_to_answer}")
        say()

    def _match(self, keyboard: Keyboard) -> tuple[Recording, BaseException | None]:
        """The match, and what cut it short, if anything. An undo plays it again, on the same dice and coins."""
        while True:
            stream, *coins = keys_of(self.seed).streams(0)
            players: list[Player] = [partial(keyboard.choose, seat) for seat in (0, 1)]
            if self.bot:
                seat, matchup = self.bot
                players[1 - seat] = matchup.players(*coins)[1 - seat]
            recording = Recording(_LiveLog(self.game, self.names, keyboard))
            try:
                recording.play(players, RealDice(keyboard, stream) if self.real_dice else stream)
            except UndoError:
                tell("Taken back.")
            except (LeftError, KeyboardInterrupt) as stop:
                return recording, stop
            else:
                return recording, None

    def _ending(self, log: Log, finished: bool) -> str:
        seat = self.bot[0] if self.bot else int(finished and log.winner == 1)
        score = spell_score((log.score[seat], log.score[1 - seat]))
        if not finished:
            return f"\nYou left the match at {score}."
        if log.winner is None:
            return f"The match is drawn {score}."
        if self.bot:
            return f"You {'win' if log.winner == seat else 'lose'} {score}."
        return f"{self.names[seat]} wins {score}.\n"


def _is_gradable(game: Game) -> bool:
    if not engine_of(game).values_options():
        return False
    try:
        engine_of(game).solve()
    except NotSolvableError:
        tell("These rules are too large to solve, so there are no hints and no grade.")
        return False
    return True


def _review(grade: Grade, seat: int) -> None:
    table(["What decided it", "Your chance to win"], grade.account(seat, "Your mistakes", "Your opponent's mistakes"))
    say("\nYour costliest decisions:" if grade.costliest(seat) else "\nYou made no mistakes.")
    for slip in grade.costliest(seat):
        cost, score = points_of_chance(slip.cost, ".2f"), spell_score((slip.score, slip.other_score))
        say(f"\n{cost} at {score}. {slip.position}")
        tell(f"You chose: {slip.chosen}. Better: {slip.better}.")
