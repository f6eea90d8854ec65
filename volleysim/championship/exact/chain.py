"""Follows the chance of each position forward through a rally, and through a set, for two given strategies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.exact.induction import MAX_SWEEPS
from volleysim.championship.exact.positions import COLUMNS, MAX_POSITIONS, Positions, too_large
from volleysim.championship.exact.products import Floats, multiply, product
from volleysim.championship.exact.transitions import Move
from volleysim.championship.rolls import EVENTS, FAILURES, Stage, roller
from volleysim.championship.tables.numbering import Cases
from volleysim.championship.tables.strategy import Strategy
from volleysim.core.chain import MAX_LENGTH, TAIL, Chain
from volleysim.core.compiled.records import NOBODY, halfway_leader, halfway_score
from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress

#: A ball is followed until less than this chance of it is still in play.
_IN_PLAY = 1e-16
#: A position this rare is dropped. All that a set may pass through then add up to less than 1e-13.
_RARE = 1e-20
_HASTY_ROUNDS = 100


@dataclass(frozen=True)
class Rallies:
    """What comes of some rallies. The first axis is the rally, and every figure is weighted by its starting chance."""

    #: Axes: rally, winner, the pair of hands that is left.
    ends: Floats
    #: Axes: rally, event.
    events: Floats


class Flow:
    def __init__(self, cases: Cases, strategies: Sequence[Strategy]) -> None:
        self.cases, self.strategies, self.positions = cases, strategies, Positions(cases)
        self.moves = self.positions.moves
        self.columns = {name: at for at, name in enumerate(cases.rules.event_names())}
        #: How often any card was played in all the rallies so far: by cell, and by the seats' folded scores.
        self.played_by_cell, self.played_by_score = np.zeros(cases.cell_count), np.zeros(cases.in_play.shape)
        self._followed = 0

    def opening(self) -> Floats:
        """The chance of each pair of hands, after the pick."""
        chances = np.zeros(tuple(map(len, self.cases.hands)))
        picks = (strategy.pick_chances(seat) for seat, strategy in enumerate(self.strategies))
        chances[np.ix_(*(hands.openings for hands in self.cases.hands))] = np.outer(*picks)
        return chances.ravel()

    def rallies(self, scores: NDArray[Any], servers: NDArray[Any], nodes: NDArray[Any], chances: Floats) -> Rallies:
        """Play rallies out, each from its folded scores (by seat), its server, a node, and each pair's chance."""
        count, positions = len(servers), self.positions
        found = Rallies(np.zeros((count, 2, positions.count)), np.zeros((count, len(self.columns))))
        for group in np.array_split(np.arange(count), -(-count // (2 * positions.scores_at_once))):
            # Axes: receiver, rally, pair, node. The chance that comes in from the start or from a larger hand.
            arriving = np.zeros((2, len(group), positions.count, self.moves.node_count))
            reached = chances[group] > 0
            at, pair = np.nonzero(reached)
            arriving[1 - servers[group[at]], at, pair, nodes[group[at]]] = chances[group[at], pair]
            for layer in reversed(positions.layers):
                every_at, in_layer = np.nonzero(reached[:, layer])
                for start in range(0, len(every_at), COLUMNS):
                    at, pair = every_at[start : start + COLUMNS], layer[in_layer[start : start + COLUMNS]]
                    batch = _Batch(self, scores[:, group[at]], pair, arriving[:, at, pair])
                    batch.play_out()
                    batch.play_cards(at, arriving, reached)
                    found.ends[group[at], :, pair] = batch.losses()[::-1].T
                    np.add.at(found.events, group[at], batch.events.T)
            self._followed += int(reached.sum())
            if self._followed > MAX_POSITIONS:
                raise too_large(f"a set passes through over {MAX_POSITIONS:,} positions (the limit)")
        found.events[:, self.columns["server_won"]] = found.ends[np.arange(count), servers].sum(axis=1)
        np.add.at(
            self.played_by_score, tuple(scores), found.events[:, len(EVENTS[self.cases.rules.block]) :].sum(axis=1)
        )
        return found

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
        while len(numbers) and chances.sum() > TAIL / 100:
            if len(steps) > MAX_LENGTH:
                raise NotSolvableError(
                    f"some sets go on past {MAX_LENGTH:,} rallies (the limit).", advice="Use simulate."
                )
            shown = np.array(race.folded(*states[:2]))
            found = self.rallies(shown, states[2], np.full(len(numbers), self.moves.serve), chances)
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

    def _with_halfway(self, states: NDArray[Any]) -> NDArray[Any]:
        rules = self.cases.rules
        states[3] = halfway_leader(states[3], states[0], states[1], halfway_score(rules.target, *rules.start))
        return states


class _Batch:
    """Positions into which no more chance can come. Arrays have a column for each."""

    def __init__(self, flow: Flow, scores: Any, pair: Any, arriving: Floats) -> None:
        self.flow, self.pair, self.moves, cases = flow, pair, flow.moves, flow.cases
        #: Axes: receiver, node, column. How often play gets there with these hands.
        self.visits = np.ascontiguousarray(arriving.transpose(0, 2, 1))
        #: Axes: event, column.
        self.events = np.zeros((len(flow.columns), len(pair)))
        hands = flow.positions.hands[:, pair]
        #: By receiver and stage. Axes: option, value, column.
        self._chances: dict[tuple[int, Stage], Floats] = {
            (roller(stage.roll, seat), stage): chances
            for seat, strategy in enumerate(flow.strategies)
            for stage, chances in strategy.chances(cases, seat, scores, hands, self.moves.decisions).items()
        }

    def play_out(self) -> None:
        """Follow the ball for as long as no card is played."""
        moves, visits = self.moves, self.visits
        negligible = min(_IN_PLAY, visits.sum() / 1e4)
        balls = slice(moves.reception, moves.reception + moves.top + 1)
        # Two whole exchanges bring any ball down into the loop.
        first, second, again = visits.copy(), np.zeros_like(visits), np.zeros_like(visits)
        for nodes, landing in (first, second), (second, again):
            for receiver in range(2):
                for hold in moves.holds:
                    nodes[receiver, hold.target] += product(hold.forward, self._held(nodes, receiver, hold))
                self._land(nodes, receiver, landing, moves.top)
        visits[:, balls] += second[:, balls]
        self._go_round(again, negligible)

        for receiver in range(2):
            for hold in moves.holds:
                reached = product(hold.forward, self._held(visits, receiver, hold))
                visits[receiver, hold.target] += reached
                if hold.can_fail:
                    self._count(FAILURES[hold.stage.roll], reached[0])
        self._count("exchange", visits[:, balls].sum(axis=(0, 1)))
        self._count("block_return", visits[:, moves.blocked - moves.top : moves.blocked + 1].sum(axis=(0, 1)))

    def play_cards(self, at: Any, arriving: Floats, reached: NDArray[np.bool_]) -> None:
        """Hand the chance of each card played on to the smaller hands."""
        flow, cases = self.flow, self.flow.cases
        for (receiver, stage), chances in self._chances.items():
            without = flow.positions.without[roller(stage.roll, receiver)]
            for number, skill in enumerate(cases.spent[stage.roll], 1):
                played = self.visits[receiver, cases.cells(stage)] * chances[number]
                totals = played.sum(axis=0)
                if len(columns := np.flatnonzero(totals)):
                    move = self.moves.card(stage, number)
                    results, left = product(move.forward, played).T[columns], without[self.pair[columns], skill]
                    arriving[receiver, at[columns], left, move.target] += results
                    reached[at[columns], left] = True
                    flow.played_by_cell[move.source] += played.sum(axis=1)
                    self._count(cases.skills[skill], totals)
                    if move.can_fail:
                        self.events[flow.columns[FAILURES[stage.roll]], columns] += results[:, 0]

    def losses(self) -> Floats:
        """Axes: the seat that loses the rally, column."""
        return self.visits[:, self.moves.lost].sum(axis=1)  # type: ignore[no-any-return]

    def _go_round(self, nodes: Floats, negligible: float) -> None:
        """Add to `visits` every reception that comes of the balls in `nodes`.

        A round turns the balls in play x into x'. It may be counted any number of times w if x + w (x' - x) is carried
        on, so every other round takes the w that leaves least. That sums most of the geometric tail at once.
        """
        moves = self.moves
        balls = slice(moves.reception, moves.reception + moves.plain_top + 1)
        in_play, received, total = nodes[:, balls], *np.zeros((2, *nodes[:, balls].shape))
        for rounds in range(MAX_SWEEPS):
            before = in_play.copy() if rounds % 2 and rounds < _HASTY_ROUNDS else None
            for receiver in range(2):
                received[receiver] = in_play[receiver]
                for hold in moves.loop:
                    multiply(hold.forward, self._held(nodes, receiver, hold), nodes[receiver, hold.target])
                in_play[receiver] = 0
                self._land(nodes, receiver, nodes, moves.plain_top)
            if before is not None:
                change = in_play - before
                size = np.einsum("sbc,sbc->c", change, change)
                times = 1 - np.einsum("sbc,sbc->c", in_play, change) / np.maximum(size, 1e-200)
                received *= times
                np.add(before, times * change, out=in_play)
            total += received
            if rounds % 2 and abs(in_play).sum() <= negligible:
                self.visits[:, balls] += total.clip(0)
                return
        raise NotSolvableError(f"some rallies go on past {MAX_SWEEPS:,} exchanges (the limit).", advice="Use simulate.")

    def _held(self, nodes: Floats, receiver: int, hold: Move) -> Floats:
        here, chances = nodes[receiver, hold.source], self._chances.get((receiver, hold.stage))
        return here if chances is None else here * chances[0, : len(here)]

    def _land(self, nodes: Floats, receiver: int, landing: Floats, top: int) -> None:
        """Add the balls up to `top` that end one side's exchange to the receptions in `landing`."""
        moves, own = self.moves, nodes[receiver]
        sent = landing[1 - receiver, moves.reception + 1 : moves.reception + top + 1]
        if not moves.returns or top == moves.top:
            sent += own[moves.over + 1 : moves.over + top + 1]
        if moves.returns:
            back = top if top == moves.top else self.flow.cases.rules.sides
            sent += own[moves.blocked + 1 : moves.blocked + top + 1]
            returned = own[moves.blocked - back : moves.blocked + 1][::-1]
            landing[receiver, moves.reception : moves.reception + back + 1] += returned

    def _count(self, event: str, counts: Floats) -> None:
        self.events[self.flow.columns[event]] += counts
