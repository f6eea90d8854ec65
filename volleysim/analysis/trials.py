"""The workbench's unit of work: one pairing to measure, and the figures that come of it."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.analysis.metrics import NO_FIGURE
from volleysim.analysis.saving import as_data, estimates_from
from volleysim.core import errors, tally
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import Policy
from volleysim.core.race import Race
from volleysim.core.saved import Data
from volleysim.core.tally import Expectation, Tally
from volleysim.engines import engine_of
from volleysim.running.fingerprint import rules_of

#: The figures that are a column's mean, and those of them that are counted only on request.
DRAMA = {
    "lead_changes": tally.LEAD_CHANGES,
    "comeback": tally.COMEBACK,
    "close_finish": tally.CLOSE_FINISH,
    "blowout": tally.BLOWOUT,
}
COLUMNS = {"win_rate": tally.WINS, "mean_length": tally.TOTAL_LENGTH, **DRAMA}
#: What a reading has at least: of a pairing, and of each probe.
_FIGURES = ({"win_rate", "mean_length", "p95_length"}, {"win_rate", "viable_picks"}, {"decisions"}, {"card_spread"})
Probe: TypeAlias = Literal["solution", "decisions", "card_spread"]

_ERRORS = {error.__name__: error for error in (errors.RulesError, errors.PolicyError, errors.NotSolvableError)}


@dataclass(frozen=True, eq=False)
class Trial:
    #: What it is for. Within one call, the role and the rules tell trials apart.
    role: str
    game: Game
    a: Policy
    b: Policy
    swap_seats: bool = False
    drama: bool = False
    #: What to find out in place of playing `a` against `b` for the usual figures.
    probe: Probe | None = None
    #: The most matches to simulate, unless the caller gave a number or a precision.
    most: int | None = None

    @cached_property
    def key(self) -> str:
        rules = json.dumps(rules_of(self.game), sort_keys=True)
        return f"{self.role}{self._drama_version} {hashlib.sha256(rules.encode()).hexdigest()[:20]}"

    @property
    def _drama_version(self) -> str:
        """Sets it apart from a stored trial whose drama a release counted otherwise, so that it is measured again."""
        race = Race.of(self.game)
        if not self.drama:
            return ""
        if race.first_score != race.second_score or race.close_score(race.first_score) > race.target - race.win_by:
            return " by own starts"
        return f" from {race.first_score}" if race.first_score else ""


@dataclass(frozen=True, eq=False)
class Reading:
    """What a trial showed, from the side of policy `a`, or the `problem` that stopped it."""

    figures: dict[str, Estimate] = field(default_factory=dict)
    #: None when exact.
    matches: int | None = None
    #: Why it was simulated, when an exact answer was sought first.
    reason: str = ""
    #: The tally's independent batches without the events, where a paired interval will need them. A draw is half a win.
    batches: NDArray[np.float64] | None = None
    problem: errors.VolleysimError | None = None
    #: What a reader of its figures should know, such as that a stronger policy exists.
    notice: str = ""
    #: For a solution with a pick: each hand's chance against best play, from the first seat and from the second.
    picks: dict[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, counts: Tally | Expectation, drama: bool, paired: bool = False) -> Reading:
        figures = {name: counts.estimate(column) for name, column in COLUMNS.items() if drama or name not in DRAMA}
        figures["p95_length"] = counts.length_distribution().quantile_estimate(0.95)
        figures["margin"], figures["draws"] = counts.margin_distribution().mean, counts.draw_rate()
        if isinstance(counts, Expectation):
            return cls(figures)
        batches = counts.independent_batches()[:, : tally.EVENTS].astype(np.float64)
        batches[:, tally.WINS] += counts.draws.reshape(-1, len(batches)).sum(axis=0) / 2
        return cls(figures, counts.matches, batches=batches if paired else None)

    def under(self, game: Game) -> Reading:
        """With what the rules themselves settle: no drama in a race to 1, and no draws where there can be none."""
        if "mean_length" not in self.figures:
            return self
        settled = {} if Race.of(game).has_drama else dict.fromkeys(DRAMA, NO_FIGURE)
        drawn = self.figures.get("draws")  # Release 0.2 had none.
        if drawn is None or not (drawn.value or engine_of(game).can_draw()):
            settled["draws"] = Estimate.exactly(0)
        return replace(self, figures=self.figures | settled)

    @classmethod
    def stopped(cls, error: errors.VolleysimError) -> Reading:
        # A fresh error, because a traceback would keep the trial's tables alive for as long as its row.
        return cls(problem=type(error)(error.cause, advice=error.advice, usage=error.usage))

    def to_data(self) -> Data:
        if self.problem:
            return {"problem": [type(self.problem).__name__, str(self.problem)]}
        return {name: as_data(value) for name, value in vars(self).items() if name != "problem"}

    @classmethod
    def from_data(cls, data: Data) -> Reading:
        if "problem" in data:
            kind, message = data["problem"]
            return cls(problem=_ERRORS[kind](message))
        figures = estimates_from(data["figures"])
        if not any(figures.keys() >= needed for needed in _FIGURES):
            raise ValueError("a run lacks some of its figures")
        batches = data["batches"] and np.array(data["batches"], np.float64).reshape(-1, tally.EVENTS)
        if batches is not None and tally.BATCHES % len(batches):
            raise ValueError("a run lacks some of its batches")
        picks = {hand: (float(first), float(second)) for hand, (first, second) in data.get("picks", {}).items()}
        # Release 0.2 kept them among the figures.
        for name in [name for name in figures if name.startswith("first seat picks ")]:
            hand = name.removeprefix("first seat picks ")
            picks[hand] = figures.pop(name).value, figures.pop(f"second seat picks {hand}").value
        return cls(figures, data["matches"], str(data["reason"]), batches, None, str(data.get("notice", "")), picks)


#: One game's trials and their readings, by role.
Trials: TypeAlias = dict[str, Trial]
Readings: TypeAlias = dict[str, Reading]
