"""What a request asks for, and what to search for: the model says, before it has read anything."""

from dataclasses import dataclass
from typing import Literal, cast, get_args

from app.agent.events import finish
from app.agent.messages import Messages, Model
from app.research.chat import SMALL_TALK
from app.research.prompts import briefing
from grammars.actions import Pattern

Kind = Literal["fact", "yesno", "figure", "explanation", "list", "summary", "several"]

_OWN_CASE = "my "
_QUERY = r"[^\s|\[\]\x00-\x1f][^|\[\]\x00-\x1f]{0,120}"
_FORM = Pattern(
    rf"({_OWN_CASE})?({'|'.join(get_args(Kind))})(: {_QUERY}(\| {_QUERY}){{0,2}})?|{'|'.join(SMALL_TALK)}"
)
_BUDGET = 60  # tokens


@dataclass(frozen=True)
class Understanding:
    request: str  # stands alone, in the library's language
    kind: Kind = "explanation"
    queries: tuple[str, ...] = ()  # one for each subject; none where the request itself will do
    is_own_case: bool = False  # the user tells of their own situation
    small_talk: str = ""  # a key of SMALL_TALK
    language: str = "en"  # the user's

    @property
    def searches(self) -> tuple[str, ...]:
        return self.queries or (self.request,)


def understand(request: str, language: str, model: Model) -> Understanding:
    written = finish(model.write(Messages("understand", briefing("understand"), (request,)), _FORM, _BUDGET))
    if written in SMALL_TALK:
        return Understanding(request, small_talk=written, language=language)
    kind, _, queries = written.removeprefix(_OWN_CASE).partition(": ")
    subjects = tuple(dict.fromkeys(query.strip() for query in queries.split("| ") if query.strip()))
    return Understanding(request, cast(Kind, kind), subjects, written.startswith(_OWN_CASE), "", language)
