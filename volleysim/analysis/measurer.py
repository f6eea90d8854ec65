"""Measures trials for every workbench function: exactly where it can, and by simulation where it cannot."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import TypeAlias, get_args

import numpy as np

from volleysim.analysis.options import Method, RunOptions
from volleysim.analysis.probes import Sampling, count_decisions, read_card_spread, read_solution
from volleysim.analysis.trials import Reading, Readings, Trial, Trials
from volleysim.core.checks import plain_name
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
from volleysim.running.fingerprint import question, rules_of
from volleysim.running.jobs import CallSizer, Job
from volleysim.running.messages import PackedPairing
from volleysim.running.pairing import Pairing, stand_in_for
from volleysim.running.precision import Extent
from volleysim.running.runs import Run, play
from volleysim.running.workers import Workers

_Keep: TypeAlias = Callable[[Trial, Reading | VolleysimError], None]

#: What stops one trial and leaves the others to go on.
_PROBLEMS = (RulesError, PolicyError, NotSolvableError)


class Measurer:
    """The options that all workbench functions share, checked before any work starts."""

    def __init__(self, game: Game, options: RunOptions) -> None:
        method = options.get("method", "auto")
        self._game = checked_game(game)
        self._method = plain_name(str(method))
        if self._method not in get_args(Method):
            raise InputError(unknown("method", method, get_args(Method)))
        if self._method == "exact" and not game.solvable:
            raise not_solvable(game)
        self._extent = Extent(options.get("matches"), options.get("precision"))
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
        for game in others:
            if policy is None and (stand_in := stand_in_for(game)):
                return stand_in
        return resolve(self._game, resumed_policy(self._game, policy, self._path, seat))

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
        shared = {"method": self._method, "matches": self._extent.matches, **self._extent.settings}

        def every_aspect() -> Data:
            prepared = map(self._prepared_if_possible, policies)
            asked = question(command, self._game, policies, prepared, *rivals)
            return asked | {"settings": shared | (settings or {}), **aspects}

        self._checkpoint = Checkpoint(self._path, self._rng, every_aspect)
        self._bar = Progress(False if trials is None else self._progress, trials, command, "pairings")
        self.seed = self._checkpoint.seed
        with self._checkpoint, self._bar:
            yield

    @property
    def fresh_seed(self) -> int:
        """For dice that no search has seen."""
        return seed_of(np.random.SeedSequence(self.seed, spawn_key=(1,)))

    def measure(
        self, groups: Sequence[Trials], *, seed: int | None = None, paired: bool = False, go_on: bool = False
    ) -> list[Readings]:
        """A reading for each trial, grouped alike. A trial's problem is raised, unless the others are to `go_on`."""
        groups = [{role: self._told_apart(trial) for role, trial in group.items()} for group in groups]
        readings: dict[str, Reading] = {}
        waiting: dict[str, Trial] = {}
        for trial in _solver_friendly([trial for group in groups for trial in group.values()]):
            if kept := self._checkpoint.finished(trial.key, Reading.from_data):
                readings[trial.key] = kept
            else:
                waiting[trial.key] = trial
        self._bar.advance(sum(map(len, groups)) - len(waiting))

        def keep(trial: Trial, outcome: Reading | VolleysimError) -> None:
            if isinstance(outcome, VolleysimError) and not go_on:
                raise outcome
            reading = readings[trial.key] = Reading.stopped(outcome) if isinstance(outcome, VolleysimError) else outcome
            self._checkpoint.keep_finished(trial.key, reading.to_data)
            self._bar.advance()

        self._measure(waiting.values(), self.seed if seed is None else seed, paired, keep)
        return [{role: readings[trial.key].under(trial.game) for role, trial in group.items()} for group in groups]

    def _told_apart(self, trial: Trial) -> Trial:
        """Two classes may share a name and every field, as two versions of a house rule do, and would share a key."""
        namesakes = trial.game != self._game and rules_of(trial.game) == rules_of(self._game)
        return replace(trial, role=f"{trial.role} of its namesake") if namesakes else trial

    def _measure(self, trials: Iterable[Trial], seed: int, paired: bool, keep: _Keep) -> None:
        """Check every trial's limits before any starts. Then work out those that allow it, and simulate the rest."""
        solvable: list[Trial] = []
        reasons: dict[Trial, str] = {}

        def keep_or_simulate(trial: Trial, outcome: Reading | VolleysimError) -> None:
            if isinstance(outcome, NotSolvableError) and self._method == "auto" and not trial.probe:
                reasons[trial] = outcome.cause.removesuffix(".")
            else:
                keep(trial, outcome)

        for trial in trials:
            with _problem_to(keep, trial):
                for policy in trial.a, trial.b:
                    engine_of(trial.game).check_limits(policy)
                if self._method == "simulate" and not trial.probe:
                    reasons[trial] = ""
                elif problem := self._why_not_exact(trial):
                    keep_or_simulate(trial, problem)
                else:
                    solvable.append(trial)
        self._work_out(solvable, seed, keep_or_simulate)
        self._simulate(reasons, seed, paired, keep)

    def _why_not_exact(self, trial: Trial) -> NotSolvableError | None:
        if trial.probe == "card_spread":  # It plays its own matches, in any game.
            return None
        if not trial.game.solvable:
            return not_solvable(trial.game)
        exact = not trial.probe and (self._method == "exact" or "quickly")
        try:
            for policy in trial.a, trial.b:
                engine_of(trial.game).check_limits(policy, exact=exact)
        except NotSolvableError as error:
            return error
        return None

    def _work_out(self, trials: Iterable[Trial], seed: int, keep: _Keep) -> None:
        sampling = Sampling(self._method, seed, self._extent.matches, self._threads, self._inner_progress)
        if self._executor is None:
            for trial in trials:
                with _problem_to(keep, trial):
                    if trial.probe == "solution":  # It needs no tables of policies.
                        keep(trial, read_solution(trial.game))
                    else:
                        keep(trial, _worked_out(self._pairing(trial), None, trial.probe, trial.drama, sampling))
            return
        sampling, waiting = sampling._replace(threads=1, progress=False), deque(trials)
        with closing(Workers[Trial](self._executor, self._threads)) as workers:
            while waiting or workers.busy:
                while waiting and workers.have_room:
                    with _problem_to(keep, trial := waiting.popleft()):
                        packed = PackedPairing.of(trial.game, self._policies(trial), trial.swap_seats)
                        workers.submit(trial, _worked_out, packed, trial.probe, trial.drama, sampling, enclose=True)
                for trial, answer in workers.answers():
                    keep(trial, answer)

    def _simulate(self, reasons: dict[Trial, str], seed: int, paired: bool, keep: _Keep) -> None:
        def runs() -> Iterator[Run]:
            for trial in reasons:
                with _problem_to(keep, trial):
                    job = Job(self._pairing(trial), seed, trial.drama)
                    # Paired runs must be equally long, and every chance of the drama needs the precision too.
                    extent = self._extent.of(job.pairing, trial.most, fixed=paired or trial.drama)
                    yield Run(trial.key, job, *extent, self._checkpoint, self._inner_progress)

        by_key = {trial.key: trial for trial in reasons}
        with closing(play(runs(), self._threads, self._executor)) as endings:
            for run, ending in endings:
                trial = by_key[run.key]
                if isinstance(ending, Tally):
                    notice = f"{self._extent.shortfall(ending)} {run.job.pairing.matchups[0].notice}".strip()
                    keep(trial, replace(Reading.of(ending, trial.drama, paired), reason=reasons[trial], notice=notice))
                else:
                    keep(trial, ending)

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

    def _prepared_if_possible(self, policy: Policy) -> Policy:
        with suppress(*_PROBLEMS):  # It may still suit the variants.
            return self._prepare(self._game, policy)
        return policy


@contextmanager
def _problem_to(keep: _Keep, trial: Trial) -> Iterator[None]:
    try:
        yield
    except _PROBLEMS as error:
        keep(trial, error)


def _fits(game: Game, prepared: Policy) -> bool:
    if not isinstance(prepared, Tabulated):
        return False
    try:
        engine_of(game).tabulate(prepared, False)
    except PolicyError:
        return False
    return True


def _worked_out(
    pairing: Pairing, sizer: CallSizer | None, probe: str | None, drama: bool, sampling: Sampling
) -> Reading:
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
