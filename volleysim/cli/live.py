"""A match between the person at the terminal and a policy, for any game."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from volleysim.cli.terminal import menu, say, table, tell
from volleysim.core.dice import keys_of, seed_of
from volleysim.core.errors import NotSolvableError
from volleysim.core.game import Game, Player
from volleysim.core.policy import PolicyLike, resolve
from volleysim.core.replay import Log

#: What the story calls the person.
PERSON = "Player"

_COSTLIEST = 3
#: A decision that costs less than this is as good as the best.
_NEGLIGIBLE = 1e-9


class _LeftError(Exception):
    """The person quit, or the input ended."""


@dataclass(frozen=True)
class Mistake:
    seat: int
    #: The chance to win that it gave away.
    cost: float
    view: Any
    chosen: Any
    best: Any


class Coach:
    """Judges decisions against best play. A game with no exact solution has none."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.first_seat_chance = game.solve().value
        self.mistakes: list[Mistake] = []

    def watching(self, seat: int, player: Player) -> Player:
        def watched(view: Any) -> Any:
            chosen, chances = player(view), list(self._game.option_values(view))
            cost = max(chances) - chances[view.options.index(chosen)]
            if cost > _NEGLIGIBLE:
                self.mistakes.append(Mistake(seat, cost, view, chosen, view.options[chances.index(max(chances))]))
            return chosen

        return watched


class _LiveLog(Log):
    def end_step(self, score: tuple[int, int], position: Any = None) -> None:
        super().end_step(score, position)
        say(f"Score: {self.names[0]} {score[0]}, {self.names[1]} {score[1]}\n")


def play(game: Game, against: PolicyLike, seat: int, seed: int | None) -> None:
    """Play one match with the person in `seat`. The dice are those of match 0 of the seed."""
    seed, opponent = seed_of(seed), game.prepare(resolve(game, against))
    dice, *coins = keys_of(seed).streams(0)
    players = list(game.matchup(opponent, opponent).players(*coins))
    coach = _coach(game)
    players[seat] = lambda view: _ask(game, view, hints=coach is not None)
    if coach:
        players = [coach.watching(at, player) for at, player in enumerate(players)]
    log = _LiveLog(game, names=(opponent.name, PERSON) if seat else (PERSON, opponent.name), listener=tell)
    tell(
        f"{game.title} to {game.target}, against {opponent.name} (seed {seed}).",
        game.caveat(),
        f"You are {PERSON}, in the {('first', 'second')[seat]} seat. {_how_to_answer(coach is not None)}",
    )
    say()
    try:
        game.play_match((players[0], players[1]), dice, log)
    except _LeftError:
        score = log.steps[-1].score if log.steps else game.start
        say(f"\nYou left the match at {score[seat]}-{score[1 - seat]}.")
        return
    own, other = log.steps[-1].score[seat], log.steps[-1].score[1 - seat]
    say(f"You win {own}-{other}." if own > other else f"You lose {own}-{other}.")
    if coach:
        _review(game, coach, seat, won=own > other)


def _coach(game: Game) -> Coach | None:
    if not game.solvable or type(game).option_values is Game.option_values:
        return None
    try:
        return Coach(game)
    except NotSolvableError:
        tell("These rules are too large to solve, so there are no hints and no review.")
        return None


def _how_to_answer(hints: bool) -> str:
    return f"Answer with a choice's number or its words{', hint for a hint,' if hints else ''} or quit to leave."


def _ask(game: Game, view: Any, hints: bool) -> Any:
    labels = [game.describe_option(view, option) for option in view.options]
    if len(labels) == 1:
        tell(f"Your only choice: {labels[0]}")
        return view.options[0]
    position = game.describe_view(view)
    say(f"\n{position}" if "\n" in position else position)
    menu(labels)
    while True:
        typed = _typed()
        if typed in ("q", "quit", "exit"):
            raise _LeftError
        if typed in ("h", "hint", "?") and hints:
            _hint(labels, game.option_values(view))
        elif (at := _meant(typed, labels)) is not None:
            tell(f"You chose: {labels[at]}")
            return view.options[at]
        elif typed in ("h", "hint", "?"):
            tell(f"There are no hints in this game. Type a number from 1 to {len(labels)}.")
        else:
            close = get_close_matches(typed, labels, 1, 0.5)
            guess = f' Did you mean {labels.index(close[0]) + 1}, "{close[0]}"?' if close else ""
            tell(f"That is not one of the choices 1 to {len(labels)}.{guess} {_how_to_answer(hints)}")


def _typed() -> str:
    say("> ", end="")
    line = sys.stdin.readline() if sys.stdin else ""
    if not line:
        raise _LeftError
    if not sys.stdin.isatty():
        say(line.strip())
    return line.strip().casefold()[:200]


def _meant(typed: str, labels: Sequence[str]) -> int | None:
    """The choice with this number, these words, or alone in holding all of these words."""
    if typed.isdecimal():
        return int(typed) - 1 if 1 <= int(typed) <= len(labels) else None
    words, spelt = _words(typed), [_words(label) for label in labels]
    if not any(map(str.isalpha, typed)):
        return None  # "5 6" would teach that "6" keeps the six, when it is choice number 6.
    exact = [at for at, label in enumerate(spelt) if label == words]
    # Numbers are left to the exact match: "keep 5 5" must not pass for "keep 5".
    partial = [at for at, label in enumerate(spelt) if set(words) <= set(label) and not any(map(str.isdecimal, words))]
    matches = exact or partial
    return matches[0] if len(matches) == 1 else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _hint(labels: Sequence[str], chances: Sequence[float]) -> None:
    ranked = sorted(range(len(labels)), key=lambda at: -round(chances[at], 12))
    table(["", "Hint", "Chance to win"], [(str(at + 1), labels[at], f"{chances[at]:.2%}") for at in ranked[:5]])


def _review(game: Game, coach: Coach, seat: int, won: bool) -> None:
    """Under best play the chance to win moves only by luck. So whatever the mistakes do not explain was luck."""
    start = 1 - coach.first_seat_chance if seat else coach.first_seat_chance
    own = sorted((slip for slip in coach.mistakes if slip.seat == seat), key=lambda slip: -slip.cost)
    given = [slip for slip in coach.mistakes if slip.seat != seat]
    lost, gained = sum(slip.cost for slip in own), sum(slip.cost for slip in given)
    rows = [
        ("At the start, under best play", f"{start:.1%}"),
        (f"Your mistakes ({len(own)})", f"{-lost:+z.1%}"),
        (f"Your opponent's mistakes ({len(given)})", f"{gained:+.1%}"),
        ("Luck", f"{won - start + lost - gained:+z.1%}"),
        ("At the end", f"{won:.1%}"),
    ]
    table(["What decided it", "Your chance to win"], rows)
    say("\nYour costliest decisions:" if own else "\nYou made no mistakes.")
    for slip in own[:_COSTLIEST]:
        chosen, best = (game.describe_option(slip.view, option) for option in (slip.chosen, slip.best))
        say(f"\n{-slip.cost:.2%} at {slip.view.score}-{slip.view.other_score}. {game.describe_view(slip.view)}")
        tell(f"You chose: {chosen}. Better: {best}.")
