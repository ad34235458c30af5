"""What a request asks for, and what to search for: the model says, before it has read anything."""

from dataclasses import dataclass
from typing import Literal, cast, get_args

from app.agent.events import finish
from app.agent.messages import Messages, Model
from app.research.chat import SMALL_TALK
from app.research.prompts import briefing
from grammars.actions import Pattern
from knowledge_base.text import split_sentences

Kind = Literal[
    "fact",
    "yesno",
    "choice",
    "figure",
    "explanation",
    "list",
    "timeline",
    "summary",
    "several",
    "draft",
    "library",
]

_OWN_CASE, _GENERAL = "personal ", "general "
_KIND = f"({'|'.join(get_args(Kind))})"
_QUERY = r"[^\s|\[\]\x00-\x1f][^|\[\]\x00-\x1f]{0,120}"
_FORM = Pattern(
    rf"{_OWN_CASE}{_KIND}|{_GENERAL}{_KIND}(: {_QUERY}(\| {_QUERY}){{1,2}})?"
    rf"|{_GENERAL}draft: {_QUERY}|{'|'.join(SMALL_TALK)}"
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
        """The reranker reads only the start of a long query, so there the question goes before the story."""
        whole = f"{self.question} {self.own_facts}".strip()
        if self.kind in ("several", "draft"):
            return self.queries or (whole,)
        # The model's subjects may leave out what ties them together.
        return tuple(dict.fromkeys([whole, *self.queries]))

    @property
    def question(self) -> str:
        """Without the story that comes before it."""
        return self._parts[1]

    @property
    def own_facts(self) -> str:
        """What the user has told. A question tells nothing, however much it assumes."""
        return self._parts[0]

    @property
    def _parts(self) -> tuple[str, str]:
        if not self.is_own_case:
            return "", self.request
        sentences = split_sentences(self.request)
        asked = [one for one in sentences if one.endswith("?")] or sentences[-1:]
        return " ".join(one for one in sentences if one not in asked), " ".join(asked)


def understand(request: str, language: str, model: Model) -> Understanding:
    written = finish(model.write(Messages("understand", briefing("understand"), (request,)), _FORM, _BUDGET))
    if written in SMALL_TALK:
        return Understanding(request, small_talk=written, language=language)
    kind, _, queries = written.removeprefix(_OWN_CASE).removeprefix(_GENERAL).partition(": ")
    subjects = tuple(dict.fromkeys(query.strip() for query in queries.split("| ") if query.strip()))
    return Understanding(request, cast(Kind, kind), subjects, written.startswith(_OWN_CASE), "", language)
