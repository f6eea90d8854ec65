"""`report`: a game's balance as one HTML file."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from volleysim import playtesting
from volleysim._version import __version__
from volleysim.analysis import Comparison
from volleysim.analysis.goals import Goals, Pace, read_brief
from volleysim.analysis.metric_set import MetricSet
from volleysim.analysis.survey import STEPS, Survey
from volleysim.core.checks import flag, whole
from volleysim.core.dice import Rng, seed_of
from volleysim.core.errors import InputError
from volleysim.core.executors import POLL_SECONDS, ExecutorLike, answer_of, checked_executor, submit
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import Random
from volleysim.core.progress import Progress, hushable
from volleysim.files.atomic import check_writable, write_text
from volleysim.files.paths import PathLike, as_path
from volleysim.running.jobs import MAX_MATCHES
from volleysim.running.messages import PackedPairing, unpacked
from volleysim.views.drawing.lettering import one_line
from volleysim.views.pages.chapters import comparison_chapter, game_chapter
from volleysim.views.pages.kept import drawn, keep_chapter, kept_chapter
from volleysim.views.pages.rendering import render
from volleysim.views.pages.request import Request

MAX_GAMES = 20


@hushable
def report(
    subject: Game | Iterable[Game] | Comparison,
    path: PathLike = "volleysim-report.html",
    *,
    matches: int | None = None,
    rng: Rng = None,
    progress: bool | None = None,
    goals: Goals | None = None,
    seconds_per_round: Pace = None,
    suggest: bool = False,
    before: Game | None = None,
    playtests: object = None,
    title: str | None = None,
    notes: str | None = None,
    executor: ExecutorLike = None,
    policy: str | None = None,
    full: bool = False,
) -> Path:
    """Write a balance report as one HTML file that needs no network, and return its path.

    Args:
        subject: A game, several games, or what `compare` returned. A comparison is shown as it was measured.
        path: The file to write. One that cannot be written is refused before the work starts.
        matches: How many to play for each pairing that is simulated. None is about a fifth of `simulate`'s.
        rng: An integer seed, a NumPy Generator or SeedSequence, or None for fresh entropy. The page states the seed.
        progress: None shows a bar on a terminal or in a notebook once the work passes a second.
        goals: What the verdict is about, as for `check`. None is the default brief.
        seconds_per_round: How long a volley, rally or point takes, for `minutes`. None is the playtests' pace, if any.
        suggest: Whether to run `suggest` for the goals that are missed, which can take minutes.
        before: Earlier rules of the same game. The page then tells what changed, and sets before beside after.
        playtests: A score sheet, as for `playtests`, or what that returned.
        title: The page's heading.
        notes: Your own words, such as why the rules changed. A blank line starts a new paragraph.
        executor: With several games, it measures all but one of them meanwhile. Use processes, not threads.
        policy: The name of the built-in that plays both sides. None is the game's usual one.
        full: Whether to add every study, the policies side by side, and the other readings of unclear rules.
    """
    count = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
    request = Request(
        seed=seed_of(rng),
        matches=count,
        policy=_text("policy", policy),
        full=flag("full", full),
        suggest=flag("suggest", suggest),
        before=None if before is None else checked_game(before),
        title=_text("title", title),
        notes=_text("notes", notes),
    )
    workers = checked_executor(executor)
    check_writable(path)
    if isinstance(subject, Comparison):
        if suggest or full or any(given is not None for given in (goals, seconds_per_round, before, playtests, policy)):
            raise InputError(
                "a comparison is shown as it was measured, so it takes only a title and notes.",
                advice="Report on the new rules, with before= the old ones.",
            )
        chapter = drawn(comparison_chapter(subject), 0)
        page = _page([chapter], request, "Rule change", subject.seed, request.command_for(subject))
    else:
        games = _games(subject)
        request = _with_brief(_with_playtests(request, games, playtests), games, goals, seconds_per_round)
        kind = "Balance" if before is None else "Rule change"
        page = _page(_chapters(games, request, workers, progress), request, kind, request.seed, request.command())
    write_text(path, page)
    return as_path(path)


def _text(name: str, given: object) -> str | None:
    if given is not None and not isinstance(given, str):
        raise InputError(f"{name} must be text, not {given!r:.60}.")
    return given


def _games(subject: object) -> list[Game]:
    if isinstance(subject, Game | type):
        return [checked_game(subject)]
    if isinstance(subject, str) or not isinstance(subject, Iterable):
        given = repr(subject) if isinstance(subject, str) else f"a {type(subject).__name__}"
        raise InputError(
            f"a report is about rules such as vs.Trolley(), a list of rules, or a comparison, not {given}."
        )
    games = [checked_game(game) for game in islice(subject, MAX_GAMES + 1)]
    if not 0 < len(games) <= MAX_GAMES:
        raise InputError(f"a report takes 1 to {MAX_GAMES} games (the limit).")
    return games


def _with_playtests(request: Request, games: Sequence[Game], sheet: Any) -> Request:
    if len(games) > 1 and (request.before is not None or sheet is not None):
        raise InputError("before and playtests belong to one game.", advice="Report on that game alone.")
    if sheet is None:
        return request
    found = sheet if isinstance(sheet, playtesting.Playtests) else playtesting.playtests(games[0], sheet)
    if found.game.name != games[0].name:
        raise InputError(f"the playtests are of {found.game.title}, and the report is about {games[0].title}.")
    return replace(request, playtests=found, sheet=sheet)


def _with_brief(request: Request, games: Sequence[Game], goals: Goals | None, given: Pace) -> Request:
    brief, pace = read_brief(goals, given)
    if pace is None and request.playtests and "minutes" in brief:
        pace = request.playtests.seconds_per_round
    for game in [*games, *filter(None, [request.before])]:
        MetricSet.of([game], Random(), (), brief, pace)  # Refuses a goal that the game has no figure for.
    return replace(request, goals=brief, seconds_per_round=pace)


def _chapters(games: Sequence[Game], request: Request, workers: Executor | None, progress: bool | None) -> list[str]:
    chapters = [kept_chapter(game, request, at) for at, game in enumerate(games)]
    # A game that must be simulated stays here, where it can use every thread and explain a wait for the compiler.
    waiting = sorted((at for at, kept in enumerate(chapters) if not kept), key=lambda at: games[at].solvable)
    away: dict[int, Future[str]] = {}
    sent = []  # While it is held, a pool of threads uses the game itself.
    try:
        while workers and len(waiting) > 1:
            at = waiting.pop(1)
            sent.append(packed := PackedPairing.of(games[at], (Random(), Random()), False))
            away[at] = submit(workers, _chapter_elsewhere, packed.token, packed.contents, request, at)
        # One bar counts the steps. Another appears only for a step that is long by itself.
        inner = None if progress else progress
        with Progress(progress, STEPS * (len(waiting) + len(away)), "Measuring", "steps") as bar:
            for at in waiting:
                chapters[at] = _chapter(games[at], request, at, bar.advance, progress=inner)
            for at, future in away.items():
                while not wait([future], POLL_SECONDS).done:
                    bar.advance(0)
                chapters[at] = answer_of(future)
                bar.advance(STEPS)
    finally:
        for future in away.values():
            future.cancel()
    return chapters


def _chapter_elsewhere(token: str, contents: bytes, request: Request, number: int) -> str:
    return _chapter(unpacked(token, contents)[0], request, number, progress=False)


@hushable
def _chapter(
    game: Game, request: Request, number: int, advance: Callable[[], None] = lambda: None, *, progress: bool | None
) -> str:
    survey = Survey(
        game,
        request.policy,
        seed=request.seed,
        matches=request.matches,
        goals=request.goals,
        pace=request.seconds_per_round,
        before=request.before,
        search=request.suggest,
        full=request.full,
        progress=progress,
        advance=advance,
    )
    chapter = drawn(game_chapter(survey, request), number)
    keep_chapter(game, request, number, chapter, survey.is_exact)
    return chapter


def _page(chapters: Sequence[str], request: Request, kind: str, seed: int | None, command: str) -> str:
    return render(
        "report.html",
        chapters=[json.loads(chapter) for chapter in chapters],
        kind=f"{kind} report",
        title=one_line(request.title or ""),
        notes=list(filter(None, map(one_line, re.split(r"\n\s*\n", request.notes or "")))),
        seed=seed,
        version=__version__,
        command=command,
    )
