"""`report`: a game's balance as one HTML file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count, islice
from pathlib import Path

from markupsafe import Markup

from volleysim._version import __version__
from volleysim.analysis import Comparison
from volleysim.core.checks import whole
from volleysim.core.dice import STREAM_VERSION, Rng, seed_of
from volleysim.core.errors import InputError
from volleysim.core.game import Game, checked_game
from volleysim.core.progress import Progress, hushable
from volleysim.files.atomic import check_writable, write_text
from volleysim.files.paths import PathLike, as_path
from volleysim.running.engine import MAX_MATCHES
from volleysim.views.drawing import figures
from volleysim.views.drawing.chart import Drawing
from volleysim.views.pages.chapters import Chapter, comparison_chapter, game_chapter
from volleysim.views.pages.dossier import STEPS, Dossier
from volleysim.views.pages.rendering import render

MAX_GAMES = 20


@hushable
def report(
    subject: Game | Iterable[Game] | Comparison,
    path: PathLike = "volleysim-report.html",
    *,
    matches: int | None = None,
    rng: Rng = None,
    progress: bool | None = None,
) -> Path:
    """Write a balance report as one HTML file that needs no network, and return its path.

    Args:
        subject: A game, several games, or what `compare` returned. A comparison is shown as it was measured.
        path: The file to write. One that cannot be written is refused before the work starts.
        matches: How many to play for each pairing that is simulated. None is about a fifth of `simulate`'s.
        rng: An integer seed, a NumPy Generator or SeedSequence, or None for fresh entropy. The page states the seed.
        progress: None shows a bar on a terminal or in a notebook once the work passes a second.
    """
    count = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
    seed = seed_of(rng)
    check_writable(path)
    if isinstance(subject, Comparison):
        page = _page([comparison_chapter(subject)], "Rule change report", subject.seed, subject.streams, progress)
    else:
        games = _games(subject)
        # One bar counts the steps. Another appears only for a step that is long by itself.
        inner = None if progress else progress
        with Progress(progress, STEPS * len(games), "Measuring", "steps") as bar:
            chapters = [game_chapter(Dossier(game, seed, count, inner, bar.advance)) for game in games]
        page = _page(chapters, "Balance report", seed, STREAM_VERSION, progress)
    write_text(path, page)
    return as_path(path)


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


def _page(chapters: Sequence[Chapter], kind: str, seed: int | None, streams: int, progress: bool | None) -> str:
    drawings = [
        chart for chapter in chapters for section in chapter.sections for chart in section.charts if chart.drawing
    ]
    numbers = count()
    with Progress(progress, len(drawings), "Drawing", "charts") as bar:

        def pictures(drawing: Drawing) -> list[Markup]:
            """Laid out for a desk and again for a phone. Text in the SVG is escaped as XML."""
            bar.advance()
            return [Markup(figures.svg(drawing, width, f"c{next(numbers)}")) for width in (figures.WIDE, figures.PHONE)]

        return render(
            "report.html",
            chapters=chapters,
            kind=kind,
            seed=seed,
            streams=streams,
            version=__version__,
            pictures=pictures,
        )
