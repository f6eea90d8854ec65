"""Exact answers for any game that has them."""

from __future__ import annotations

from volleysim.core.chain import expectation
from volleysim.core.engine import Engine, Reply, not_solvable
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import TIE, Policy, PolicyLike
from volleysim.core.progress import hushable
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.engines import engine_of, resolve
from volleysim.running.pairing import Pairing


def evaluate(game: Game, a: PolicyLike = None, b: PolicyLike = None, *, swap_seats: bool = False) -> Result:
    """What `simulate` would find with infinitely many matches."""
    for policy in a, b:
        _solvable(game).check_limits(resolve(game, policy), exact=True)
    return exact_result(Pairing.of(game, a, b, swap_seats))


def exact_result(pairing: Pairing, drama: bool = False) -> Result:
    figures, *swapped = (expectation(pairing.game, matchup.chain(), drama) for matchup in pairing.matchups)
    if swapped:
        figures = figures.with_other_seating(swapped[0])
    return pairing.result(None, figures)


def solve(game: Game) -> Solution:
    """The game under best play: its value, the optimal policy, and the chance to win at every score."""
    return _solvable(game).solve()


def best_response(game: Game, policy: PolicyLike) -> Policy:
    """The policy that beats `policy` most often, from either seat."""
    return _solvable(game).best_response(engine_of(game).prepare(resolve(game, policy)))


def exploitability(game: Game, policy: PolicyLike) -> float:
    """A best response's chance to beat `policy`, averaged over both seats, less 1/2. It is 0 for optimal play."""
    prepared = _solvable(game).prepare(resolve(game, policy))
    reply = engine_of(game).best_response(prepared)
    if isinstance(reply, Reply):  # Its chain may be too large to follow.
        edge = reply.chance - 0.5
    else:
        edge = evaluate(game, reply, prepared, swap_seats=True).win_rate.value - 0.5
    return 0.0 if abs(edge) < 10 * TIE else edge


@hushable
def tabulate(game: Game, policy: PolicyLike, *, progress: bool | None = None) -> Policy:
    """A function's table, made once, as a policy to use in many calls."""
    return engine_of(game).tabulate(resolve(game, policy), progress)


def _solvable(game: Game) -> Engine:
    if not checked_game(game).solvable:
        raise not_solvable(game)
    return engine_of(game)
