"""What a policy sees of a phased game."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.tabulation import View
from volleysim.phases.table import Decision

#: The sorted ranks of a throw, or the index of an option.
Answer: TypeAlias = tuple[int, ...] | int
Points: TypeAlias = NDArray[np.integer]


class PhaseView(View):
    """What the phase shows, and the fields below. The score and what is held are the deciding side's first."""

    options: tuple[Any, ...]
    score: int
    other_score: int
    #: The rounds played so far, where the rules have a `round_limit`.
    round: int
    #: The phase's name.
    decision: str
    #: 0 if the deciding side is in turn, and 1 if it is the other.
    side: int
    #: Whether the other side is choosing at the same time.
    secret: bool
    held: Any
    other_held: Any


class Place(NamedTuple):
    """Where a match stands: at the question after the first `count` of its `answers`."""

    answers: list[Answer]
    count: int  # type: ignore[assignment]


def known_fields(game: Any, decision: Decision) -> dict[str, object]:
    """All that a view holds but the score, the round and what is held."""
    shown = dict(decision.shown)
    counted = ["round"] if game.round_limit and "round" not in shown else []
    return shown | {
        "fields": (*shown, *counted, *game.held_names, "score", "other_score", "options", "decision", "side", "secret"),
        "options": decision.options,
        "decision": decision.phase,
        "side": decision.side,
        "secret": decision.secret,
        "_decision": decision,
    }


def view_of(
    game: Any, decision: Decision, score: Sequence[int], held: Sequence[Hashable], rounds: int = 0, **more: object
) -> PhaseView:
    """`score` and `held` are by side."""
    own, other = decision.side, 1 - decision.side
    hands = dict(zip(game.held_names, map(game.show_held, (held[own], held[other])), strict=True))
    view: PhaseView = game.view_type(**hands | known_fields(game, decision), score=score[own], other_score=score[other])
    vars(view).update(more)
    if game.round_limit:
        vars(view).setdefault("round", rounds)
    return view


class RoundGoal(NamedTuple):
    """A policy that plays each round for itself, with no regard to the match."""

    #: What a round is worth to side 0, from 0 to 1, given arrays of its points and the other side's.
    worth: Callable[[Points, Points], NDArray[np.floating]]
    #: Whether it supposes that the other side always takes its first option. Otherwise it is minimax.
    against_first_options: bool = False


def net_points(points: Points, other_points: Points) -> NDArray[np.floating]:
    lead = points - other_points
    return 0.5 + 0.5 * lead / max(int(abs(lead).max()), 1)
