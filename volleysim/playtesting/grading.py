"""Splitting one match's result into luck and each side's mistakes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from volleysim.analysis.findings import Row, table_lines
from volleysim.analysis.saving import as_data, fields_from
from volleysim.core.checks import whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.estimates import counted, figure, points_of_chance
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import PolicyLike
from volleysim.core.race import NOBODY, ending_of, winning_seat
from volleysim.core.replay import Log, seat_names, spell_score
from volleysim.core.saved import Data, GameLoader, Saved
from volleysim.engines import engine_of
from volleysim.files.paths import PathLike
from volleysim.files.text import assumed_encoding
from volleysim.playtesting import logs
from volleysim.playtesting.sources import Source
from volleysim.running.jobs import MAX_MATCHES
from volleysim.running.pairing import Pairing

if TYPE_CHECKING:
    import pandas as pd

#: A decision that costs less than this is as good as the best.
NEGLIGIBLE = 1e-9
COSTLIEST = 3


class Slip(NamedTuple):
    """A decision that gave something away."""

    seat: int
    round: int
    #: Its side's score and the other's, before the round.
    score: int
    other_score: int
    position: str
    chosen: str
    better: str
    #: The chance to win that it gave away, supposing best play from then on.
    cost: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Grade(Saved):
    """One match, judged against best play. Chances are the first seat's, so that

    `start + luck - mistakes[0] + mistakes[1] == result`.
    """

    kind: ClassVar[str] = "grade"

    game: Game
    #: The players' names, by seat.
    players: tuple[str, str]
    #: The final score, by seat.
    score: tuple[int, int]
    #: The chance under best play, before anything is thrown.
    start: float
    #: What the dice, and the guesses in secret choices, added to it.
    luck: float
    #: Every mistake of both sides, the costliest first.
    slips: tuple[Slip, ...]
    #: How many decisions each seat made.
    decisions: tuple[int, int]
    #: The chance at the start and after each round. Empty if the game does not give them.
    chances: tuple[float, ...]
    #: The seed, if policies played the match.
    seed: int | None
    #: The rows of the match's log.
    log: tuple[logs.LogRow, ...]
    #: How a phase ended the match, if one did.
    called: int = NOBODY

    @property
    def winner(self) -> int | None:
        """The winning seat, 0 or 1, or None for a draw."""
        return winning_seat(ending_of(*self.score, self.called))

    @property
    def result(self) -> float:
        """1 if the first seat won, 0 if it lost, and 0.5 for a draw."""
        return _result(self.winner)

    @property
    def mistakes(self) -> tuple[float, float]:
        """The chance to win that each seat gave away."""
        first, second = (sum((slip.cost for slip in self.slips if slip.seat == seat), 0.0) for seat in (0, 1))
        return first, second

    def save_log(self, path: PathLike) -> None:
        """Write the match's log as .csv or .xlsx, for `grade` to read."""
        logs.save_log(self.log, path)

    def to_frame(self) -> pd.DataFrame:
        """A row for each mistake, the costliest first."""
        import pandas as pd

        return pd.DataFrame(list(self.slips), columns=list(Slip._fields))

    def account(self, seat: int, own: str, other: str) -> list[Row]:
        """From the start to the end, in the chances of `seat`. `own` and `other` name the sides' mistakes."""
        counts = [sum(slip.seat == side for slip in self.slips) for side in (seat, 1 - seat)]
        return [
            ("At the start, under best play", figure(abs(seat - self.start), ".1%")),
            (f"{own} ({counts[0]})", points_of_chance(-self.mistakes[seat], "+z.1f")),
            (f"{other} ({counts[1]})", points_of_chance(self.mistakes[1 - seat], "+.1f")),
            ("Luck", points_of_chance(-self.luck if seat else self.luck, "+z.1f")),
            ("At the end", f"{abs(seat - self.result):.1%}"),
        ]

    def costliest(self, seat: int) -> list[Slip]:
        return [slip for slip in self.slips if slip.seat == seat][:COSTLIEST]

    @property
    def headline(self) -> str:
        """Who won, and whether luck or play did more for them."""
        winner = self.winner
        if winner is None:
            costs = zip(self.players, map(points_of_chance, self.mistakes), strict=True)
            given = " and ".join(f"{name} {cost}" for name, cost in costs)
            how = f"Mistakes cost {given}" if self.slips else "Nobody made a mistake"
            return f"The match was drawn {spell_score(self.score)}, which counts as half a win. {how}."
        luck, play = -self.luck if winner else self.luck, self.mistakes[1 - winner] - self.mistakes[winner]
        won = f"{self.players[winner]} won {spell_score((self.score[winner], self.score[1 - winner]))}"
        if not self.slips:
            return f"{won}, and nobody made a mistake."
        return f"{won}, thanks more to {'better play than to luck' if play > luck else 'luck than to better play'}."

    @property
    def columns(self) -> Row:
        return "What decided it", f"{self.players[0]}'s chance to win"

    @property
    def rows(self) -> list[Row]:
        return self.account(0, *(f"{name}'s mistakes" for name in self.players))

    @property
    def caveats(self) -> tuple[str, ...]:
        """Each side's costliest decisions, and how the figures were obtained."""
        lines = []
        for seat, name in enumerate(self.players):
            slips, made = self.costliest(seat), counted(self.decisions[seat], "decisions")
            lines.append(f"{name}'s costliest of {made}:" if slips else f"{name} made no mistake in {made}.")
            for slip in slips:
                cost, score = points_of_chance(slip.cost, ".2f"), spell_score((slip.score, slip.other_score))
                where = f"{cost} in round {slip.round}, at {score}."
                lines.append(f"  {where} {' '.join(slip.position.split())}")
                lines.append(f"    Chose: {slip.chosen}. Better: {slip.better}.")
        return tuple(filter(None, [*lines, self.note, self.game.caveat()]))

    @property
    def note(self) -> str:
        seed = "" if self.seed is None else f" The match is from seed {self.seed}."
        return f"The figures are exact. A mistake's cost supposes best play from then on.{seed}"

    def __repr__(self) -> str:
        table = table_lines([self.columns, *self.rows])
        return "\n".join([f"{self.game.title}: {self.headline}", *table, *self.caveats])

    def to_data(self) -> Data:
        names = "start", "luck", "result", "seed", "called", "players", "score", "decisions", "chances", "mistakes"
        rows = {"slips": [slip._asdict() for slip in self.slips], "log": as_data(self.log)}
        return {"rules": self.game.to_data(), **{name: as_data(getattr(self, name)) for name in names}, **rows}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        read = fields_from(cls, data | {"game": data["rules"]}, load_game)
        read["slips"] = tuple(Slip(**slip) for slip in data["slips"])
        read["log"] = tuple(logs.LogRow(*row) for row in data["log"])
        return cls(**read)


def _result(winner: int | None) -> float:
    return 0.5 if winner is None else 1 - winner


def grade(
    game: Game,
    log: Source | None = None,
    *,
    a: PolicyLike = None,
    b: PolicyLike = None,
    rng: Rng = None,
    match: int = 0,
    encoding: str | None = None,
) -> Grade:
    """Split a match's result into luck and each side's mistakes, in a game that can be solved.

    Args:
        game: The rules that were played.
        log: The match's log: a CSV or xlsx file such as `volleysim play --log` writes, or a DataFrame.
        a: With no log, the first seat's policy. The match is then the one that `replay` tells.
        b: The second seat's policy.
        rng: The seed of that match.
        match: Its number.
        encoding: That of a CSV file which is not Unicode.
    """
    if not checked_game(game).solvable:
        raise NotSolvableError(f"{game.title} has no exact solution, so its matches cannot be graded.")
    if log is not None:
        if match or any(given is not None for given in (a, b, rng)):
            raise InputError("give either a log, or the policies and the seed of a match to play, but not both.")
        with assumed_encoding(encoding):
            return graded(logs.played_again(game, log))
    match, seed = whole("match", match, 0, MAX_MATCHES - 1), seed_of(rng)
    pairing, (dice, *coins) = Pairing.of(game, a, b, False), keys_of(seed).streams(match)
    recording = logs.Recording(Log(game, match, names=seat_names(pairing.names)))
    recording.play(pairing.matchups[0].players(*coins), dice)
    return graded(recording, seed)


def graded(recording: logs.Recording, seed: int | None = None) -> Grade:
    """Under best play the chance to win moves only by luck, so in each round luck is what the mistakes leave."""
    log, game = recording.log, recording.log.game
    start, scores = engine_of(game).solve().value, [game.start, *(step.score for step in log.steps)]
    slips = []
    for seat, after, view, chosen in recording.decisions:
        values = list(engine_of(game).option_values(view))
        if (cost := max(values) - values[chosen]) > NEGLIGIBLE:
            best = next(at for at, value in enumerate(values) if value > max(values) - NEGLIGIBLE / 1000)
            took, better = (game.describe_option(view, view.options[at]) for at in (chosen, best))
            own, other = scores[after][seat], scores[after][1 - seat]
            slips.append(Slip(seat, after + 1, own, other, game.describe_view(view), took, better, float(cost)))
    chances: tuple[float, ...] = ()
    with suppress(NotSolvableError):
        chances = tuple(map(float, engine_of(game).win_chances(log.replay(log.names, seed or 0))))
    seats = [decision.seat for decision in recording.decisions]
    return Grade(
        game=game,
        players=log.names,
        score=log.score,
        start=start,
        luck=_result(log.winner) - start + sum(-slip.cost if slip.seat else slip.cost for slip in slips),
        slips=tuple(sorted(slips, key=lambda slip: -slip.cost)),
        decisions=(seats.count(0), seats.count(1)),
        chances=chances,
        seed=seed,
        called=log.called,
        log=tuple(recording.rows()),
    )
