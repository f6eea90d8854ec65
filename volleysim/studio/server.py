"""Serves the studio to this computer alone."""

from __future__ import annotations

import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from volleysim.core.errors import InputError
from volleysim.core.game import Game
from volleysim.files.paths import reason
from volleysim.studio.guard import Guard
from volleysim.studio.page.layout import show
from volleysim.studio.work.tasks import FIGURES
from volleysim.studio.workspace import Studio

LOOPBACK, USUAL_PORT = "127.0.0.1", 8642
#: A tab that has been silent this long, as on a laptop that slept, loads afresh.
_RECONNECT_SECONDS = 30


def serve(games: list[Game], folder: Path, port: int | None, ready: Callable[[str, str], object]) -> None:
    """Until Ctrl-C. The page opens on the first game. `ready` is given its address, and one that works once."""
    with _listening(port) as listener:
        port, studio, site = listener.getsockname()[1], Studio(games, folder), FastAPI(openapi_url=None)
        first, guard = next(iter(studio.workspaces.values())), Guard(site, port)

        @ui.page("/", response_timeout=60)
        def page(game: str = "", tab: str = "") -> None:
            show(studio.workspaces.get(game, first), tab)

        def begin() -> None:
            first.current(FIGURES)  # The first figures are under way before the browser has opened.
            ready(*(f"http://{LOOPBACK}:{port}/?token={token}" for token in (guard.token, guard.ticket)))

        app.on_startup(begin)
        app.on_shutdown(studio.close)
        ui.run_with(
            site,
            favicon="🎲",
            language="en-US",
            tailwind=False,
            reconnect_timeout=_RECONNECT_SECONDS,
            show_welcome_message=False,
        )
        config = uvicorn.Config(guard, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=2)
        try:
            uvicorn.Server(config).run([listener])
        finally:
            studio.close()


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        cause = reason(error).partition(" (")[0]
        raise InputError(
            f"cannot listen on port {port}: {cause}.", advice="Give another, or leave --port out."
        ) from None
