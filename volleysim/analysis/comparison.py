"""`compare`: two sets of rules side by side."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Unpack

import numpy as np
from numpy.typing import NDArray

from volleysim.analysis.balancing import Balance
from volleysim.analysis.findings import Finding, Row
from volleysim.analysis.goals import Pace
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, MoreMetrics, Source, usual_metrics
from volleysim.analysis.metrics import ALL_METRICS, METRICS, NO_FIGURE, rescaled
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.trials import COLUMNS, Reading, Readings
from volleysim.core.claims import beyond_noise, p_value
from volleysim.core.errors import InputError
from volleysim.core.estimates import Z95, Estimate, jackknife
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import PolicyLike
from volleysim.core.tally import BATCHES, MATCHES, aligned
from volleysim.edits.changes import differences, from_published, told
from volleysim.edits.paths import parts_of
from volleysim.running.fingerprint import rules_of

if TYPE_CHECKING:
    import pandas as pd

#: Exact figures this close differ only by rounding.
_ROUNDING = 1e-10
_CHANCES = ("win_rate", "comeback", "close_finish", "blowout")


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Finding):
    """What a change of rules does to each metric. `game` is the rules before."""

    kind: ClassVar[str] = "comparison"
    _also_saved = ("within_noise",)

    before: Balance
    after: Balance
    #: By metric: after less before.
    differences: dict[str, Estimate]

    @classmethod
    def of(cls, before: Balance, after: Balance) -> Comparison:
        """From two balances in hand. Where both are simulated, `compare` gives narrower intervals."""
        old, new = dict(before.metrics), dict(after.metrics)
        if "draws" in old | new:  # The side that lacks it always has a winner.
            for side in old, new:
                side.setdefault("draws", Estimate.exactly(0))
        before, after = replace(before, metrics=old), replace(after, metrics=new)
        gaps = {name: _unpaired(old[name], new[name]) for name in new}
        rougher = before if after.matches is None else after
        basis = {name: getattr(rougher, name) for name in ("reason", "matches", "seed", "notice", "unsure_pace")}
        method = after.method if before.method == after.method else "mixed"
        return cls(game=before.game, before=before, after=after, differences=gaps, method=method, **basis)

    @property
    def policy(self) -> str:
        return self.before.policy

    @property
    def changes(self) -> dict[str, tuple[object, object]]:
        """Each field that differs, or entry such as "deck.ouch", with its value before and after, or None if absent."""
        changes: dict[str, tuple[object, object]] = {}
        was, now = parts_of(self.game), parts_of(self.after.game)
        for name in was | now:
            old, new = was.get(name), now.get(name)
            if isinstance(old, Mapping) and isinstance(new, Mapping):
                changes |= {f"{name}.{key}": (old.get(key), new.get(key)) for key in {**old, **new}}
            else:
                changes[name] = old, new
        return {name: (old, new) for name, (old, new) in changes.items() if old != new}

    @property
    def within_noise(self) -> dict[str, bool]:
        """By metric, whether the difference could be chance alone, among this many. An exact difference never is."""
        return within_noise(self.differences, self.samples)

    @property
    def sentences(self) -> dict[str, str]:
        """What happens to each metric, in plain words."""
        return {name: self._sentence(name) for name in self.differences}

    @property
    def headline(self) -> str:
        changed = told(differences(self.game, self.after.game))
        noise = self.within_noise
        moved = [gap.value != 0 and not noise[name] for name, gap in self.differences.items() if gap is not NO_FIGURE]
        beyond = "" if self.method == "exact" else " beyond the noise"
        effect = f"moves {sum(moved)} of {len(moved)} metrics{beyond}, with {self.policy} on both sides."
        return f"{changed}. That {effect}" if changed else f"no change of rules {effect}"

    @property
    def note(self) -> str:
        if self.game.score_unit == self.after.game.score_unit:
            return super().note
        drama = "Lead changes, comebacks, close finishes and blowouts"
        return f"{super().note} {drama} do not compare: a best-of counts them in sets."

    @property
    def caveats(self) -> tuple[str, ...]:
        baseline = told(from_published(self.game))
        parts = [
            f"Before is the published rules, except: {baseline}." if baseline else "Before is the published rules."
        ]
        if any(self.within_noise[name] and not gap.low <= 0 <= gap.high for name, gap in self.differences.items()):
            parts.append("Among this many metrics, an interval that only just misses zero is still within the noise.")
        return *parts, *super().caveats

    @property
    def caveat(self) -> str:
        sides = {"Before": self.before.caveat, "After": self.after.caveat}
        if self.before.caveat == self.after.caveat:
            return self.before.caveat
        return " ".join(f"{side} only: {caveat}" for side, caveat in sides.items() if caveat)

    def to_frame(self) -> pd.DataFrame:
        """By metric: `before`, `after`, the `difference` with its `low` and `high`, and `within_noise`.

        The intervals of the two sides follow, as `before_low` and so on.
        """
        import pandas as pd

        noise, rows = self.within_noise, []
        for name, gap in self.differences.items():
            before, after = self.before.metrics[name], self.after.metrics[name]
            rows.append(
                (before.value, after.value, *astuple(gap), noise[name], before.low, before.high, after.low, after.high)
            )
        columns = ["before", "after", "difference", "low", "high", "within_noise"]
        columns += ["before_low", "before_high", "after_low", "after_high"]
        return pd.DataFrame(rows, index=pd.Index(list(self.differences), name="metric"), columns=columns)

    def _shown(self, name: str) -> tuple[str, str, str]:
        gap, metric = self.differences[name], ALL_METRICS[name]
        before, after = (metric.bare(side.metrics[name], metric.finer_for(gap)) for side in (self.before, self.after))
        return before, after, metric.format(gap, signed=True, finer=metric.finer_for(gap))

    def _sentence(self, name: str) -> str:
        label, gap, (before, after, shown) = ALL_METRICS[name].label, self.differences[name], self._shown(name)
        if gap is NO_FIGURE:
            return f"{label}: {before} before, and {after} after."
        if self.within_noise[name]:
            return f"{label}: {before} before and {after} after. The difference, {shown}, is within the noise."
        if gap.value == 0:
            return f"{label}: unchanged at {before}."
        return f"{label}: {'up' if gap.value > 0 else 'down'} from {before} to {after}, a change of {shown}."

    @property
    def columns(self) -> Row:
        return "metric", "before", "after", "difference", ""

    @property
    def rows(self) -> list[Row]:
        noise = self.within_noise
        return [(name, *self._shown(name), "within the noise" if noise[name] else "") for name in noise]


@takes_run_options
def compare(
    before: Game,
    after: Game,
    policy: PolicyLike = None,
    *,
    metrics: MoreMetrics = None,
    seconds_per_round: Pace = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Measure every metric of `balance` under two sets of rules, on the same dice, and give each difference.

    `metrics` and `seconds_per_round` add more metrics, as in `balance`.
    """
    measurer = Measurer(before, options)
    one, other = before._rules_class(), checked_game(after)._rules_class()
    if not (before.name == after.name or issubclass(one, other) or issubclass(other, one)):
        raise InputError(
            f"compare takes two sets of rules for one game, not {before.title} and {after.title}. Use balance on each."
        )
    player = measurer.player(policy, after)
    metric_set = MetricSet.of([before, after], player, usual_metrics(before, after), metrics, seconds_per_round)
    trials, aspects = 2 * len(metric_set.trials(before)), {"changed rules": rules_of(after)}
    with measurer.session("compare", [player], trials, metric_set.settings(METRICS), [after], **aspects):
        old, new = measurer.measure([metric_set.trials(before), metric_set.trials(after)], paired=True)
    first = Balance.of(before, metric_set, old, measurer.seed)
    second = Balance.of(after, metric_set, new, measurer.seed)
    basis = metric_set.basis([*old.values(), *new.values()], measurer.seed)
    return Comparison(game=before, before=first, after=second, differences=gaps_between(metric_set, old, new), **basis)


def gaps_between(metric_set: MetricSet, before: Readings, after: Readings) -> dict[str, Estimate]:
    """By metric that both have: after less before."""
    return {
        name: metric_set.with_doubt(name, _difference(before[source.role], after[source.role], source))
        for name, source in metric_set.sources.items()
        if source.role in before and source.role in after
    }


def within_noise(gaps: Mapping[str, Estimate], samples: int | None) -> dict[str, bool]:
    """Where no metric really moves, there is a chance of 5% at most that any is said to be beyond the noise."""
    # Minutes move if the length does, however doubtful the pace is.
    claims = {name: "mean_length" if name == "minutes" and "mean_length" in gaps else name for name in gaps}
    doubts = {
        name: p_value(gaps[name], samples or BATCHES) for name in claims.values() if gaps[name].low < gaps[name].high
    }
    noise = doubts.keys() - beyond_noise(doubts)
    return {name: claim in noise for name, claim in claims.items()}


def _unpaired(old: Estimate, new: Estimate) -> Estimate:
    """Right when a side is exact. Otherwise it errs on the wide side, however the runs are correlated."""
    if old is NO_FIGURE or new is NO_FIGURE:
        return NO_FIGURE
    gap = new.value - old.value
    if old.low == old.high and new.low == new.high:
        return Estimate.exactly(gap if abs(gap) > _ROUNDING else 0)
    return Estimate(gap, new.low - old.high, new.high - old.low)


def _difference(before: Reading, after: Reading, source: Source) -> Estimate:
    """After less before, with an interval that allows for the dice that the two runs share."""
    _, figure, offset, scale = source
    old, new = before.figures[figure], after.figures[figure]
    gap = new.value - old.value
    alike = figure in COLUMNS and before.matches == after.matches and not math.isnan(gap)
    if before.batches is None or after.batches is None or not alike:
        return _unpaired(rescaled(old, offset, scale), rescaled(new, offset, scale))

    def change(totals: NDArray[np.float64]) -> NDArray[np.float64]:
        means = totals[..., COLUMNS[figure]] / totals[..., MATCHES]
        return np.asarray(means[:, 1] - means[:, 0])

    paired = jackknife(np.stack(aligned([before.batches, after.batches]), axis=1), change)
    # Runs that never differed show no spread, but only prove that differences are rare. This is Wilson's term for it.
    reach = math.hypot(paired.high - paired.value, Z95**2 / before.batches[:, MATCHES].sum())
    # A few matches can make that reach absurd. A chance moves by 1 at most, and any mean by what its two sides allow.
    least, most = (-1, 1) if figure in _CHANCES else (-max(old.high, -gap), max(new.high, gap))
    return rescaled(Estimate(gap, max(gap - reach, least), min(gap + reach, most)), 0, scale)
