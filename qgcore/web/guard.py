"""What every request passes first: where it comes from, and how large it is."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from qgcore.documents.limits import MEGABYTE

UPLOAD_PATH = "/api/reviews"
# Room for the longest passage with every character escaped.
_JSON_LIMIT = 2 * MEGABYTE
# Any port, so that an SSH tunnel works. Another name would be DNS rebinding.
_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _refusal(headers: Headers, path: str) -> str | None:
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        return "This server answers only to localhost and 127.0.0.1."
    # A cross-site GET has no Origin. A link to the page itself is harmless.
    is_cross_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    own_origin = f"http://{host}"
    if headers.get("origin", own_origin) != own_origin or (is_cross_site and path != "/"):
        return "Requests from other web pages are refused."
    return None


def _limited(receive: Receive, declared: str, limit: int, advice: str) -> Receive:
    """Counts the bytes as they arrive, since a chunked body declares no length."""
    received = 0

    def check(size: int) -> None:
        if size > limit:
            message = f"The upload is past the limit of {limit / MEGABYTE:g} MB. {advice}"
            raise HTTPException(413, message)

    async def receive_within_limit() -> Message:
        nonlocal received
        check(int(declared) if declared.isdecimal() else 0)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_within_limit


class Guard:
    def __init__(self, app: ASGIApp, upload_limit: int) -> None:
        self._app, self._upload_limit = app, upload_limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        if refusal := _refusal(headers, scope["path"]):
            return await JSONResponse({"detail": refusal}, 403)(scope, receive, send_with_headers)
        limit, advice = _JSON_LIMIT, "Send one passage at a time."
        if scope["path"] == UPLOAD_PATH:
            limit, advice = self._upload_limit, "Split the file, or raise qg serve's --upload-mb."
        receive = _limited(receive, headers.get("content-length", ""), limit, advice)
        await self._app(scope, receive, send_with_headers)
