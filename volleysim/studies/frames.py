"""A study's table that shows its caveats."""

from __future__ import annotations

from html import escape

import pandas as pd


class NotedFrame(pd.DataFrame):
    """A frame that prints the `note`, `notice` and `caveat` of its `attrs` beneath it, in a notebook too."""

    @property
    def _constructor(self) -> type[NotedFrame]:
        return NotedFrame

    def _notes(self) -> list[str]:
        return [self.attrs[name] for name in ("note", "notice", "caveat") if self.attrs.get(name)]

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self._notes()])

    def _repr_html_(self) -> str | None:
        table: str | None = super()._repr_html_()  # type: ignore[misc]
        return table and table + "".join(f"<p>{escape(note)}</p>" for note in self._notes())
