"""The conformance suite: what the rest of volleysim relies on in a game, as checks that any test runner can call."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle
import numpy as np

from volleysim.core import tally
from volleysim.core.checks import whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.estimates import Z95
from volleysim.core.game import Game, Matchup, checked_game
from volleysim.core.policy import Mistakes, Optimal, Policy, PolicyLike, Random
from volleysim.core.race import Race
from volleysim.core.records import EVENTS, Records
from volleysim.core.replay import Log
from volleysim.engines import engine_of, resolve
from volleysim.running.exact import evaluate, exact_result
from volleysim.running.jobs import CallSizer, Job
from volleysim.running.pairing import Pairing
from volleysim.running.simulation import replay

__all__ = ["check_game"]

_RECORD = ("first score", "second score", "called ending", "length", "lead changes", "comeback")
_MEANS = ("matches", "win rate", "close finishes", "blowouts", "length", "lead changes", "comebacks")
_MOST_SIMULATED = 20_000


def check_game(
    game: Game, policies: Iterable[PolicyLike] | None = None, *, matches: int = 5, rng: Rng = 0
) -> list[str]:
    """Raise `AssertionError`, with the cause, if the game breaks the protocol. Returns the checks that applied.

    They are `rules`, `matches`, `kernel`, `exact`, `best_play`, `best_response` and `advice`. One that needs a part
    which the game lacks, or an exact answer that is past its limits, is left out.

    Args:
        game: The rules. Small ones are checked fastest.
        policies: Each plays the next, and the last plays the first with mistakes. By default the built-ins.
        matches: How many of each pairing are followed move by move.
        rng: The seed.
    """
    game, seed, count = checked_game(game), seed_of(rng), whole("matches", matches, 1, 1_000_000)
    check_rules(game)
    given = [policies] if isinstance(policies, str) else game.built_ins if policies is None else policies
    ready = [engine_of(game).prepare(resolve(game, policy)) for policy in given]
    if not ready:
        raise InputError("policies is empty.", advice="Name at least one, or leave it out for the built-ins.")
    applied = ["rules", "matches"]

    @contextmanager
    def attempt(name: str) -> Iterator[None]:
        with suppress(NotSolvableError):
            yield
            applied.append(name)

    for a, b in zip(ready, [*ready[1:], Mistakes(ready[0], 0.3)], strict=True):
        (matchup,) = Pairing.of(game, a, b, False).matchups
        check_matches(matchup, seed, range(count))
        if type(matchup).play is not Matchup.play:
            with attempt("kernel"):
                check_kernel(matchup, seed, range(3, 3 + 2 * count, 2))
        if game.solvable:
            simulated = min(matchup.default_matches, _MOST_SIMULATED)
            # Five standard errors, since a sound game is put to dozens of these comparisons.
            with attempt("exact"):
                check_exact(game, a, b, matches=simulated, seed=seed, errors=5)
    if game.solvable and Optimal() in game.built_ins:
        with attempt("best_play"):
            check_best_play(game, ready)
        with attempt("best_response"):
            check_best_response(game, ready[0], ready)
        with attempt("advice"):
            check_advice(game, seed, range(count))
    return list(dict.fromkeys(applied))


def _require(holds: object, game: Game, problem: str) -> None:
    if not holds:
        raise AssertionError(f"{game.title}: {problem}")


def check_rules(game: Game) -> None:
    """The rules can be a key, be saved and be sent to a worker, and they name what the workbench asks for."""
    for name, value in game:
        try:
            hash(value)
        except TypeError:
            _require(False, game, f"the field {name} cannot be hashed. Use a tuple in place of a list.")
    fields = json.loads(json.dumps(game.to_data()))
    del fields["game"]
    _require(game.replace(**fields) == game, game, "the fields in to_data() make other rules than these.")
    _require(cloudpickle.loads(cloudpickle.dumps(game)) == game, game, "pickling changes the rules.")
    _require(Random() in game.built_ins, game, "built_ins must include Random().")
    _require(game.default_policy in game.policies(), game, f'default_policy "{game.default_policy}" is not built in.')
    events = game.event_names()
    _require(len(set(events)) == len(events), game, f"the events {events} must all differ.")


def check_matches(matchup: Matchup, seed: int, matches: range) -> None:
    """Each match ends when the race is won, and depends on nothing but its seed and its number."""
    game, race, copy = matchup.game, Race.of(matchup.game), cloudpickle.loads(cloudpickle.dumps(matchup))

    def played(matchup: Matchup, match: int, narrated: bool) -> Log:
        log = Log(game, match, narrated=narrated)
        matchup.play_readably(keys_of(seed), match, log)
        return log

    told = {match: played(matchup, match, True) for match in matches}
    for match in reversed(matches):
        where, scores = f"match {match} of seed {seed}", [step.score for step in told[match].steps]
        called = told[match].called
        _require(scores or called, game, f"{where} has no step. Call log.end_step once for each unit of length.")
        fallen = any(min(score) < race.lowest_score for score in scores)
        _require(not fallen, game, f"{where} has a score below {race.lowest_score}.")
        ended = called or race.is_over(*scores[-1], len(scores))
        _require(ended, game, f"{where} stopped at {told[match].score}, before a side had won.")
        for rounds, score in enumerate(scores if called else scores[:-1], 1):
            _require(not race.is_over(*score, rounds), game, f"{where} went on after it was won at {score}.")
        _require(
            played(copy, match, False).record() == told[match].record(),
            game,
            f"{where} went differently the second time. Take all luck from the dice and the seat's coins, keep "
            "nothing between matches, and let log.narrated change only what is said.",
        )


def check_kernel(matchup: Matchup, seed: int, matches: range) -> Records:
    """`Matchup.play` plays the readable engine's matches, with and without drama. Returns their records."""
    game = matchup.game
    names = (*_RECORD, *game.event_names())
    fast, readable = np.zeros((2, len(matches), EVENTS + len(game.event_names())), np.int32)
    for drama in False, True:
        fast[:] = 0
        matchup.play(keys_of(seed), matches, fast, drama)
        Matchup.play(matchup, keys_of(seed), matches, readable, drama)
        for row, column in np.argwhere(fast != readable)[:1]:
            difference = f"{names[column]} is {fast[row, column]} on the kernel and {readable[row, column]}"
            _require(False, game, f"in match {matches[row]} of seed {seed}, {difference} on the readable engine.")
    return fast


def check_exact(
    game: Game,
    a: PolicyLike,
    b: PolicyLike,
    swap_seats: bool = False,
    matches: int = _MOST_SIMULATED,
    seed: int = 0,
    errors: float = 4,
) -> None:
    """The simulated win rate, length, drama and events are each within `errors` standard errors of the exact ones."""
    pairing = Pairing.of(game, a, b, swap_seats)
    exact, who = exact_result(pairing, drama=True).figures, " against ".join(pairing.names)
    assert isinstance(exact, tally.Expectation)
    for total in exact.lengths.sum(), sum(exact.finishes.values()):
        _require(abs(total - 1) <= 1e-12, game, f"with {who}, the chain's chances add up to {total}, not 1.")
    counts = Job(pairing, seed, drama=True).play(range(matches), CallSizer())
    for column, name in list(enumerate((*_MEANS, *game.event_names())))[tally.WINS :]:
        estimate, mean = counts.estimate(column), exact.means[column]
        # The wider side, because the interval of a rare event is lopsided.
        error = max(estimate.high - estimate.value, estimate.value - estimate.low) / Z95
        problem = f"with {who}, {name} is {mean:.6g} by the chain, but {estimate} in {matches:,} matches."
        _require(abs(estimate.value - mean) <= errors * error + 1e-12, game, problem)
    for finish in counts.finishes:
        _require(finish in exact.finishes, game, f"with {who}, a match ended {finish[:2]}, which the chain never does.")


def _first_wins(game: Game, a: PolicyLike, b: PolicyLike) -> float:
    return evaluate(game, a, b).win_rate.value


def check_best_play(game: Game, rivals: Iterable[Policy]) -> None:
    """`optimal` has the solved value against itself, and at least that against each rival, from either seat."""
    value, mirror = engine_of(game).solve().value, _first_wins(game, Optimal(), Optimal())
    _require(abs(mirror - value) <= 1e-9, game, f"solve gives {value}, but optimal against itself wins {mirror}.")
    for rival in rivals:
        gain = max(_first_wins(game, rival, Optimal()) - value, value - _first_wins(game, Optimal(), rival))
        _require(gain <= 1e-9, game, f"{rival.name} wins {gain:.3g} more often against optimal than solve allows.")


def check_best_response(game: Game, policy: Policy, rivals: Iterable[Policy]) -> None:
    """No rival beats a prepared `policy` more often than its best response does, from either seat."""
    best = engine_of(game).best_response(policy)
    first, second = _first_wins(game, best, policy), _first_wins(game, policy, best)
    for rival in rivals:
        gain = max(_first_wins(game, rival, policy) - first, second - _first_wins(game, policy, rival))
        _require(gain <= 1e-9, game, f"{rival.name} beats {policy.name} {gain:.3g} more often than best_response.")


def check_advice(game: Game, seed: int, matches: range) -> None:
    """`optimal` takes only options of the best value, and `win_chances` runs from the solved value to the result."""
    (matchup,) = Pairing.of(game, Optimal(), Mistakes(Optimal(), 0.3), False).matchups
    for match in matches:
        dice, *coins = keys_of(seed).streams(match)
        best, other = matchup.players(*coins)

        def watched(view: Any, best: Any = best) -> Any:
            chosen, values = best(view), engine_of(game).option_values(view)
            _require(len(values) == len(view.options), game, f"option_values needs a value for each option of {view}.")
            cost = max(values) - values[view.options.index(chosen)]
            _require(cost <= 1e-9, game, f"option_values says that optimal's {chosen!r} costs {cost:.3g} at {view}.")
            return chosen

        engine_of(game).play_match((watched, other), dice, Log(game, match, narrated=False))
    with suppress(NotSolvableError):
        story = replay(game, Optimal(), Random(), rng=seed)
        chances = engine_of(game).win_chances(story)
        start, end = engine_of(game).solve().value, 0.5 if story.winner is None else 1 - story.winner
        fits = len(chances) == story.length + 1 and abs(chances[0] - start) <= 1e-9
        # A phase that ends the match may still roll and choose after the last round.
        fits = fits and (bool(story.called) or abs(chances[-1] - end) <= 1e-9)
        _require(fits, game, f"win_chances must run from {start} to {end}, with one more chance for each step.")
