"""Keeps other web sites out. A page on any of them can have the browser call a server on this computer."""

from __future__ import annotations

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from volleysim.files.text import MAX_FILE, MEGABYTE

#: An upload comes wrapped in a form.
_MAX_BODY = MAX_FILE + 100_000
#: Nothing is fetched from elsewhere, and no other page may frame this one. Vue needs inline scripts and `eval`.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://{host}; frame-ancestors 'none'"


def guarded(app: ASGIApp, port: int) -> ASGIApp:
    """`app`, for requests that are addressed to this computer and that come from the studio's own page."""
    # A browser leaves the usual port out.
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        headers = Headers(scope=scope)
        host = ",".join(headers.getlist("host")).lower()

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY.format(host=host))
            await send(message)

        if host not in hosts or headers.getlist("origin") not in ([], [f"http://{host}"]):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})  # Before it is accepted, this is answered as a 403.
            refusal = PlainTextResponse("The studio answers only its own page.", 403)
        elif "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MAX_BODY:
            refusal = PlainTextResponse(f"A file must state its size, of {MAX_FILE // MEGABYTE} MB at most.", 413)
        else:
            return await app(scope, receive, send_with_policy)
        await refusal(scope, receive, send)

    return guard
