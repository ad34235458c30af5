"""The model plans a report by choosing: a kind, real documents, and words of the request or of a heading."""

from collections.abc import Sequence

from app.agent.events import finish
from app.agent.messages import Messages, Model
from app.agent.runs import Result
from app.agent.task import Observation, Prompt, Situation, Task
from app.research.actions.search import LIKELY_FROM
from app.research.reports.plan import REVISE, Part, as_argument, as_name, parse_plan
from app.research.reports.prompts import briefing
from app.research.shelf import Shelf
from app.research.terms import plain_title, stems
from grammars.actions import Action, Choice, Form, Pattern, Span, Text
from grammars.spans import any_of, span_regex
from grammars.syntax import Move
from knowledge_base.articles import Article

# The model's word for each kind of part.
_KINDS = {
    "summary": "Summarise",
    "list": "List",
    "timeline": "Timeline",
    "comparison": "Compare",
    "differences": "Differences",
    "question": "Answer",
}
_MOST_DOCUMENTS, _MOST_ARTICLES = 10, 6
_MOST_SOURCES, _MOST_ASPECTS, _MOST_HEADINGS = 8, 6, 16
_WORDS_OF_A_TOPIC, _WORDS_OF_AN_ASPECT = 10, 4
_BUDGET = 300  # tokens
_NOTHING = "Nothing in the libraries bears on this request. Add the documents, or name them."


class Revision(Task):
    """A person's plan, as a step of the run. Its result's answer is the plan."""

    max_steps = 1

    def __init__(self) -> None:
        self.prompt = Prompt(briefing("report").instructions)

    def actions(self, last: bool) -> Sequence[Action]:
        return [Action(REVISE, Text())]

    def perform(self, move: Move) -> Observation:
        parts = parse_plan(move.argument)
        return Observation("\n".join(map(str, parts)), Result("answered", as_argument(parts)))


class Planning(Revision):
    """The model's plan, after a search for the documents."""

    max_steps = 2

    def __init__(self, request: str, shelf: Shelf, model: Model, is_confined: bool) -> None:
        """Where the request `is_confined` to some documents, no folder is on offer."""
        super().__init__()
        self._request, self._shelf, self._model, self._is_confined = request, shelf, model, is_confined
        self._found: dict[str, Article] = {}  # by their names in a plan
        self._likely: list[str] = []  # the names of the user's documents that the search is surest of

    def offer(self, situation: Situation) -> Move:
        if not self._found:
            return Move("", "Search", self._request)
        return Move("", REVISE, str(self._part()), 1.0)

    def perform(self, move: Move) -> Observation:
        if move.action != "Search":
            return super().perform(move)
        self._search()
        if not self._found:
            return Observation("Nothing was found.", Result("not_found", explanation=_NOTHING))
        return Observation(self._listed())

    def _search(self) -> None:
        shelf = self._shelf
        hits = shelf.hits(self._request, _MOST_DOCUMENTS, follow_links=False)
        own = [hit for hit in hits if shelf.is_document(hit.library)]
        articles = [hit for hit in hits[:_MOST_ARTICLES] if hit not in own]
        # Of an encyclopedia's articles it would read all those shown, for an hour, where one was asked for.
        named = [hit for hit in articles if stems(plain_title(hit.title)) <= stems(self._request)]
        for hit in hits:
            if hit in (*own, *(named or articles)) and (
                found := shelf.collection.read(hit.title, hit.library)
            ):
                self._found.setdefault(as_name(found.title), found)
        self._likely = [as_name(hit.title) for hit in own if hit.score >= LIKELY_FROM]

    def _part(self) -> Part:
        kind = _KINDS[self._chosen("report", self._request, Choice(tuple(_KINDS)))]
        if kind == "Answer":
            return Part(kind, as_name(self._request))
        names = self._sources(with_folders=kind not in ("Compare", "Differences"))
        if kind in ("List", "Timeline"):
            topic = Span((as_name(self._request),), max_words=_WORDS_OF_A_TOPIC)
            # A matter runs through documents whose titles, which are all that the model sees, do not show it.
            further = [one for one in self._likely if kind == "Timeline" and not self._is_among(one, names)]
            return Part(kind, self._chosen("topic", self._request, topic), (*names, *further))
        if kind == "Summarise":
            return Part(kind, names=names)
        if len(names) == 1:  # what is to be compared lies within one document
            return Part("Answer", as_name(self._request))
        if kind == "Differences":
            return Part(kind, names=names[:2])
        return Part(kind, names=names, aspects=self._aspects(names))

    def _sources(self, with_folders: bool) -> tuple[str, ...]:
        folders = [_folder(one) for one in self._found.values() if one.folder and not self._is_confined]
        if len(options := [*self._found, *folders * with_folders]) == 1:
            return tuple(options)
        message = f"{self._listed()}\nRequest: {self._request}"
        return self._several("sources", message, any_of(options), _MOST_SOURCES)

    def _aspects(self, names: Sequence[str]) -> tuple[str, ...]:
        sections = (section for name in names for section in self._found[name].sections)
        unnumbered = (as_name(section.heading).lstrip("0123456789. ") for section in sections)
        headings = list(filter(None, dict.fromkeys(unnumbered)))[:_MOST_HEADINGS]
        words = span_regex([as_name(self._request)], _WORDS_OF_AN_ASPECT)
        message = f"Headings: {'; '.join(headings) or 'none'}\nRequest: {self._request}"
        return self._several(
            "aspects", message, f"({words}|{any_of(headings)})" if headings else f"({words})", _MOST_ASPECTS
        )

    def _several(self, purpose: str, message: str, one: str, most: int) -> tuple[str, ...]:
        written = self._chosen(purpose, message, Pattern(f"{one}(; {one}){{0,{most - 1}}}"))
        return tuple(dict.fromkeys(written.split("; ")))

    def _chosen(self, purpose: str, message: str, form: Form) -> str:
        return finish(self._model.write(Messages(purpose, briefing(purpose), (message,)), form, _BUDGET))

    def _is_among(self, name: str, sources: Sequence[str]) -> bool:
        return name in sources or _folder(self._found[name]) in sources

    def _listed(self) -> str:
        return "\n".join(
            f"- {name}" + f" (in {_folder(article)})" * bool(article.folder)
            for name, article in self._found.items()
        )


def _folder(article: Article) -> str:
    return f"{as_name(article.folder)}/"
