"""The one way up to `volleysim.views`: charts and notebook views, imported only when they are asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Shown:
    """Something that can draw itself, and shows itself in a notebook."""

    def plot(self, kind: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw a chart, on `ax` if given, and return its axes. `kind` picks among this object's charts."""
        from volleysim import views

        return views.plot(self, kind, ax=ax)

    def _repr_html_(self) -> str:
        from volleysim import views

        return views.html(self)
