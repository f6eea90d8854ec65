"""What `suggest` returns."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, ClassVar

from volleysim.analysis.checking import DEFAULT_BRIEF, WORDS, guard_note, judged
from volleysim.analysis.comparison import within_noise
from volleysim.analysis.findings import Finding, Row
from volleysim.analysis.goals import KEPT, Goal, all_met, verdicts
from volleysim.analysis.metrics import ALL_METRICS, quoted
from volleysim.analysis.trials import DRAMA
from volleysim.core.checks import titled
from volleysim.core.estimates import Estimate, counted
from volleysim.core.game import Game
from volleysim.core.saved import Data
from volleysim.edits.paths import SETS
from volleysim.edits.words import listed
from volleysim.engines import engine_of

if TYPE_CHECKING:
    import pandas as pd

#: A side effect is told if it moves a chance by this much, or any other metric by this share.
_CHANCE_EFFECT, _SHARE_EFFECT = 0.01, 0.05
_NAMED_DIALS = 5
#: The metrics that a best-of counts in sets, so that a change of `sets` would seem to move them.
IN_POINTS = {*DRAMA, "margin"}


@dataclass(frozen=True, kw_only=True)
class Answer:
    """One way to change the rules. `volleysim.save_rules(answer.game, path)` writes it as a rules file."""

    game: Game
    #: By path, the new value: `replace(**changes)` makes `game`.
    changes: Data
    #: The changes as a rulebook would put them.
    words: str
    #: As in a verdict.
    met: bool | None
    metrics: dict[str, Estimate]
    #: By metric: this answer less the present rules.
    differences: dict[str, Estimate]
    #: The cards that it makes useless.
    idle_cards: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Suggestions(Finding):
    """The smallest changes to `game` that were found to meet some goals, or else those that came nearest."""

    kind: ClassVar[str] = "suggestions"
    _also_saved = ("met",)

    #: The name of the policy on both sides.
    policy: str
    goals: dict[str, Goal]
    #: Whether the goals are the default brief.
    default: bool
    #: The metrics of the present rules.
    now: dict[str, Estimate]
    #: Best first. There is at least one, which changes nothing if no change is needed, or none helps.
    answers: tuple[Answer, ...]
    #: The smallest sets of goals that no variant met together.
    conflicts: tuple[tuple[str, ...], ...]
    #: How many variants were measured, and how many were invalid, endless or too large.
    tried: int
    skipped: int
    #: The paths that might have been changed and never were.
    untried: tuple[str, ...]
    #: The figures that were left alone because they are the same on every card, as paths for `within`.
    shared: tuple[str, ...] = ()
    #: Whether it was interrupted, so that the answers are the best so far, with the figures of the search.
    stopped: bool
    #: The seed on which simulated answers were measured again.
    fresh_seed: int | None

    @property
    def best(self) -> Game:
        return self.answers[0].game

    @property
    def met(self) -> bool | None:
        """Whether the best answer meets the goals."""
        return self.answers[0].met

    @property
    def met_now(self) -> bool | None:
        """Whether the present rules do."""
        return all_met(self.goals, self.now, self.guards)

    @property
    def guards(self) -> tuple[str, ...]:
        """The goals whose limits were taken from the present rules. They only guard a change."""
        return tuple(name for name in self.goals if self.default and name in KEPT)

    @property
    def headline(self) -> str:
        best, opening = self.answers[0], f"with {self.policy} on both sides"
        if best.met is False:
            return f"{opening}, {self._failure}"
        if best.changes:
            what, goals = counted(len(best.changes), "changes"), "every goal"
        elif names := [quoted(name) for name in verdicts(self.goals, self.now, self.guards)]:
            what, goals = "the rules", f"the brief for {listed(names)}" if self.guards else "every goal"
        else:
            return f"{opening}, no goal applies to these rules."
        if best.met is None:
            return f"{opening}, {what} may meet {goals}, but it is too close to call."
        meet = {0: "already meet", 1: "meets"}.get(len(best.changes), "meet")
        return f"{opening}, {what} {meet} {goals}."

    @property
    def _failure(self) -> str:
        if not self.tried:
            return "the search was stopped before it tried a change." if self.stopped else "no change could be tried."
        tried = "no change that was tried so far" if self.stopped else "no change that was tried"
        if not self.answers[0].changes:
            return f"{tried} comes nearer to the goals than the present rules."
        nearest = f"These {len(self.answers)} came" if self.answers[1:] else "This came"
        return f"{tried} meets every goal. {nearest} nearest."

    def outcome(self, answer: Answer) -> str:
        """What an answer does for each goal."""
        parts = []
        for name, goal in self.goals.items():
            figure, verdict = judged(goal, answer.metrics[name], name in self.guards and not answer.changes)
            was = f"from {ALL_METRICS[name].bare(self.now[name])} to" if answer.changes and figure else ""
            parts.append(" ".join(filter(None, [name, was, figure, "" if verdict == WORDS[True] else f"({verdict})"])))
        return ", ".join(parts)

    def side_effects(self, answer: Answer, form: str = "“{label}” from {before} to {after}") -> str:
        """The other metrics that an answer clearly moves, and any card that it makes useless. It may be nothing.

        Each metric is told in this `form`, which may also use its `{name}`.
        """
        parts = [f"{titled(card)} becomes useless" for card in answer.idle_cards]
        noise = within_noise(answer.differences, self.samples)
        for name, gap in answer.differences.items():
            metric, now = ALL_METRICS[name], self.now[name]
            least = _CHANCE_EFFECT if metric.percent else _SHARE_EFFECT * now.value
            alike = SETS not in answer.changes or name not in IN_POINTS
            if alike and name not in self.goals and not noise[name] and abs(gap.value) > least:
                before, after = metric.bare(now), metric.format(answer.metrics[name])
                parts.append(form.format(name=name, label=metric.label.lower(), before=before, after=after))
        return ", ".join(parts)

    @property
    def rows(self) -> list[Row]:
        rows: list[Row] = [("Brief", ", ".join(f"{name} {goal}" for name, goal in self.goals.items()))]
        for rank, answer in enumerate(self.answers, 1):
            rows += [(f"{rank}.", f"{answer.words}."), ("", f"Goals: {self.outcome(answer)}.")]
            if effects := self.side_effects(answer):
                rows.append(("", f"Side effects: {effects}."))
        return rows

    @property
    def conflict(self) -> str:
        """Which goals could not be met, in a sentence or two, or nothing."""
        alone = [f"{quoted(names[0])} of {self.goals[names[0]]}" for names in self.conflicts if len(names) == 1]
        parts = [f"No variant reached {listed(alone, 'or')}."] if alone else []
        for names in self.conflicts:
            if len(names) > 1:
                fewer = "either can be met, but no variant met both" if len(names) == 2 else "no variant met them all"
                parts.append(f"The goals for {listed([quoted(name) for name in names])} conflict: {fewer}.")
        return " ".join(parts)

    @property
    def note(self) -> str:
        parts = []
        if self.stopped:
            parts.append("The search was stopped, so these are the best so far, with the figures of the search.")
        if self.tried or self.skipped:
            skipped = f", and skipped {self.skipped:,} that cannot be played" if self.skipped else ""
            parts.append(f"It measured {counted(self.tried, 'variants')}{skipped}.")
        if self.untried and (self.tried or self.met is False):
            few = len(self.untried) <= _NAMED_DIALS
            parts.append(f"It did not get to {listed(self.untried) if few else counted(len(self.untried), 'values')}.")
        parts.append(super().note)
        if self.fresh_seed is not None:
            parts.append(f"The answers were measured again on fresh dice (seed {self.fresh_seed}).")
        return " ".join(parts)

    @property
    def caveats(self) -> tuple[str, ...]:
        parts = [self.conflict, DEFAULT_BRIEF if self.default else ""]
        if self.shared and self.met is False:
            few = self.shared[:_NAMED_DIALS]
            parts.append(f"The cards are all alike in {listed(few)}. To let it change those, give bounds with within.")
        if not self.answers[0].changes:
            parts.append(guard_note(self.guards))
        elif not self.policy.startswith(strong := engine_of(self.game).usual_policy()):
            parts.append(
                f"A change may only suit the habits of {self.policy}. Check it with {strong} on both sides too."
            )
        return *filter(None, parts), *super().caveats

    def to_frame(self) -> pd.DataFrame:
        """By `rank` from 1: the `change` in words, the number of `changes`, the `verdict`, each metric with its
        interval (`first_seat_low` and so on), and the `idle_cards`."""
        import pandas as pd

        rows = []
        for answer in self.answers:
            row = {"change": answer.words, "changes": len(answer.changes), "verdict": WORDS[answer.met]}
            for name, figure in answer.metrics.items():
                row |= zip((name, f"{name}_low", f"{name}_high"), astuple(figure), strict=True)
            rows.append(row | {"idle_cards": ", ".join(answer.idle_cards)})
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank"))
