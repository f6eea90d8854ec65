"""What a report was asked for, checked before any work."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from volleysim.analysis import Goal
from volleysim.analysis.goals import goals_to_data
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.playtesting import Playtests


@dataclass(frozen=True, kw_only=True)
class Request:
    seed: int
    matches: int | None = None
    #: Empty for the default brief.
    goals: dict[str, Goal] = field(default_factory=dict)
    seconds_per_round: Estimate | None = None
    before: Game | None = None
    playtests: Playtests | None = None
    #: What `playtests` was read from.
    sheet: object = None
    suggest: bool = False
    title: str | None = None
    notes: str | None = None

    @property
    def words(self) -> str:
        """The arguments of `report` that any page repeats."""
        given = {"title": self.title, "notes": self.notes}
        return "".join(f", {name}={value!r}" for name, value in given.items() if value)

    @property
    def arguments(self) -> str:
        """Those that repeat a game's page."""
        goals, pace = goals_to_data(self.goals), self.seconds_per_round
        given = {"matches": self.matches, "goals": goals, "suggest": self.suggest}
        seconds = pace and (pace.value if pace.low == pace.high else f"vs.{pace!r}")
        sheet = repr(Path(self.sheet).name) if isinstance(self.sheet, str | os.PathLike) else "your_playtests"
        return (
            f", rng={self.seed}"
            + "".join(f", {name}={value!r}" for name, value in given.items() if value)
            + f", seconds_per_round={seconds}" * (pace is not None)
            + ', before=vs.load_rules("before.toml")' * (self.before is not None)
            + f", playtests={sheet}" * (self.playtests is not None)
            + self.words
        )
