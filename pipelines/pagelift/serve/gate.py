"""Admit a request by its token, its size and the queue, and notice when its client leaves."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import Future

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagelift.serve.service import ServerLimits

_RETRY_SECONDS = 2
_SILENCE_SECONDS = 60  # a stalled upload gives up its place in the queue after this
_WRAPPING = 1 << 16  # bytes allowed around the file, for a form's or a JSON object's other fields
_DEPARTURE = "pagelift.departure"  # a key in the request's scope

Refusal = Callable[[str, HTTPException], Response]


def departure_of(request: Request) -> Future[None]:
    """Return a future that completes when the client disconnects. Any thread may wait for it."""
    departure: Future[None] = request.scope[_DEPARTURE]
    return departure


class Gate:
    """Guards the POST routes. Health and the API's description stay open."""

    def __init__(
        self, app: ASGIApp, limits: ServerLimits, workers: int, token: str | None, refusal: Refusal
    ) -> None:
        self._app, self._limits, self._token, self._refusal = app, limits, token, refusal
        self._places = workers + limits.queue
        self._largest_body = limits.upload * 14 // 10 + _WRAPPING  # base64, with its line breaks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self._app(scope, receive, send)
        elif error := self._objection(Headers(scope=scope)):
            await self._refusal(scope["path"], error)(scope, receive, send)
        else:
            self._places -= 1
            try:
                await self._serve(scope, receive, send)
            finally:
                self._places += 1

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        metered, body_read, departure = self._metered(receive), asyncio.Event(), Future[None]()
        scope[_DEPARTURE] = departure

        async def receive_body() -> Message:
            message = await metered()
            if not message.get("more_body"):
                body_read.set()
            return message

        async def watch() -> None:
            await body_read.wait()
            await receive()  # after the body, the only message is that the connection has ended
            departure.set_result(None)

        watcher = asyncio.create_task(watch())
        try:
            await self._app(scope, receive_body, send)
        finally:
            watcher.cancel()

    def _objection(self, headers: Headers) -> HTTPException | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.encode("latin-1"), self._token.encode())
        ):
            return HTTPException(401, "a valid bearer token is required", {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > self._largest_body:
            return HTTPException(413, self._limits.too_large)
        if self._places <= 0:
            return HTTPException(
                503, "the queue is full; try again shortly", {"Retry-After": str(_RETRY_SECONDS)}
            )
        return None

    def _metered(self, receive: Receive) -> Receive:
        """Wrap `receive` to enforce the size limit and a stall timeout. A chunked body states no length."""
        received = 0

        async def metered() -> Message:
            nonlocal received
            try:
                message = await asyncio.wait_for(receive(), _SILENCE_SECONDS)
            except TimeoutError:
                raise HTTPException(408, "the upload stalled") from None
            received += len(message.get("body", b""))
            if received > self._largest_body:
                raise HTTPException(413, self._limits.too_large)
            return message

        return metered
