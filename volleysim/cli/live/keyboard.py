"""Asking the people at the keyboard for their choices and their dice."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from difflib import get_close_matches
from typing import Any, TypeVar

from volleysim.cli.terminal import menu, say, table, tell
from volleysim.core.dice import Stream
from volleysim.core.estimates import figure
from volleysim.core.game import Game
from volleysim.engines import engine_of
from volleysim.playtesting import logs, moves
from volleysim.playtesting.faces import Faces

T = TypeVar("T")

_HINTS, _RECAP = 5, 4


class LeftError(Exception):
    """The person quit, or the input ended."""


class UndoError(Exception):
    """The last answer was taken back, so the match must be played again up to it."""


class Keyboard:
    """Keeps every answer. After an undo it gives them again in silence, until the match has caught up."""

    def __init__(self, game: Game, names: tuple[str, str], shared: bool, hints: bool) -> None:
        self._game, self._names, self._shared, self._hints = game, names, shared, hints
        self._answers: list[Any] = []
        self._given = 0
        self._catching_up = False
        self._story: list[str] = []
        #: The seat that last looked at something that the other must not see.
        self._looking: int | None = None

    @property
    def how_to_answer(self) -> str:
        hint = "hint for a hint, " if self._hints else ""
        return f"Answer with a choice's number or its words, {hint}undo to take an answer back, or quit to leave."

    def narrate(self, line: str) -> None:
        self._story = [*self._story[1 - _RECAP :], line]
        if not self._catching_up:
            tell(line) if line else say()

    def _answer(self, ask: Callable[[], T]) -> T:
        if self._given == len(self._answers):
            if self._catching_up:
                self._catching_up = False
                tell(*self._story[-1:])
            self._answers.append(ask())
        self._given += 1
        answer: T = self._answers[self._given - 1]
        return answer

    def _typed(
        self, prompt: str = "> ", echo: bool = True, is_answer: Callable[[str], bool] = lambda typed: False
    ) -> str:
        """An answer, such as the face Q, comes before the short word for quit or undo."""
        while True:
            say(prompt, end="")
            line = sys.stdin.readline() if sys.stdin else ""
            if line and not sys.stdin.isatty():
                say(line.strip() if echo else "")
            typed = line.strip().casefold()[:200]
            if is_answer(typed):
                return typed
            if not line or typed in ("q", "quit", "exit"):
                raise LeftError
            if typed not in ("u", "undo"):
                return typed
            if self._answers:
                self._answers.pop()
                self._given, self._catching_up, self._looking = 0, True, None
                raise UndoError
            tell("There is nothing to take back yet.")

    def choose(self, seat: int, view: moves.HasOptions) -> object:
        labels, who = logs.labels_of(self._game, view), self._names[seat] if self._shared else "You"
        hidden = self._shared and (getattr(view, "secret", False) or getattr(view, "private", False))
        if len(labels) == 1:
            if not hidden and not self._catching_up:
                tell(f"{f'{who} has' if self._shared else 'You have'} only one choice: {labels[0]}")
            return view.options[0]

        def ask() -> int:
            with self._out_of_sight(seat) if hidden else nullcontext():
                at = self._ask(seat, view, labels, echo=not hidden)
            tell(f"{who} has chosen." if hidden else f"{who} chose: {' '.join(labels[at].split())}")
            return at

        return view.options[self._answer(ask)]

    @contextmanager
    def _out_of_sight(self, seat: int) -> Iterator[None]:
        """On the terminal's second screen, which is wiped afterwards and leaves nothing to scroll back to."""
        if not (sys.stdout.isatty() and sys.stdin and sys.stdin.isatty()):
            yield
            return
        from rich.console import Console

        if self._looking != seat:
            self._typed(f"For {self._names[seat]}'s eyes only. {self._names[1 - seat]}, look away. Then press Enter. ")
            self._looking = seat
        console = Console()
        with console.screen(hide_cursor=False):
            tell(*self._story)
            try:
                yield
            finally:
                console.clear()  # An old terminal has no second screen.

    def _ask(self, seat: int, view: moves.HasOptions, labels: Sequence[str], echo: bool) -> int:
        position, by_number = self._game.describe_view(view), moves.are_numbers(labels)
        if self._shared:
            position = f"{self._names[seat]}: {position}"
        say(f"\n{position}" if "\n" in position else position)
        tell(f"Choose from: {', '.join(labels)}") if by_number else menu(labels)
        choices = "choices" if by_number else f"choices 1 to {len(labels)}"
        while True:
            typed = self._typed(echo=echo, is_answer=lambda typed: typed in map(str.casefold, labels))
            if (at := moves.meant(typed, view, labels)) is not None:
                return at
            if typed not in ("h", "hint", "?"):
                close = [] if by_number else get_close_matches(typed, labels, 1, 0.5)
                guess = f' Did you mean {labels.index(close[0]) + 1}, "{close[0]}"?' if close else ""
                tell(f"That is not one of the {choices}.{guess} {self.how_to_answer}")
            elif self._hints:
                _hint(labels, engine_of(self._game).option_values(view))
            else:
                tell(f"There are no hints in this game. Type one of the {choices}.")

    def throw(self, faces: Sequence[T], count: int) -> tuple[T, ...]:
        die, dice = Faces(faces), "1 die" if count == 1 else f"{count} dice"

        def is_throw(typed: str) -> bool:
            return len(die.all_in(typed)) == count

        def ask() -> tuple[T, ...]:
            while not is_throw(typed := self._typed(f"Throw {dice} ({die}): ", is_answer=is_throw)):
                example = " ".join(die.name(faces[at % len(faces)]) for at in range(count))
                tell(f"Type {count} of those faces, as in {example}, or undo, or quit.")
            return tuple(die.all_in(typed))

        return self._answer(ask) if count else ()


def _hint(labels: Sequence[str], chances: Sequence[float]) -> None:
    ranked = sorted(range(len(labels)), key=lambda at: -round(chances[at], 12))[:_HINTS]
    numbers = ["" if moves.are_numbers(labels) else str(at + 1) for at in range(len(labels))]
    table(["", "Hint", "Chance to win"], [(numbers[at], labels[at], figure(chances[at], ".2%")) for at in ranked])


class RealDice:
    """Dice that are thrown at the table and typed in. Cards are still shuffled by the seed."""

    def __init__(self, keyboard: Keyboard, stream: Stream) -> None:
        self._keyboard, self._stream = keyboard, stream

    def rewrapped(self, change: Callable[[Stream], Stream]) -> RealDice:
        """With another stream for the cards, such as that of the next set."""
        return RealDice(self._keyboard, change(self._stream))

    def roll(self, sides: int, count: int = 1) -> tuple[int, ...]:
        return self._keyboard.throw(range(1, sides + 1), count)

    def roll_faces(self, faces: Sequence[T]) -> T:
        return self._keyboard.throw(faces, 1)[0]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return self._stream.shuffled(items)

    def new_word(self) -> None:
        """Real dice have no words."""

    def section(self, number: int) -> None:
        self._stream.section(number)
