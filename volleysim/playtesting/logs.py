"""A match's log: every throw and every choice in order, from which the rules can play it again."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from volleysim.core.dice import Dice
from volleysim.core.errors import InputError
from volleysim.core.game import Game, Player
from volleysim.core.replay import Log
from volleysim.engines import engine_of
from volleysim.files.paths import PathLike
from volleysim.files.sheets import Unreadable, cell_at
from volleysim.files.tables import TableRows, column_key, write_table
from volleysim.playtesting import moves
from volleysim.playtesting.faces import Faces
from volleysim.playtesting.sources import Source, columns_of, refusal, table_of, tidy

T = TypeVar("T")

COLUMNS = ("round", "who", "move")
SEATS = ("first", "second")
#: What `who` may say: a seat, or one of these.
DICE, SHUFFLE, SCORE, RULES = "dice", "shuffle", "score", "rules"
#: Rules that take more characters, as a roster does, are left out of a log.
_LONGEST_RULES = 8000
_MOST_LISTED = 20
#: A hyphen is a minus sign unless it follows a number, as in "3-1".
_SCORE = re.compile("(?:(?<![0-9])(?<![0-9] )-)?[0-9]+")


class LogRow(NamedTuple):
    round: int
    who: str
    move: str


class LoggedChoice(NamedTuple):
    seat: int
    #: How many rounds came before it.
    after: int
    view: moves.HasOptions
    #: The option's index.
    chosen: int


@dataclass
class Recording:
    """One match as it is played."""

    log: Log
    entries: list[LogRow] = field(default_factory=list)
    decisions: list[LoggedChoice] = field(default_factory=list)
    _scored: int = 0

    def play(self, players: Sequence[Player], dice: Dice) -> None:
        first, second = (self._watched(seat, player) for seat, player in enumerate(players))
        try:
            engine_of(self.log.game).play_match((first, second), _WatchedDice(dice, self._note), self.log)
        finally:
            self._note_scores()

    def _watched(self, seat: int, player: Player) -> Player:
        def decide(view: moves.HasOptions) -> object:
            option = player(view)
            if len(view.options) > 1:
                # Options may be equal and still differ, as 1 and True do.
                at = next((at for at, own in enumerate(view.options) if own is option), view.options.index(option))
                self._note(SEATS[seat], moves.written(at, view, labels_of(self.log.game, view)))
                self.decisions.append(LoggedChoice(seat, len(self.log.steps), view, at))
            return option

        return decide

    def _note(self, who: str, move: str) -> None:
        self._note_scores()
        self.entries.append(LogRow(self._scored + 1, who, move))

    def _note_scores(self) -> None:
        for step in self.log.steps[self._scored :]:
            self._scored += 1
            # "3-1" would become a date in a spreadsheet.
            self.entries.append(LogRow(self._scored, SCORE, f"{step.score[0]} to {step.score[1]}"))

    def rows(self) -> list[LogRow]:
        """The log, under a row that says which rules it was played by."""
        rules = json.dumps(self.log.game.to_data(), ensure_ascii=False)
        return [LogRow(0, RULES, rules), *self.entries] if len(rules) <= _LONGEST_RULES else self.entries


def save_log(rows: Iterable[LogRow], path: PathLike) -> None:
    write_table(path, COLUMNS, rows)


def labels_of(game: Game, view: moves.HasOptions) -> list[str]:
    return [game.describe_option(view, option) for option in view.options]


class _WatchedDice:
    def __init__(self, dice: Dice, note: Callable[[str, str], None]) -> None:
        self._dice, self._note = dice, note

    def rewrapped(self, change: Callable[[Dice], Dice]) -> Dice:
        """The same watch on other dice, such as those of the next set."""
        return _WatchedDice(change(self._dice), self._note)

    def roll(self, sides: int, count: int = 1) -> tuple[int, ...]:
        if faces := self._dice.roll(sides, count):
            self._note(DICE, " ".join(map(str, faces)))
        return faces

    def roll_faces(self, faces: Sequence[T]) -> T:
        face = self._dice.roll_faces(faces)
        self._note(DICE, Faces(faces).name(face))
        return face

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pile = list(items)
        if order := self._dice.shuffled(range(len(pile))):
            self._note(SHUFFLE, " ".join(str(at + 1) for at in order))
        return [pile[at] for at in order]

    def new_word(self) -> None:
        self._dice.new_word()

    def section(self, number: int) -> None:
        self._dice.section(number)


def played_again(game: Game, source: Source) -> Recording:
    """The match in a log. The first move that the rules do not allow is refused with its row and column."""
    reader = _Reader(game, table_of(source, COLUMNS[1:]))
    recording = Recording(reader.log)
    recording.play([reader.player(0), reader.player(1)], reader)
    reader.finish()
    return recording


class _Reader:
    """Stands in for the dice and both players, and answers from the log's rows."""

    def __init__(self, game: Game, table: TableRows) -> None:
        self._game, self._table, self.log = game, table, Log(game)
        self._columns = columns_of(table, {"who": ["who", "seat|player"], "move": ["move", "moves"]}, COLUMNS[1:])
        self._rows = deque(self._read())
        self._row = table.header_row
        #: What is left of a row of dice. One row may serve several throws, and several rows one.
        self._faces = ""

    def _read(self) -> list[tuple[int, str, str]]:
        rows, problems = [], {}
        for number, cells in self._table.rows.items():
            who, move = (cell_at(cells, at) for at in self._columns.values())
            if not (who or move) or self._table.is_header(number):
                continue
            self._row, kind = number, column_key(who).removesuffix("seat").removesuffix("player")
            if kind not in (*SEATS, DICE, SHUFFLE, SCORE, RULES):
                problems[number] = [self._error("who", "it must be first, second, dice, shuffle, score or rules.")]
            elif isinstance(move, Unreadable):
                problems[number] = [self._error("move", f"{move.why}.")]
            elif not move:
                problems[number] = [self._error("move", "the cell is empty.")]
            elif kind == RULES:
                self._check_rules(move)
            else:
                rows.append((number, kind, tidy(move)))
        if problems:
            raise refusal(problems)
        return rows

    def _error(self, column: str, problem: str) -> InputError:
        return self._table.error(self._row, self._columns[column], problem)

    def _check_rules(self, text: str) -> None:
        try:
            then = dict(json.loads(tidy(text)))
        except (ValueError, TypeError, RecursionError):
            raise self._error("move", "these rules cannot be read. Delete the row to go by the ones given.") from None
        now = json.loads(tidy(json.dumps(self._game.to_data(), ensure_ascii=False)))
        # Either may leave out a field that is at its default.
        for name in (name for name in now | then if then.get(name) != now.get(name)):
            played, given = (json.dumps(rules[name])[:80] if name in rules else "its default" for rules in (then, now))
            raise self._error("move", f"the match was played with {name} = {played}, not {given}. Give those rules.")

    def _check_scores(self) -> None:
        while self._rows and self._rows[0][1] == SCORE:
            self._row, _, typed = self._rows.popleft()
            score = self.log.score
            if _SCORE.findall(typed.replace("−", "-")) != list(map(str, score)):
                raise self._error(
                    "move", f'by the rules the score is now {score[0]} to {score[1]}, not "{typed[:40]}".'
                )

    def _next(self, who: str, due: str) -> str:
        if self._faces:
            raise self._error("move", f"there are more dice than the rules throw here. Next is {due}.")
        self._check_scores()
        if not self._rows:
            raise InputError(f"{self._table.path} ends at row {self._row}, before the match does. Next is {due}.")
        self._row, kind, move = self._rows.popleft()
        if kind != who:
            raise self._error("who", f'the rules now call for {due}, not "{kind}".')
        return move

    def finish(self) -> None:
        if self._faces:
            raise self._error("move", "there are more dice than the rules throw here.")
        self._check_scores()
        if self._rows:
            self._row, score = self._rows[0][0], self.log.score
            raise self._error("move", f"the match was already over, at {score[0]} to {score[1]}.")

    def player(self, seat: int) -> Player:
        def decide(view: moves.HasOptions) -> object:
            labels = labels_of(self._game, view)
            if len(labels) == 1:
                return view.options[0]
            typed = self._next(SEATS[seat], f"a choice by the {SEATS[seat]} seat")
            if (at := moves.meant(typed, view, labels)) is None:
                choices = "; ".join(labels if len(labels) <= _MOST_LISTED else [*labels[:_MOST_LISTED], "…"])
                raise self._error("move", f'"{typed[:80]}" is not a legal move. The choices are: {choices}.')
            return view.options[at]

        return decide

    def roll(self, sides: int, count: int = 1) -> tuple[int, ...]:
        return tuple(self.roll_faces(range(1, sides + 1)) for _ in range(count))

    def roll_faces(self, faces: Sequence[T]) -> T:
        typed, die = self._faces or self._next(DICE, "a throw of the dice"), Faces(faces)
        if (found := die.first_in(typed)) is None:
            raise self._error("move", f'"{typed[:40]}" does not begin with a face of this die ({str(die)[:200]}).')
        face, self._faces = found
        return face

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pile = list(items)
        order = [int(at) for at in re.findall("[0-9]{1,9}", self._next(SHUFFLE, "a shuffle"))] if pile else []
        if sorted(order) != list(range(1, len(pile) + 1)):
            raise self._error("move", f"a shuffle must list each of the numbers 1 to {len(pile)} once.")
        return [pile[at - 1] for at in order]

    def new_word(self) -> None:
        """A log has no words."""

    def section(self, number: int) -> None:
        """A log has no sections."""
