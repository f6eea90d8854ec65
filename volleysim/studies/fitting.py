"""Finding a short list of rules that costs little. Of a list, the first rule that fits decides.

A position has one slot to fill with an action, or one for each die. A set of slots is a bit mask.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import kernel
from volleysim.studies.positions import NUMBER, Condition, Features, Floats

Masks: TypeAlias = NDArray[np.uint8]

#: The most dice in a position.
MAX_SLOTS = 8
#: A search weighs about so many positions, so many bounds of a number, and so many features that are true or false.
_POSITIONS, _BOUNDS, _TRUTHS = 8000, 24, 48
#: So many conditions are tried with a further one. In picking those, harm counts less, as that one may exclude it.
_BEAM, _HARM = 10, 0.3
#: Costs are rounded to this many decimals, so that the last bits of a sum never pick a rule.
_DECIMALS = 10


class Case(NamedTuple):
    """One position at several scores."""

    features: Features
    slots: int
    #: The columns of `costs`. An outcome has a digit for each slot, which is its action.
    outcomes: Sequence[int]
    #: Axes: score, outcome.
    costs: Floats


class Rule(NamedTuple):
    #: As numbers in `RuleSearch.conditions`.
    conditions: tuple[int, ...]
    action: int


RuleList: TypeAlias = tuple[Rule, ...]


class RuleSearch:
    """For one kind of choice. Where no rule fits, the action is 0. A condition must save `price` to be worth having."""

    def __init__(self, cases: Sequence[Case], actions: range, longest: int, price: float) -> None:
        self._actions, self._longest, self._price = actions, longest, price
        width = max(case.slots for case in cases)
        features, slots, costs = _stacked(cases, width, actions.stop**width)
        self.conditions = list(_conditions(features, costs))
        ranges = [one[:2] for one in self.conditions]
        #: A range is the conditions that differ only in their bound. Where each starts, and where the last stops.
        self._starts = [*sorted(map(ranges.index, set(ranges))), len(ranges)]
        masks = [slots, *(_packed(one.holds(features)) & slots for one in self.conditions)]
        table, self._costs = _merged(np.column_stack(masks), costs)
        self._slots, self._masks = table[:, 0], np.ascontiguousarray(table[:, 1:])
        self._digits = actions.stop ** np.arange(width)
        self._bits = np.arange(1 << width)[:, None] >> np.arange(width) & 1

    def cost(self, rules: RuleList) -> float:
        costs = np.take_along_axis(self._costs, (self._chosen(rules) @ self._digits)[:, None], axis=1)
        return round(float(costs.sum()) + self._price * sum(len(rule.conditions) for rule in rules), _DECIMALS)

    def grown(self, rules: RuleList) -> RuleList:
        """With the best further rule, and then with each rule chosen again until nothing improves."""
        best, at, unchanged = self.with_one_more(rules), 0, 0
        while len(best) > 1 and unchanged < len(best):
            again = self.with_one_more(best[:at] + best[at + 1 :], best[at])
            best, unchanged = (again, 1) if self.cost(again) < self.cost(best) - self._price else (best, unchanged + 1)
            at = (at + 1) % len(best)
        return best

    def with_one_more(self, rules: RuleList, hint: Rule | None = None) -> RuleList:
        chosen, found = self._chosen(rules), []
        outcomes = (chosen @ self._digits)[:, None]
        for action in self._actions:
            movable = _packed(chosen != action) * ~np.isnan(self._costs[:, action])
            moves = ((action - chosen) * self._digits) @ self._bits.T
            after = np.take_along_axis(self._costs, outcomes + moves, axis=1)
            changes, undecided = np.nan_to_num(after - after[:, :1]), self._slots
            hinted = hint.conditions if hint and hint.action == action else ()
            for at in range(len(rules) + 1):
                change, conditions = self._best_conditions(undecided & movable, changes, hinted)
                found.append((change, -at, Rule(conditions, action)))
                undecided = undecided & ~self._fits(rules[at]) if at < len(rules) else undecided
        _, place, rule = min(found)
        return (*rules[:-place], rule, *rules[-place:])

    def _best_conditions(self, movable: Masks, changes: Floats, hint: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
        """`changes` has the axes position, and mask of the slots that take the new action."""
        everywhere = float(changes[np.arange(len(changes)), movable].sum())
        best: tuple[float, tuple[int, ...]] = round(everywhere, _DECIMALS), ()
        beam: list[tuple[int, ...]] = [()]
        if not self.conditions or changes[movable > 0].min(initial=0) == 0:
            return best
        for length in range(1, self._longest + 1):
            beam = list(dict.fromkeys([*beam, *combinations(hint, length - 1)]))
            totals = np.zeros((2, len(beam), len(self.conditions)))
            _add_changes(self._masks, np.array(beam, np.int64), movable, changes, totals)
            net, hope = np.round([totals[0] + self._price * length, totals[0] - totals[1]], _DECIMALS)
            known, last = divmod(int(net.argmin()), len(self.conditions))
            best = min(best, (float(net[known, last]), tuple(sorted((*beam[known], last)))))
            if length == self._longest or not (beam := self._most_hopeful(beam, hope)):
                break
        return best

    def _most_hopeful(self, beam: list[tuple[int, ...]], hope: Floats) -> list[tuple[int, ...]]:
        """`hope` has the axes of `beam`, and one more condition. One bound of each range is enough to go on with."""
        found: dict[frozenset[int], tuple[int, ...]] = {}
        by_range = np.minimum.reduceat(hope, self._starts[:-1], axis=1)
        for at in np.argsort(by_range, axis=None, kind="stable").tolist():
            known, which = divmod(at, by_range.shape[1])
            start, stop = self._starts[which : which + 2]
            longer = tuple(sorted((*beam[known], start + int(hope[known, start:stop].argmin()))))
            if len(ranges := frozenset(bisect(self._starts, one) for one in longer)) == len(longer):
                found.setdefault(ranges, longer)
            if len(found) == _BEAM:
                break
        return list(found.values())

    def _fits(self, rule: Rule) -> Masks:
        slots: Masks = self._slots * ~np.isnan(self._costs[:, rule.action])
        for condition in rule.conditions:
            slots &= self._masks[:, condition]
        return slots

    def _chosen(self, rules: RuleList) -> NDArray[np.int64]:
        """Axes: position, slot."""
        chosen = np.zeros((len(self._slots), len(self._digits)), np.int64)
        for rule in reversed(rules):
            chosen[self._bits[self._fits(rule)] > 0] = rule.action
        return chosen


@kernel
def _add_changes(masks: Masks, beam: NDArray[np.int64], movable: Masks, changes: Floats, totals: Floats) -> None:
    """For each of `beam` with one more condition: the change if the slots that fit move, and the harm to forgive."""
    for row in range(len(movable)):
        for known in range(len(beam)):
            slots = movable[row]
            for condition in beam[known]:
                slots &= masks[row, condition]
            if slots:
                for condition in range(masks.shape[1]):
                    change = changes[row, masks[row, condition] & slots]
                    totals[0, known, condition] += change
                    totals[1, known, condition] += (1 - _HARM) * max(change, 0.0)


def _packed(truths: NDArray[np.bool_]) -> Masks:
    return np.packbits(truths, axis=1, bitorder="little")[:, 0]


def _stacked(cases: Sequence[Case], width: int, outcomes: int) -> tuple[Features, Masks, Floats]:
    """A row for each position and score that is weighed. An outcome that is not on offer costs NaN."""
    chances = _sampled(np.concatenate([case.costs.max(axis=1) for case in cases]))
    count, start = np.count_nonzero(chances), 0
    features: dict[str, Floats] = {}
    slots, costs = np.zeros(count, np.uint8), np.full((count, outcomes), np.nan)
    for case, some in zip(cases, np.split(chances, np.cumsum([len(case.costs) for case in cases])), strict=False):
        if not len(kept := np.flatnonzero(some)):
            continue
        rows = slice(start, start := start + len(kept))
        slots[rows], costs[rows, case.outcomes] = (1 << case.slots) - 1, case.costs[kept] / some[kept, None]
        for name, value in case.features.items():
            if name not in features:
                features[name] = np.full((count, width), np.nan if NUMBER in name else 0)
            features[name][rows, : case.slots] = value[kept] if isinstance(value, np.ndarray) else value
    return {name: features[name] for name in sorted(features)}, slots, costs


def _sampled(stakes: Floats) -> Floats:
    """Of many positions, those with most at stake and an even spread of the rest. Each has its chance to be drawn."""
    stakes = stakes.round(_DECIMALS + 3)
    if np.count_nonzero(stakes) <= _POSITIONS:
        return (stakes > 0).astype(np.float64)
    chances = np.minimum(stakes * _POSITIONS / stakes.sum(), 1)
    return np.where(np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0, chances, 0)


def _conditions(features: Features, costs: Floats) -> Iterable[Condition]:
    stakes = np.fmax.reduce(costs, axis=1)
    truths = {name: stakes @ np.any(values, axis=1) for name, values in features.items() if NUMBER not in name}
    commonest = sorted(truths, key=lambda name: -round(truths[name], _DECIMALS))[:_TRUTHS]
    for name in sorted([*commonest, *features.keys() - truths.keys()], key=lambda name: (len(name), name)):
        values = np.asarray(features[name])
        rows, slots = np.nonzero(~np.isnan(values))
        distinct, which = np.unique(values[rows, slots], return_inverse=True)
        bounds = np.arange(len(distinct) - 1)
        if len(bounds) > _BOUNDS:
            # An even spread, and wherever an action turns for the better or the worse.
            shares = np.cumsum(np.bincount(which, stakes[rows]))
            even = np.searchsorted(shares, shares[-1] * np.linspace(0.01, 0.99, _BOUNDS))
            changes = np.nan_to_num(costs[rows] - costs[rows, :1]).T
            sums = np.cumsum([np.bincount(which, change) for change in changes], axis=1).round(_DECIMALS)
            bounds = np.intersect1d(bounds, [*even, *sums.argmin(axis=1), *sums.argmax(axis=1)])
        for above, bound in product((True, False), distinct[bounds].tolist()):
            yield Condition(name, above, bound, sole=not above and bound == 1 and name.endswith("to win"))


def _merged(masks: Masks, costs: Floats) -> tuple[Masks, Floats]:
    """Positions that no rule tells apart are weighed together."""
    keys = np.column_stack([masks, np.packbits(np.isnan(costs), axis=1)])
    _, firsts, which = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return masks[firsts], np.column_stack([np.bincount(which, column) for column in costs.T])
