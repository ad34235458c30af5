"""What a request asks for, and what to search for: the model says, before it has read anything."""

from dataclasses import dataclass
from typing import Literal, cast, get_args

from app.agent.events import finish
from app.agent.messages import Messages, Model
from app.research.chat import SMALL_TALK
from app.research.prompts import briefing
from grammars.actions import Choice, Form, Pattern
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
_WITH_SUBJECTS = "(yesno|choice|figure|explanation|list|several|draft)"  # to one fact they only add noise
_QUERY = r"[^\s|\[\]\x00-\x1f][^|\[\]\x00-\x1f]{0,120}"
_FORM = Pattern(
    rf"{_OWN_CASE}{_KIND}|{_GENERAL}{_KIND}|{_GENERAL}{_WITH_SUBJECTS}: {_QUERY}(\| {_QUERY}){{1,2}}"
    rf"|{_GENERAL}draft: {_QUERY}|{'|'.join(SMALL_TALK)}"
)
_WHOSE = Choice(("personal", "general"))
_FOR_A_CASE = Pattern(f"({_OWN_CASE}|{_GENERAL})(fact|yesno|figure|explanation|list|several|draft)")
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
        return _story_and_question(self.request) if self.is_own_case else ("", self.request)


def understand(request: str, language: str, model: Model) -> Understanding:
    """Asked both things at once about a long message, a small model overlooks whose story it is."""
    story, asked = _story_and_question(request)
    is_told = asked.endswith("?") and bool(story) and _written(model, "story", story, _WHOSE) == "personal"
    written = _written(model, "understand", *((asked, _FOR_A_CASE) if is_told else (request, _FORM)))
    if written in SMALL_TALK:
        return Understanding(request, small_talk=written, language=language)
    kind, _, queries = written.removeprefix(_OWN_CASE).removeprefix(_GENERAL).partition(": ")
    subjects = tuple(dict.fromkeys(query.strip() for query in queries.split("| ") if query.strip()))
    if kind == "choice" and not all(one.casefold() in request.casefold() for one in subjects):
        kind, subjects = "fact", ()  # a choice is between things that the user named
    is_own_case = is_told or written.startswith(_OWN_CASE)
    return Understanding(request, cast(Kind, kind), subjects, is_own_case, "", language)


def _story_and_question(request: str) -> tuple[str, str]:
    sentences = split_sentences(request)
    asked = [one for one in sentences if one.endswith("?")] or sentences[-1:]
    return " ".join(one for one in sentences if one not in asked), " ".join(asked)


def _written(model: Model, purpose: str, text: str, form: Form) -> str:
    return finish(model.write(Messages(purpose, briefing(purpose), (text,)), form, _BUDGET))
