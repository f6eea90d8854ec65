"""The charts of a tournament, a balance and a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from volleysim.analysis import ALL_METRICS, METRICS, Balance, Comparison, Tournament
from volleysim.analysis.findings import Finding
from volleysim.analysis.metrics import NO_FIGURE
from volleysim.core.checks import capital
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.edits import changes
from volleysim.views.charts.hooks import Kinds, beside, kinds
from volleysim.views.drawing.axes import BLUE, GREY, Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, Drawing, TextTable, share
from volleysim.views.drawing.grids import Heatmap

CHANCES = tuple(name for name, metric in METRICS.items() if metric.percent and name != "mistake_cost")
_LENGTHS = ("mean_length", "p95_length")
_DRAMA = ("comeback", "close_finish", "blowout")


def label(game: Game, name: str) -> str:
    """A metric's, with its unit."""
    return f"{ALL_METRICS[name].label} ({game.length_unit})" if name in _LENGTHS else ALL_METRICS[name].label


def method_of(finding: Finding) -> str:
    # That a game has no exact solution at all need not be said under every chart.
    return finding.note if finding.game.solvable else replace(finding, reason="").note


def chart_of(finding: Finding, question: str, title: str, drawing: Drawing, table: TextTable | None = None) -> Chart:
    players = f" Both sides play {finding.policy}." if isinstance(finding, Balance | Comparison) else ""
    change = f" {change_of(finding)}." if isinstance(finding, Comparison) else ""
    note = f"{finding.game.title}.{change}{players} {method_of(finding)} {finding.notice}".rstrip()
    return Chart(question=question, title=title, drawing=drawing, table=table, note=note, caveat=finding.caveat)


def with_widest_interval(chart: Chart, estimates: Sequence[Estimate], spec: str) -> Chart:
    """A heat map has no room for intervals, so its note gives their size."""
    reach = max(((each.high - each.low) / 2 for each in estimates if each.low < each.high), default=0)
    return replace(chart, note=f"{chart.note} The widest interval is ±{reach:{spec}}.") if reach else chart


def matrix(tournament: Tournament) -> Chart:
    names = list(tournament.elo)
    rates = [[tournament.win_rates[name][other] for other in names] for name in names]
    cells = np.array([[rate.value for rate in row] for row in rates])
    np.fill_diagonal(cells, np.nan)
    rows = [
        [name, *("" if at == own else f"{rate:.1%}" for at, rate in enumerate(rates[own]))]
        for own, name in enumerate(names)
    ]
    drawing = Heatmap(cells, names, names, "policy", "opponent", Scale("policy's chance to win", True, 0.5))
    title = f"Over both seats, {tournament.headline.removesuffix('.')}"
    chart = chart_of(tournament, "Who beats whom?", title, drawing, TextTable(["policy", *names], rows))
    return with_widest_interval(chart, [rate for row in rates for rate in row], ".1%")


def ratings(tournament: Tournament) -> Chart:
    best, *_, worst = tournament.elo
    gap = round(tournament.elo[best].value) - round(tournament.elo[worst].value)  # As the chart prints them.
    title = f"The ladder spans {gap:,} Elo points, from {worst} up to {best}" if gap else "All policies rate alike"
    drawing = Bars.of(tournament.elo, Scale("Elo rating (+400 is 10 to 1 odds)"), "policy", dots=True)
    return chart_of(tournament, "How far apart are the policies?", title, drawing)


def _applying(balance: Balance, names: Sequence[str]) -> list[str]:
    return [name for name in names if balance.metrics[name] is not NO_FIGURE]


def _metrics(balance: Balance, names: Sequence[str], scale: Scale) -> Bars:
    return Bars.of({ALL_METRICS[name].label: balance.metrics[name] for name in _applying(balance, names)}, scale)


def chances(balance: Balance) -> Chart:
    title = capital(balance.headline.removesuffix("."))
    return chart_of(
        balance, "How does it play?", title, _metrics(balance, CHANCES, Scale("share of matches", True, 0.5))
    )


def drama(balance: Balance) -> Chart:
    comeback, close, blowout = (share(balance.metrics[name]) for name in _DRAMA)
    title = f"The side behind at halfway wins {comeback} of matches; {close} are close and {blowout} are blowouts"
    if not _applying(balance, _DRAMA):
        title = "A race to 1 has no comebacks, close finishes or blowouts"
    drawing = _metrics(balance, _DRAMA, Scale("share of matches", True))
    return chart_of(balance, "Is it over before it ends?", title, drawing)


def change_of(comparison: Comparison) -> str:
    """In a rulebook's words, with no full stop."""
    return changes.told(changes.differences(comparison.game, comparison.after.game), 3) or "No change"


def movement(comparison: Comparison, name: str, what: str) -> str:
    """What the change does to one metric, as far as the dice can tell."""
    gap, metric = comparison.differences[name], ALL_METRICS[name]
    before, after = (
        metric.bare(side.metrics[name], metric.finer_for(gap)) for side in (comparison.before, comparison.after)
    )
    if comparison.within_noise[name]:
        return f"{what} shows no clear change"
    if before == after:
        return f"{what} stays at about {before}" if gap.value else f"{what} stays at {before}"
    return f"{what} {'rises' if gap.value > 0 else 'falls'} from {before} to {after}"


def verdict(comparison: Comparison) -> str:
    seat = movement(comparison, "first_seat", "the first seat's chance")
    return f"{seat}, and {_length_moves(comparison)}"


def _length_moves(comparison: Comparison) -> str:
    if comparison.within_noise["mean_length"]:
        return "a match is not clearly longer or shorter"
    before, after = (f"{side.metrics['mean_length'].value:,.1f}" for side in (comparison.before, comparison.after))
    change = f"stays at {before}" if before == after else f"goes from {before} to {after}"
    return f"a match {change} {comparison.game.length_unit}"


def _pairs(comparison: Comparison, names: Sequence[str], scale: Scale) -> Bars:
    sides, names = {"before": comparison.before, "after": comparison.after}, _applying(comparison.after, names)
    series = {key: [side.metrics[name] for name in names] for key, side in sides.items()}
    return Bars([ALL_METRICS[name].label for name in names], series, scale, shades=(GREY, BLUE))


def comparison_table(comparison: Comparison) -> TextTable:
    rows = []
    for name, gap in comparison.differences.items():
        metric, finer = ALL_METRICS[name], ALL_METRICS[name].finer_for(gap)
        sides = [metric.format(side.metrics[name], finer=finer) for side in (comparison.before, comparison.after)]
        change = metric.format(gap, signed=True, finer=finer)
        if comparison.within_noise[name]:
            change += ", within the noise"
        rows.append([label(comparison.game, name), *sides, change])
    return TextTable(["metric", "before", "after", "change"], rows)


def before_and_after(comparison: Comparison) -> Chart:
    drawing = _pairs(comparison, CHANCES, Scale("share of matches", True, 0.5))
    title = capital(verdict(comparison))
    return chart_of(comparison, "What does the change do?", title, drawing, comparison_table(comparison))


def lengths(comparison: Comparison) -> Chart:
    unit = comparison.game.length_unit
    title = capital(_length_moves(comparison))
    return chart_of(comparison, "Are matches longer?", title, _pairs(comparison, _LENGTHS, Scale(f"length in {unit}")))


def differences(comparison: Comparison) -> Chart:
    names = _applying(comparison.before, _applying(comparison.after, CHANCES))
    gaps = {ALL_METRICS[name].label: comparison.differences[name] for name in names}
    clear = [name for name in names if comparison.differences[name].value and not comparison.within_noise[name]]
    title = "No chance clearly moves"
    if clear:
        most = max(clear, key=lambda name: abs(comparison.differences[name].value))
        title = f"The chance that moves most is {movement(comparison, most, f'“{METRICS[most].label.lower()}”, which')}"
    drawing = Bars.of(gaps, Scale("change in the share of matches", True, 0))
    return chart_of(comparison, "What moves most?", title, drawing)


@kinds.register
def _tournament_kinds(tournament: Tournament) -> Kinds:
    return {"matrix": matrix, "ratings": ratings}


@kinds.register
def _balance_kinds(balance: Balance) -> Kinds:
    return {"chances": chances, "drama": drama}


@kinds.register
def _comparison_kinds(comparison: Comparison) -> Kinds:
    return {"chances": before_and_after, "length": lengths, "differences": differences}


@beside.register
def _balance_in_words(balance: Balance) -> TextTable:
    return TextTable(["", "in words"], [(ALL_METRICS[name].label, said) for name, said in balance.sentences.items()])
