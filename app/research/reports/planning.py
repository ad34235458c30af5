"""The model sees which documents bear on a request, and says what kind of report to make from which."""

from collections.abc import Sequence
from pathlib import Path

from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation, Task
from app.research.prompts import load_prompt
from app.research.reports.plan import REVISE, as_argument, as_name, parse_plan
from app.research.shelf import Shelf
from app.research.terms import names, plain_title, stems
from grammars.actions import Action, Pattern, Text
from grammars.spans import any_of
from grammars.syntax import Move
from knowledge_base.articles import Article

PROMPTS = Path(__file__).with_name("prompts.toml")

_MOST_DOCUMENTS, _MOST_ARTICLES = 10, 6
_OUTLINED, _MOST_HEADINGS = 3, 8
_INSIDE = r"[^;|?\[\]\x00-\x1f]"
_WORDS = rf"[^ ;|\[\]\x00-\x1f]{_INSIDE}"


class Planning(Task):
    """Its result's answer is the plan."""

    max_steps = 2
    step_budget = 320

    def __init__(self, text: str, shelf: Shelf, documents: Sequence[str]) -> None:
        self.prompt = load_prompt(PROMPTS, "plan")
        self.reminder = f"Request: {text}"
        self._text, self._shelf, self._documents = text, shelf, documents
        self._found: list[Article] = []

    def actions(self, last: bool) -> Sequence[Action]:
        return [*self._kinds(), Action(REVISE, Text())]

    def offer(self, situation: Situation) -> Offer | Move:
        return Offer(self._kinds(), thought_length=0) if self._found else Move("", "Search", self._text)

    def perform(self, move: Move) -> Observation:
        if move.action == "Search":
            return self._search(move.argument)
        if move.action == "Brief":
            return planned("\n".join(f"Answer: {question}" for question in move.argument.split("; ")))
        return planned(move.argument if move.action == REVISE else f"{move.action}: {move.argument}")

    def _search(self, query: str) -> Observation:
        hits = self._shelf.hits(query, _MOST_DOCUMENTS, follow_links=False)
        hits = [
            hit for at, hit in enumerate(hits) if at < _MOST_ARTICLES or self._shelf.is_document(hit.library)
        ]
        self._found = list(
            filter(None, (self._shelf.collection.read(hit.title, hit.library) for hit in hits))
        )
        if named := [name for name in names(query) if not self._documents]:
            # Shown a document, the model puts it in the plan, whatever it is about.
            self._found = [one for one in self._found if _mentions_any(one, named)] or self._found
        # Of an encyclopedia's articles it would read all those shown, for an hour, where one was asked for.
        asked = [one for one in self._found if stems(plain_title(one.title)) <= stems(query)]
        if any(not self._shelf.is_document(one.library) for one in asked):
            self._found = [one for one in self._found if one in asked or self._shelf.is_document(one.library)]
        if not self._found:
            nothing = "Nothing in the libraries bears on this request. Add the documents, or name them."
            return Observation("Nothing was found.", Result("not_found", explanation=nothing))
        return Observation("\n".join(_entry(one, self._headings(one)) for one in self._found))

    def _headings(self, article: Article) -> list[str]:
        """Those of the best few documents, which tell what there is to compare."""
        if article not in self._found[:_OUTLINED] or not self._shelf.is_document(article.library):
            return []
        headings = (as_name(section.heading).lstrip("0123456789. ")[:30] for section in article.sections)
        return list(filter(None, dict.fromkeys(headings)))[:_MOST_HEADINGS]

    def _topic(self) -> list[str]:
        """The request's words that the best document dwells on."""
        text = f"{self._found[0].title} {self._found[0].text}".casefold()
        return sorted(stem for stem in stems(self._text) if len(stem) > 2 and text.count(stem) > 2)

    def _kinds(self) -> list[Action]:
        if not self._found:
            return []
        titles = [as_name(article.title) for article in self._found]
        folders = [f"{as_name(one.folder)}/" for one in self._found if one.folder and not self._documents]
        title, source = any_of(titles), any_of([*titles, *folders])
        sources, phrase = f"{source}(; {source}){{0,7}}", f"{_WORDS}{{1,60}}"
        question = f"{_WORDS}{{8,110}}[?？]"
        if topic := self._topic():  # asked alone, "How do they form?" is about anything
            question = f"({_WORDS}{{0,60}})?(?i:{any_of(topic)}){_INSIDE}{{0,60}}[?？]"
        kinds = {
            "Summarise": sources,
            "List": rf"{phrase} \| {sources}",
            "Timeline": rf"{phrase} \| {sources}",
            "Compare": rf"{phrase}(; {phrase}){{1,3}} \| {phrase}(; {phrase}){{0,4}}",
            "Brief": f"{question}(; {question}){{0,5}}",
        }
        if len(set(titles)) > 1:
            kinds["Differences"] = f"{title}; {title}"
        same = tuple(f"{one}; {one}" for one in titles)
        return [Action(name, Pattern(form, same * (name != "Summarise"))) for name, form in kinds.items()]


class Revision(Task):
    """A person's new plan, as a step of the run. The model has no part in it."""

    max_steps = 1

    def __init__(self) -> None:
        self.prompt = load_prompt(PROMPTS, "notes")

    def actions(self, last: bool) -> Sequence[Action]:
        return [Action(REVISE, Text())]

    def perform(self, move: Move) -> Observation:
        return planned(move.argument)


def planned(text: str) -> Observation:
    parts = parse_plan(text)
    return Observation("\n".join(map(str, parts)), Result("answered", as_argument(parts)))


def _mentions_any(article: Article, named: Sequence[str]) -> bool:
    whole = stems(f"{article.title} {article.folder} {article.text}")
    return any(stems(name) <= whole for name in named)


def _entry(article: Article, headings: Sequence[str]) -> str:
    facts = ", ".join(filter(None, [article.folder and f"in {as_name(article.folder)}/", article.date]))
    contents = f", on: {', '.join(headings)}" * bool(headings)
    return f"- {as_name(article.title)}" + f" ({facts})" * bool(facts) + contents
