"""The draft under strong play: who is taken when, what the first pick is worth, and which pairs belong together."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, seed_of
from volleysim.core.errors import InputError, PolicyError, RulesError, unknown
from volleysim.core.estimates import Estimate, counted
from volleysim.core.executors import ExecutorLike, task_pool
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import hushable
from volleysim.core.study import Study
from volleysim.duel.coach.trained import Trained, prepared, train
from volleysim.duel.policies import Coach
from volleysim.duel.rules import Duel, overridden
from volleysim.edits.words import listed
from volleysim.engines import resolve
from volleysim.studies.duel.draft_matches import NEVER, Drafts
from volleysim.studies.duel.questions import checked_duel, drafted
from volleysim.studies.duel.values import INTERVAL

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_MATCHES = 10**8
#: The chart shows so many of the best pairs, and of the worst.
_PAIRS_SHOWN = 5
#: A title names so many players.
_NAMED = 5


@dataclass(frozen=True, eq=False)
class DraftStudy:
    """What `draft_study` found. `plot` draws "picks", "taken", "first_pick" or "pairs"."""

    game: Duel
    #: The name of the coach that played both sides.
    policy: str
    matches: int
    seed: int
    #: By player, the earliest first. Over the drafts in which it lies face up: the mean `pick` that takes it, where
    #: none counts as one past the last, and the share in which it is `taken`. Each has `_low` and `_high`.
    picks: pd.DataFrame
    #: The first seat's chance to win, under the rules and when it picks second instead.
    picking_first: Estimate
    picking_second: Estimate
    #: The first of those less the second.
    first_pick: Estimate
    #: By two players, the best first: the points of final lead that they add as team-mates, beyond what each adds with
    #: others. The intervals hold for all the pairs at once. Empty if the rules leave no way to tell.
    pairs: pd.DataFrame
    #: The players that every training takes in fewer than 1 in 100 of the drafts in which they lie face up.
    never_taken: tuple[str, ...]

    def studies(self) -> dict[str, Study]:
        """Each question, as a table with a chart."""
        return {
            "picks": self._order(),
            "taken": self.taken_study(),
            "first_pick": self.first_pick_study(),
            "pairs": self._pairs(),
        }

    def to_frame(self) -> pd.DataFrame:
        return self.picks.copy()

    def plot(self, kind: str | None = None, *, ax: Axes | None = None) -> Axes:
        studies = self.studies()
        if kind not in (None, *studies):
            raise InputError(unknown("chart", kind, studies))
        return studies[kind or "picks"].plot(ax=ax)

    def _repr_html_(self) -> str:
        return "".join(study._repr_html_() for study in self.studies().values())

    def __repr__(self) -> str:
        return "\n".join([*(f"{study.title}." for study in self.studies().values()), self._note()])

    def _note(self, method: str = "") -> str:
        played = f"Both sides played as {self.policy}, in {counted(self.matches, 'matches')} (seed {self.seed})."
        return " ".join(filter(None, [method, played, self.game.caveat()]))

    def _column(self, name: str) -> pd.DataFrame:
        return self.picks[[name, f"{name}_low", f"{name}_high"]].set_axis(INTERVAL, axis=1).dropna()

    def _order(self) -> Study:
        table, title = self._column("pick"), "No player is dealt face up, so every pick is blind"
        if len(table):
            title = f"{table.index[0]} goes earliest, at pick {Estimate(*table.iloc[0]):.1f} on average"
        return Study(
            question="Who is taken when?",
            title=title,
            table=table,
            chart="bars",
            measure="mean pick, when dealt face up",
            note=self._note(f"A player that nobody takes counts as pick {2 * self.game.team_size + 1}."),
        )

    def taken_study(self, rows: int | None = None) -> Study:
        """With `rows`, only so many of the least taken."""
        never, table = self.never_taken, self._column("taken").sort_values("value", kind="stable")[:rows]
        title = "Every player that lies face up is sometimes taken" if len(table) else "No player lies face up"
        if never:
            names = never if len(never) <= _NAMED else [*never[: _NAMED - 1], f"{len(never) - _NAMED + 1} others"]
            title = f"Nobody drafts {listed(names, 'or')} by choice"
        return Study(
            question="Which players are never taken?",
            title=title,
            table=table,
            chart="bars",
            measure="drafts in which it is taken, when dealt face up",
            percent=True,
            note=self._note(f"Never means in under {NEVER:.0%} of those drafts, by each of the coach's trainings."),
        )

    def first_pick_study(self) -> Study:
        rows = {"Picking first": self.picking_first, "Picking second": self.picking_second}
        table = pd.DataFrame([[row.value, row.low, row.high] for row in rows.values()], list(rows), INTERVAL)
        gain = self.first_pick
        title = f"Picking first {adds(gain.value)}"
        if gain.low <= 0 <= gain.high:
            title = "The first pick has no clear worth"
        return Study(
            question="What is the first pick worth?",
            title=title,
            table=table.rename_axis("the first seat"),
            chart="bars",
            measure="chance to win",
            percent=True,
            reference=0.5,
            note=self._note("The serve and the scores stay with the seat. Whoever picks first also lines up first."),
        )

    def _pairs(self) -> Study:
        table = self.pairs.drop(self.pairs.index[_PAIRS_SHOWN:-_PAIRS_SHOWN])
        table = table.set_axis([f"{one} and {other}" for one, other in table.index]).rename_axis("pair")
        title = "No pair is clearly worth more together than apart"
        if table.empty:
            title = "What a pair adds cannot be told apart: that takes more matches, or players that sit out"
        elif table["low"].iloc[0] > 0:
            title = f"{table.index[0]} are worth more together, by {Estimate(*table.iloc[0]):.2f} points"
        if not table.empty and table["high"].iloc[-1] < 0:
            title += f"; {table.index[-1]} are worth less"
        return Study(
            question="Which pairs are worth more together?",
            title=title,
            table=table,
            chart="bars",
            measure="points of final lead, beyond what each adds with others",
            reference=0.0,
            note=self._note(
                f"The best and worst pairs, in random teams. The intervals hold for all {len(self.pairs)} at once."
            ),
        )


@hushable
def draft_study(
    game: Duel,
    policy: PolicyLike = None,
    *,
    matches: int = 40_000,
    rng: Rng = None,
    threads: int | None = None,
    executor: ExecutorLike = None,
    progress: bool | None = None,
) -> DraftStudy:
    """The draft as a coach plays it on both sides. Fixed `teams` are set aside.

    Args:
        game: The rules.
        policy: A coach, such as `Coach(effort=4)`. None is the usual one.
        matches: How many are drafted. As many again, with teams dealt at random, measure the pairs.
        rng: An integer seed, a NumPy Generator or SeedSequence, or None for fresh entropy.
        threads: None uses every core that the process may use. The result does not depend on it.
        executor: A `concurrent.futures.Executor` or a Dask client, to play there. The result does not depend on it.
        progress: None shows a bar on a terminal or in a notebook once the run passes a second.
    """
    game, count, seed = drafted(checked_duel(game)), whole("matches", matches, 2, MAX_MATCHES), seed_of(rng)
    if parts := overridden(game):
        raise RulesError(f"{type(game).__name__} overrides {parts[0]}, and a draft study needs Duel's own play.")
    asked = resolve(game, policy)
    if isinstance(asked, Coach):
        asked = train(game, asked, threads=threads, executor=executor, progress=progress)
    if not isinstance(coach := prepared(game, asked, progress), Trained):
        raise PolicyError(
            f'a draft study is played by a coach, not by "{asked.name}".',
            advice="Leave out policy. player_values gives the pick order of any policy.",
        )
    with task_pool("Duel's draft", 2 * count, threads, executor, progress) as pool:
        drafts = Drafts(pool, game, coach, count, seed)
        return study_of(drafts, drafts.pairs(pool))


def study_of(drafts: Drafts, pairs: pd.DataFrame) -> DraftStudy:
    played = drafts.game, drafts.coach.name, drafts.matches, drafts.seed
    seats = drafts.picking_first, drafts.picking_second, drafts.first_pick
    return DraftStudy(*played, drafts.picks(), *seats, pairs, drafts.never_taken())


def adds(gain: float) -> str:
    """Such as "adds 14 points to your chance of winning"."""
    size = round(100 * abs(gain), 0 if abs(gain) >= 0.02 else 1)
    points = "1 point" if size == 1 else f"{size:g} points"
    return f"adds {points} to your chance of winning" if gain >= 0 else f"takes {points} from your chance of winning"
