import volleysim as vs
from volleysim.cli import briefs, jobs
from volleysim.cli.briefs import Metrics, Pace
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import (
    DEFAULT_EFFORT,
    DEFAULT_OUTPUT,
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

PLACE = DESIGN, 20


def sweep(
    game: GameName,
    /,
    *fields: Fields,
    a: First = None,
    b: Second = None,
    settings: Settings = None,
    swap_seats: SwapSeats = False,
    metrics: Metrics = None,
    seconds_per_round: Pace = None,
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
    jobs.finding(
        vs.sweep,
        arguments,
        effort,
        output,
        also_read=read,
        method=method,
        metrics=briefs.metrics_of(metrics),
        seconds_per_round=seconds_per_round,
        swap_seats=swap_seats,
    )
