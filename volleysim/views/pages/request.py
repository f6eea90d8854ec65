"""What a report was asked for, checked before any work."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from volleysim.analysis import Comparison, Goal
from volleysim.analysis.goals import goals_to_data
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.playtesting import Playtests


@dataclass(frozen=True, kw_only=True)
class Request:
    seed: int
    matches: int | None = None
    policy: str | None = None
    #: Empty for the default brief.
    goals: dict[str, Goal] = field(default_factory=dict)
    seconds_per_round: Estimate | None = None
    before: Game | None = None
    playtests: Playtests | None = None
    #: What `playtests` was read from.
    sheet: object = None
    suggest: bool = False
    full: bool = False
    title: str | None = None
    notes: str | None = None

    def command(self) -> str:
        """What repeats a game's page."""
        given = {"policy": self.policy, "matches": self.matches, "goals": goals_to_data(self.goals)}
        text = f", rng={self.seed}" + _arguments(given | {"suggest": self.suggest, "full": self.full})
        if pace := self.seconds_per_round:
            text += f", seconds_per_round={pace.value if pace.low == pace.high else f'vs.{pace!r}'}"
        if self.before is not None:
            text += ', before=vs.load_rules("before.toml")'
        if self.playtests is not None:
            named = isinstance(self.sheet, str | os.PathLike)
            text += f", playtests={Path(str(self.sheet)).name!r}" if named else ", playtests=your_playtests"
        return f'vs.report(vs.load_rules("rules.toml"), "report.html"{text}{self._words()})'

    def command_for(self, comparison: Comparison) -> str:
        """What repeats a comparison's page."""
        policy = f'"{comparison.policy}"' if comparison.policy in comparison.game.policies() else "your_policy"
        options = f'{policy}, method="{"auto" if comparison.reason or not comparison.matches else "simulate"}"'
        options += f", matches={comparison.matches}, rng={comparison.seed}" if comparison.matches else ""
        return (
            'rules = vs.load_rules("before.toml"), vs.load_rules("after.toml")\n'
            f'vs.report(vs.compare(*rules, {options}), "report.html"{self._words()})'
        )

    def _words(self) -> str:
        return _arguments({"title": self.title, "notes": self.notes})


def _arguments(given: Mapping[str, object]) -> str:
    return "".join(f", {name}={value!r}" for name, value in given.items() if value)
