"""Measures trials for every workbench function: exactly where it can, and by simulation where it cannot."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Literal, TypeAlias, get_args

from volleysim.analysis.trials import Reading, Trial
from volleysim.core.checkpoint import Checkpoint
from volleysim.core.checks import plain_name, whole
from volleysim.core.dice import Rng
from volleysim.core.engine import MAX_MATCHES, Job, Pace, thread_count
from volleysim.core.errors import InputError, NotSolvableError, PolicyError, RulesError, VolleysimError, unknown
from volleysim.core.exact import exact_result
from volleysim.core.executors import ExecutorLike, Parcel, Workers, checked_executor
from volleysim.core.fingerprint import fingerprint
from volleysim.core.game import Game, checked_game
from volleysim.core.pairing import Pairing
from volleysim.core.policy import Mistakes, Policy, Tabulated
from volleysim.core.progress import Progress
from volleysim.core.runs import Run, play
from volleysim.files.atomic import check_writable
from volleysim.files.paths import PathLike

Method: TypeAlias = Literal["auto", "exact", "simulate"]

#: What stops one trial and leaves the others to go on.
_PROBLEMS = (RulesError, PolicyError, NotSolvableError)


class Bench:
    """The options that all workbench functions share, checked before any work starts."""

    def __init__(
        self,
        game: Game,
        method: Method,
        matches: int | None,
        threads: int | None,
        executor: ExecutorLike,
        progress: bool | None,
        checkpoint: PathLike | None,
    ) -> None:
        self._game = checked_game(game)
        self._method = plain_name(str(method))
        if self._method not in get_args(Method):
            raise InputError(unknown("method", method, get_args(Method)))
        if self._method == "exact" and not game.solvable:
            raise game.not_solvable()
        self._matches = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
        self._threads, self._executor = thread_count(threads), checked_executor(executor)
        self._progress, self._path = progress, checkpoint
        # One bar counts the trials. Another appears only for a trial that is long by itself.
        self._inner_progress = None if progress else progress
        if checkpoint is not None:
            check_writable(checkpoint)
        #: For each function: the rules that it was last prepared for, and what came of that.
        self._prepared: dict[Policy, tuple[Game, Policy]] = {}

    @contextmanager
    def session(
        self, command: str, rng: Rng, policies: Sequence[Policy], trials: int, **aspects: Any
    ) -> Iterator[None]:
        """Settle the seed, and hold the checkpoint and the progress bar for about this many trials."""

        def question() -> dict[str, Any]:
            return {
                "command": command,
                "rules": self._game.to_data(),
                "policies": [self._fingerprint(policy) for policy in policies],
                "settings": {"method": self._method, "matches": self._matches},
                **aspects,
            }

        self._checkpoint = Checkpoint(self._path, rng, question)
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
        with closing(self._readings(list(waiting.values()), self.seed if seed is None else seed, paired)) as fresh:
            for key, reading in fresh:
                readings[key] = reading if go_on else reading.checked()
                self._checkpoint.keep_finished(key, reading.to_data)
                self._bar.advance()
        return [readings[trial.key] for trial in trials]

    def _readings(self, trials: list[Trial], seed: int, paired: bool) -> Generator[tuple[str, Reading]]:
        to_simulate: dict[str, tuple[Trial, str]] = {}
        if self._method == "simulate" or not self._game.solvable:
            reason = f"{self._game.title} has no exact solution" if self._method == "auto" else ""
            to_simulate = {trial.key: (trial, reason) for trial in trials}
        else:
            with closing(self._exactly(trials)) as answers:
                for trial, answer in answers:
                    if isinstance(answer, NotSolvableError) and self._method == "auto":
                        to_simulate[trial.key] = trial, _without_advice(answer)
                    else:
                        yield trial.key, answer if isinstance(answer, Reading) else _stopped(answer)

        refused: list[tuple[str, Reading]] = []

        def runs() -> Iterator[Run]:
            for key, (trial, _) in to_simulate.items():
                try:
                    pairing = self._pairing(trial)
                except _PROBLEMS as error:
                    refused.append((key, _stopped(error)))
                else:
                    count = self._matches or pairing.matchups[0].default_matches
                    yield Run(key, Job(pairing, seed, trial.drama), count)

        with closing(play(runs(), self._threads, self._executor, self._checkpoint, self._inner_progress)) as endings:
            for key, ending in endings:
                trial, reason = to_simulate[key]
                stopped = isinstance(ending, VolleysimError)
                yield key, _stopped(ending) if stopped else Reading.of(ending, trial.drama, reason, paired)
                while refused:
                    yield refused.pop(0)
        yield from refused

    def _exactly(self, trials: list[Trial]) -> Generator[tuple[Trial, Reading | VolleysimError]]:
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


def _stopped(error: VolleysimError) -> Reading:
    # A traceback would keep the trial's tables alive for as long as its row.
    return Reading(problem=error.with_traceback(None))


def _without_advice(error: NotSolvableError) -> str:
    """The cause alone: the advice to simulate has been taken."""
    first, *rest = str(error).removesuffix(".").split(". ")
    return ". ".join([first, *(sentence for sentence in rest if "simulate" not in sentence.lower())])


def _solver_friendly(trials: Sequence[Trial]) -> list[Trial]:
    """Rules that differ only in their scores come together, the largest target first: its tables hold the others'."""
    families: dict[tuple[Any, ...], int] = {}

    def place(trial: Trial) -> tuple[int, int]:
        family = tuple(value for name, value in trial.game if name not in ("target", "start"))
        return families.setdefault(family, len(families)), -trial.game.target

    return sorted(trials, key=place)
