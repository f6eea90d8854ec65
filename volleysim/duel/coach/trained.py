"""A coach that has been trained: a policy for one set of rules."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import PolicyError
from volleysim.core.executors import ExecutorLike, checked_executor, thread_count
from volleysim.core.game import Game, checked_game, one_set
from volleysim.core.policy import Mistakes, Policy, not_for
from volleysim.core.progress import hushable
from volleysim.duel.coach import shelf
from volleysim.duel.coach.crew import crew_for
from volleysim.duel.coach.lessons import Lessons
from volleysim.duel.coach.practice import Ground, Seat
from volleysim.duel.coach.training import graduate, matches_to_graduate, rounds_for
from volleysim.duel.coach.weights import Weights, shipped
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.policies import Coach
from volleysim.duel.rules import Duel


@dataclass(frozen=True, eq=False)
class Trained(Policy):
    label: str
    #: A digest of the rules that it is for. The players' names and roles play no part.
    rules: str = field(repr=False)
    lessons: Lessons = field(repr=False)
    weights: Weights = field(repr=False)
    #: What to train in its place for other rules. A challenger has none.
    recipe: Coach | None = field(repr=False)

    @property
    def name(self) -> str:
        return self.label

    @property
    def reusable(self) -> bool:
        return False  # Other rules need another.

    def seat(self, encoding: Encoding) -> Seat:
        """A study's guest is a copy of a card, and is played as that card."""
        ground = Ground(encoding.books)
        roster = encoding.cards[: len(self.lessons.serving)]
        players = [*range(len(roster))]
        for guest in encoding.cards[len(roster) :]:
            players.append(
                next(at for at, card in enumerate(roster) if vars(card) | {"name": guest.name} == vars(guest))
            )
        return ground.seat(self.lessons.of(np.array(players)), self.weights)


def digest_of(books: NDArray[np.void]) -> str:
    return hashlib.sha256(books.tobytes()).hexdigest()[:32]


def prepared(game: Duel, policy: Policy, progress: bool | None) -> Policy:
    """`policy`, with any coach in it trained for these rules."""
    if isinstance(policy, Mistakes):
        return Mistakes(prepared(game, policy.base, progress), policy.rate)
    if isinstance(policy, Trained):
        if policy.rules == digest_of(Encoding(game).books):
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
    threads, executor, books = thread_count(threads), checked_executor(executor), Encoding(duel).books
    rules = digest_of(books)
    key = f"{rules}-{coach.effort!r}-{coach.seed}"
    if (learnt := shelf.load(key)) is None:
        ground = Ground(books)
        rounds = rounds_for(ground, coach.effort)
        matches = matches_to_graduate(ground, rounds)
        with crew_for("Training the coach", matches, threads, executor, progress) as crew:
            learnt = graduate(crew, ground, shipped(), rounds, coach.seed)
        shelf.store(key, learnt)
    return Trained(coach.name, rules, *learnt, coach)
