"""Charts, notebook views and the report. They know games only through the protocol in `volleysim.core`."""

from volleysim.views.catalogue import plot
from volleysim.views.notebook import html
from volleysim.views.reports import report

__all__ = ["html", "plot", "report"]
