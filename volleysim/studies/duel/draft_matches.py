"""The matches behind `draft_study`, and its estimates."""

from __future__ import annotations

import math
from itertools import combinations
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from volleysim.core.errors import PolicyError, RulesError
from volleysim.core.estimates import Estimate, student, wilson
from volleysim.core.executors import ExecutorLike
from volleysim.core.policy import PolicyLike
from volleysim.duel.coach.crew import Crew, crew_for
from volleysim.duel.coach.practice import Ground, Seat
from volleysim.duel.coach.trained import Trained, prepared, train
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.policies import Coach
from volleysim.duel.rules import Duel, overridden
from volleysim.engines import resolve

#: Matches in one task, at the published target.
_TASK = 1000
#: Tasks that are out at once, which bounds the memory that their answers take.
_WAVE = 64
#: In a larger roster, the pairs are among this many players: those that the coach rates highest.
_PAIRED = 25


def measured(
    game: Duel,
    policy: PolicyLike,
    matches: int,
    seed: int,
    threads: int | None,
    executor: ExecutorLike,
    progress: bool | None,
) -> tuple[str, pd.DataFrame, Estimate, Estimate, Estimate, pd.DataFrame]:
    """The coach's name, and then the findings in the order of `DraftStudy`."""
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
    seat, names = coach.seat(Encoding(game)), [card.name for card in game.roster]
    # In the mirror, the seat that picks first has the serve and the score of the other.
    mirror = game.replace(first_serve="first" if game.first_serve == "second" else "second", start=game.start[::-1])
    half, paired = matches // 2, np.sort(np.argsort(-coach.lessons.ratings(game.target), kind="stable")[:_PAIRED])
    with crew_for("Duel's draft", 2 * matches, threads, executor, progress) as crew:
        wins, taken = _summed(crew, _drafts, game, range(matches - half), seat, seed)
        mirror_wins, mirror_taken = _summed(crew, _drafts, mirror, range(matches - half, matches), seat, seed)
        blind = game.replace(face_up=0)
        (moments,) = _summed(crew, _moments, blind, range(matches, 2 * matches), seat, seed, paired)
    first, second = wilson(int(wins), matches - half), wilson(half - int(mirror_wins), half)
    pairs = _pairs(moments, len(names), [names[player] for player in paired])
    return coach.name, _picks(taken + mirror_taken, names), first, second, _difference(first, second), pairs


def _summed(crew: Crew, work: Any, game: Duel, matches: range, *arguments: Any) -> list[Any]:
    """The sums of what `work` counts in these matches."""
    ground, size, sums = Ground(Encoding(game).books), math.ceil(_TASK / max(game.target / 15, 1)), None
    for start in range(0, len(matches), size * _WAVE):
        wave = matches[start : start + size * _WAVE]
        slices = [wave[at : at + size] for at in range(0, len(wave), size)]
        answers = crew.run(work, [(ground, own, *arguments) for own in slices], [*map(len, slices)])
        sums = [sum(parts) for parts in zip(*answers, *([sums] if sums else []), strict=True)]
    assert sums is not None
    return sums


def _drafts(ground: Ground, matches: range, seat: Seat, seed: int) -> tuple[int, NDArray[np.int64]]:
    """The first seat's wins, and (axes: player, pick) how often each was taken face up. Pick 0 is never."""
    notes, count = ground.notes(seat, seat, seed, matches, 0), ground.cards.count
    width, shown = 2 * int(ground.books[0]["team_size"]) + 1, notes.drafts["face_up"] > 0
    cells = (np.arange(count) * width + notes.drafts["pick"])[shown]
    return int((notes.leads > 0).sum()), np.bincount(cells, minlength=count * width).reshape(count, width)


def _picks(taken: NDArray[np.int64], names: list[str]) -> pd.DataFrame:
    latest, rows = taken.shape[1], []
    numbers = np.array([latest, *range(1, latest)])
    for counts in taken:
        if not (shown := int(counts.sum())):
            rows.append([math.nan] * 6)
            continue
        mean, share = counts @ numbers / shown, wilson(shown - int(counts[0]), shown)
        pick = student(mean, math.sqrt(counts @ (numbers - mean) ** 2 / shown / max(shown - 1, 1)), shown)
        rows.append([mean, max(pick.low, 1), min(pick.high, latest), share.value, share.low, share.high])
    columns = [f"{name}{end}" for name in ("pick", "taken") for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, pd.Index(names, name="player"), columns, float).sort_values("pick", kind="stable")


def _difference(one: Estimate, other: Estimate) -> Estimate:
    """Newcombe's interval for the difference of two independent proportions."""
    value = one.value - other.value
    below = math.hypot(one.value - one.low, other.high - other.value)
    return Estimate(value, value - below, value + math.hypot(one.high - one.value, other.value - other.low))


def _moments(
    ground: Ground, matches: range, seat: Seat, seed: int, paired: NDArray[np.intp]
) -> tuple[NDArray[np.float64]]:
    """Sums of products of a match's columns: 1, each player's side, each pair's side if they share one, the lead."""
    notes = ground.notes(seat, seat, seed, matches, 0)
    sides = notes.drafts["side"]
    one, other = (sides[:, paired[players]] for players in np.triu_indices(len(paired), 1))
    # Small whole numbers, so the sums are exact in single precision, in whatever order they are added.
    columns = np.column_stack([np.ones(len(sides), np.int8), sides, one * (one == other)]).astype(np.float32)
    leads = notes.leads.astype(float)
    across = leads @ columns
    return (np.block([[columns.T @ columns, across[:, None]], [across, leads @ leads]]),)


def _pairs(moments: NDArray[np.float64], players: int, names: list[str]) -> pd.DataFrame:
    """Least squares of the lead on the pairs, once the players' own worth is taken out.

    A pair shows only against matches that one of the two sits out. The shortest solution is taken, which measures
    each pair from the two players' other pairs.
    """
    own, rest = slice(players + 1), slice(players + 1, None)
    left = moments[rest, rest] - moments[rest, own] @ np.linalg.pinv(moments[own, own], 1e-9) @ moments[own, rest]
    sizes, axes = np.linalg.eigh(left[:-1, :-1])
    seen = sizes > 1e-6 * moments[0, 0]
    inverse = axes[:, seen] / sizes[seen] @ axes[:, seen].T
    index = pd.MultiIndex.from_tuples(list(combinations(names, 2)), names=["player", "partner"])
    spare = moments[0, 0] - players - seen.sum()
    if seen.sum() < len(index) - len(names) or spare < 100:
        return pd.DataFrame([], index[:0], ["value", "low", "high"], float)
    values = inverse @ left[:-1, -1]
    noise = max(left[-1, -1] - values @ left[:-1, -1], 0) / spare
    reach = NormalDist().inv_cdf(1 - 0.025 / len(index)) * np.sqrt(noise * inverse.diagonal())
    table = pd.DataFrame({"value": values, "low": values - reach, "high": values + reach}, index)
    return table.round(6).sort_values("value", ascending=False, kind="stable")
