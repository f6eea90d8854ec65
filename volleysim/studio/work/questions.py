"""What the studio asks of the library. Each of these runs in a worker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import volleysim as vs
from volleysim import views
from volleysim.analysis import METRICS, Balance, Comparison, Sweep, Verdict
from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.core.replay import Replay
from volleysim.core.study import Study
from volleysim.engines import engine_of
from volleysim.playtesting import Playtests
from volleysim.playtesting.sheets import ScoreSheet
from volleysim.studio.transfers import Upload, received, written

#: Every simulation plays on this seed, so that the same rules always show the same figures.
SEED = 0


class Figures(NamedTuple):
    now: Balance
    #: None if the rules are the baseline, or if the baseline cannot be measured.
    change: Comparison | None = None
    #: Why it cannot.
    problem: str = ""


@lru_cache(maxsize=32)
def _balance(game: Game, policy: str | None, pace: float | None) -> Balance:
    return vs.balance(game, policy, seconds_per_round=pace, rng=SEED, progress=False)


@lru_cache(maxsize=32)
def figures(game: Game, baseline: Game, policy: str | None, pace: float | None) -> Figures:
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
        return Figures(_balance(game, policy, pace), problem=str(error))


def verdict(game: Game, baseline: Game, goals: Mapping[str, str], policy: str | None, pace: float | None) -> Verdict:
    before = None if baseline == game else baseline
    return vs.check(game, goals or None, policy, seconds_per_round=pace, before=before, rng=SEED, progress=False)


def side_by_side(games: Mapping[str, Game], policy: str | None, pace: float | None) -> dict[str, Balance]:
    found = {}
    for name, game in games.items():
        try:
            found[name] = _balance(game, policy, pace)
        except VolleysimError as error:
            raise type(error)(f"{name}: {error.cause}", advice=error.advice) from None
    return found


def sweep(game: Game, path: str, values: Sequence[Any], policy: str | None, metric: str) -> tuple[Sweep, list[str]]:
    """With the charts of `metric` and of the length."""
    usual = {"first_seat": "lines", "mean_length": "length_lines"}
    more = [metric] if metric in METRICS and metric not in usual else None
    found = vs.sweep(game, {path: values}, policy, policy, metrics=more, rng=SEED, progress=False)
    kinds = dict.fromkeys([usual.get(metric, f"{metric}_lines"), usual["mean_length"]])
    return found, [views.html(found, kind) for kind in kinds]


def studies(game: Game) -> list[tuple[Study, str]]:
    return [(study, views.html(study)) for study in game.studies(rng=SEED, progress=False).values()]


def playtests(
    game: Game, sheet: Upload, policy: str | None, saved: Mapping[str, Game]
) -> tuple[Playtests, str, list[str]]:
    """With its chart, and any warning about the file. A row may name one of the `saved` variants."""
    with received(sheet) as (path, warnings):
        named = set(map(str.casefold, ScoreSheet.of(path).variants()))
        variants = {name: rules for name, rules in saved.items() if name.casefold() in named}
        found = vs.playtests(game, path, policy, variants=variants, rng=SEED, progress=False)
    return found, views.html(found), warnings


def match(game: Game, first: str | None, second: str | None, number: int) -> tuple[Replay, str]:
    told = vs.replay(game, first, second, rng=SEED, match=number)
    return told, views.html(told)


def report(game: Game, baseline: Game, goals: Mapping[str, str] | None, pace: float | None) -> bytes:
    options: dict[str, Any] = {"before": None if baseline == game else baseline, "seconds_per_round": pace}
    return written("report.html", lambda path: vs.report(game, path, goals=goals, rng=SEED, progress=False, **options))
