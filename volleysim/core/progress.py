"""A progress bar that costs nothing until a job has run for a second."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Self, TypeVar

from volleysim.core.checks import flag
from volleysim.files.screen import hushed, is_watched

P = ParamSpec("P")
T = TypeVar("T")

_PATIENCE = 1.0
_under_way: dict[Progress, None] = {}


def hushable(function: Callable[P, T]) -> Callable[P, T]:
    """Let `progress=False` reach the cached tables and solvers that a call sets off, which take no such argument."""

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        progress = options.get("progress")
        before = hushed.set(hushed.get() if progress is None else not flag("progress", progress))
        try:
            return function(*arguments, **options)
        finally:
            hushed.reset(before)

    return call


def under_way() -> list[tuple[int, int | None, str]]:
    """Each open bar's count, total and unit, shown or not, the outermost first. Any thread may ask."""
    return [(bar._done, bar._options["total"], bar._options["unit"].strip()) for bar in list(_under_way)]


class Progress:
    """`shown=None` shows the bar on a terminal or in a notebook once the job passes a second; True shows it at once."""

    def __init__(self, shown: bool | None, total: int | None, label: str, unit: str) -> None:
        self._options: dict[str, Any] = {"total": total, "desc": label, "unit": f" {unit}"}
        self._options["unit_scale"] = (total or 0) > 9999
        shown = None if shown is None else flag("progress", shown)
        self._shown, self._done, self._began = shown, 0, time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> Self:
        self.advance(0)
        _under_way[self] = None
        return self

    def __exit__(self, *exception: object) -> None:
        _under_way.pop(self, None)
        if self._bar is not None:
            self._bar.close()

    def advance(self, count: int = 1) -> None:
        self._done += count
        if self._shown is None and time.monotonic() - self._began > _PATIENCE:
            self._shown = is_watched()
        if self._bar is not None:
            self._bar.update(count)
        elif self._shown:
            from tqdm.auto import tqdm

            self._bar = tqdm(initial=self._done, leave=False, **self._options)
