"""The variants that a search has measured, and what they have cost it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.analysis.bench import Bench
from volleysim.analysis.fixes.dials import Move
from volleysim.analysis.fixes.forecast import Floats, Sighting, measured_miss
from volleysim.analysis.gauge import Gauge, Source
from volleysim.analysis.goals import Goal
from volleysim.analysis.probes import PICKS
from volleysim.analysis.trials import Readings, Trial
from volleysim.core.errors import NotSolvableError, VolleysimError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import Optimal, resolve

Moves: TypeAlias = frozenset[Move]

#: While searching, a simulated pairing gets this many matches at most. The answers get the usual number.
SEARCH_MATCHES = 20_000
#: What a variant takes from the budget if the policy must be trained for it.
TRAINING_PRICE = 10
#: In changes: what a harm counts for, a goal within the noise, and a step of a change's size.
HARM, _DOUBT, _STEP = 1.5, 0.5, 0.02
#: Unless a goal speaks of length, it is a harm to make a match this many times longer or shorter.
_STRETCH = 2


@dataclass(eq=False)
class Entry:
    moves: Moves
    game: Game
    stand_in: bool = False
    readings: Readings = field(default_factory=dict)
    #: Those that have been measured so far.
    metrics: dict[str, Estimate] = field(default_factory=dict)
    #: The cards that are idle in it and not in the rules that the search began with. Known once it is an answer.
    idle: tuple[str, ...] = ()
    #: Those cards, and a length that has changed too much.
    harms: int = 0

    @property
    def failed(self) -> bool:
        return any(reading.problem for reading in self.readings.values())

    @property
    def sighting(self) -> Sighting:
        figures = self.readings["solution"].figures if "solution" in self.readings else {}
        picks = {name: chance.value for name, chance in figures.items() if name.startswith(PICKS)}
        return Sighting(tuple(in_order(self.moves)), self.metrics, picks, self.stand_in)

    def miss(self, goals: Mapping[str, Goal]) -> float:
        return round(measured_miss(goals, self.sighting), 9)

    def missed(self, goals: Mapping[str, Goal]) -> frozenset[str]:
        """Of the goals that were measured, those that its figure is outside of, however narrowly."""
        seen = goals.keys() & self.metrics.keys()
        return frozenset(name for name in seen if not goals[name].met_by(Estimate.exactly(self.metrics[name].value)))

    def burden(self, goals: Mapping[str, Goal]) -> float:
        """What counts against it as an answer."""
        unsure = any(goal.met_by(self.metrics[name]) is None for name, goal in goals.items())
        return burden_of(self.moves) + HARM * self.harms + _DOUBT * unsure

    @cached_property
    def idle_cards(self) -> tuple[str, ...]:
        with suppress(NotSolvableError):
            return self.game.idle_cards()
        return ()


def burden_of(moves: Iterable[Move]) -> float:
    """Few changes, and then small ones."""
    return round(sum(1 + _STEP * min(move.size, 8) for move in moves), 9)


def is_drastic(stretch: Floats, goals: Mapping[str, Goal]) -> NDArray[np.bool_]:
    """Whether it is a harm to multiply a match's length by this."""
    unasked = goals.keys().isdisjoint(["mean_length", "p95_length", "minutes"])
    return np.asarray(((stretch > _STRETCH) | (stretch < 1 / _STRETCH)) & unasked)


def in_order(moves: Iterable[Move]) -> list[Move]:
    return sorted(moves, key=lambda move: move.path)


class Ledger:
    """Measures variants of `game` within a budget. `spend` hears of each batch, and may raise KeyboardInterrupt."""

    def __init__(self, game: Game, bench: Bench, gauge: Gauge, spend: Callable[[float], None]) -> None:
        self._bench, self._gauge, self._spend = bench, gauge, spend
        self.base, self.spent = Entry(frozenset(), game), 0.0
        #: By their moves, and whether a stand-in played.
        self.entries = {(self.base.moves, False): self.base}
        #: The variants that were refused as rules.
        self.invalid: set[Moves] = set()
        self._games: dict[Moves, Game | None] = {}
        policy, usual = gauge.policy, resolve(game, None)
        #: For a policy that is trained for each variant: the game's usual one, to find out what the dials do.
        self.stand_in = None
        if policy != usual and policy.reusable and game.prepare(policy) is not policy:
            self.stand_in = Gauge(usual, gauge.sources, gauge.pace)
        if policy == Optimal() and bench.prefers_exact and "first_seat" in gauge.sources:
            with suppress(NotSolvableError):
                game.solve()
                gauge.sources["first_seat"] = Source("solution", "win_rate")  # With no chain to follow.

    @property
    def real(self) -> list[Entry]:
        """Those with figures for the policy that was asked for."""
        return [entry for entry in self.entries.values() if entry.metrics and not entry.stand_in]

    def rules(self, moves: Moves) -> Game | None:
        if moves not in self._games:
            try:
                self._games[moves] = self.base.game.replace(**{move.path: move.value for move in in_order(moves)})
            except VolleysimError:
                self._games[moves] = None
        return self._games[moves]

    def price(self, moves: Moves, stand_in: bool = False) -> float:
        """What measuring it takes from the budget. Invalid rules take nothing."""
        if (game := self.rules(moves)) is None:
            return 0
        training = TRAINING_PRICE if self.stand_in and not stand_in else 1
        return training * max(game.effort() / self.base.game.effort(), 1)

    def add(self, batch: Sequence[Moves], metrics: Iterable[str], stand_in: bool = False) -> list[Entry]:
        """Measure these metrics of new variants, and return those that can be played."""
        games = {moves: self.rules(moves) for moves in batch}
        self.invalid |= {moves for moves, game in games.items() if game is None}
        entries = [Entry(moves, game, stand_in) for moves, game in games.items() if game is not None]
        self.measure(entries, metrics)
        self.entries |= {(entry.moves, stand_in): entry for entry in entries}
        price = sum(self.price(entry.moves, stand_in) for entry in entries)
        self.spent += price
        self._spend(price)
        return [entry for entry in entries if not entry.failed]

    def measure(self, entries: Sequence[Entry], metrics: Iterable[str]) -> None:
        """Give the entries what they lack of these metrics. Only the starting rules' problem is raised."""
        roles = {self._gauge.sources[name].role for name in metrics}
        wanted = [(entry, *item) for entry in entries for item in self._trials(entry).items() if item[0] in roles]
        readings = self._bench.measure([trial for *_, trial in wanted], go_on=self.base not in entries)
        for (entry, role, _), reading in zip(wanted, readings, strict=True):
            entry.readings[role] = reading
            entry.metrics = self._gauge.read(entry.readings)

    def note_harms(self, entry: Entry, goals: Mapping[str, Goal]) -> None:
        self.measure([entry], ["mean_length"])
        if not entry.failed:
            entry.idle = tuple(card for card in entry.idle_cards if card not in self.base.idle_cards)
            stretch = entry.metrics["mean_length"].value / self.base.metrics["mean_length"].value
            entry.harms = len(entry.idle) + int(is_drastic(np.array(stretch), goals))

    def _trials(self, entry: Entry) -> dict[str, Trial]:
        gauge, suffix = (self.stand_in, " stand-in") if entry.stand_in and self.stand_in else (self._gauge, "")
        trials = gauge.trials(entry.game, suffix, SEARCH_MATCHES)
        return {role: trial for role, trial in trials.items() if role not in entry.readings}
