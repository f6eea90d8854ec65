import gc
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Annotated, Any

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, inputs, jobs, terminal
from volleysim.cli.briefs import GoalFlags, Pace
from volleysim.cli.options import MATCHES, OUT, Rng, Settings
from volleysim.files.errors import InputError


def report(
    game: Annotated[str | None, Parameter(help="A game or a rules file. By default all three games.")] = None,
    /,
    *,
    settings: Settings = None,
    matches: Annotated[int | None, MATCHES, Parameter(help="How many matches where there is no exact answer.")] = None,
    policy: Annotated[str | None, Parameter(metavar="NAME", help="The built-in that plays both sides.")] = None,
    rng: Rng = None,
    goals: GoalFlags = None,
    seconds_per_round: Pace = None,
    suggest: Annotated[
        bool, Parameter(negative="", help="Search all the rules for changes that meet the goals. It can take minutes.")
    ] = False,
    full: Annotated[
        bool, Parameter(negative="", help="Add every study, the policies side by side, and the unclear rules.")
    ] = False,
    before: Annotated[
        str | None, Parameter(metavar="GAME", help="Earlier rules. The page tells what changed, before beside after.")
    ] = None,
    playtests: Annotated[str | None, Parameter(metavar="FILE", help="A score sheet to set beside the model.")] = None,
    title: Annotated[str | None, Parameter(metavar="TEXT", help="The page's heading.")] = None,
    notes: Annotated[
        str | None, Parameter(metavar="TEXT", help="Your own words, such as why the rules changed.")
    ] = None,
    out: Annotated[str, OUT, Parameter(show_default=True, help="The page.")] = "volleysim-report.html",
) -> None:
    """Write a balance report with a verdict, findings and charts, as one HTML file.

    For example:
      volleysim report
      volleysim report house.toml --out house.html
      volleysim report duel --set roster=my-cards.xlsx
      volleysim report house.toml --before trolley --goal first_seat=48%..52% --title "Second edition"
    """
    from volleysim.core.dice import seed_of
    from volleysim.core.executors import thread_count
    from volleysim.registry import GAMES

    if game is None and settings:
        raise InputError("--set changes one game's rules. Name the game, as in volleysim report trolley --set ….")
    if game is None and (before or playtests):
        raise InputError(
            "--before and --playtests belong to one game.", advice="Name it, as in volleysim report trolley …."
        )
    jobs.check_output(out, (".html", ".htm"), [playtests, *briefs.files_among(goals or ())])
    games, seed = [inputs.game_of(name, settings) for name in (GAMES if game is None else [game])], seed_of(rng)
    with _workers(min(len(games), thread_count(None)) - 1) as executor:
        vs.report(
            games if game is None else games[0],
            out,
            matches=matches,
            rng=seed,
            goals=briefs.goals_of(goals or ()),
            seconds_per_round=seconds_per_round,
            suggest=suggest,
            before=None if before is None else inputs.game_of(before),
            playtests=playtests,
            title=title,
            notes=notes,
            executor=executor,
            policy=policy,
            full=full,
        )
    terminal.tell(*(rules.caveat() for rules in games), f"Wrote {out} (seed {seed}). Open it in a browser.")


@contextmanager
def _workers(count: int) -> Iterator[Executor | None]:
    """Processes that compile and measure other games side by side. They are stopped, not waited for."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    from volleysim.core.executors import interrupts_held

    if not count:
        yield None
        return
    others = set(multiprocessing.active_children())

    class Pool(ProcessPoolExecutor):
        def submit(self, *task: Any, **options: Any) -> Any:
            with interrupts_held():  # A worker starts with its first task.
                return super().submit(*task, **options)

    pool = Pool(count, multiprocessing.get_context("spawn"), _settle_in, gc.get_threshold())
    try:
        yield pool
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _settle_in(*thresholds: int) -> None:
    """A worker leaves Ctrl-C to the command, does not outlive it, and collects garbage as seldom."""
    from multiprocessing import parent_process

    def leave_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with, args=[parent_process()], daemon=True).start()
    gc.set_threshold(*thresholds)
