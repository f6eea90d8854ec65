"""`suggest`: the smallest changes that make a game meet some goals."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Unpack

from volleysim.analysis.checking import default_metrics, metrics_for
from volleysim.analysis.comparison import gaps_between
from volleysim.analysis.fixes.answers import IN_POINTS, Answer, Suggestions
from volleysim.analysis.fixes.candidates import Candidate, Candidates, in_order
from volleysim.analysis.fixes.dials import dials_of
from volleysim.analysis.fixes.scope import Paths, Scope, Within
from volleysim.analysis.fixes.search import FixSearch
from volleysim.analysis.goals import KEPT, Goal, Goals, Pace, all_met, default_brief, read_brief
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, count_of_picks, usual_metrics
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.saving import plain
from volleysim.core.checks import whole
from volleysim.core.errors import InputError
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import Progress
from volleysim.edits.changes import differences, told
from volleysim.edits.paths import SETS, has_sets, value_at
from volleysim.phases.endings import MAX_ROUNDS

MAX_BUDGET, MAX_CHANGES, MAX_ANSWERS = 2000, 10, 20
ANSWERS = 3
_WIDEN = "Name more in only, or fewer in keep. A figure that is the same on every card needs bounds in within."
_RANKS = {True: 0, None: 1, False: 2}


@takes_run_options
def suggest(
    game: Game,
    goals: Goals | None = None,
    policy: PolicyLike = None,
    *,
    only: Paths | None = None,
    keep: Paths = (),
    within: Within | None = None,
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
        within: By path, the least and the most that it may set, as in `{"roster.*.serve": (4, 8)}`. With no bound, a
            card's figure stays within the range that the present cards span.
        max_changes: The most changes in an answer.
        answers: How many different answers to look for.
        budget: The most variants to measure. One that is slower to solve than `game` counts for that much more.
        seconds_per_round: How long a volley, rally or point takes at the table, for `minutes`.
        on_progress: Is given the share of the budget that is spent, and the best answer so far in words or "".
            To stop the search, it can raise KeyboardInterrupt.
    """
    measurer = Measurer(game, options)
    player, (brief, pace) = measurer.player(policy), read_brief(goals, seconds_per_round)
    budget, count = whole("budget", budget, 1, MAX_BUDGET), whole("answers", answers, 1, MAX_ANSWERS)
    most_changes, scope = whole("max_changes", max_changes, 1, MAX_CHANGES), Scope(game, only, keep, within)
    values = scope.values
    if only is None and has_sets(game) and (not brief or brief.keys() & IN_POINTS):
        values = [each for each in values if each.leaf.path != SETS]
    if not dials_of(game, values, MAX_ROUNDS):
        raise InputError("there is no number or choice that may be changed.", usage=_WIDEN)
    searched = MetricSet(player, [*metrics_for(game, player, brief, pace, varied=True).sources, "mean_length"], pace)
    bar = Progress(options.get("progress"), budget, "suggest", "variants")

    def spend(price: float) -> None:
        bar.advance(int(candidates.spent) - int(candidates.spent - price))
        if on_progress:
            best = next((_words(game, each.game) for each in search.answers(brief)), "")
            on_progress(candidates.spent / budget, best)

    with measurer.session("suggest", [player], None, searched.settings(())), bar:
        candidates = Candidates(game, measurer, searched, spend)
        base = candidates.base
        candidates.measure([base], searched.sources)
        search = FixSearch(candidates, dials_of(game, values, _rounds_of_a_long_set(base)), budget, most_changes)
        if not brief:
            brief, base.guards = default_brief(base.metrics, count_of_picks(game)), KEPT
        shown = [*brief, *usual_metrics(game), *default_metrics(game)]
        # A policy that learns can be lucky in its training too.
        judge = player.retrained(measurer.fresh_seed)
        every, stopped = MetricSet(judge, [*shown, "minutes"] if pace else shown, pace), False
        try:
            search.run(brief, count, every)
        except KeyboardInterrupt:
            every, stopped = searched, True
            with suppress(KeyboardInterrupt):
                search.finish_nearest(brief, 1)
    finalists = search.shortlist(brief, count)
    found = sorted((_answer(base, entry, every, brief) for entry in finalists), key=lambda each: _RANKS[each.met])
    basis = every.basis([each for entry in (base, *finalists) for each in entry.readings.values()], measurer.seed)
    variants = [entry for entry in candidates.entries.values() if entry.moves]
    tried = sum(not entry.failed for entry in variants)
    return Suggestions(
        game=game,
        policy=player.name,
        goals=brief,
        default=goals is None,
        now=every.read(base.readings),
        answers=tuple(found),
        conflicts=tuple(search.conflicts(brief)) if tried and not stopped and found[0].met is False else (),
        tried=tried,
        skipped=len(candidates.invalid) + len(variants) - tried,
        untried=tuple(search.untried),
        shared=tuple(scope.shared),
        stopped=stopped,
        fresh_seed=measurer.fresh_seed if basis["matches"] and not stopped else None,
        **basis,
    )


def _rounds_of_a_long_set(base: Candidate) -> int:
    sets = value_at(base.game, SETS) if has_sets(base.game) else 1
    return math.ceil(base.readings["itself"].figures["p95_length"].value / sets)


def _answer(base: Candidate, entry: Candidate, metric_set: MetricSet, goals: Mapping[str, Goal]) -> Answer:
    metrics = metric_set.read(entry.readings)
    return Answer(
        game=entry.game,
        changes={move.path: plain(move.value) for move in in_order(entry.moves)},
        words=_words(base.game, entry.game),
        met=all_met(goals, metrics, entry.guards),
        metrics=metrics,
        differences=gaps_between(metric_set, base.readings, entry.readings),
        idle_cards=entry.idle,
    )


def _words(before: Game, after: Game) -> str:
    return told(differences(before, after), MAX_CHANGES) or "No change"
