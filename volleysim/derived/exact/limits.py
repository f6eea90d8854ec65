"""What exact work will cost, reckoned before it is done, and the limits on that.

Work is counted in *moves*: one edge of the graph, for one chunk of lanes. A processor makes some hundreds of millions
of them a second.
"""

from __future__ import annotations

import numpy as np

from volleysim.core.errors import NotSolvableError
from volleysim.core.race import Race
from volleysim.derived.exact.lanes import WIDTH
from volleysim.derived.nodes import SECRET
from volleysim.derived.space import Space
from volleysim.derived.tables.strategy import MAX_CHOICES

MAX_SOLVED, MAX_FOLLOWED = 4e10, 1e11
#: A caller that could simulate would sooner do that than wait for more moves than this.
QUICK_MOVES = 5e9
#: The most memory that solving may take, and the most options that a side may have in a secret choice.
MAX_BYTES, MAX_SECRET_OPTIONS = 2.2e9, 300
#: What a batch of the solver's may take, unless one chunk takes more.
BATCH_BYTES = 1e9
#: The most states that a chain may make room for, and the most transitions that it may have.
MAX_STATES, MAX_STEPS = 20_000_000, 30_000_000
#: About how many sweeps a loop takes to settle, or to empty; and how many passes standings take that go in circles.
_SETTLING, _EMPTYING, _CIRCLING = 8, 10, 15


def standings_of(race: Race) -> float:
    """Roughly how many there will be, before any phase has been run. With no target, a round is put at two points."""
    scores = (race.score_cap or race.score_count if race.target else 2 * race.round_limit) - race.lowest_score
    # Early rounds cannot reach the high scores.
    return scores**2 * (1 + race.round_limit / (2 if race.target else 3))


def option_type(space: Space) -> np.dtype[np.unsignedinteger]:
    return np.dtype(np.uint8 if space.graph.widths.max(initial=0) <= 256 else np.uint32)


def solving_moves(space: Space, standings: int, falls: bool) -> float:
    explored = space.explored
    chunks = min(standings / WIDTH + space.grid.size, standings) * (2 * _CIRCLING if falls else 1)
    return chunks * explored.lean.moves * (1 + _SETTLING * explored.looping_share)


def check_solving(space: Space, by_round: bool = False) -> None:
    """With `by_round`, each round is played for itself, so only scores that the phases tell apart are."""
    explored, graph, falls = space.explored, space.graph, space.falls and not by_round
    standings = len(space.alike().cells) if by_round else space.count
    lean = explored.lean
    secret = lean.widths[lean.secret]
    each = len(lean.widths) * option_type(space).itemsize + 16 * lean.entry_count + 16 * int(secret.sum())
    # Standings that go in circles are all in one batch, with either side as the hero.
    landed = 8 * lean.landing_count * max(WIDTH, 2 * standings if falls else 4 * space.race.win_by)
    for size, limit, what in (
        (solving_moves(space, standings, falls), MAX_SOLVED, "moves to weigh"),
        (np.count_nonzero(explored.live & (graph.kinds <= SECRET)) * standings, MAX_CHOICES, "choices to keep"),
        (each * standings + landed, MAX_BYTES, "bytes of choices and values to keep"),
        (secret.max(initial=0), MAX_SECRET_OPTIONS, "options in a secret choice"),
    ):
        if size > limit:
            raise NotSolvableError(
                f"these rules are too large to solve: they have {size:,.0f} {what}, and the limit is {limit:,.0f}.",
                advice='Lower the target, or simulate with a policy that needs no solution, such as "random".',
            )


def following_moves(space: Space) -> tuple[float, float]:
    """For a chain with a state for each entry, and for one that lumps the entries. Each at worst, for any policies."""
    explored, grid, points = space.explored, space.grid, space.graph.points
    a_round = explored.whole.moves * (1 + _EMPTYING * explored.looping_share) / (WIDTH // 2)
    states = 2 * explored.whole.entry_count * space.count
    # From one pair, a round reaches few of the others.
    by_entry = states * a_round / np.sqrt(len(explored.pairs)) if states <= MAX_STATES else np.inf
    # A lumped state has the round's number, who led last, and who led at halfway.
    score_tells_round = grid.rounds > 1 or (points.min(initial=0) == 0 and (points.sum(axis=1) == 1).all())
    lengths, deuce = 1 if score_tells_round else 10 * grid.size, 60 * (space.race.win_by**2 - 1)
    return float(by_entry), 3 * (space.count * lengths + deuce) * a_round


def check_following(space: Space, quickly: bool = False) -> None:
    moves = min(following_moves(space))
    if moves > MAX_FOLLOWED:
        raise chain_too_large("moves", MAX_FOLLOWED)
    if quickly and moves > QUICK_MOVES:
        raise NotSolvableError("exact figures would take far longer than simulating.", advice='Use method="exact".')


def chain_too_large(what: str, limit: float) -> NotSolvableError:
    return NotSolvableError(
        f"under these rules and policies, exact figures need more than {limit:,.0f} {what} (the limit).",
        advice="Use simulate.",
    )
