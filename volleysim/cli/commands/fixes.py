"""Holding rules to a designer's goals, and finding rules that meet them."""

from functools import partial
from typing import Annotated, Any

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, inputs, jobs, options
from volleysim.cli.briefs import Brief, GoalFlags, Pace, Within
from volleysim.cli.options import COUNT, DEFAULT_MEASURING, DEFAULT_OUTPUT, GameName, Measuring, Output, Settings
from volleysim.core.checks import whole
from volleysim.files.errors import InputError

_MISSED = 1


def check(
    game: GameName,
    /,
    *brief: Brief,
    goals: GoalFlags = None,
    seconds_per_round: Pace = None,
    before: Annotated[
        str | None,
        Parameter(metavar="GAME", help="The rules whose blowouts, skill and length the default brief keeps."),
    ] = None,
    policy: options.BothSides = None,
    settings: Settings = None,
    effort: Measuring = DEFAULT_MEASURING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Say whether the rules meet your goals.

    The exit status is 1 if a goal is missed, and 0 if each is met or within the noise.

    For example:
      volleysim check trolley --set target=15 first_seat=45%..55% "skill>=90%"
      volleysim check house.toml brief.toml
      volleysim check championship "minutes<=10" --seconds-per-round 40
    """
    rules, earlier = inputs.game_of(game, settings), inputs.game_of(before) if before else None
    wanted, player = briefs.goals_of([*brief, *(goals or ())]), inputs.policy_of(policy)
    work = partial(vs.check, rules, wanted, player, seconds_per_round=seconds_per_round, before=earlier)
    if jobs.measure(work, effort, output).met is False:
        raise SystemExit(_MISSED)


def suggest(
    game: GameName,
    /,
    *brief: Brief,
    goals: GoalFlags = None,
    seconds_per_round: Pace = None,
    only: Annotated[
        list[str] | None, Parameter(metavar="FIELDS", help="Change nothing but these, as in start,skills.power_spike.")
    ] = None,
    keep: Annotated[list[str] | None, Parameter(metavar="FIELDS", help="Leave these alone.")] = None,
    within: Within = None,
    max_changes: Annotated[int | None, COUNT, Parameter(help="The most changes in an answer.")] = None,
    answers: Annotated[int | None, COUNT, Parameter(help="How many different answers to look for.")] = None,
    budget: Annotated[int | None, COUNT, Parameter(help="The most variants to measure.")] = None,
    take: Annotated[int, COUNT, Parameter(help="Which answer --out NAME.toml writes. By default the best.")] = 1,
    policy: options.BothSides = None,
    settings: Settings = None,
    effort: Measuring = DEFAULT_MEASURING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find the smallest changes that meet your goals.

    With --out NAME.toml it writes an answer as a rules file. Ctrl-C gives the best so far.

    For example:
      volleysim suggest trolley first_seat=49%..51% --only start,target --out second.toml
      volleysim suggest championship "viable_picks>=5" first_seat=48%..52% --keep target
      volleysim suggest championship "viable_picks>=5" --within "skills.*.bonus=-2..2"
      volleysim suggest house.toml brief.toml --checkpoint search.json
    """
    from volleysim.analysis import Suggestions
    from volleysim.analysis.fixes.suggesting import ANSWERS

    def write_rules(found: Suggestions, path: str) -> None:
        if take > len(found.answers):
            raise InputError(f"there is no answer {take}, so {path} was not written.")
        vs.save_rules(found.answers[take - 1].game, path)

    whole("--take", take, 1, answers or ANSWERS)
    work = partial(
        vs.suggest,
        inputs.game_of(game, settings),
        briefs.goals_of([*brief, *(goals or ())]),
        inputs.policy_of(policy),
        only=only and briefs.names_in(only),
        keep=briefs.names_in(keep or ()),
        within=briefs.bounds_of(within or ()),
        seconds_per_round=seconds_per_round,
        **_given(max_changes=max_changes, answers=answers, budget=budget),
    )
    if jobs.measure(work, effort, output, {".toml": write_rules}).stopped:
        raise KeyboardInterrupt


def rebalance(
    game: GameName,
    /,
    *,
    max_changes: Annotated[int, COUNT, Parameter(help="The most one-step changes in all.")] = 30,
    goal: Annotated[
        float | None,
        options.SHARE,
        Parameter(metavar="SPREAD", help="The card_spread to reach, as in 2%. By default half of today's."),
    ] = None,
    within: Within = None,
    policy: options.BothSides = None,
    settings: Settings = None,
    matches: Annotated[int | None, options.MATCHES, Parameter(help="Pairs of matches a card.")] = None,
    rng: options.Rng = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Even out Duel's player cards, so that every one is worth drafting.

    With --out NAME.xlsx or NAME.csv it writes the new roster, and with NAME.toml the new rules.

    For example:
      volleysim rebalance duel --set roster=cards.xlsx --out even.xlsx
    """
    rules, player, bounds = inputs.game_of(game, settings), inputs.policy_of(policy), briefs.bounds_of(within or ())
    work = partial(
        vs.duel.rebalance, rules, player, max_changes=max_changes, goal=goal, within=bounds, matches=matches, rng=rng
    )
    jobs.answer(work, output, {".toml": lambda found, path: vs.save_rules(found.best, path)})


def tune(
    game: GameName,
    /,
    *fields: options.Fields,
    goals: GoalFlags = None,
    seconds_per_round: Pace = None,
    policy: options.BothSides = None,
    budget: Annotated[int | None, COUNT, Parameter(help="The most variants to try. Past it, Optuna searches.")] = None,
    settings: Settings = None,
    effort: Measuring = DEFAULT_MEASURING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find the rules that come nearest to your goals.

    With --out NAME.toml it writes the best rules as a rules file.

    For example:
      volleysim tune trolley target=10..40 derail_count=3,4 --goal mean_length=20
      volleysim tune championship win_by=1,2 target=3..9 --goal first_seat=48%..52%
    """
    if not (wanted := briefs.goals_of(goals or ())):
        raise InputError("tune needs a goal.", advice="Give one with --goal, as in --goal first_seat=48%..52%.")
    rules, player = inputs.game_of(game, settings), inputs.policy_of(policy)
    grid = inputs.grid_of(rules, fields)
    work = partial(vs.tune, rules, grid, wanted, player, seconds_per_round=seconds_per_round, **_given(budget=budget))
    jobs.measure(work, effort, output, {".toml": lambda found, path: vs.save_rules(found.best, path)})


def _given(**limits: int | None) -> dict[str, Any]:
    """The library has the defaults of the others."""
    return {name: limit for name, limit in limits.items() if limit is not None}
