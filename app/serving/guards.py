"""Who may use the chat server. Any web page can reach loopback, and so can the machine's other users."""

import re
import secrets
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_PORT = re.compile(r":\d+$")


def error_body(message: str, code: str, status: int) -> dict[str, object]:
    kind = (
        "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
    )
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def refusal(message: str, code: str, status: int, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse(error_body(message, code, status), status, headers)


class LocalOnly:
    """A page whose own name was pointed at loopback shows in Host, and any other page in Origin."""

    def __init__(self, app: ASGIApp, origins: Sequence[str], hosts: Sequence[str]) -> None:
        self._app, self._origins = app, origins
        self._hosts = {"127.0.0.1", "localhost", *map(str.lower, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = Headers(scope=scope), self._app
        host = headers.get("host", "")
        if _PORT.sub("", host).lower() not in self._hosts:
            message = "Address this server as localhost. `footnote serve --allow-host` admits another name."
            app = refusal(message, "foreign_host", 403)
        elif any(origin not in (f"http://{host}", *self._origins) for origin in headers.getlist("origin")):
            message = "Requests from that origin are refused. `footnote serve --allow-origin` admits one."
            app = refusal(message, "foreign_origin", 403)
        await app(scope, receive, send)


class KeyRequired:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        app = self._app
        if scheme.lower() != "bearer" or not secrets.compare_digest(key.strip().encode(), self._key):
            message = (
                "The API key is missing or wrong. Use FOOTNOTE_API_KEY, or what `footnote serve` showed."
            )
            app = refusal(message, "invalid_api_key", 401, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)
