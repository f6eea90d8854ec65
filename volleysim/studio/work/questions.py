"""What the studio asks of the library. Each of these runs in a worker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import volleysim as vs
from volleysim import views
from volleysim.analysis import METRICS, Balance, Comparison, Goal, Suggestions, Sweep, Verdict, metrics_of
from volleysim.analysis.probes import viable_hands
from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.core.replay import Replay
from volleysim.core.study import Study
from volleysim.engines import engine_of
from volleysim.playtesting import Playtests
from volleysim.playtesting.sheets import ScoreSheet
from volleysim.studies.remedies import Remedied, Remedy
from volleysim.studio.transfers import Upload, received, written

#: Every simulation plays on this seed, so that the same rules always show the same figures.
SEED = 0
#: None is the default brief.
Goals = Mapping[str, Goal] | None


class Figures(NamedTuple):
    now: Balance
    #: None if the rules are the baseline, or if the baseline cannot be measured.
    change: Comparison | None = None
    #: Why it cannot.
    problem: VolleysimError | None = None


@lru_cache(maxsize=32)
def _balance(game: Game, policy: str | None, pace: float | None) -> Balance:
    return vs.balance(game, policy, seconds_per_round=pace, rng=SEED, progress=False)


@lru_cache(maxsize=32)
def figures(game: Game, policy: str | None, pace: float | None, baseline: Game) -> Figures:
    if game == baseline:
        return Figures(_balance(game, policy, pace))
    now = _balance(game, policy, pace) if game.solvable else None
    try:
        if now is not None:
            same_players = None if now.policy == engine_of(baseline).usual_policy() and policy is None else now.policy
            return Figures(now, Comparison.of(_balance(baseline, same_players, pace), now))
        # Only runs on the same dice tell a small change from noise.
        change = vs.compare(baseline, game, policy, seconds_per_round=pace, rng=SEED, progress=False)
        return Figures(change.after, change)
    except VolleysimError as error:
        return Figures(_balance(game, policy, pace), problem=error)


def hands(game: Game) -> tuple[str, ...]:
    """Those that "Viable picks" counts."""
    return viable_hands(vs.solve(game).picks)


def _judgeable(game: Game, goals: Goals) -> Goals:
    """An edit may have taken a goal's metric away, as when there can be no more draws."""
    return goals and {name: goals[name] for name in goals if name in metrics_of(game)}


def verdict(game: Game, policy: str | None, pace: float | None, baseline: Game | None, goals: Goals) -> Verdict | None:
    """None if there is no goal to judge."""
    if (goals := _judgeable(game, goals)) == {}:
        return None
    before = None if baseline == game else baseline
    return vs.check(game, goals, policy, seconds_per_round=pace, before=before, rng=SEED, progress=False)


def suggestions(
    game: Game,
    policy: str | None,
    pace: float | None,
    baseline: Game | None,
    goals: Goals,
    only: list[str],
    budget: int,
) -> Suggestions:
    if goals is None and baseline != game:  # The default brief keeps the baseline's figures, not these rules'.
        found = verdict(game, policy, pace, baseline, None)
        goals = None if found is None else found.goals
    goals = _judgeable(game, goals)
    return vs.suggest(game, goals, policy, only=only or None, budget=budget, seconds_per_round=pace, rng=SEED)


def side_by_side(
    game: Game, policy: str | None, pace: float | None, variants: Mapping[str, Game]
) -> list[tuple[str, Balance]]:
    found = []
    for name, rules in ("The rules now", game), *variants.items():
        try:
            found.append((name, _balance(rules, policy, pace)))
        except VolleysimError as error:
            raise error.within(name) from None
    return found


def sweep(game: Game, policy: str | None, path: str, values: Sequence[object], metric: str) -> tuple[Sweep, list[str]]:
    """With the charts of `metric` and of the length."""
    usual = {"first_seat": "lines", "mean_length": "length_lines"}
    more = [metric] if metric in METRICS and metric not in usual else None
    found = vs.sweep(game, {path: values}, policy, policy, metrics=more, rng=SEED, progress=False)
    kinds = dict.fromkeys([usual.get(metric, f"{metric}_lines"), usual["mean_length"]])
    return found, [views.html(found, kind) for kind in kinds]


def studies(game: Game, policy: str | None) -> list[tuple[Study, str]]:
    return [(study, views.html(study)) for study in game.studies(rng=SEED, progress=False, policy=policy).values()]


def remedy(game: Game, chosen: Remedy) -> tuple[Remedied, str]:
    found = chosen.run(game, rng=SEED)
    return found, views.html(found)


def playtests(
    game: Game, policy: str | None, sheet: Upload, saved: Mapping[str, Game]
) -> tuple[Playtests, str, list[str]]:
    """With its chart, and any warning about the file. A row may name one of the `saved` variants."""
    with received(sheet) as (path, warnings):
        named = set(map(str.casefold, ScoreSheet.of(path).variants()))
        variants = {name: rules for name, rules in saved.items() if name.casefold() in named}
        found = vs.playtests(game, path, policy, variants=variants, rng=SEED, progress=False)
    return found, views.html(found), warnings


def match(game: Game, policy: str | None, first: str, second: str, number: int) -> tuple[Replay, str]:
    told = vs.replay(game, first or policy, second or policy, rng=SEED, match=number)
    return told, views.html(told)


def report(
    game: Game, policy: str | None, pace: float | None, baseline: Game, goals: Goals, title: str, notes: str
) -> bytes:
    """With the player and the matches of the page's verdict, so that the two agree."""
    judged = verdict(game, policy, pace, baseline, goals)

    def write(path: Path) -> None:
        vs.report(
            game,
            path,
            policy=policy if judged is None else judged.policy,
            matches=None if judged is None else judged.matches,
            goals=_judgeable(game, goals) or None,
            seconds_per_round=pace,
            before=None if baseline == game else baseline,
            title=title or None,
            notes=notes or None,
            rng=SEED,
            progress=False,
        )

    return written("report.html", write)
