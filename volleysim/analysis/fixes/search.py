"""The search: find what each dial does by itself, then measure the sets of moves that are forecast to do best."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from volleysim.analysis.fixes.candidates import HARM, Candidate, Candidates, Moves, burden_of, in_order, is_drastic
from volleysim.analysis.fixes.dials import Dial, Move
from volleysim.analysis.fixes.forecast import Forecast
from volleysim.analysis.goals import Goal
from volleysim.analysis.metric_set import MetricSet

#: Variants are measured this many at a time. It is fixed, so that the answer does not depend on the executor.
_BATCH = 4
#: Shares of the budget: for the first look at the dials, for any one variant, and kept back to look into a conflict.
_PROBING, _DEAREST, _RESERVE = 0.35, 0.2, 0.15
#: A rule of the match is tried before any card if its price is no more than this.
_CHEAP = 2
#: How many sets of each size are extended by another move, and how many variants a forecast is fitted to.
_BEAM, _FITTED = 24, 400
#: A forecast miss that is worth measuring even when there are answers enough. 0.02 is one point of a chance.
_NEAR = 0.012
#: When choosing what to measure, the miss that one more change is worth, and one more variant's price.
_CHANGE, _PRICE = 0.006, 0.001
#: Every single change has a burden below this, and every pair has more.
_ONE_CHANGE = 1.5
#: How many more changes than the best answer's it is worth looking for another with.
_RUNNERS_UP = 2.5
#: Rounds with no progress that end a search: once it has an answer, and before.
_PATIENCE, _LONG_PATIENCE = 4, 10


class FixSearch:
    def __init__(self, candidates: Candidates, dials: Sequence[Dial], budget: int, most_changes: int) -> None:
        self._candidates, self._dials, self._budget, self._most_changes = candidates, dials, budget, most_changes
        self._unprobed: list[Move] = []
        self._brief: Mapping[str, Goal] = {}
        #: The metrics that every variant is measured for. The others wait until it meets these.
        self._eager: list[str] = []

    def run(self, goals: Mapping[str, Goal], count: int, in_full: MetricSet) -> None:
        """Search until the starting rules and the shortlist have been measured `in_full`, on fresh dice."""
        candidates, self._brief, confirmed = self._candidates, goals, set[Candidate]()
        self._look(goals, count)
        while not confirmed.issuperset(finalists := [candidates.base, *self.shortlist(goals, count)]):
            answers = self.answers(goals)
            for entry in finalists:
                if entry not in confirmed:
                    candidates.confirm(entry, in_full)
                    candidates.note_harms(entry, goals)
                    confirmed.add(entry)
            if any(entry.failed or entry.missed(goals) for entry in answers):
                self._look(goals, count)

    def _look(self, goals: Mapping[str, Goal], count: int) -> None:
        """Look for `count` different answers, or go on looking. If there is none, find out which goals conflict."""
        candidates = self._candidates
        if not candidates.base.missed(goals):
            return
        if not self._eager:
            self._eager = [name for name in goals if name in candidates.base.missed(goals)]
            self._first_look(goals, count)
        self._pursue(goals, count, (1 - _RESERVE) * self._budget)
        if len(self.answers(goals)) >= count:
            return
        examined = {tuple(goals)}
        while suspects := [names for names in self.conflicts(goals) if names not in examined]:
            examined.add(suspects[0])
            share = (self._budget - candidates.spent) / len(suspects)
            self._pursue({name: goals[name] for name in suspects[0]}, 1, candidates.spent + share)
        self._pursue(goals, count, self._budget)
        self.finish_nearest(goals, count)

    def finish_nearest(self, goals: Mapping[str, Goal], count: int) -> None:
        """Where there is no answer, measure every goal for the variants that came nearest."""
        if not self.answers(goals):
            while lacking := [entry for entry in self._by_miss(goals)[:count] if goals.keys() - entry.metrics.keys()]:
                self._candidates.measure(lacking, goals)

    def shortlist(self, goals: Mapping[str, Goal], count: int) -> list[Candidate]:
        return (self.answers(goals) or self._nearest(goals))[:count]

    def answers(self, goals: Mapping[str, Goal]) -> list[Candidate]:
        """Those that meet the goals, best first, without any that only adds to a better one or changes the same."""
        meeting = [entry for entry in self._complete(goals) if not entry.missed(goals)]
        different: list[Candidate] = []
        for entry in sorted(meeting, key=lambda entry: entry.burden(goals)):
            if not any(_families(better.moves) <= _families(entry.moves) for better in different):
                different.append(entry)
        return different

    def _nearest(self, goals: Mapping[str, Goal]) -> list[Candidate]:
        """For each set of goals that was missed, the variant that came nearest."""
        complete, nearest = self._complete(goals), dict[frozenset[str], Candidate]()
        for entry in self._by_miss(goals):
            if entry in complete and not any(missed <= entry.missed(goals) for missed in nearest):
                nearest[entry.missed(goals)] = entry
        return list(nearest.values())

    def conflicts(self, goals: Mapping[str, Goal]) -> list[tuple[str, ...]]:
        """The smallest sets of goals that no variant met together."""
        met = {frozenset(entry.metrics.keys() - entry.missed(goals)) for entry in self._candidates.played}
        found: list[tuple[str, ...]] = []
        for size in range(1, len(goals) + 1):
            for names in combinations(goals, size):
                if not any(each.issuperset(names) for each in met) and not any({*names} >= {*each} for each in found):
                    found.append(names)
        return found

    @property
    def untried(self) -> list[str]:
        """The dials that no variant has moved."""
        tried = {move.path for moves in (*self._candidates.invalid, *self._candidates.entries) for move in moves}
        return [dial.path for dial in self._dials if dial.path not in tried]

    def _complete(self, goals: Mapping[str, Goal]) -> list[Candidate]:
        return [entry for entry in self._candidates.played if goals.keys() <= entry.metrics.keys()]

    def _by_miss(self, goals: Mapping[str, Goal]) -> list[Candidate]:
        return sorted(
            self._candidates.played, key=lambda entry: entry.miss(goals) + _CHANGE / 3 * burden_of(entry.moves)
        )

    def _first_look(self, goals: Mapping[str, Goal], count: int) -> None:
        """Move each dial by itself. Most cards are left alone if single changes to the other rules are enough."""
        waits, afterthoughts = self._probe_waits()
        probes = sorted((move for move in waits if move not in afterthoughts), key=waits.__getitem__)
        self._unprobed = [move for move in probes if not move.on_card]
        until = max(_PROBING * self._budget, 1)
        if len(self._unprobed) < len(probes):
            self._unprobed = [move for move in self._unprobed if self._candidates.price(frozenset([move])) <= _CHEAP]
        else:
            until = max(2 * _PROBING * self._budget, 1)  # With no cards, even the slow rules get their turn.
        while self._probe(goals, until):
            pass
        self._unprobed = probes
        while len(answers := self.answers(goals)) < count:
            singles = self._affordable(self._proposals(goals, answers, _ONE_CHANGE), until)
            self._measure(singles, goals)
            if not singles and not self._probe(goals, until):
                break
        self._unprobed = sorted(waits, key=waits.__getitem__)

    def _probe_waits(self) -> tuple[dict[Move, float], set[Move]]:
        """The moves to try by themselves, with how long each can wait, and those of them to try only when stuck."""
        waits, afterthoughts = {}, set[Move]()
        for dial in sorted(self._dials, key=lambda dial: dial.obscurity)[: 2 * self._budget]:
            is_later = dial.recasts
            for move in dial.probes:
                price = self._candidates.price(frozenset([move]))
                waits[move] = dial.obscurity * max(price, 1) * (4 if dial.recasts else 1)
                afterthoughts |= {move} if is_later else set()
                is_later |= bool(price) and move.steps is not None  # One step of a number tells of the other way too.
        return waits, afterthoughts

    def _probe(self, goals: Mapping[str, Goal], until: float) -> bool:
        """Try a few more moves by themselves. False if none is left that the budget allows."""
        batch = self._affordable((frozenset([move]) for move in self._unprobed), until)
        self._measure(batch, goals)
        # A rule of the whole match may well change its length, which the forecasts should know.
        broad = [
            entry for entry in self._candidates.played if entry.moves in batch and in_order(entry.moves)[0].crowd == 1
        ]
        self._candidates.measure(broad, ["mean_length"])
        return bool(batch)

    def _affordable(self, wanted: Iterable[Moves], until: float) -> list[Moves]:
        candidates, batch, total = self._candidates, list[Moves](), 0.0
        for moves in wanted:
            if total >= _BATCH or candidates.spent + total + 1 > until:
                break
            is_new = moves not in candidates.entries and moves not in candidates.invalid
            if is_new and candidates.price(moves) <= min(
                until - candidates.spent - total, max(_DEAREST * self._budget, 2)
            ):
                batch.append(moves)
                total += candidates.price(moves)
        return batch

    def _measure(self, batch: Sequence[Moves], goals: Mapping[str, Goal]) -> None:
        self._candidates.add(batch, self._eager)
        self._finish_hopefuls(goals)

    def _finish_hopefuls(self, goals: Mapping[str, Goal]) -> None:
        """Measure the rest of the goals for each variant that has missed none so far, and might be a new answer."""
        hopefuls = [entry for entry in self._candidates.played if not entry.missed(goals)]
        for entry in sorted(hopefuls, key=lambda entry: burden_of(entry.moves)):
            others = [answer for answer in self.answers(goals) if answer is not entry]
            if not _is_covered(entry.moves, others, goals):
                for name in goals:
                    if not entry.failed and not entry.missed(goals):
                        self._candidates.measure([entry], [name])
                if goals is self._brief and entry.metrics and not entry.missed(goals):
                    self._candidates.note_harms(entry, goals)

    def _pursue(self, goals: Mapping[str, Goal], count: int, until: float) -> None:
        self._finish_hopefuls(goals)
        best, stale = self._standing(goals, count), 0
        while self._candidates.spent + 1 <= until:
            answers = self.answers(goals)
            enough = len(answers) >= count
            bar = answers[count - 1].burden(goals) if enough else np.inf
            if answers:
                bar = min(bar, answers[0].burden(goals) + _RUNNERS_UP)
            hopeless = stale >= (_PATIENCE if answers else _LONG_PATIENCE)
            batch = [] if hopeless else self._affordable(self._proposals(goals, answers, bar), until)
            self._measure(batch, goals)
            if (now := self._standing(goals, count)) < best:
                best, stale = now, 0
            elif answers and not batch and (enough or hopeless):
                return
            else:
                stale += 1
                # What is known leads nowhere, so look at more dials.
                if not enough and (stale % 2 == 0 or not batch) and not self._probe(goals, until) and not batch:
                    return

    def _standing(self, goals: Mapping[str, Goal], count: int) -> tuple[float, ...]:
        """Smaller is better: the answers that are lacking, their burden apart from size, and the nearest miss."""
        answers = self.answers(goals)[:count]
        miss = min(entry.miss(goals) for entry in self._candidates.played)
        return count - len(answers), sum(int(2 * entry.burden(goals)) for entry in answers), round(miss, 3)

    def _proposals(self, goals: Mapping[str, Goal], answers: Sequence[Candidate], bar: float) -> Iterator[Moves]:
        """Sets of moves that might be better answers than those of burden `bar`, the likeliest first, and unlike."""
        scores = {}
        for moves, (miss, burden) in self._forecasts(goals, answers, bar).items():
            if miss <= _NEAR * (1 + 2 * (bar - burden)):  # A longer shot is worth it if it would save a change.
                price = max(self._candidates.price(frozenset([move])) for move in moves)
                scores[moves] = round(miss + _CHANGE * burden + _PRICE * price, 9)
        offered = set()
        for moves in sorted(scores, key=scores.__getitem__):
            if self._candidates.rules(moves) is None:
                self._candidates.invalid.add(moves)
            elif (families := _families(moves)) not in offered:
                offered.add(families)
                yield moves

    def _forecasts(
        self, goals: Mapping[str, Goal], answers: Sequence[Candidate], bar: float
    ) -> dict[Moves, tuple[float, float]]:
        """The miss and the burden to expect of some new sets of moves.

        It is a beam search, one more move at a time, which also starts from parts of the nearest variants so far.
        """
        candidates, moves = self._candidates, self._trusted_moves()
        if not moves:
            return {}
        places, nearest = {move: at for at, move in enumerate(moves)}, self._by_miss(goals)
        singles = [entry for entry in candidates.entries.values() if entry.metrics and len(entry.moves) <= 1]
        fitted = [*dict.fromkeys([*singles, *nearest[:_FITTED]])]
        forecast = Forecast(fitted, goals, moves)
        dials = np.unique([move.path for move in moves], return_inverse=True)[1]
        known = [[places[move] for move in in_order(entry.moves) if move in places] for entry in nearest[:6]]
        found, beam = dict[Moves, tuple[float, float]](), list[tuple[int, ...]]([()])
        for size in range(1, int(min(self._most_changes, bar)) + 1):
            parents = np.array([*beam, *(part for each in known for part in combinations(each, size - 1))], np.intp)
            rows, added = np.nonzero((dials[parents][:, :, None] != dials).all(axis=1))
            sets = np.unique(np.sort(np.column_stack([parents[rows], added]), axis=1), axis=0)
            (misses, stretches), beam, kinds = forecast.of(sets), [], dict[frozenset[str], int]()
            sizes = np.array([burden_of([move]) for move in moves])[sets].sum(axis=1)
            sizes += HARM * is_drastic(stretches, self._brief)
            for at in np.argsort((misses + _CHANGE * sizes).round(9), kind="stable"):
                chosen = frozenset(moves[place] for place in sets[at])
                if sizes[at] >= bar - 1e-9 or _is_covered(chosen, answers, goals):
                    continue
                if chosen not in candidates.entries and chosen not in candidates.invalid:
                    found[chosen] = float(misses[at]), float(sizes[at])
                # A beam full of one idea in several sizes would miss the others.
                kinds[_families(chosen)] = kinds.get(_families(chosen), 0) + 1
                if kinds[_families(chosen)] <= 2:
                    beam.append(tuple(sets[at]))
                    if len(beam) == _BEAM:
                        break
            if not beam:
                break
        return found

    def _trusted_moves(self) -> list[Move]:
        """Each choice that has been tried, and numbers up to twice as far as they have been, short of any failure.

        A card's figure goes only one step past where it has been.
        """
        reach, failed = dict[str, float](), list[Move]()
        for entry in self._candidates.entries.values():
            if entry.metrics:
                reach |= {move.path: max(reach.get(move.path, 0), move.size) for move in entry.moves}
            elif len(entry.moves) == 1:
                failed += entry.moves
        tried = {move for entry in self._candidates.entries.values() if entry.metrics for move in entry.moves}

        def is_trusted(move: Move) -> bool:
            if move.steps is None:
                return move in tried
            # A failure is no wall where a larger move the same way has been played.
            beyond = any(_is_past(move, bad) and not any(_is_past(each, bad) for each in tried) for bad in failed)
            near = move.size <= 2 * max(reach[move.path], 1) + 0.1
            if move.on_card:
                been = [0, *(each.steps or 0 for each in tried if each.path == move.path)]
                near = any(abs(move.steps - steps) <= 1 for steps in been)
            return near and not beyond and self._candidates.rules(frozenset([move])) is not None

        return [move for dial in self._dials if dial.path in reach for move in dial.moves if is_trusted(move)]


def _is_past(move: Move, other: Move) -> bool:
    return move.path == other.path and (move.steps or 0) / (other.steps or 1) >= 1


def _families(moves: Moves) -> frozenset[str]:
    return frozenset(move.family for move in moves)


def _is_covered(moves: Moves, answers: Sequence[Candidate], goals: Mapping[str, Goal]) -> bool:
    """Whether an answer at least as good changes only things that these moves change."""
    families, burden = _families(moves), burden_of(moves)
    return any(_families(each.moves) <= families and each.burden(goals) <= burden for each in answers)
