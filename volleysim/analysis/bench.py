"""Measures trials for every workbench function: exactly where it can, and by simulation where it cannot."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeAlias, get_args

from volleysim.analysis.options import Method, RunOptions
from volleysim.analysis.trials import Reading, Trial
from volleysim.core.checks import plain_name, whole
from volleysim.core.errors import InputError, NotSolvableError, PolicyError, RulesError, VolleysimError, unknown
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import Mistakes, Policy, Tabulated
from volleysim.core.progress import Progress
from volleysim.core.tally import Tally
from volleysim.files.atomic import check_writable
from volleysim.running.checkpoint import Checkpoint
from volleysim.running.engine import MAX_MATCHES, Job, Pace, thread_count
from volleysim.running.exact import exact_result
from volleysim.running.executors import Parcel, Workers, checked_executor
from volleysim.running.fingerprint import fingerprint
from volleysim.running.pairing import Pairing
from volleysim.running.runs import Run, play

_Keep: TypeAlias = Callable[[Trial, Reading | VolleysimError], None]

#: What stops one trial and leaves the others to go on.
_PROBLEMS = (RulesError, PolicyError, NotSolvableError)


class Bench:
    """The options that all workbench functions share, checked before any work starts."""

    def __init__(self, game: Game, options: RunOptions) -> None:
        method, matches = options.get("method", "auto"), options.get("matches")
        self._game = checked_game(game)
        self._method = plain_name(str(method))
        if self._method not in get_args(Method):
            raise InputError(unknown("method", method, get_args(Method)))
        if self._method == "exact" and not game.solvable:
            raise game.not_solvable()
        self._matches = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
        self._threads, self._executor = thread_count(options.get("threads")), checked_executor(options.get("executor"))
        self._rng, self._progress, self._path = options.get("rng"), options.get("progress"), options.get("checkpoint")
        # One bar counts the trials. Another appears only for a trial that is long by itself.
        self._inner_progress = None if self._progress else self._progress
        if self._path is not None:
            check_writable(self._path)
        #: For each function: the rules that it was last prepared for, and what came of that.
        self._prepared: dict[Policy, tuple[Game, Policy]] = {}

    @contextmanager
    def session(self, command: str, policies: Sequence[Policy], trials: int, **aspects: Any) -> Iterator[None]:
        """Settle the seed, and hold the checkpoint and the progress bar for about this many trials."""

        def question() -> dict[str, Any]:
            return {
                "command": command,
                "rules": self._game.to_data(),
                "policies": [self._fingerprint(policy) for policy in policies],
                "settings": {"method": self._method, "matches": self._matches},
                **aspects,
            }

        self._checkpoint = Checkpoint(self._path, self._rng, question)
        self._bar = Progress(self._progress, trials, command, "pairings")
        self.seed = self._checkpoint.seed
        with self._checkpoint, self._bar:
            yield

    def measure(
        self, trials: Sequence[Trial], *, seed: int | None = None, paired: bool = False, go_on: bool = False
    ) -> list[Reading]:
        """A reading for each trial. A trial's problem is raised, unless the others are to `go_on`."""
        readings: dict[str, Reading] = {}
        waiting: dict[str, Trial] = {}
        for trial in _solver_friendly(trials):
            if kept := self._checkpoint.finished(trial.key, Reading.from_data):
                readings[trial.key] = kept
            else:
                waiting[trial.key] = trial
        self._bar.advance(len(trials) - len(waiting))

        def keep(trial: Trial, outcome: Reading | VolleysimError) -> None:
            if isinstance(outcome, VolleysimError) and not go_on:
                raise outcome
            reading = readings[trial.key] = Reading.stopped(outcome) if isinstance(outcome, VolleysimError) else outcome
            self._checkpoint.keep_finished(trial.key, reading.to_data)
            self._bar.advance()

        reasons = self._try_exactly(waiting.values(), keep)
        self._simulate(reasons, self.seed if seed is None else seed, paired, keep)
        return [readings[trial.key] for trial in trials]

    def _try_exactly(self, trials: Iterable[Trial], keep: _Keep) -> dict[Trial, str]:
        """Returns the trials that are left to simulate, each with the reason."""
        if self._method == "simulate":
            return dict.fromkeys(trials, "")
        if not self._game.solvable:
            return dict.fromkeys(trials, self._game.not_solvable().cause.removesuffix("."))
        reasons = {}
        with closing(self._exactly(trials)) as outcomes:
            for trial, outcome in outcomes:
                if isinstance(outcome, NotSolvableError) and self._method == "auto":
                    reasons[trial] = outcome.cause.removesuffix(".")
                else:
                    keep(trial, outcome)
        return reasons

    def _simulate(self, reasons: dict[Trial, str], seed: int, paired: bool, keep: _Keep) -> None:
        def runs() -> Iterator[Run]:
            for trial in reasons:
                try:
                    pairing = self._pairing(trial)
                except _PROBLEMS as error:
                    keep(trial, error)
                else:
                    count = self._matches or pairing.matchups[0].default_matches
                    yield Run(trial.key, Job(pairing, seed, trial.drama), count)

        by_key = {trial.key: trial for trial in reasons}
        with closing(play(runs(), self._threads, self._executor, self._checkpoint, self._inner_progress)) as endings:
            for key, ending in endings:
                trial = by_key[key]
                keep(
                    trial,
                    Reading.of(ending, trial.drama, reasons[trial], paired) if isinstance(ending, Tally) else ending,
                )

    def _exactly(self, trials: Iterable[Trial]) -> Generator[tuple[Trial, Reading | VolleysimError]]:
        if self._executor is None:
            for trial in trials:
                try:
                    answer: Reading | VolleysimError = _exact_reading(self._pairing(trial), None, trial.drama)
                except _PROBLEMS as error:
                    answer = error
                yield trial, answer
            return
        workers: Workers[Trial] = Workers(self._executor, self._threads)
        try:
            for trial in trials:
                while not workers.have_room:
                    yield from workers.answers()
                try:
                    parcel = Parcel.of(trial.game, self._policies(trial), trial.swap_seats)
                except _PROBLEMS as error:
                    yield trial, error
                else:
                    workers.submit(trial, _exact_reading, parcel, trial.drama, enclose=True)
            while workers.busy:
                yield from workers.answers()
        finally:
            workers.cancel()

    def _pairing(self, trial: Trial) -> Pairing:
        return Pairing.of(trial.game, *self._policies(trial), trial.swap_seats, self._inner_progress)

    def _policies(self, trial: Trial) -> tuple[Policy, Policy]:
        return self._prepare(trial.game, trial.a), self._prepare(trial.game, trial.b)

    def _prepare(self, game: Game, policy: Policy) -> Policy:
        """A function's table is made once, and again only for rules that it does not fit."""
        if policy.reusable:
            return policy
        if isinstance(policy, Mistakes):
            return Mistakes(self._prepare(game, policy.base), policy.rate)
        made_for, prepared = self._prepared.get(policy, (None, policy))
        if made_for != game and not _fits(game, prepared):
            prepared = game.prepare(policy, self._inner_progress)
            self._prepared[policy] = game, prepared
        return prepared

    def _fingerprint(self, policy: Policy) -> str:
        try:
            prepared = self._prepare(self._game, policy)
        except _PROBLEMS:
            prepared = policy  # It may still suit the variants.
        return fingerprint(self._game, policy, prepared)


def _fits(game: Game, prepared: Policy) -> bool:
    if not isinstance(prepared, Tabulated):
        return False
    try:
        game.tabulate(prepared, False)
    except PolicyError:
        return False
    return True


def _exact_reading(pairing: Pairing, pace: Pace | None, drama: bool) -> Reading:
    return Reading.of(exact_result(pairing, drama).figures, drama)


def _solver_friendly(trials: Sequence[Trial]) -> list[Trial]:
    """Rules that differ only in their scores come together, the largest target first: its tables hold the others'."""
    families: dict[tuple[Any, ...], int] = {}

    def place(trial: Trial) -> tuple[int, int]:
        family = tuple(value for name, value in trial.game if name not in ("target", "start"))
        return families.setdefault(family, len(families)), -trial.game.target

    return sorted(trials, key=place)
