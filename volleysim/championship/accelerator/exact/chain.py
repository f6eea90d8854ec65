"""Follows the chance of each position forward through a rally, and through a set, for two given strategies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.exact.positions import COLUMNS, MAX_POSITIONS, Positions, too_large
from volleysim.championship.accelerator.exact.sweeps import (
    TOLERANCE,
    Chances,
    Floats,
    Indexes,
    Nodes,
    hand_on,
    multiply,
    settle,
    sweep,
)
from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.accelerator.tables.strategy import Strategy
from volleysim.core.chain import MAX_LENGTH, TAIL, Chain
from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.race import NOBODY
from volleysim.core.records import halfway_leader

#: A position this rare is dropped. All that a set may pass through then add up to less than 1e-13.
_RARE = 1e-20


class Rallies(NamedTuple):
    """What comes of some rallies. The first axis is the rally, and every figure is weighted by its starting chance."""

    #: Axes: rally, winner, the pair of hands that is left.
    ends: Floats
    #: Axes: rally, event.
    events: Floats


class Flow:
    def __init__(self, cases: Cases, strategies: Sequence[Strategy]) -> None:
        self.cases, self.strategies, self.positions = cases, strategies, Positions(cases)
        self._transitions = transitions = self.positions.transitions
        self._holds, self._throws = map(transitions.backwards, (transitions.holds, transitions.throws))
        self.columns = {name: at for at, name in enumerate(cases.rules.event_names())}
        self._picks = [strategy.pick_chances(seat) for seat, strategy in enumerate(strategies)]
        reachable = np.outer(*(hands.reachable(picks) for hands, picks in zip(cases.hands, self._picks, strict=True)))
        #: Axis: pair. Only those that the picks can lead to have a place of their own.
        self._places, self._place_count = reachable.cumsum() - 1, int(reachable.sum())
        self._followed, self._at_once = 0, self.positions.at_once(self._place_count)
        #: Axes: seat, the place of a rally and a pair, throw. The chance that comes in from larger hands.
        self._thrown = np.zeros((2, self._at_once * self._place_count, transitions.throw_count))
        self._by_pick: dict[tuple[int, int, int], Rallies] = {}

    def opening(self) -> Floats:
        """The chance of each pair of hands, after the pick."""
        chances = np.zeros(tuple(map(len, self.cases.hands)))
        chances[np.ix_(*(hands.openings for hands in self.cases.hands))] = np.outer(*self._picks)
        return chances.ravel()

    def rallies(self, scores: Indexes, servers: Indexes, chances: Floats) -> Rallies:
        """Play rallies out, each from its folded scores (by seat), its server, and each pair's chance."""
        count, positions, transitions = len(servers), self.positions, self._transitions
        found = Rallies(np.zeros((count, 2, positions.count)), np.zeros((count, len(self.columns))))
        reached = chances > 0
        for first in range(0, count, self._at_once):
            for layer in reversed(positions.layers):
                every_at, in_layer = np.nonzero(reached[first : first + self._at_once, layer])
                for start in range(0, len(every_at), COLUMNS):
                    at, pair = first + every_at[start : start + COLUMNS], layer[in_layer[start : start + COLUMNS]]
                    arriving = self._thrown_into(self._place(at, pair))
                    arriving[transitions.serves[servers[at]], np.arange(len(at))] = chances[at, pair]
                    self._follow(at, scores[:, at], pair, arriving, reached, found)
        found.events[:, self.columns["server_won"]] = found.ends[np.arange(count), servers].sum(axis=1)
        return found

    def _place(self, rally: Indexes, pair: Indexes) -> Indexes:
        return np.asarray(rally % self._at_once * self._place_count + self._places[pair])

    def _thrown_into(self, places: Indexes) -> Floats:
        """Make the throws that cards have led to in these positions. Axes: node, position."""
        thrown = self._thrown.take(places, axis=1).transpose(0, 2, 1).copy().reshape(-1, len(places))
        self._thrown[:, places] = 0
        arriving = np.empty((self._transitions.node_count, len(places)))
        multiply(self._throws, thrown, arriving)
        return arriving

    def _follow(
        self, at: Indexes, scores: Indexes, pair: Indexes, arriving: Floats, reached: NDArray[np.bool_], found: Rallies
    ) -> None:
        """Follow some positions until the rally is lost, which adds to `found`, or a card leads to another."""
        self._followed += len(pair)
        if self._followed > MAX_POSITIONS:
            raise too_large(f"a set passes through over {MAX_POSITIONS:,} positions (the limit)")
        positions, transitions = self.positions, self._transitions
        seats = [positions.chances(strategy, seat, scores, pair) for seat, strategy in enumerate(self.strategies)]
        visits = self._visits(arriving, seats)
        played = np.zeros((2, len(pair), len(self.cases.skills)))
        for seat, chances in enumerate(seats):
            found.ends[at, 1 - seat, pair] = visits[transitions.losses[seat]].sum(axis=0)
            without = positions.without[seat][pair]
            left = positions.held(seat, pair, self._place(at[:, None], without))
            hand_on(transitions.plays, left, self._thrown[seat], chances, visits[transitions.cells[seat]], played[seat])
            position, skill = np.nonzero(played[seat])
            reached[at[position], without[position, skill]] = True
        events = np.zeros((len(pair), len(self.columns)))
        events[:, : transitions.stops.shape[1]] = visits[transitions.stops].sum(axis=0).T
        events[:, self.columns["exchange"]] = visits[transitions.receptions].sum(axis=0)
        events[:, [self.columns[skill] for skill in self.cases.skills]] = played.sum(axis=0)
        np.add.at(found.events, at, events)

    def _visits(self, arriving: Floats, seats: Sequence[Chances]) -> Floats:
        """How often play comes to each node before a card is played. A node's value is how often it is held there."""
        transitions, nodes = self._transitions, Nodes.zeros(*arriving.shape)
        for cells, chances in zip(transitions.cells, seats, strict=True):
            nodes.holding[cells] = chances.holding()
        np.multiply(nodes.holding, arriving, out=nodes.cards)
        tolerance = max(TOLERANCE * arriving.sum(axis=0).max(), _RARE)
        sweep(self._holds, transitions.rest[::-1].copy(), nodes)
        settle(self._holds, transitions.loop[::-1].copy(), transitions.blocks, nodes, tolerance)
        sweep(self._holds, transitions.stops.ravel(), nodes)
        return arriving + nodes.sums

    def _refreshed(self, scores: Indexes, servers: Indexes, chances: Floats) -> Rallies:
        """The same from a serve, if each pair of hands comes back. Scores that are played alike are followed once."""
        picked, tables = np.flatnonzero(self.opening()), [self.strategies[seat].tables[seat] for seat in range(2)]
        ends, events = np.zeros((len(servers), 2, self.positions.count)), []
        for at, (score, server) in enumerate(zip(scores.T, servers, strict=True)):
            key = server, tables[0].phase(*score), tables[1].phase(*score[::-1])
            if key not in self._by_pick:
                self._by_pick[key] = self._each_pick(score, server, picked)
            known, weights = self._by_pick[key], chances[at, picked]
            ends[at][:, picked] = known.ends.T * weights
            events.append(weights @ known.events)
        return Rallies(ends, np.array(events))

    def _each_pick(self, score: Indexes, server: int, picked: Indexes) -> Rallies:
        """One rally for each pair of hands, with the hands that are left summed out."""
        parts = []
        for pairs in np.array_split(picked, -(-len(picked) // self._at_once)):
            each, certain = np.ones(len(pairs), np.intp), 1.0 * (pairs[:, None] == np.arange(self.positions.count))
            found = self.rallies(score[:, None] * each, server * each, certain)
            parts.append((found.ends.sum(axis=2), found.events))
        return Rallies(*map(np.concatenate, zip(*parts, strict=True)))

    def chain(self) -> Chain:
        with Progress(None, None, "Following the set", "rallies") as bar:
            return self._chain(bar)

    def _chain(self, bar: Progress) -> Chain:
        """The set as a chain of scores, with deuce unrolled until what is left of it is below core's tail.

        The hands are summed out of it: a step's chances are averages over the hands that reach its state. Every figure
        stays exact, because a state holds all that figures are split by: the score, which gives the length; the
        server, which at a tie gives the last leader; and who led at halfway.
        """
        from scipy.sparse import csr_array

        rules, race = self.cases.rules, self.cases.race
        # Axes: the two scores, the server and the leader at halfway; state.
        states = self._with_halfway(np.array([*rules.start, 0, NOBODY])[:, None])
        chances, numbers, count = self.opening()[None], np.zeros(1, np.intp), 1
        scores, events, steps = [states[:2]], [], list[tuple[Any, Any, Any]]()
        # What is left of deuce is not cut off at a tie, which would pass for a draw.
        while len(numbers) and (chances.sum() > TAIL / 100 or (states[0] == states[1]).any()):
            if len(steps) > MAX_LENGTH:
                raise NotSolvableError(
                    f"some sets go on past {MAX_LENGTH:,} rallies (the limit).", advice="Use simulate."
                )
            shown = np.array(race.folded(*states[:2]))
            if self.cases.refreshes:
                found = self._refreshed(shown, states[2], chances)
            else:
                found = self.rallies(shown, states[2], chances)
            bar.advance()
            wins = found.ends.sum(axis=2)
            wins[wins.sum(axis=1) == 0] = 0.5  # A state too rare for a float to hold must still lead somewhere.
            events.append((numbers, found.events / wins.sum(axis=1, keepdims=True)))

            source, winner = np.nonzero(wins)
            after = np.array([states[0, source] + 1 - winner, states[1, source] + winner, winner, states[3, source]])
            states, target = np.unique(self._with_halfway(after), axis=1, return_inverse=True)
            steps.append((numbers[source], count + target.ravel(), wins[source, winner] / wins[source].sum(axis=1)))
            chances = np.zeros((states.shape[1], self.positions.count))
            np.add.at(chances, target.ravel(), found.ends[source, winner])
            chances[chances < _RARE] = 0
            scores.append(states[:2])
            going = np.flatnonzero(~race.is_over(*states[:2]))
            states, chances, numbers, count = states[:, going], chances[going], count + going, count + len(chances)

        means = np.zeros((count, len(self.columns)))
        for numbers, counts in events:
            means[numbers] = counts
        source, target, chance = map(np.concatenate, zip(*steps, strict=True))
        matrix = csr_array((chance, (source, target)), shape=(count, count))
        return Chain(1.0 * (np.arange(count) == 0), np.concatenate(scores, axis=1).T, matrix, means)

    def _with_halfway(self, states: Indexes) -> Indexes:
        states[3] = halfway_leader(states[3], states[0], states[1], self.cases.race.halfway_score)
        return states
