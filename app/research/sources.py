"""All that an agent has been shown, each sentence under the number by which it is cited."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile
from typing import TYPE_CHECKING, Any

from app.agent.runs import Citation, Turn
from app.research.actions.table_queries import run_query
from app.research.actions.tables import Table
from app.research.excerpts import Source, are_brief, excerpts, size
from app.research.selection import Sentence, within_budget
from app.research.shelf import Shelf
from app.research.terms import plain_title, stems
from grammars.actions import one_line
from knowledge_base.text.language import is_foreign

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

CALCULATION = "Calculation"

_ARTICLES = 5
_FIRST_BUDGET, _LATER_BUDGET, _READING_BUDGET = 1500, 900, 2400  # bytes
_CLEAR, _UNRELATED, _ALLOWANCE_FOR_DOCUMENTS = -1.0, -7.0, 4.0  # in the reranker's logits
_MOST_HEADINGS = 24
_MOST_TABLES, _MOST_ROWS = 3, 10
_LONG_TABLE, _SAMPLE_ROWS = 30, 5
_BRACKETS = str.maketrans("[]", "()")  # so that no text can pass for a number or an action


class Sources(Shelf):
    def __init__(
        self,
        collection: "Collection",
        question: str,
        options: Mapping[str, Any],
        documents: Sequence[str] = (),
    ) -> None:
        super().__init__(collection, options, documents)
        self.question = question
        self.closest: list[Sentence] = []  # each search's best
        self.passed_over: set[Sentence] = set()  # known to the user already
        self.in_doubt = True  # no search has brought a sentence that plainly bears on it
        self.has_unread_rows = False  # of a table that was shown, and over which nothing was computed
        self.last_match = 0.0  # the chance that the latest search found what it was for
        self.best_first: list[Sentence] = []
        self.earlier: Turn | None = None  # the exchange that this request follows up

    def search(self, query: str) -> str:
        is_first = not self.shown
        hits = self.hits(query, _ARTICLES if is_first else 3, follow_links=is_first)
        found = [
            Source(self.sentences(hit.title, hit.library), hit.text, hit.score, self.is_document(hit.library))
            for hit in hits
        ]
        # A bare name says where to look, and the request says for what.
        only_names = hits and stems(query) <= stems(plain_title(hits[0].title))
        asked = (
            f"{query} {self.question}"
            if only_names and self.closest and not is_foreign(self.question)
            else query
        )
        if carried := self._carried(found) if is_first else []:
            found = found[:2]
        budget = _FIRST_BUDGET if is_first and not (carried or are_brief(found)) else _LATER_BUDGET
        if self.selects:
            chosen = excerpts(asked, found, self.relevance, {*self.shown, *self.passed_over}, budget)
        else:
            chosen = within_budget(
                [s for one in found for s in one.sentences[:5] if s not in self.shown], budget
            )
        chosen = self._with_few_rows(chosen)
        self.closest += chosen[: 2 if is_first else 1]
        bearing = self._bearing(asked, chosen) if chosen else -math.inf
        self.last_match = 1 / (1 + math.exp(-bearing)) if bearing > _UNRELATED else 0.0
        self.in_doubt = bearing < _CLEAR and (is_first or self.in_doubt)
        if bearing > _UNRELATED:
            shown, rest = self.show(chosen, after=carried), self._rest_of_tables(chosen)
            self.has_unread_rows |= bool(rest)
            return shown + rest
        return "Nothing new was found." if self.shown else "Nothing was found."

    def _carried(self, found: Sequence[Source]) -> list[Sentence]:
        """The earlier turn's first look, if it is on the articles now found. It needs no reading again."""
        if not (self.earlier and self.earlier.first_look):
            return []
        hits = self.hits(self.earlier.question, _ARTICLES, follow_links=True)
        known = {_line(one): one for hit in reversed(hits) for one in self.sentences(hit.title, hit.library)}
        lines = re.findall(r"^\[\d+\] (.*)", self.earlier.first_look, re.MULTILINE)
        carried = list(dict.fromkeys(known[line] for line in takewhile(known.__contains__, lines)))
        is_on_best = bool(found) and not set(carried).isdisjoint(found[0].sentences)
        return carried if is_on_best and size(carried) <= _READING_BUDGET else []

    def _with_few_rows(self, chosen: Sequence[Sentence]) -> list[Sentence]:
        """Of a long table a few rows are enough to look one up, and no number of them to add it up."""
        kept, rows = [], Counter[Table | None]()
        for sentence in chosen:
            rows[table := self.table_of(sentence)] += 1
            if not table or len(table.rows) <= _LONG_TABLE or rows[table] <= _SAMPLE_ROWS:
                kept.append(sentence)
        return kept

    def _rest_of_tables(self, chosen: Sequence[Sentence]) -> str:
        own = {self.table_of(one) for one in chosen if self.is_document(one.library)}
        return "".join(
            f"\n{name} has {len(table.rows)} rows, of which Table reads all."
            for name, table in self.tables().items()
            if table in own and self.unread_rows(table)
        )

    def _bearing(self, query: str, chosen: Sequence[Sentence]) -> float:
        """As the reranker's logit. Shown something unrelated, a model makes an answer of it."""
        best, doubtful = chosen[0], (_CLEAR + _UNRELATED) / 2
        is_named = self.confines or bool(stems(plain_title(best.title)) & stems(query))
        if is_foreign(best.text):
            return _CLEAR
        if not (logits := self.relevance(query, [best.in_place])):
            return doubtful
        # A note seldom restates its subject, and so scores lower than an encyclopedia.
        logit = logits[0] + _ALLOWANCE_FOR_DOCUMENTS * self.is_document(best.library)
        return max(logit, doubtful) if is_named else logit

    def places(self) -> dict[str, list[Sentence]]:
        """What `read` can open, with its unread sentences: each shown article, and its sections."""
        found: dict[str, list[Sentence]] = {}
        done = {*self.shown, *self.passed_over}
        for key in dict.fromkeys(s.article for s in self.shown if s not in self.operands):
            for sentence in self.sentences(*key):
                for name in {_name(sentence.title), _place(sentence)} if sentence not in done else ():
                    found.setdefault(name, []).append(sentence)
        return found

    def read(self, place: str) -> str:
        """A section or a short document whole. Of a long one, the paragraphs touched, then its start."""
        if not (unread := self.places().get(place)):
            return "There is nothing more to read there."
        touched = [s.line for s in self.best_first if s.article == unread[0].article][:2]
        if size(unread[:200]) > _READING_BUDGET:
            unread = sorted(unread, key=lambda sentence: sentence.line not in touched)
        chosen = next(
            unread[:n] for n in range(min(len(unread), 60), 0, -1) if size(unread[:n]) <= _READING_BUDGET
        )
        rest = unread[len(chosen) :]
        headings = list(dict.fromkeys(_name(s.heading) for s in rest if s.heading))[:_MOST_HEADINGS]
        more = (
            f"\nUnread sections: {'; '.join(headings)}." if headings else "\nThe rest is unread." * bool(rest)
        )
        return self.show(chosen) + more

    def add_calculation(self, text: str, operands: Sequence[Sentence]) -> str:
        sentence = Sentence(CALCULATION, "", len(self.shown), text)
        self.operands[sentence], self.remarks[sentence] = list(operands), f"Calculated: {text}"
        return self.show([sentence])

    def tables(self) -> dict[str, Table]:
        """Those of which a row was shown, by the name that the Table action gives them."""
        found: dict[str, Table] = {}
        for table in list(filter(None, dict.fromkeys(map(self.table_of, self.best_first))))[:_MOST_TABLES]:
            names = (_name(table.first.title), _place(table.first), f"{_place(table.first)} {len(found) + 1}")
            found[next(name for name in names if name not in found)] = table
        return found

    def query(self, query: str) -> str:
        """The figures, after the first few of the rows that they come from."""
        answer = run_query(query, self.tables())
        self.has_unread_rows = False
        share = max(1, _MOST_ROWS // len(answer.figures))
        figures, rows = [], list[Sentence]()
        for at, figure in enumerate(answer.figures):
            figures.append(Sentence(CALCULATION, "", len(self.shown) + at, figure.text))
            self.operands[figures[-1]] = [one for row in figure.rows[:share] for one in row.sentences]
            is_cut = len(figure.rows) > share
            self.remarks[figures[-1]] = answer.remark + " Only the first rows are cited." * is_cut
            if len(answer.figures) == 1 and (not is_cut or ": list" in query):
                rows = [row for row in self.operands[figures[-1]] if row not in self.shown]
        return self.show([*within_budget(rows, _READING_BUDGET), *figures])

    def recall(self, citations: Sequence[Citation]) -> list[Sentence]:
        """The sentences behind an earlier reply, as far as the libraries still hold them."""
        return [s for one in citations for s in self.sentences(one.title, one.library) if s.text == one.quote]

    def show(self, chosen: Sequence[Sentence], after: Sequence[Sentence] = ()) -> str:
        """Article by article and in reading order, under the document's title and the section's heading."""
        self.best_first += chosen
        chosen = [sentence for sentence in chosen if sentence not in after]
        articles = list(dict.fromkeys(sentence.article for sentence in chosen))
        # Dated documents trade places so that the latest word comes last.
        dates = {sentence.article: sentence.written for sentence in chosen if sentence.written}
        in_time = iter(sorted(dates, key=dates.__getitem__))
        articles = [next(in_time) if key in dates else key for key in articles]
        lines, before = [], ""
        ordered = sorted(set(chosen), key=lambda s: (articles.index(s.article), s.position))
        for (title, library, heading), group in groupby(
            [*after, *ordered], lambda s: (*s.article, s.heading)
        ):
            is_new = title != before or not heading
            lines.append(
                f"{self._label(title, library)}: {_name(heading)}".strip() if is_new else f"{_name(heading)}:"
            )
            before = title
            for sentence in group:
                self.shown.append(sentence)
                lines.append(f"[{len(self.shown)}] {_line(sentence)}")
        return "\n".join(lines)

    def _label(self, title: str, library: str) -> str:
        article = self.articles.get((title, library))
        facts = [fact for fact in (article.folder, article.date) if fact not in title] if article else []
        return _name(title) + (f" ({_name(', '.join(facts))})" if facts else "")


def _line(sentence: Sentence) -> str:
    return one_line(sentence.shown).translate(_BRACKETS)


def _name(text: str) -> str:
    return one_line(text).translate(_BRACKETS)[:120]


def _place(sentence: Sentence) -> str:
    return f"{_name(sentence.title)}: {_name(sentence.heading)}".removesuffix(": ")
