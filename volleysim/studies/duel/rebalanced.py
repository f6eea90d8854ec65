"""What `rebalance` returns."""

from __future__ import annotations

import os
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from volleysim.core.estimates import Estimate, counted, difference
from volleysim.core.saved import Data, GameLoader, Saved
from volleysim.duel.cards import SKILLS
from volleysim.duel.roster_file import save_roster
from volleysim.duel.rules import Duel

if TYPE_CHECKING:
    import pandas as pd

_FIGURES = ("before", "after", "values_before", "values_after")


@dataclass(frozen=True, repr=False)
class Rebalanced(Saved):
    """The rules with more even player cards. `save` writes the new roster to a path that ends in .csv or .xlsx."""

    kind: ClassVar[str] = "rebalanced"

    game: Duel
    #: The new rules. They are `game` itself if no change was needed, or none helped.
    best: Duel
    #: The name of the policy on both sides.
    policy: str
    seed: int
    #: The `card_spread` that it aimed for.
    goal: float
    #: `card_spread` and `first_seat`. Those after were measured with a training and on dice that the search never met.
    before: dict[str, Estimate]
    after: dict[str, Estimate]
    #: By player, as in `player_values`.
    values_before: dict[str, Estimate]
    values_after: dict[str, Estimate]

    def _moved(self) -> list[tuple[str, str, int, int]]:
        old, new = strengths_of(self.game), strengths_of(self.best)
        return [
            (self.game.roster[card].name, SKILLS[skill], int(old[card, skill]), int(new[card, skill]))
            for card, skill in np.argwhere(old != new)
        ]

    @property
    def changes(self) -> dict[str, int]:
        """By path, the new strength: `game.replace(**changes)` makes `best`."""
        return {f"roster.{player}.{skill}": new for player, skill, _, new in self._moved()}

    @property
    def sentences(self) -> list[str]:
        """Each change in words."""
        return [f"{player}'s {skill} is {new}, not {old}." for player, skill, old, new in self._moved()]

    @property
    def steps(self) -> int:
        """How many one-step changes that is."""
        return sum(abs(new - old) for *_, old, new in self._moved())

    @property
    def met(self) -> bool:
        return self.after["card_spread"].value <= self.goal

    @property
    def headline(self) -> str:
        before, after = (_points(metrics["card_spread"]) for metrics in (self.before, self.after))
        if not self.steps:
            verdict = "The players are even enough already" if self.met else "No change was found to even the players"
            return f"{verdict}: the spread of their values is {before} points."
        changes = counted(self.steps, "one-step changes")
        return f"With {changes}, the spread of the players' values goes from {before} to {after} points."

    @property
    def columns(self) -> tuple[str, ...]:
        return "Change", "Player's value before", "after"

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """Each change, and the points that its player adds to the chance of winning."""
        return [
            (sentence, _points(self.values_before[player]), _points(self.values_after[player]))
            for sentence, (player, *_) in zip(self.sentences, self._moved(), strict=True)
        ]

    @property
    def note(self) -> str:
        was, now = self.before["first_seat"], self.after["first_seat"]
        seats = f"The first seat wins {now:.1%} of matches"
        if self.steps:
            shift = difference(now, was)
            seats += ", much as before" if shift.low <= 0 <= shift.high else f", where it won {was:.1%}"
        fresh = " The new cards were measured afresh, after the search." if self.steps else ""
        return f"{seats}. Both sides played as {self.policy} (seed {self.seed}).{fresh}"

    @property
    def shortfall(self) -> str:
        if self.met:
            return ""
        nearest = f"That is the nearest that was found, and short of the goal of {100 * self.goal:.1f} points."
        return f"{nearest} More changes, or wider bounds, may reach it."

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.shortfall, self.note, self.game.caveat()]))

    def __repr__(self) -> str:
        changes = (f"  {sentence}" for sentence in self.sentences)
        return "\n".join([f"{self.game.title}. {self.headline}", *changes, *self.caveats])

    def to_frame(self) -> pd.DataFrame:
        """By player, the best first: its value `before` and `after`, each with `_low` and `_high`."""
        import pandas as pd

        rows = {name: [*astuple(old), *astuple(self.values_after[name])] for name, old in self.values_before.items()}
        columns = [f"{when}{end}" for when in ("before", "after") for end in ("", "_low", "_high")]
        frame = pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("player")
        return frame.sort_values("before", ascending=False, kind="stable")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `load_result` opens. A path that ends in .csv or .xlsx gets the new roster instead."""
        if Path(path).suffix.lower() in (".csv", ".xlsx"):
            save_roster(self.best.roster, path)
        else:
            super().save(path)

    def to_data(self) -> Data:
        figures = {part: {name: own.to_data() for name, own in getattr(self, part).items()} for part in _FIGURES}
        about = {"policy": self.policy, "seed": self.seed, "goal": self.goal, "caveat": self.game.caveat()}
        return {"rules": self.game.to_data(), "changes": self.changes, **about, **figures}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        game = load_game(data["rules"])
        metrics, players = ("card_spread", "first_seat"), [card.name for card in game.roster]
        figures = (
            {name: Estimate.from_data(data[part][name]) for name in names}
            for part, names in zip(_FIGURES, (metrics, metrics, players, players), strict=True)
        )
        best = game.replace(**data["changes"])
        return cls(game, best, str(data["policy"]), int(data["seed"]), float(data["goal"]), *figures)


def strengths_of(game: Duel) -> NDArray[np.int64]:
    """Axes: player, skill."""
    return np.array([[card.serve, card.pass_, card.hit, card.block] for card in game.roster], np.int64)


def _points(chance: Estimate) -> str:
    return format(Estimate(*(100 * end for end in astuple(chance))), "z.1f")
