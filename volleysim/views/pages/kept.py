"""A chapter as plain data, with its charts drawn, and the disk cache that spares a later report the same work."""

from __future__ import annotations

import json
from dataclasses import replace
from itertools import count

from volleysim.core.game import Game, is_users
from volleysim.edits.changes import from_published, told
from volleysim.edits.leaves import data_of
from volleysim.files.cache import DiskCache
from volleysim.views.drawing.axes import PHONE, WIDE
from volleysim.views.drawing.chart import Drawing, TextTable
from volleysim.views.drawing.figures import svg
from volleysim.views.pages.chapters import Chapter
from volleysim.views.pages.request import Request

CACHE = DiskCache("chapters", (".",), most_bytes=20_000_000)


def drawn(chapter: Chapter, number: int) -> str:
    """As JSON, in which each drawing is its SVG for a desk and for a phone."""
    pictures = count()

    def plain(part: object) -> object:
        if isinstance(part, Drawing):
            return [svg(part, width, f"{number} {next(pictures)}") for width in (WIDE, PHONE)]
        return vars(part) | ({"alignments": part.alignments} if isinstance(part, TextTable) else {})

    return json.dumps(chapter, default=plain)


def kept_chapter(game: Game, request: Request, number: int) -> str:
    """What `drawn` once gave, or nothing."""
    for seed in (None, request.seed) if _can_be_kept(game, request) else ():
        if kept := CACHE.load(_key(game, request, number, seed)):
            return kept.decode()
    return ""


def keep_chapter(game: Game, request: Request, number: int, chapter: str, is_exact: bool) -> None:
    """An exact one will serve any seed."""
    if _can_be_kept(game, request):
        CACHE.store(_key(game, request, number, None if is_exact else request.seed), chapter.encode())


def _can_be_kept(game: Game, request: Request) -> bool:
    """A user's code may have changed since, and so may the rules before and the score sheet."""
    return not (is_users(game) or game._is_house_rule() or request.before or request.playtests)


def _key(game: Game, request: Request, number: int, seed: int | None) -> str:
    rules = game.to_data(), data_of(game), told(from_published(game))  # With the cards' spelling and a roster's file.
    return repr((rules, game.default_policy, replace(request, seed=0, title=None, notes=None), number, seed))
