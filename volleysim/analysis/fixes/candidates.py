"""The variants that a search has measured, and what they have cost it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.analysis.fixes.dials import Move
from volleysim.analysis.goals import Goal, verdicts
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, Source
from volleysim.analysis.metrics import NO_FIGURE
from volleysim.analysis.probes import VIABLE_GAP
from volleysim.analysis.trials import DRAMA, Readings
from volleysim.core.errors import NotSolvableError, VolleysimError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import Optimal
from volleysim.core.race import Race
from volleysim.engines import engine_of
from volleysim.studies.catalogue import idle_cards

Moves: TypeAlias = frozenset[Move]
Floats: TypeAlias = NDArray[np.float64]

#: While searching, a simulated pairing gets this many matches at most. The answers get the usual number.
SEARCH_MATCHES = 20_000
#: In changes: what a harm counts for, a goal within the noise, and a step of a change's size.
HARM, _DOUBT, _STEP = 1.5, 0.5, 0.02
#: Unless a goal speaks of length, it is a harm to make a match this many times longer or shorter.
_STRETCH = 2


@dataclass(eq=False)
class Candidate:
    moves: Moves
    game: Game
    readings: Readings = field(default_factory=dict)
    #: Those that have been measured so far.
    metrics: dict[str, Estimate] = field(default_factory=dict)
    #: The cards that are idle in it and not in the rules that the search began with. Known once it is an answer.
    idle: tuple[str, ...] = ()
    #: Those cards, and a length that has changed too much.
    harms: int = 0
    #: The goals whose limits were taken from its own figures.
    guards: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return any(reading.problem for reading in self.readings.values())

    @property
    def picks(self) -> dict[str, tuple[float, float]]:
        return self.readings["solution"].picks if "solution" in self.readings else {}

    @property
    def chances(self) -> Floats:
        """Those of the picks in one row, as `pick_shortfall` takes them."""
        return np.ravel(list(self.picks.values()))

    def miss(self, goals: Mapping[str, Goal]) -> float:
        """How far it is from the goals that were measured for it."""
        misses = [
            pick_shortfall(goal, self.chances) if name == "viable_picks" else shortfall(goal, self.metrics[name].value)
            for name, goal in goals.items()
            if self.metrics.get(name, NO_FIGURE) is not NO_FIGURE
        ]
        return round(math.hypot(*misses), 9)

    def missed(self, goals: Mapping[str, Goal]) -> frozenset[str]:
        """Of the goals that were measured, those that its figure is outside of, however narrowly."""
        seen = {name: Estimate.exactly(figure.value) for name, figure in self.metrics.items() if name in goals}
        return frozenset(name for name in seen if goals[name].met_by(seen[name]) is False and name not in self.guards)

    def burden(self, goals: Mapping[str, Goal]) -> float:
        """What counts against it as an answer."""
        unsure = None in verdicts(goals, self.metrics, self.guards).values()
        return burden_of(self.moves) + HARM * self.harms + _DOUBT * unsure

    @cached_property
    def idle_cards(self) -> tuple[str, ...]:
        with suppress(NotSolvableError):
            return idle_cards(self.game)
        return ()


def shortfall(goal: Goal, value: Floats | float, doubt: float = 0) -> Floats:
    """How far `value` is from meeting the goal with `doubt` to spare, on the goal's scale."""
    spare = min(doubt, (goal.high - goal.low) / 3)
    return np.asarray(np.maximum(np.maximum(goal.low + spare - value, value - goal.high + spare), 0) / goal.scale)


def pick_shortfall(goal: Goal, chances: Floats) -> Floats:
    """The same for `viable_picks`. A count is no guide, so it is how far the hands are from counting, or from not.

    The last axis of `chances` is each hand's chance in the first seat and in the second, by turns.
    """
    ranked = -np.sort(-chances.reshape(*chances.shape[:-1], chances.shape[-1] // 2, 2), axis=-2)
    gaps = (ranked[..., :1, :] - ranked).max(axis=-1)
    least, hands = math.ceil(max(goal.low, 0)), gaps.shape[-1]
    short = np.linalg.norm(np.maximum(gaps[..., :least] - VIABLE_GAP, 0), axis=-1) + 0.25 * (least > hands)
    if goal.high < hands:
        short = short + np.maximum(VIABLE_GAP - gaps[..., math.floor(goal.high)], 0)
    return np.asarray(short / 0.5)


def burden_of(moves: Iterable[Move]) -> float:
    """Few changes, and then small ones."""
    return round(sum(1 + _STEP * min(move.size, 8) for move in moves), 9)


def is_drastic(stretch: Floats, goals: Mapping[str, Goal]) -> NDArray[np.bool_]:
    """Whether it is a harm to multiply a match's length by this."""
    unasked = goals.keys().isdisjoint(["mean_length", "p95_length", "minutes"])
    return np.asarray(((stretch > _STRETCH) | (stretch < 1 / _STRETCH)) & unasked)


def in_order(moves: Iterable[Move]) -> list[Move]:
    return sorted(moves, key=lambda move: move.path)


class Candidates:
    """Measures variants of `game` within a budget. `spend` hears of each batch, and may raise KeyboardInterrupt."""

    def __init__(self, game: Game, measurer: Measurer, metric_set: MetricSet, spend: Callable[[float], None]) -> None:
        self._measurer, self._metric_set, self._spend = measurer, metric_set, spend
        self.base, self.spent = Candidate(frozenset(), game), 0.0
        self.entries = {self.base.moves: self.base}
        #: The variants that were refused as rules.
        self.invalid: set[Moves] = set()
        # A race to 1 has no blowouts, and must not pass for a cure of them.
        self._needs_drama = Race.of(game).has_drama and not metric_set.sources.keys().isdisjoint(DRAMA)
        self._games: dict[Moves, Game | None] = {}
        if metric_set.policy == Optimal() and measurer.prefers_exact and "first_seat" in metric_set.sources:
            with suppress(NotSolvableError):
                engine_of(game).solve()
                metric_set.sources["first_seat"] = Source("solution", "win_rate")  # With no chain to follow.

    @property
    def played(self) -> list[Candidate]:
        return [entry for entry in self.entries.values() if entry.metrics]

    def rules(self, moves: Moves) -> Game | None:
        if moves not in self._games:
            try:
                game = self.base.game.replace(**{move.path: move.value for move in in_order(moves)})
                self._games[moves] = game if Race.of(game).has_drama or not self._needs_drama else None
            except VolleysimError:
                self._games[moves] = None
        return self._games[moves]

    def price(self, moves: Moves) -> float:
        """What measuring it takes from the budget. Invalid rules take nothing."""
        game = self.rules(moves)
        return 0 if game is None else max(engine_of(game).cost() / (engine_of(self.base.game).cost() or 1), 1)

    def add(self, batch: Sequence[Moves], metrics: Iterable[str]) -> None:
        """Measure these metrics of new variants."""
        games = {moves: self.rules(moves) for moves in batch}
        self.invalid |= {moves for moves, game in games.items() if game is None}
        entries = {moves: Candidate(moves, game) for moves, game in games.items() if game is not None}
        self.measure(list(entries.values()), metrics)
        self.entries |= entries
        price = sum(map(self.price, entries))
        self.spent += price
        if batch:
            self._spend(price)

    def measure(self, entries: Sequence[Candidate], metrics: Iterable[str]) -> None:
        """Give the entries what they lack of these metrics. Only the starting rules' problem is raised."""
        roles = {self._metric_set.sources[name].role for name in metrics}
        lacking = [entry for entry in entries if roles - entry.readings.keys()]
        groups = []
        for entry in lacking:
            trials = self._metric_set.trials(entry.game, most=SEARCH_MATCHES)
            groups.append({role: trial for role, trial in trials.items() if role in roles - entry.readings.keys()})
        measured = self._measurer.measure(groups, go_on=self.base not in entries)
        for entry, readings in zip(lacking, measured, strict=True):
            self._record(entry, readings)

    def confirm(self, entry: Candidate, metric_set: MetricSet) -> None:
        """Give it all these metrics, on dice that did not choose it."""
        # What is exact stays, unless it may lack the drama.
        kept = [role for role, reading in entry.readings.items() if not reading.matches and role != "itself"]
        trials = {role: trial for role, trial in metric_set.trials(entry.game, " again").items() if role not in kept}
        seed, is_variant = self._measurer.fresh_seed, entry is not self.base
        (fresh,) = self._measurer.measure([trials], seed=seed, paired=True, go_on=is_variant)
        self._record(entry, fresh)

    def _record(self, entry: Candidate, readings: Readings) -> None:
        entry.readings |= readings
        entry.metrics = self._metric_set.read(entry.readings)

    def note_harms(self, entry: Candidate, goals: Mapping[str, Goal]) -> None:
        self.measure([entry], ["mean_length"])
        if not entry.failed:
            entry.idle = tuple(card for card in entry.idle_cards if card not in self.base.idle_cards)
            stretch = entry.metrics["mean_length"].value / self.base.metrics["mean_length"].value
            entry.harms = len(entry.idle) + int(is_drastic(np.array(stretch), goals))
