"""The charts of a result, a replay and a solution."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from volleysim.analysis import METRICS
from volleysim.analysis.metrics import rescaled
from volleysim.core.estimates import Estimate, counted, share_over_trainings
from volleysim.core.replay import Replay, seat_names, spell_score
from volleysim.core.results import Result
from volleysim.core.solution import Solution, seeing
from volleysim.core.tally import Expectation, Tally, share_of
from volleysim.engines import engine_of
from volleysim.views.charts.hooks import Kinds, beside, kinds
from volleysim.views.drawing.axes import Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, Drawing, TextTable, share
from volleysim.views.drawing.curves import Histogram, Lines, columns_for
from volleysim.views.drawing.grids import Heatmap

#: Each number's count in a tally, or its exact chance.
Weights: TypeAlias = Callable[[Tally | Expectation], Mapping[int, float]]
SEATS = ("first seat", "second seat")


def basis(result: Result) -> str:
    a, b = result.policies
    pairing = f"{a} on both sides" if a == b else f"{a} against {b}"
    method = (
        "Exact."
        if result.matches is None
        else f"{counted(result.matches, 'matches')}, seed {result.seed}; 95% intervals."
    )
    seats = " over both seats" if result.swap_seats else ""
    return f"{result.game.title}, with {pairing}{seats}. {method} {result.notice}".rstrip()


def _of_result(result: Result, question: str, title: str, drawing: Drawing) -> Chart:
    return Chart(question=question, title=title, drawing=drawing, note=basis(result), caveat=result.game.caveat())


def _sides(result: Result) -> tuple[str, str]:
    a, b = result.policies
    return SEATS if a == b and not result.swap_seats else seat_names(result.policies)


def _chances(result: Result, weights: Weights, runs: Sequence[range]) -> list[Estimate]:
    """The chance of each run of numbers."""
    figures = result.figures
    if isinstance(figures, Expectation):
        chances = weights(figures)
        return [Estimate.exactly(share_of(chances, [number in run for number in chances])) for run in runs]
    parts = figures.trainings_played or [figures]
    counts, sizes = list(map(weights, parts)), [part.matches for part in parts]
    return [
        share_over_trainings([int(sum(own.get(number, 0) for number in run)) for own in counts], sizes) for run in runs
    ]


def _columns(result: Result, weights: Weights) -> tuple[dict[float, Estimate], int]:
    """A histogram's columns by their centres, and how many numbers each holds."""
    runs = columns_for(weights(result.figures))
    chances = zip(runs, _chances(result, weights, runs), strict=True)
    return {(run[0] + run[-1]) / 2: chance for run, chance in chances if chance.value}, len(runs[0])


def _lengths(figures: Tally | Expectation) -> dict[int, float]:
    return {int(length): figures.lengths[length] for length in np.flatnonzero(figures.lengths)}


def _leads(figures: Tally | Expectation) -> dict[int, float]:
    leads: dict[int, float] = {}
    for (a, b), weight in figures.final_scores().items():
        leads[a - b] = leads.get(a - b, 0) + weight
    return leads


def win_rate(result: Result) -> Chart:
    (a, b), rate = _sides(result), result.win_rate
    title = f"{a} beats {b} in {share(rate)} of matches"
    if result.swap_seats:
        title += " over both seats"
    elif (a, b) == SEATS:
        title = f"The first seat wins {share(rate)} of matches"
    else:
        title += " from the first seat"
    rates = {a: rate, b: rescaled(rate, 1, -1)}
    if result.can_draw:
        title += ", counting a draw as half"
    title += seeing(result.sees)
    return _of_result(result, "Who wins?", title, Bars.of(rates, Scale("share of matches won", True, 0.5)))


def length(result: Result) -> Chart:
    lengths, unit = result.length, result.game.length_unit
    mean, most = lengths.mean.value, lengths.quantile(0.95)
    marks = {f"mean {mean:,.1f}": mean, f"95% by {most:,}": most}
    title = f"A match lasts {mean:,.1f} {unit} on average, and 19 in 20 are over within {most:,}"
    columns, step = _columns(result, _lengths)
    drawing = Histogram({"": columns}, step, Scale(f"length in {unit}"), marks)
    return _of_result(result, "How long is a match?", title, drawing)


def margins(result: Result) -> Chart:
    (a, b), unit, (columns, step) = _sides(result), result.game.score_unit, _columns(result, _leads)
    series = {
        f"{a} ends ahead": {lead: chance for lead, chance in columns.items() if lead > 0},
        f"{b} ends ahead": {lead: chance for lead, chance in columns.items() if lead < 0},
        "level": {lead: chance for lead, chance in columns.items() if lead == 0},
    }
    median = max(result.figures.margin_distribution().quantile(0.5), 1)
    (within,) = _chances(result, _leads, [range(-median, median + 1)])
    title = f"{share(within).capitalize()} of matches end within {counted(median, unit)}"
    scale = Scale(f"final lead of {f'the {a}' if a in SEATS else a}, in {unit}")
    drawing = Histogram({name: own for name, own in series.items() if own}, step, scale)
    return _of_result(result, "How close is the finish?", title, drawing)


def events(result: Result) -> Chart:
    counts = dict(sorted(result.event_estimates().items(), key=lambda item: -item[1].value))
    name, count = next(iter(counts.items()))
    title = f"The commonest event is {name}, {count.value:.3g} times a match"
    return _of_result(result, "What happens in a match?", title, Bars.of(counts, Scale("mean count a match"), "event"))


def _of_replay(replay: Replay, title: str, drawing: Drawing, note: str = "") -> Chart:
    a, b = replay.policies
    note = f"{replay.game.title}, {a} against {b}: match {replay.match} of seed {replay.seed}. {note}".strip()
    return Chart(
        question="How does one match go?", title=title, drawing=drawing, note=note, caveat=replay.game.caveat()
    )


def _ending(replay: Replay) -> str:
    if replay.winner is None:
        return f"The match is drawn {spell_score(replay.score)}"
    mirrored = replay.policies[0] == replay.policies[1]
    winner = f"The {SEATS[replay.winner]}" if mirrored else replay.policies[replay.winner]
    return f"{winner} wins {spell_score(replay.score[::-1] if replay.winner else replay.score)}"


def _exactly(figures: Sequence[float]) -> dict[float, Estimate]:
    return {step: Estimate.exactly(figure) for step, figure in enumerate(figures)}


def win_chance(replay: Replay) -> Chart:
    """Raises `NotSolvableError` where the game cannot say."""
    chances = list(engine_of(replay.game).win_chances(replay))
    title = _ending(replay)
    if replay.winner is not None:
        worst = min(abs(replay.winner - chance) for chance in chances)
        title += f" after its chance fell to {share(worst)}" if worst < 0.5 - 1e-9 else " and is never the underdog"
    first = "the first seat" if replay.policies[0] == replay.policies[1] else replay.policies[0]
    along, scale = Scale(f"{replay.game.length_unit} played"), Scale(f"chance that {first} wins", True, 0.5)
    drawing = Lines({"": _exactly(chances)}, along, scale, limits=(-0.03, 1.03))
    return _of_replay(replay, title, drawing, "The chances are exact, for optimal play.")


def score(replay: Replay) -> Chart:
    scores = np.array([replay.game.start, *(step.score for step in replay.steps)])
    title = _ending(replay)
    if replay.winner is not None:
        deficit = int((scores[:, 1 - replay.winner] - scores[:, replay.winner]).max())
        title += f" after trailing by {deficit:,}" if deficit > 0 else " and never trails"
    names = SEATS if replay.policies[0] == replay.policies[1] else replay.policies
    series = {name: _exactly(points) for name, points in zip(names, scores.T, strict=True)}
    drawing = Lines(series, Scale(f"{replay.game.length_unit} played"), Scale("score"), steps=True)
    return _of_replay(replay, title, drawing)


def _of_solution(solution: Solution, question: str, title: str, drawing: Drawing) -> Chart:
    note = f"{solution.game.title} under optimal play. Exact."
    return Chart(question=question, title=title, drawing=drawing, note=note, caveat=solution.game.caveat())


def by_score(solution: Solution) -> Chart:
    chances, side = solution.by_score, solution.side.partition(", ")[0]
    level = np.diagonal(chances)[np.isfinite(np.diagonal(chances))]
    title = f"Under best play the first seat wins {share(solution.value)} of matches"
    if level.size:
        low, high = share(level.min()), share(level.max())
        title = f"At level scores {side} wins {low if low == high else f'{low} to {high}'} of the time"
    rows, columns = ([str(points) for points in range(size)] for size in chances.shape)
    scale = Scale(f"chance that {side} wins", True, 0.5)
    drawing = Heatmap(chances, rows, columns, f"score of {side}", "the other side's score", scale)
    chart = _of_solution(solution, "Who is winning at each score?", title + seeing(solution.sees), drawing)
    return chart if side == solution.side else replace(chart, note=f"For {solution.side}. {chart.note}")


def picks(solution: Solution) -> Chart:
    series = {
        name: [Estimate.exactly(chances[seat]) for chances in solution.picks.values()]
        for seat, name in enumerate(SEATS)
    }
    first, second = (sum(chance.value > 0 for chance in chances) for chances in series.values())
    title = f"Under best play the first seat picks from {counted(first, 'hands')} and the second from {second}"
    if len(solution.picks) == 1:
        title = f"Under best play both seats pick {next(iter(solution.picks))}"
    drawing = Bars(list(solution.picks), series, Scale("how often it is picked", True), "hand")
    return _of_solution(solution, "What should each seat pick?", title, drawing)


@kinds.register
def _result_kinds(result: Result) -> Kinds:
    usual: Kinds = {"win_rate": win_rate, "length": length, "margin": margins}
    return usual | ({"events": events} if result.game.event_names() else {})


@kinds.register
def _replay_kinds(replay: Replay) -> Kinds:
    return {"win_chance": win_chance, "score": score}


@kinds.register
def _solution_kinds(solution: Solution) -> Kinds:
    return {"by_score": by_score} | ({"picks": picks} if solution.picks else {})


@beside.register
def _result_figures(result: Result) -> TextTable:
    unit, lengths = result.game.length_unit, result.length
    cells = [f"{result.win_rate:.2%}", f"{lengths.mean:.2f} {unit}", f"{lengths.quantile_estimate(0.95):.0f} {unit}"]
    labels = ["Win rate", METRICS["mean_length"].label, METRICS["p95_length"].label]
    draws = [("Draws", f"{result.draw_rate:.2%}")] if result.can_draw else []
    return TextTable(["figure", "value"], [*zip(labels, cells, strict=True), *draws])
