"""Charts, notebook views and the report. They know games only through the protocol in `volleysim.core`."""

from volleysim.views.charts.catalogue import plot
from volleysim.views.pages.notebook import html
from volleysim.views.pages.reports import report

__all__ = ["html", "plot", "report"]
