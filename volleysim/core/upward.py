"""The one way up: documented methods of rules and results whose work is done on a floor above.

Each imports what it needs when it is called.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from pydantic import BaseModel

    from volleysim.core.executors import ExecutorLike
    from volleysim.core.game import Game
    from volleysim.core.policy import Policy
    from volleysim.core.study import Study

R = TypeVar("R", bound="BaseModel")


class Shown:
    """Something that can draw itself, and shows itself in a notebook."""

    def plot(self, kind: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw a chart, on `ax` if given, and return its axes. `kind` picks among this object's charts."""
        from volleysim import views

        return views.plot(self, kind, ax=ax)

    def _repr_html_(self) -> str:
        from volleysim import views

        return views.html(self)


def replaced(rules: R, changes: Mapping[str, object]) -> R:
    """For `rules.replace`."""
    from volleysim.edits.paths import edited

    changed: R = edited(rules, changes)
    return changed


def best_of(game: Game, sets: Any) -> Game:
    """For `game.replace(sets=…)`."""
    from volleysim.series.rules import BestOf

    return BestOf(game, sets)


def studies(game: Game, names: Sequence[str], rng: int, progress: bool | None, policy: Any) -> dict[str, Study]:
    """For `game.studies`."""
    from volleysim.studies.catalogue import studies_of

    return studies_of(game, rng, progress, policy, names)


def advice(game: Game, decision: str | None, score: Sequence[int] | None, shown: Mapping[str, object]) -> pd.DataFrame:
    """For `game.advise`."""
    from volleysim.studies.advising import advise

    return advise(game, decision, score, shown)


def optimal_table(game: Game) -> Policy:
    """For `solution.policy`."""
    from volleysim.running.exact import tabulate

    return tabulate(game, "optimal")


def trained_coach(game: Game, coach: Any, threads: int | None, executor: ExecutorLike, progress: bool | None) -> Policy:
    """For `coach.train`."""
    from volleysim.duel.coach.trained import train

    return train(game, coach, threads=threads, executor=executor, progress=progress)
