"""A coach that has been trained: a policy for one set of rules. What it learned is kept on disk."""

from __future__ import annotations

import hashlib
import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import PolicyError
from volleysim.core.executors import ExecutorLike, checked_executor, task_pool, thread_count
from volleysim.core.game import Game, checked_game, one_set
from volleysim.core.policy import Mistakes, Policy, not_for
from volleysim.core.progress import hushable
from volleysim.duel.coach.lessons import Lessons
from volleysim.duel.coach.practice import Practice, Seat
from volleysim.duel.coach.training import Training, graduate, matches_to_graduate, rounds_for
from volleysim.duel.coach.weights import shipped
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.policies import TRAININGS, Coach
from volleysim.duel.rules import Duel
from volleysim.files.cache import DiskCache

_CODE = ("duel/coach", "duel/bots", "duel/kernel", "duel/tables", "compiled/fastdice.py", "core/dice.py")
CACHE = DiskCache("coach", _CODE, most_bytes=50_000_000)
#: What could not be written is kept for this process.
_unwritten: dict[tuple[Path, str], bytes] = {}


@dataclass(frozen=True, eq=False)
class Trained(Policy):
    label: str
    #: A digest of the rules that it is for. `start`, `win_by`, and the players' names and roles play no part.
    rules: str = field(repr=False)
    #: They share its matches. A challenger has one.
    trainings: tuple[Training, ...] = field(repr=False)
    #: What to train in its place for other rules. A challenger has none.
    recipe: Coach | None = field(repr=False)

    @property
    def name(self) -> str:
        return self.label

    @property
    def reusable(self) -> bool:
        return False  # Other rules need another.

    def retrained(self, seed: int) -> Policy:
        return self.recipe.retrained(seed) if self.recipe else self

    def seats(self, encoding: Encoding) -> list[Seat]:
        """One for each training. A study's guest is a copy of a card, and is played as that card."""
        practice, count = Practice(encoding.books), len(self.trainings[0].lessons.serving)
        figures = [card.figures() for card in encoding.cards]
        players = np.array([*range(count), *map(figures.index, figures[count:])])
        return [practice.seat(lessons.of(players), weights) for lessons, weights in self.trainings]


def _books_to_practise(game: Duel) -> NDArray[np.void]:
    """It practises whole matches, as the last few points teach too little, and without a deuce that might not end."""
    books = Encoding(game).books
    books["start"], books["win_by"] = 0, 1
    return books


def digest_of(game: Duel) -> str:
    return hashlib.sha256(_books_to_practise(game).tobytes()).hexdigest()[:32]


def prepared(game: Duel, policy: Policy, progress: bool | None) -> Policy:
    """`policy`, with any coach in it trained for these rules."""
    if isinstance(policy, Mistakes):
        return Mistakes(prepared(game, policy.base, progress), policy.rate)
    if isinstance(policy, Trained):
        if policy.rules == digest_of(game):
            return policy
        if policy.recipe is None:
            raise PolicyError(f'"{policy.name}" was trained for other rules.', advice="Challenge again under these.")
        policy = policy.recipe
    return train(game, policy, progress=progress) if isinstance(policy, Coach) else policy


@hushable
def train(
    game: Game, coach: Coach, *, threads: int | None = None, executor: ExecutorLike = None, progress: bool | None = None
) -> Trained:
    if not isinstance(duel := one_set(checked_game(game)), Duel):
        raise not_for(game, coach)
    threads, executor, rules = thread_count(threads), checked_executor(executor), digest_of(duel)
    key = f"{rules}-{coach.effort!r}-{coach.seed}"
    if (kept := CACHE.load(key) or _unwritten.get((CACHE.folder, key))) is None:
        practice = Practice(_books_to_practise(duel))
        rounds, seeds = rounds_for(practice, coach.effort), range(coach.seed * TRAININGS, (coach.seed + 1) * TRAININGS)
        matches = TRAININGS * matches_to_graduate(practice, rounds)
        with task_pool("Training the coach", matches, threads, executor, progress) as pool:
            learnt = graduate(pool, practice, shipped(), rounds, seeds)
        kept = json.dumps(
            [(lessons.arrays(), weights) for lessons, weights in learnt], default=np.ndarray.tolist
        ).encode()
        _keep(key, kept)
    trainings = (
        Training(Lessons(**{name: np.array(values, float) for name, values in lessons.items()}), weights)
        for lessons, weights in json.loads(kept)
    )
    return Trained(coach.name, rules, tuple(trainings), coach)


def _keep(key: str, contents: bytes) -> None:
    if not CACHE.store(key, contents):
        _unwritten[CACHE.folder, key] = contents
        warnings.warn(
            f"volleysim cannot write to {CACHE.folder}, so every process trains its coach again. "
            "Set VOLLEYSIM_CACHE_DIR to a writable folder.",
            stacklevel=1,
        )
