"""The charts of a result, a replay and a solution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from volleysim.analysis import METRICS
from volleysim.analysis.metrics import rescaled
from volleysim.core.estimates import Estimate, counted, wilson
from volleysim.core.replay import Replay, seat_names
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.engines import engine_of
from volleysim.views.charts.hooks import Kinds, beside, kinds
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.canvas import Scale
from volleysim.views.drawing.chart import Chart, Drawing, Table, share
from volleysim.views.drawing.curves import Histogram, Lines
from volleysim.views.drawing.grids import Heatmap

SEATS = ("first seat", "second seat")
ENGINES = {
    "accelerator": "the game's tuned engine",
    "derived": "the engine derived from the rules' phases",
    "kernel": "the game's compiled engine",
    "readable": "the readable engine",
}


def basis(result: Result) -> str:
    a, b = result.policies
    pairing = f"{a} on both sides" if a == b else f"{a} against {b}"
    method = (
        "Exact."
        if result.matches is None
        else f"{counted(result.matches, 'matches')}, seed {result.seed}; 95% intervals."
    )
    engine = f" From {ENGINES[result.engine]}." if result.engine in ENGINES else ""
    seats = " over both seats" * result.swap_seats
    return f"{result.game.title}, with {pairing}{seats}. {method}{engine} {result.notice}".rstrip()


def _of_result(result: Result, question: str, title: str, drawing: Drawing) -> Chart:
    return Chart(question=question, title=title, drawing=drawing, note=basis(result), caveat=result.game.caveat())


def _sides(result: Result) -> tuple[str, str]:
    a, b = result.policies
    return SEATS if a == b and not result.swap_seats else seat_names(result.policies)


def _by_number(chances: pd.Series[float]) -> dict[int, float]:
    return dict(zip(chances.index, chances, strict=True))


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
    return _of_result(result, "Who wins?", title, Bars.of(rates, Scale("share of matches won", True, 0.5)))


def length(result: Result) -> Chart:
    lengths, unit = result.length, result.game.length_unit
    mean, most = lengths.mean.value, lengths.quantile(0.95)
    marks = {f"mean {mean:,.1f}": mean, f"95% by {most:,}": most}
    title = f"A match lasts {mean:,.1f} {unit} on average, and 19 in 20 are over within {most:,}"
    drawing = Histogram({"": _by_number(lengths.to_series())}, Scale(f"length in {unit}"), result.matches, marks)
    return _of_result(result, "How long is a match?", title, drawing)


def margins(result: Result) -> Chart:
    scores, (a, b) = result.scores, _sides(result)
    gaps = scores["a"] - scores["b"]
    chances = scores["chance"].groupby(gaps).sum()
    sizes = scores["chance"].groupby(gaps.abs()).sum()
    median = int(sizes.index[sizes.cumsum() >= 0.5 - 1e-12][0])
    series = {f"{name} wins": _by_number(chances[sign * chances.index > 0]) for name, sign in ((a, 1), (b, -1))}
    within = Estimate.exactly(1 if median == sizes.index[-1] else sizes.loc[:median].sum())
    if result.matches:
        within = wilson(round(within.value * result.matches), result.matches)
    title = f"The winner's margin is {counted(median, 'points')}{' or less' * (median > 1)} in "
    title += f"{share(within)} of matches"
    drawing = Histogram(series, Scale(f"final lead of {'the ' * (a in SEATS)}{a}, in points"), result.matches)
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
    mirrored = replay.policies[0] == replay.policies[1]
    winner = f"The {SEATS[replay.winner]}" if mirrored else replay.policies[replay.winner]
    return f"{winner} wins {max(replay.score)}–{min(replay.score)}"


def _exactly(figures: Sequence[float]) -> dict[float, Estimate]:
    return {step: Estimate.exactly(figure) for step, figure in enumerate(figures)}


def win_chance(replay: Replay) -> Chart:
    """Raises `NotSolvableError` where the game cannot say."""
    chances = list(engine_of(replay.game).win_chances(replay))
    worst = min(abs(replay.winner - chance) for chance in chances)
    story = f"after its chance fell to {share(worst)}" if worst < 0.5 - 1e-9 else "and is never the underdog"
    first = "the first seat" if replay.policies[0] == replay.policies[1] else replay.policies[0]
    along, scale = Scale(f"{replay.game.length_unit} played"), Scale(f"chance that {first} wins", True, 0.5)
    drawing = Lines({"": _exactly(chances)}, along, scale, limits=(-0.03, 1.03))
    return _of_replay(replay, f"{_ending(replay)} {story}", drawing, "The chances are exact, for optimal play.")


def score(replay: Replay) -> Chart:
    scores = np.array([replay.game.start, *(step.score for step in replay.steps)])
    deficit = int((scores[:, 1 - replay.winner] - scores[:, replay.winner]).max())
    story = f"after trailing by {deficit:,}" if deficit > 0 else "and never trails"
    names = SEATS if replay.policies[0] == replay.policies[1] else replay.policies
    series = {name: _exactly(points) for name, points in zip(names, scores.T, strict=True)}
    drawing = Lines(series, Scale(f"{replay.game.length_unit} played"), Scale("score"), steps=True)
    return _of_replay(replay, f"{_ending(replay)} {story}", drawing)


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
    chart = _of_solution(solution, "Who is winning at each score?", title, drawing)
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
def _result_figures(result: Result) -> Table:
    unit, lengths = result.game.length_unit, result.length
    cells = [f"{result.win_rate:.2%}", f"{lengths.mean:.2f} {unit}", f"{lengths.quantile_estimate(0.95):.0f} {unit}"]
    labels = ["Win rate", METRICS["mean_length"].label, METRICS["p95_length"].label]
    return Table(["figure", "value"], list(zip(labels, cells, strict=True)))
