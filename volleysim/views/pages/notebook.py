"""How objects show themselves in a notebook.

Text and tables take the notebook's own colours. A chart is an image with its own background, because front ends strip
inline SVG and style sheets from a notebook that the reader has not run.
"""

from __future__ import annotations

from base64 import b64encode
from dataclasses import replace

from volleysim.core.game import Game
from volleysim.core.replay import Replay
from volleysim.views.charts import catalogue
from volleysim.views.charts.hooks import beside
from volleysim.views.drawing.axes import WIDE
from volleysim.views.drawing.figures import svg
from volleysim.views.pages.rendering import policies_table, render, rules_table


def html(subject: object, kind: str | None = None) -> str:
    """A finding with its chart, as for `plot`. With no `kind`, rules show their fields and work nothing out."""
    if isinstance(subject, Game) and kind is None:
        return render("rules.html", game=subject, tables=[rules_table(subject), policies_table(subject)])
    chart = catalogue.chart(subject, kind)
    image = chart.drawing and b64encode(svg(chart.drawing, WIDE).encode()).decode()
    if table := beside(subject):
        chart = replace(chart, table=table)
    story = str(subject) if isinstance(subject, Replay) else ""
    return render("view.html", chart=chart, image=image, folded=bool(image) and not table, story=story)
