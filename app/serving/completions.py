"""Answers one request to /v1/chat/completions, whole or as a stream."""

import asyncio
import json
import time
import traceback
import uuid
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from pathlib import PurePath
from typing import Any

import anyio
from sse_starlette import EventSourceResponse
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from app.agent.runs import Request, Run
from app.errors import FootnoteError, explain
from app.serving.answering import Answerer, Busy, NoModel
from app.serving.guards import error_body, refusal
from app.serving.messages import Chat, Conversations, parse_chat
from app.serving.replies import inert_markdown, reply_data, reply_text

_RETRY_SECONDS = 10
_PING_SECONDS = 10  # clients give up on a stream that is silent for long

_Progress = Callable[[str], Awaitable[object]]
_Solve = Callable[[_Progress | None], Awaitable[tuple[Run, str]]]


class Completions:
    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._conversations = Conversations()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with ExitStack() as held:
            try:
                chat = parse_chat(await HttpRequest(scope, receive).body())
                request, solve = self._prepare(chat)
                held.enter_context(self._answerer.place_for(request))
            except ClientDisconnect:
                return
            except Busy as error:
                response: Response = refusal(str(error), "busy", 429, {"Retry-After": str(_RETRY_SECONDS)})
            except NoModel as error:
                response = refusal(str(explain(error)), "no_model", 503)
            except FootnoteError as error:
                response = refusal(str(explain(error)), "invalid_request", 400)
            else:
                opening = {
                    "id": f"chatcmpl-{uuid.uuid4().hex}",
                    "created": int(time.time()),
                    "model": PurePath(request.model).name,
                }
                response = (
                    _streamed(chat, opening, solve) if chat.stream else await _whole(opening, solve, receive)
                )
            await response(scope, receive, send)

    def _prepare(self, chat: Chat) -> tuple[Request, _Solve]:
        earlier = self._conversations.earlier(chat)
        conversation = earlier[-1].conversation if earlier else None
        request = Request(
            chat.question,
            model=self._answerer.model(chat.model),
            libraries=self._answerer.exposed.chosen(),
            earlier=tuple(exchange.turn for exchange in earlier),
        )

        async def solve(progress: _Progress | None) -> tuple[Run, str]:
            run = await self._answerer.answer(request, progress, conversation, chat.was_locked)
            text = inert_markdown(reply_text(run))
            self._conversations.remember(chat, text, run, conversation)
            return run, text

        return request, solve


async def _whole(opening: dict[str, Any], solve: _Solve, receive: Receive) -> Response:
    # Once the body is read, the only message left to receive is that the client has hung up.
    solving, hanging_up = asyncio.ensure_future(solve(None)), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([solving, hanging_up], return_when=asyncio.FIRST_COMPLETED)
        if not solving.done():
            return Response(status_code=499)
        run, text = solving.result()
    except Exception as error:
        # Asking again would fail again, and the official clients heed this header.
        return JSONResponse(_failure(error), 500, {"X-Should-Retry": "false"})
    finally:
        solving.cancel()
        hanging_up.cancel()
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    whole = {
        "object": "chat.completion",
        "choices": [choice],
        "usage": _usage(run),
        "footnote": reply_data(run),
    }
    return JSONResponse(opening | whole)


def _streamed(chat: Chat, opening: dict[str, Any], solve: _Solve) -> Response:
    """The searches come as they are made. The reply comes once it has been checked."""
    events, to_send = anyio.create_memory_object_stream[str]()

    async def emit(**fields: object) -> None:
        await events.send(json.dumps({**opening, "object": "chat.completion.chunk", **fields}))

    def choice(finish_reason: str | None = None, **delta: str) -> list[object]:
        return [{"index": 0, "delta": delta, "finish_reason": finish_reason}]

    async def produce() -> None:
        with events:
            await emit(choices=choice(role="assistant", content=""))
            try:
                run, text = await solve(
                    lambda line: emit(choices=choice(reasoning_content=f"{inert_markdown(line)}\n\n"))
                )
            except Exception as error:
                await events.send(json.dumps(_failure(error)))
                return
            for line in text.splitlines(keepends=True):
                await emit(choices=choice(content=line))
            await emit(choices=choice("stop"), footnote=reply_data(run))
            if chat.stream_options and chat.stream_options.include_usage:
                await emit(choices=[], usage=_usage(run))
            await events.send("[DONE]")

    # It cancels `produce` when the client hangs up.
    return EventSourceResponse(to_send, data_sender_callable=produce, ping=_PING_SECONDS, sep="\n")


def _failure(error: Exception) -> dict[str, object]:
    if (message := explain(error)) is None:
        traceback.print_exception(error)
        message = f"Footnote met a fault of its own ({type(error).__name__}). Try again."
    return error_body(message, "failed", 500)


def _usage(run: Run) -> dict[str, int]:
    read, written = run.usage.prompt_tokens, run.usage.generated_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
