"""Lets in only the studio's owner. Other accounts can reach this port, and so can any web site's page."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from volleysim.files.text import MAX_FILE, MEGABYTE

#: An upload comes wrapped in a form.
_MAX_BODY = MAX_FILE + 100_000
#: Nothing is fetched from elsewhere, and no other page may frame this one. Vue needs inline scripts and `eval`.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://{host}; frame-ancestors 'none'"
_STRANGER = "This studio is private. To open it, use the address that its command printed, with the token at the end."


class Guard:
    """`app`, for requests that are addressed to this computer, come from its own page, and have the owner's cookie."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        #: An address with either of these sets the cookie. The second works once, for opening the browser: other
        #: accounts can read a program's arguments.
        self.token, self.ticket = secrets.token_hex(24), secrets.token_hex(24)
        self._ticket_used = False
        # A browser leaves the usual port out, and sends a host's cookies to all of its ports.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._cookie = f"volleysim-studio-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _POLICY.format(host=request.headers["host"])
                MutableHeaders(scope=message).append("Content-Security-Policy", policy)
            await send(message)

        if (answer := self._own_answer(request)) is None:
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before it is accepted, this is answered as a 403.
        else:
            await answer(scope, receive, send)

    def _own_answer(self, request: HTTPConnection) -> Response | None:
        headers, host = request.headers, ",".join(request.headers.getlist("host")).lower()
        if host not in self._hosts or headers.getlist("origin") not in ([], [f"http://{host}"]):
            return PlainTextResponse("The studio answers only its own page.", 403)
        offered = request.query_params.get("token", "")
        by_ticket = not self._ticket_used and _same(offered, self.ticket)
        if by_ticket or _same(offered, self.token):
            self._ticket_used |= by_ticket
            welcome = RedirectResponse(request.url.remove_query_params("token"), 303)
            welcome.set_cookie(self._cookie, self.token, httponly=True)
            return welcome
        if not _same(request.cookies.get(self._cookie, ""), self.token):
            return PlainTextResponse(_STRANGER, 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MAX_BODY:
            return PlainTextResponse(f"A file must state its size, of {MAX_FILE // MEGABYTE} MB at most.", 413)
        return None


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())
