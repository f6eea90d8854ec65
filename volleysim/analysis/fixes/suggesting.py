"""`suggest`: the smallest changes that make a game meet some goals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Unpack

from volleysim.analysis.checking import metrics_for
from volleysim.analysis.comparison import gaps_between
from volleysim.analysis.fixes.answers import IN_POINTS, Answer, Suggestions
from volleysim.analysis.fixes.candidates import Candidate, Candidates, in_order
from volleysim.analysis.fixes.dials import dials_of
from volleysim.analysis.fixes.search import Search
from volleysim.analysis.goals import Goal, Goals, all_met, default_brief, read_brief
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, Pace, count_of_picks
from volleysim.analysis.metrics import METRICS
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.trials import Readings
from volleysim.analysis.variants import plain
from volleysim.core.checks import whole
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import Progress
from volleysim.edits.changes import differences, told
from volleysim.edits.paths import SETS, has_sets
from volleysim.engines import resolve

MAX_BUDGET, MAX_CHANGES, MAX_ANSWERS = 2000, 10, 20
ANSWERS = 3
_RANKS = {True: 0, None: 1, False: 2}


@takes_run_options
def suggest(
    game: Game,
    goals: Goals | None = None,
    policy: PolicyLike = None,
    *,
    only: Iterable[str] | str | None = None,
    keep: Iterable[str] | str = (),
    max_changes: int = 5,
    answers: int = ANSWERS,
    budget: int = 160,
    seconds_per_round: Pace = None,
    on_progress: Callable[[float, str], object] | None = None,
    **options: Unpack[RunOptions],
) -> Suggestions:
    """Find the fewest and smallest changes under which the rules meet `goals`. `.best` is the best answer's rules.

    If it is interrupted, it returns the best so far, with `.stopped` set.

    Args:
        game: The rules to start from.
        goals: As for `check`. None is the default brief.
        policy: Who plays both sides.
        only: The fields, cards or dotted paths that it may change. None is every number and choice in the rules.
        keep: Those that it must leave alone.
        max_changes: The most changes in an answer.
        answers: How many different answers to look for.
        budget: The most variants to measure. One that is slower to solve than `game` counts for that much more.
        seconds_per_round: How long a volley, rally or point takes at the table, for `minutes`.
        on_progress: Is given the share of the budget that is spent, and the best answer so far in words or "".
            To stop the search, it can raise KeyboardInterrupt.
    """
    measurer, player = Measurer(game, options), resolve(game, policy)
    brief, pace = read_brief(goals, seconds_per_round)
    budget, count = whole("budget", budget, 1, MAX_BUDGET), whole("answers", answers, 1, MAX_ANSWERS)
    most_changes, dials = whole("max_changes", max_changes, 1, MAX_CHANGES), dials_of(game, only, keep)
    if not brief or brief.keys() & IN_POINTS:
        dials = [dial for dial in dials if dial.path != SETS or not has_sets(game)]
    metric_set = MetricSet(player, [*metrics_for(game, player, brief, pace).sources, "mean_length"], pace)
    bar = Progress(options.get("progress"), budget, "suggest", "variants")

    def spend(price: float) -> None:
        bar.advance(int(candidates.spent) - int(candidates.spent - price))
        if on_progress:
            on_progress(
                candidates.spent / budget, next((_words(game, best.game) for best in search.answers(brief)), "")
            )

    with measurer.session("suggest", [player], None, metric_set.settings(())), bar:
        candidates = Candidates(game, measurer, metric_set, spend)
        search = Search(candidates, dials, budget, most_changes)
        candidates.measure([candidates.base], metric_set.sources)
        brief = brief or default_brief(candidates.base.metrics, count_of_picks(game))
        shown = [*brief, *METRICS, *["viable_picks"] * (count_of_picks(game) > 1), *["minutes"] * bool(pace)]
        # A policy that learns can be lucky in its training too.
        judge = player.retrained(measurer.fresh_seed) if hasattr(player, "retrained") else player
        try:
            _search(measurer, every := MetricSet(judge, shown, pace), candidates, search, brief, count)
            stopped = False
        except KeyboardInterrupt:
            stopped, every = True, metric_set
    now, finalists = candidates.base.readings, search.shortlist(brief, count)
    found = sorted((_answer(game, entry, every, now, brief) for entry in finalists), key=lambda each: _RANKS[each.met])
    basis = every.basis(
        [each for entry in (candidates.base, *finalists) for each in entry.readings.values()], measurer.seed
    )
    variants = [entry for entry in candidates.entries.values() if entry.moves]
    failed = sum(entry.failed for entry in variants)
    return Suggestions(
        game=game,
        policy=player.name,
        goals=brief,
        default=goals is None,
        now=every.read(now),
        answers=tuple(found),
        conflicts=() if stopped or found[0].met is not False else tuple(search.conflicts(brief)),
        tried=len(variants) - failed,
        skipped=len(candidates.invalid) + failed,
        untried=tuple(search.untried),
        stopped=stopped,
        fresh_seed=measurer.fresh_seed if basis["matches"] and not stopped else None,
        **basis,
    )


def _search(
    measurer: Measurer,
    metric_set: MetricSet,
    candidates: Candidates,
    search: Search,
    goals: Mapping[str, Goal],
    count: int,
) -> None:
    """Search until the starting rules and the shortlist have these metrics, on dice that did not choose them."""
    confirmed: set[Candidate] = set()
    search.run(goals, count)
    while waiting := [
        entry for entry in dict.fromkeys([candidates.base, *search.shortlist(goals, count)]) if entry not in confirmed
    ]:
        answers = search.answers(goals)
        for entry in waiting:
            # What is exact stays, unless it may lack the drama.
            kept = [role for role, reading in entry.readings.items() if not reading.matches and role != "itself"]
            trials = {
                role: trial for role, trial in metric_set.trials(entry.game, " again").items() if role not in kept
            }
            fresh = measurer.measure(
                list(trials.values()), seed=measurer.fresh_seed, paired=True, go_on=bool(entry.moves)
            )
            candidates.record(entry, dict(zip(trials, fresh, strict=True)))
            candidates.note_harms(entry, goals)
            confirmed.add(entry)
        if any(entry.failed or entry.missed(goals) for entry in answers):
            search.run(goals, count)


def _answer(game: Game, entry: Candidate, metric_set: MetricSet, now: Readings, goals: Mapping[str, Goal]) -> Answer:
    metrics = metric_set.read(entry.readings)
    return Answer(
        game=entry.game,
        changes={move.path: plain(move.value) for move in in_order(entry.moves)},
        words=_words(game, entry.game),
        met=all_met(goals, metrics),
        metrics=metrics,
        differences=gaps_between(metric_set, now, entry.readings),
        idle_cards=entry.idle,
    )


def _words(before: Game, after: Game) -> str:
    return told(differences(before, after), MAX_CHANGES) or "No change"
