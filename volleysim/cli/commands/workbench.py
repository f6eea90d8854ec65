"""Measuring rules and policies."""

import os
from functools import partial
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, inputs, jobs, options, terminal
from volleysim.cli.briefs import Metrics, Pace
from volleysim.cli.options import DEFAULT_MEASURING, DEFAULT_OUTPUT, BothSides, GameName, Measuring, Output, Settings
from volleysim.files.errors import InputError


def tournament(
    game: GameName,
    /,
    *policies: Annotated[str, Parameter(help="Names or file.py:function. By default every built-in policy.")],
    settings: Settings = None,
    effort: Measuring = DEFAULT_MEASURING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Play every policy against every other from both seats, and rate them.

    For example:
      volleysim tournament trolley
      volleysim tournament trolley rulebook greedy mine.py:keep_distinct
      volleysim tournament duel random greedy tactician --matches 20k
    """
    rules = inputs.game_of(game, settings)
    entrants = [inputs.policy_of(name) for name in briefs.names_in(policies)]
    jobs.measure(partial(vs.tournament, rules, entrants or None), effort, output)


def sweep(
    game: GameName,
    /,
    *fields: options.Fields,
    a: options.First = None,
    b: options.Second = None,
    settings: Settings = None,
    swap_seats: options.SwapSeats = False,
    metrics: Metrics = None,
    seconds_per_round: Pace = None,
    effort: Measuring = DEFAULT_MEASURING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Try every combination of some rules, with a row for each.

    For example:
      volleysim sweep trolley target=5..40
      volleysim sweep trolley target=10..30..5 link=shown,needed --out sweep.xlsx
      volleysim sweep trolley "start=\\[0,0..12]" -a optimal -b rulebook
      volleysim sweep duel deck.ouch=0..4 --checkpoint ouch.json
    """
    rules, first, second = inputs.game_of(game, settings), inputs.policy_of(a), inputs.policy_of(b)
    grid, more = inputs.grid_of(rules, fields), briefs.metrics_of(metrics)
    work = partial(
        vs.sweep, rules, grid, first, second, swap_seats=swap_seats, metrics=more, seconds_per_round=seconds_per_round
    )
    jobs.measure(work, effort, output)


def balance(
    game: GameName,
    /,
    *,
    policy: BothSides = None,
    settings: Settings = None,
    metrics: Metrics = None,
    seconds_per_round: Pace = None,
    effort: Measuring = DEFAULT_MEASURING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Measure how fair, how long, how skilful and how dramatic a game is.

    For example:
      volleysim balance championship
      volleysim balance house.toml --policy rulebook
    """
    rules, player = inputs.game_of(game, settings), inputs.policy_of(policy)
    work = partial(vs.balance, rules, player, metrics=briefs.metrics_of(metrics), seconds_per_round=seconds_per_round)
    jobs.measure(work, effort, output)


def compare(
    game: GameName,
    /,
    *after: Annotated[str, Parameter(help="The rules after the change: another rules file, or field=value.")],
    policy: BothSides = None,
    settings: Annotated[Settings, Parameter(help="Change a rule on the after side only, as in target=21.")] = None,
    base: Annotated[
        Settings,
        Parameter(
            "--base", help="Set a rule of the baseline, which the change is then made to, as in roster=mine.csv."
        ),
    ] = None,
    metrics: Metrics = None,
    seconds_per_round: Pace = None,
    effort: Measuring = DEFAULT_MEASURING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Show what a change of rules does to each measure of balance.

    With --out NAME.html it also writes a page with charts.

    For example:
      volleysim compare trolley --set target=15
      volleysim compare duel deck.ouch=0
      volleysim compare duel --base roster=mine.csv --set roster=revised.csv
      volleysim compare championship house.toml --out change.html
    """
    changes = [word for word in after if "=" in word and not os.path.exists(word)]
    others = [word for word in after if word not in changes]
    if len(others) > 1 or not (after or settings):
        raise InputError("give one other rules file, or the rules to change, as in --set target=15.")
    baseline, changes = inputs.game_of(game, base), [*changes, *(settings or ())]
    changed = inputs.game_of(others[0], changes) if others else inputs.changed(baseline, changes)
    if len(changes) > 1 and not base and any(change.partition("=")[0] in baseline.path_fields for change in changes):
        terminal.note("Your file is on the after side only. To have it on both, give it with --base.")
    player, more = inputs.policy_of(policy), briefs.metrics_of(metrics)
    work = partial(vs.compare, baseline, changed, player, metrics=more, seconds_per_round=seconds_per_round)
    jobs.measure(work, effort, output, dict.fromkeys((".html", ".htm"), lambda found, path: vs.report(found, path)))
