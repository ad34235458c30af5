"""The chat completions server: its routes, its guards and its socket."""

import errno
import socket
from collections.abc import Callable, Sequence

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app.errors import FootnoteError, explain
from app.model_setup import language_models
from app.serving.answering import Answerer
from app.serving.completions import Completions
from app.serving.guards import KeyRequired, LocalOnly, refusal

LARGEST_REQUEST = 1_000_000  # bytes
DEFAULT_MODEL = "footnote"  # the name under which a client gets the server's own choice

_ROUTES = "This server has POST /v1/chat/completions and GET /v1/models."


def chat_app(
    answerer: Answerer, key: str, origins: Sequence[str] = (), hosts: Sequence[str] = ()
) -> Starlette:
    def described() -> dict[str, dict[str, object]]:
        names = [DEFAULT_MODEL, *language_models.store().names()]
        return {name: {"id": name, "object": "model", "created": 0, "owned_by": "footnote"} for name in names}

    async def models(request: Request) -> Response:
        return JSONResponse({"object": "list", "data": list(described().values())})

    async def model(request: Request) -> Response:
        if found := described().get(request.path_params["name"]):
            return JSONResponse(found)
        return refusal("There is no such model. GET /v1/models lists them.", "model_not_found", 404)

    return Starlette(
        routes=[
            Route("/v1/chat/completions", Completions(answerer), methods=["POST"]),
            Route("/v1/models", models),
            Route("/v1/models/{name}", model),
        ],
        middleware=[
            Middleware(LocalOnly, origins, hosts),
            Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]),
            Middleware(KeyRequired, key),
            Middleware(RequestBodyLimitMiddleware, LARGEST_REQUEST),
        ],
        exception_handlers={HTTPException: _refuse, Exception: _refuse},
    )


def listen(port: int, address: str = "127.0.0.1") -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server((address, port))
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise FootnoteError(
                f"This machine has no address {address}. Give --listen one of its own."
            ) from error
        reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise FootnoteError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from error


def http_server(app: Starlette, stop_work: Callable[[], None]) -> uvicorn.Server:
    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            stop_work()  # or Ctrl-C would wait for the whole queue
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    return Server(config)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        limit = f"A request may have {LARGEST_REQUEST:,} bytes." if error.status_code == 413 else _ROUTES
        return refusal(f"{error.detail}. {limit}", "invalid_request", error.status_code)
    return refusal(explain(error) or "Footnote met a fault of its own. Try again.", "failed", 500)
