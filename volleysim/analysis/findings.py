"""What every workbench result says about how it was obtained."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import ClassVar, Literal, Self, TypeAlias

from volleysim.analysis.saving import as_data, fields_from
from volleysim.analysis.trials import Reading
from volleysim.core.dice import STREAM_VERSION
from volleysim.core.estimates import counted
from volleysim.core.game import Game
from volleysim.core.saved import Data, GameLoader, Saved
from volleysim.core.tally import BATCHES

Row: TypeAlias = tuple[str, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Finding(Saved):
    #: Properties that a saved file has too, for whoever reads it with another program.
    _also_saved: ClassVar[tuple[str, ...]] = ()

    game: Game
    #: The method that was used. "mixed" is some figures exact and others simulated.
    method: Literal["exact", "simulate", "mixed"]
    #: Why `method="auto"` simulated, or nothing.
    reason: str
    #: The fewest matches behind any simulated figure. None when all are exact.
    matches: int | None
    #: `rng=seed` repeats it. None when nothing was left to chance.
    seed: int | None
    #: The version of the random streams.
    streams: int = STREAM_VERSION
    #: What a reader should know of the runs, such as that a stronger policy exists.
    notice: str = ""
    #: Whether it has `minutes` from a pace that was itself estimated.
    unsure_pace: bool = False
    #: How many independent samples its intervals rest on, where they are few, as a coach's trainings are.
    samples: int | None = None

    @property
    @abstractmethod
    def headline(self) -> str:
        """The main finding, in a sentence."""

    @property
    def note(self) -> str:
        """How the figures were obtained, in a sentence or two."""
        if self.matches is None and self.unsure_pace:
            return "The figures are exact, but for the minutes, whose interval is that of the pace."
        if self.matches is None:
            return "The figures are exact."
        which = "The figures are" if self.method == "simulate" else "Some figures are exact and the rest"
        matches = counted(self.matches, "matches")
        note = f"{which} simulated, with 95% intervals ({matches} a pairing or more, seed {self.seed})."
        return f"{note} Why not exact: {self.reason}." if self.reason else note

    @property
    def caveat(self) -> str:
        """The game's warning that must stand beside these figures, or nothing."""
        return self.game.caveat()

    @property
    def caveats(self) -> tuple[str, ...]:
        """The sentences that follow the rows."""
        return tuple(filter(None, [self.note, self.notice, self.caveat]))

    @property
    def columns(self) -> Row:
        """The headings of `rows`, if they have any."""
        return ()

    @property
    @abstractmethod
    def rows(self) -> list[Row]:
        """The printed table, as text. The last cell of a short row runs on."""

    def __repr__(self) -> str:
        table = table_lines([*filter(None, [self.columns]), *self.rows])
        return "\n".join([f"{self.game.title}: {self.headline}", *table, *self.caveats])

    def to_data(self) -> Data:
        names = [*(field.name for field in fields(self)), "caveat", *self._also_saved]
        return {"rules" if name == "game" else name: as_data(getattr(self, name)) for name in names}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        return cls(**fields_from(cls, data | {"game": data["rules"], "streams": data["streams"]}, load_game))


def basis_of(readings: Iterable[Reading], seed: int) -> Data:
    """The fields of a `Finding` that follow from its readings."""
    measured = [reading for reading in readings if not reading.problem]
    counts = [reading.matches for reading in measured if reading.matches]
    rows = [int(reading.batches.any(axis=1).sum()) for reading in measured if reading.batches is not None]
    notices = dict.fromkeys(reading.notice for reading in measured if reading.notice)
    return {
        "method": "exact" if not counts else "simulate" if len(counts) == len(measured) else "mixed",
        "reason": next((reading.reason for reading in measured if reading.reason), ""),
        "matches": min(counts, default=None),
        "seed": seed if counts else None,
        "samples": min((count for count in rows if count < BATCHES), default=None),
        # One reading's notice may hold another's, with a missed precision before it.
        "notice": " ".join(notice for notice in notices if sum(notice in other for other in notices) == 1),
    }


def table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of text in aligned columns. The last cell of a short row runs on."""
    widths = [max(len(row[at]) for row in rows if at < len(row) - 1) for at in range(max(map(len, rows)) - 1)]
    return ["  " + "  ".join([*map(str.ljust, row[:-1], widths), row[-1]]).rstrip() for row in rows]
