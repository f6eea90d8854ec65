"""Measures trials for every workbench function: exactly where it can, and by simulation where it cannot."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TypeAlias, get_args

import numpy as np

from volleysim.analysis.options import Method, RunOptions
from volleysim.analysis.probes import Sampling, count_decisions, read_card_spread, read_solution
from volleysim.analysis.trials import Reading, Readings, Trial
from volleysim.core.checks import plain_name, whole
from volleysim.core.dice import seed_of
from volleysim.core.engine import not_solvable
from volleysim.core.errors import InputError, NotSolvableError, PolicyError, RulesError, VolleysimError, unknown
from volleysim.core.executors import checked_executor, thread_count
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import Mistakes, Policy, PolicyLike, Tabulated
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.core.saved import Data
from volleysim.core.tally import Tally
from volleysim.edits.paths import parts_of
from volleysim.engines import engine_of, resolve
from volleysim.files.atomic import check_writable
from volleysim.running.checkpoint import Checkpoint, resumed_policy
from volleysim.running.exact import exact_result
from volleysim.running.fingerprint import fingerprint, own_code, rules_of
from volleysim.running.jobs import MAX_MATCHES, Job, Pace
from volleysim.running.messages import PackedPairing
from volleysim.running.pairing import Pairing
from volleysim.running.precision import aimed_at, checked_precision, enough_matches, shortfall
from volleysim.running.runs import Run, play
from volleysim.running.workers import Workers

_Keep: TypeAlias = Callable[[Trial, Reading | VolleysimError], None]

#: What stops one trial and leaves the others to go on.
_PROBLEMS = (RulesError, PolicyError, NotSolvableError)


class Measurer:
    """The options that all workbench functions share, checked before any work starts."""

    def __init__(self, game: Game, options: RunOptions) -> None:
        method, matches = options.get("method", "auto"), options.get("matches")
        self._game = checked_game(game)
        self._method = plain_name(str(method))
        if self._method not in get_args(Method):
            raise InputError(unknown("method", method, get_args(Method)))
        if self._method == "exact" and not game.solvable:
            raise not_solvable(game)
        self._matches = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
        self._precision = checked_precision(options.get("precision"))
        self.prefers_exact = self._method != "simulate" and game.solvable
        self._threads, self._executor = thread_count(options.get("threads")), checked_executor(options.get("executor"))
        self._rng, self._progress, self._path = options.get("rng"), options.get("progress"), options.get("checkpoint")
        # One bar counts the trials. Another appears only for a trial that is long by itself.
        self._inner_progress = None if self._progress else self._progress
        if self._path is not None:
            check_writable(self._path)
        #: For each function: the rules that it was last prepared for, and what came of that.
        self._prepared: dict[Policy, tuple[Game, Policy]] = {}

    def player(self, policy: PolicyLike, *others: Game, seat: int = 0) -> Policy:
        """Who plays this game and the `others`. If none is named and one is too large for the default, its stand-in."""
        player = resolve(self._game, resumed_policy(self._game, policy, self._path, seat))
        for game in others:
            if policy is None and (usual := engine_of(game).usual_policy()) != game.default_policy:
                return resolve(game, usual)
        return player

    @contextmanager
    def session(
        self,
        command: str,
        policies: Sequence[Policy],
        trials: int | None,
        settings: Data | None = None,
        rivals: Sequence[Game] = (),
        **aspects: object,
    ) -> Iterator[None]:
        """Settle the seed, and hold the checkpoint and a progress bar if it is told how many trials to expect."""
        if self._precision:
            settings = {"precision": self._precision, **(settings or {})}

        def question() -> Data:
            return {
                "command": command,
                "rules": rules_of(self._game),
                "policies": [self._fingerprint(policy) for policy in policies],
                "code": own_code(self._game, policies, *rivals),
                "settings": {"method": self._method, "matches": self._matches, **(settings or {})},
                **aspects,
            }

        self._checkpoint = Checkpoint(self._path, self._rng, question)
        self._bar = Progress(False if trials is None else self._progress, trials, command, "pairings")
        self.seed = self._checkpoint.seed
        with self._checkpoint, self._bar:
            yield

    @property
    def fresh_seed(self) -> int:
        """For dice that no search has seen."""
        return seed_of(np.random.SeedSequence(self.seed, spawn_key=(1,)))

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

        seed = self.seed if seed is None else seed
        solvable, reasons = self._sorted(waiting.values(), keep)
        with closing(self._worked_out(solvable, seed)) as outcomes:
            for trial, outcome in outcomes:
                if isinstance(outcome, NotSolvableError) and self._may_simulate(trial):
                    reasons[trial] = outcome.cause
                else:
                    keep(trial, outcome)
        self._simulate(reasons, seed, paired, keep)
        return [readings[trial.key].under(trial.game) for trial in trials]

    def measure_each(
        self,
        games: Sequence[Game | Reading],
        trials_of: Callable[[Game], dict[str, Trial]],
        *,
        seed: int | None = None,
        paired: bool = False,
        go_on: bool = False,
    ) -> list[Readings]:
        """Each game's readings. A reading that stands for invalid rules comes back under the role "rules"."""
        trials = [trials_of(game) if isinstance(game, Game) else {} for game in games]
        every = [self._told_apart(trial) for own in trials for trial in own.values()]
        measured = iter(self.measure(every, seed=seed, paired=paired, go_on=go_on))
        return [
            {"rules": game} if isinstance(game, Reading) else {role: next(measured) for role in own}
            for game, own in zip(games, trials, strict=True)
        ]

    def _told_apart(self, trial: Trial) -> Trial:
        """Two classes may share a name and every field, as two versions of a house rule do, and would share a key."""
        namesakes = trial.game != self._game and rules_of(trial.game) == rules_of(self._game)
        return replace(trial, role=f"{trial.role} of its namesake") if namesakes else trial

    def _sorted(self, trials: Iterable[Trial], keep: _Keep) -> tuple[list[Trial], dict[Trial, str]]:
        """Check every trial's limits before any starts. Returns those to work out, and those to simulate and why."""
        solvable, reasons = [], {}
        for trial in trials:
            try:
                reason = self._why_simulate(trial)
            except _PROBLEMS as error:
                keep(trial, error)
                continue
            if reason is None:
                solvable.append(trial)
            else:
                reasons[trial] = reason
        return solvable, reasons

    def _why_simulate(self, trial: Trial) -> str | None:
        for policy in trial.a, trial.b:
            engine_of(trial.game).check_limits(policy)
        if trial.probe == "card_spread":
            return None
        if self._method == "simulate" and not trial.probe:
            return ""
        try:
            if not trial.game.solvable:
                raise not_solvable(trial.game)
            for policy in trial.a, trial.b:
                engine_of(trial.game).check_limits(
                    policy, exact=not trial.probe and (self._method == "exact" or "quickly")
                )
        except NotSolvableError as error:
            if not self._may_simulate(trial):
                raise
            return error.cause
        return None

    def _may_simulate(self, trial: Trial) -> bool:
        return self._method == "auto" and not trial.probe

    def _simulate(self, reasons: dict[Trial, str], seed: int, paired: bool, keep: _Keep) -> None:
        notices: dict[Trial, str] = {}

        def runs() -> Iterator[Run]:
            for trial in reasons:
                try:
                    pairing = self._pairing(trial)
                except _PROBLEMS as error:
                    keep(trial, error)
                else:
                    notices[trial] = pairing.matchups[0].notice
                    yield Run(trial.key, Job(pairing, seed, trial.drama), *self._extent(trial, pairing, paired))

        by_key = {trial.key: trial for trial in reasons}
        with closing(play(runs(), self._threads, self._executor, self._checkpoint, self._inner_progress)) as endings:
            for key, ending in endings:
                trial = by_key[key]
                if isinstance(ending, Tally):
                    reading = Reading.of(ending, trial.drama, reasons[trial].removesuffix("."), paired)
                    short = shortfall(reading.figures["win_rate"], self._precision, ending.matches, self._matches)
                    keep(trial, replace(reading, notice=f"{short} {notices[trial]}".strip()))
                else:
                    keep(trial, ending)

    def _extent(self, trial: Trial, pairing: Pairing, paired: bool) -> tuple[int, float | None]:
        """The most matches to play, and the precision of the win rate at which to stop sooner."""
        precision = aimed_at(self._precision, pairing.trainings)
        if precision is None:
            return self._matches or min(pairing.matchups[0].default_matches, trial.most or MAX_MATCHES), None
        if paired or trial.drama:  # Paired runs must be equally long, and every other chance needs the precision too.
            return min(self._matches or MAX_MATCHES, enough_matches(precision)), None
        return self._matches or MAX_MATCHES, precision

    def _worked_out(self, trials: Iterable[Trial], seed: int) -> Generator[tuple[Trial, Reading | VolleysimError]]:
        sampling = Sampling(self._method, seed, self._matches, self._threads, self._inner_progress)
        if self._executor is None:
            for trial in trials:
                try:
                    answer: Reading | VolleysimError = (
                        read_solution(trial.game)  # It needs no tables of policies.
                        if trial.probe == "solution"
                        else _work_out(self._pairing(trial), None, trial.probe, trial.drama, sampling)
                    )
                except _PROBLEMS as error:
                    answer = error
                yield trial, answer
            return
        sampling = sampling._replace(threads=1, progress=False)
        workers: Workers[Trial] = Workers(self._executor, self._threads)
        try:
            for trial in trials:
                while not workers.have_room:
                    yield from workers.answers()
                try:
                    parcel = PackedPairing.of(trial.game, self._policies(trial), trial.swap_seats)
                except _PROBLEMS as error:
                    yield trial, error
                else:
                    workers.submit(trial, _work_out, parcel, trial.probe, trial.drama, sampling, enclose=True)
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
            prepared = engine_of(game).prepare(policy, self._inner_progress)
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
        engine_of(game).tabulate(prepared, False)
    except PolicyError:
        return False
    return True


def _work_out(pairing: Pairing, pace: Pace | None, probe: str | None, drama: bool, sampling: Sampling) -> Reading:
    if probe == "solution":
        return read_solution(pairing.game)
    if probe == "decisions":
        return count_decisions(pairing, sampling)
    if probe == "card_spread":
        return read_card_spread(pairing, sampling)
    return Reading.of(exact_result(pairing, drama).figures, drama)


def _solver_friendly(trials: Sequence[Trial]) -> list[Trial]:
    """Rules that differ only in their scores come together, the largest target first: its tables hold the others'."""
    families: dict[tuple[object, ...], int] = {}

    def place(trial: Trial) -> tuple[int, int]:
        family = tuple(value for name, value in parts_of(trial.game).items() if name not in ("target", "start"))
        return families.setdefault(family, len(families)), -Race.of(trial.game).target

    return sorted(trials, key=place)
