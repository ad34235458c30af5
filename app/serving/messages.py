"""What a chat client sends, and the conversation that it stands for."""

import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from app.agent.registry import MAX_TEXT_LENGTH
from app.agent.runs import TURNS_REMEMBERED, Run, Turn
from app.errors import FootnoteError
from app.serving.answering import LOCKED, WAS_LOCKED
from app.serving.replies import without_sources
from knowledge_base.text import storable

_MOST_REMEMBERED = 200
_LONGEST_ANSWER = 200  # characters


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    role: str
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        parts = [part.text for part in self.content] if isinstance(self.content, list) else [self.content]
        return storable("\n".join(filter(None, parts))).strip()


class _StreamOptions(BaseModel):
    include_usage: bool | None = False


class _ResponseFormat(BaseModel):
    type: Literal["text"]


class Chat(BaseModel):
    """Other fields, such as temperature and tools, are passed over: clients send them unasked."""

    messages: list[_Message] = Field(min_length=1)
    model: str = ""
    stream: bool | None = False
    stream_options: _StreamOptions | None = None
    n: Literal[1] | None = 1
    response_format: _ResponseFormat | None = None

    @property
    def spoken(self) -> list[_Message]:
        """A system message cannot change how Footnote answers."""
        return [message for message in self.messages if message.role in ("user", "assistant")]

    @property
    def question(self) -> str:
        return self.spoken[-1].text

    @property
    def was_locked(self) -> bool:
        """The client sends our own notes back, so this holds even after the server was started again."""
        replies = (message.text for message in self.messages if message.role == "assistant")
        return any(LOCKED in reply or WAS_LOCKED in reply for reply in replies)


def parse_chat(body: bytes) -> Chat:
    try:
        chat = Chat.model_validate(json.loads(body))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][:3])) or "the body"
        raise FootnoteError(f"The request is not a chat completion's, at {where}: {first['msg']}.") from None
    except (ValueError, RecursionError):
        raise FootnoteError("The request's body is not JSON. Send a chat completion request.") from None
    if not chat.spoken or chat.spoken[-1].role != "user":
        raise FootnoteError("The last message is not the user's. End the messages with the question.")
    if isinstance(parts := chat.spoken[-1].content, list) and any(part.type != "text" for part in parts):
        raise FootnoteError("Footnote takes text alone. Add the picture or the file to a library instead.")
    return chat


@dataclass(frozen=True)
class Exchange:
    turn: Turn
    conversation: str | None = None  # in the history


class Conversations:
    """A client sends earlier replies back as text. This knows the sources of the latest ones again."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], Exchange] = {}

    def earlier(self, chat: Chat) -> list[Exchange]:
        pairs = [
            (a.text, b.text) for a, b in pairwise(chat.spoken) if (a.role, b.role) == ("user", "assistant")
        ]
        return [self._known.get(pair) or Exchange(_as_turn(*pair)) for pair in pairs[-TURNS_REMEMBERED:]]

    def remember(self, chat: Chat, reply: str, run: Run, conversation: str | None) -> None:
        self._known[chat.question, reply.strip()] = Exchange(run.as_turn(), conversation or run.id)
        if len(self._known) > _MOST_REMEMBERED:
            del self._known[next(iter(self._known))]


def _as_turn(question: str, reply: str) -> Turn:
    answer, _, rest = without_sources(reply)[:MAX_TEXT_LENGTH].partition("\n\n")
    return Turn(question[:MAX_TEXT_LENGTH], answer[:_LONGEST_ANSWER], rest or answer)
