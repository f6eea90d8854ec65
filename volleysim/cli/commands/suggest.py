from typing import Annotated, Any

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, jobs, values
from volleysim.cli.briefs import Brief, GoalFlags, Pace
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import DEFAULT_EFFORT, DEFAULT_OUTPUT, BothSides, Effort, GameName, Method, Output, Settings
from volleysim.core.checks import whole
from volleysim.core.errors import InputError

PLACE = DESIGN, 46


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
    within: Annotated[
        list[str] | None,
        Parameter(
            metavar="FIELD=LOW..HIGH",
            help='Bounds on what it sets, as in "roster.*.serve=4..8". By default, those of the present cards.',
        ),
    ] = None,
    max_changes: Annotated[str | None, Parameter(metavar="N", help="The most changes in an answer.")] = None,
    answers: Annotated[str | None, Parameter(metavar="N", help="How many different answers to look for.")] = None,
    budget: Annotated[str | None, Parameter(metavar="N", help="The most variants to measure.")] = None,
    take: Annotated[
        str, Parameter(metavar="N", help="Which answer --out NAME.toml writes. By default the best.")
    ] = "1",
    policy: BothSides = None,
    settings: Settings = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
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
    from volleysim import analysis
    from volleysim.analysis.fixes.suggesting import ANSWERS
    from volleysim.cli import inputs

    rules, typed, found = inputs.game_of(game, settings or ()), [*brief, *(goals or ())], []
    counts = {"max_changes": max_changes, "answers": answers, "budget": budget}
    limits = {name: values.count(f"--{name.replace('_', '-')}", text) for name, text in counts.items() if text}
    rank = whole("--take", values.count("--take", take), 1, limits.get("answers") or ANSWERS)

    def search(*arguments: Any, **options: Any) -> analysis.Suggestions:
        found.append(analysis.suggest(*arguments, **options))
        return found[0]

    def write_rules(suggestions: analysis.Suggestions, path: str) -> None:
        if rank > len(suggestions.answers):
            raise InputError(f"there is no answer {rank}, so {path} was not written.")
        vs.save_rules(suggestions.answers[rank - 1].game, path)

    jobs.finding(
        search,
        [rules, briefs.goals_of(typed), *inputs.policies_of(policy)],
        effort,
        output,
        {".toml": write_rules},
        [game, *briefs.files_among(typed)],
        only=only and briefs.names_in(only),
        keep=briefs.names_in(keep or ()),
        within=briefs.bounds_of(within or ()),
        seconds_per_round=seconds_per_round,
        method=method,
        **limits,
    )
    if found[0].stopped:
        raise KeyboardInterrupt
