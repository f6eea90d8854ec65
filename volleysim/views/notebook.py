"""How objects show themselves in a notebook.

Text and tables take the notebook's own colours. A chart is an image with its own background, because front ends strip
inline SVG and style sheets from a notebook that the reader has not run.
"""

from __future__ import annotations

from base64 import b64encode
from dataclasses import replace

from volleysim.analysis import METRICS, Balance, Tuning
from volleysim.core.game import Game
from volleysim.core.replay import Replay
from volleysim.core.results import Result
from volleysim.views import catalogue, figures
from volleysim.views.chart import Table
from volleysim.views.pages import policies_table, render, rules_table


def html(subject: object, kind: str | None = None) -> str:
    """A finding with its chart, as for `plot`. With no `kind`, rules show their fields and work nothing out."""
    if isinstance(subject, Game) and kind is None:
        return render("rules.html", game=subject, tables=[rules_table(subject), policies_table(subject)])
    chart = catalogue.chart(subject, kind)
    image = chart.drawing and b64encode(figures.svg(chart.drawing, figures.WIDE, "c").encode()).decode()
    if table := _figures(subject):
        chart = replace(chart, table=table)
    story = str(subject) if isinstance(subject, Replay) else ""
    return render("view.html", chart=chart, image=image, folded=bool(image) and not table, story=story)


def _figures(subject: object) -> Table | None:
    """What is worth reading beside the chart."""
    match subject:
        case Result():
            unit, length = subject.game.length_unit, subject.length
            cells = [
                f"{subject.win_rate:.2%}",
                f"{length.mean:.2f} {unit}",
                f"{length.quantile_estimate(0.95):.0f} {unit}",
            ]
            labels = ["Win rate", METRICS["mean_length"].label, METRICS["p95_length"].label]
            return Table(["figure", "value"], list(zip(labels, cells, strict=True)))
        case Balance():
            return Table(["metric", "in words"], list(subject.sentences.items()))
        case Tuning():
            rows = [
                [name, METRICS[name].format(goal), METRICS[name].format(subject.metrics[name])]
                for name, goal in subject.goals.items()
            ]
            return Table(["metric", "goal", "the best rules give"], rows)
    return None
