"""The designer's commands: tournament, sweep, balance, compare and tune."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs, values
from volleysim.cli.options import (
    DEFAULT_EFFORT,
    DEFAULT_OUTPUT,
    BothSides,
    Effort,
    Fields,
    First,
    GameName,
    Method,
    Output,
    Second,
    Settings,
    SwapSeats,
)
from volleysim.core.errors import InputError


def tournament(
    game: GameName,
    /,
    *policies: Annotated[str, Parameter(help="Names or file.py:function. By default every built-in policy.")],
    settings: Settings = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Play every policy against every other from both seats, and rate them.

    For example:
      volleysim tournament trolley
      volleysim tournament trolley rulebook greedy mine.py:keep_distinct
      volleysim tournament duel random greedy tactician --matches 20k
    """
    from volleysim.cli import inputs

    rules = inputs.game_of(game, settings or ())
    names = [name.strip() for listed in policies for name in listed.split(",") if name.strip()]
    _answer(vs.tournament, [rules, inputs.policies_of(*names) or None], effort, output, method=method)


def sweep(
    game: GameName,
    /,
    *fields: Fields,
    a: First = None,
    b: Second = None,
    settings: Settings = None,
    swap_seats: SwapSeats = False,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Try every combination of some rules, with a row for each.

    For example:
      volleysim sweep trolley target=5..40
      volleysim sweep trolley target=10..30..5 link=shown,needed --out sweep.xlsx
      volleysim sweep trolley "start=\\[0,0..12]" -a optimal -b rulebook
      volleysim sweep duel deck.ouch=0..4 --checkpoint ouch.json
    """
    from volleysim.cli import inputs

    rules = inputs.game_of(game, settings or ())
    grid = inputs.grid_of(rules, fields)
    arguments, read = [rules, grid, *inputs.policies_of(a, b)], inputs.files_of(rules, grid)
    _answer(vs.sweep, arguments, effort, output, also_read=read, method=method, swap_seats=swap_seats)


def balance(
    game: GameName,
    /,
    *,
    policy: BothSides = None,
    settings: Settings = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Measure how fair, how long, how skilful and how dramatic a game is.

    For example:
      volleysim balance championship
      volleysim balance house.toml --policy rulebook
    """
    from volleysim.cli import inputs

    rules = inputs.game_of(game, settings or ())
    _answer(vs.balance, [rules, *inputs.policies_of(policy)], effort, output, method=method)


def compare(
    game: GameName,
    /,
    *after: Annotated[str, Parameter(help="The rules after the change: another rules file, or field=value.")],
    policy: BothSides = None,
    settings: Annotated[
        list[str] | None,
        Parameter("--set", metavar="FIELD=VALUE", help="Change a rule on the after side only, as in target=21."),
    ] = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Show what a change of rules does to each measure of balance.

    With --out NAME.html it also writes a page with charts.

    For example:
      volleysim compare trolley --set target=15
      volleysim compare duel deck.ouch=0
      volleysim compare championship house.toml --out change.html
    """
    from volleysim.cli import inputs

    changes = [word for word in after if "=" in word and not os.path.exists(word)]
    others = [word for word in after if word not in changes]
    if len(others) > 1 or not (after or settings):
        raise InputError("give one other rules file, or the rules to change, as in --set target=15.")
    sides = [inputs.game_of(game), inputs.game_of((others or [game])[0], [*changes, *(settings or ())])]
    page = dict.fromkeys((".html", ".htm"), lambda comparison, path: vs.report(comparison, path))
    _answer(vs.compare, [*sides, *inputs.policies_of(policy)], effort, output, page, method=method)


def tune(
    game: GameName,
    /,
    *fields: Fields,
    goals: Annotated[
        list[str],
        Parameter(
            "--goal",
            metavar="METRIC=AIM",
            help="A measure from balance and its aim, as in first_seat=50%. Repeat it for each goal.",
        ),
    ],
    policy: BothSides = None,
    budget: Annotated[
        str | None, Parameter(metavar="N", help="The most variants to try. Past it, Optuna searches.")
    ] = None,
    settings: Settings = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find the rules that come nearest to your goals.

    With --out NAME.toml it writes the best rules as a rules file.

    For example:
      volleysim tune trolley target=10..40 derail_count=3,4 --goal mean_length=20
      volleysim tune championship win_by=1,2 target=3..9 --goal first_seat=50%
    """
    from volleysim.cli import inputs

    rules = inputs.game_of(game, settings or ())
    grid = inputs.grid_of(rules, fields)
    arguments = [rules, grid, _goals(goals), *inputs.policies_of(policy)]
    best = {".toml": lambda tuning, path: vs.save_rules(tuning.best, path)}
    search = {} if budget is None else {"budget": values.count("--budget", budget)}
    _answer(vs.tune, arguments, effort, output, best, [game, *inputs.files_of(rules, grid)], method=method, **search)


def _goals(typed: Sequence[str]) -> dict[str, float]:
    goals = {}
    for goal in typed:
        metric, text = values.named(goal, "--goal mean_length=20")
        if (aim := values.number(text)) is None:
            raise InputError(f'the goal for {metric} must be a number, such as 20, 0.5 or 50%, not "{text}".')
        if metric in goals:
            raise InputError(f"{metric} has two goals. Give one.")
        goals[metric] = aim
    return goals


def _answer(
    function: Callable[..., Any],
    arguments: Sequence[Any],
    effort: Effort,
    output: Output,
    writers: Mapping[str, Callable[[Any, str], object]] | None = None,
    also_read: Sequence[str | None] = (),
    **options: Any,
) -> None:
    from volleysim.cli import inputs, show
    from volleysim.core.game import Game

    read = [file for game in arguments if isinstance(game, Game) for file in inputs.files_of(game)]
    work = jobs.with_effort(function, effort, *arguments, **options)
    jobs.answer(work, show.finding, output, [*read, *also_read, effort.checkpoint], writers)
