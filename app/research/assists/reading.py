"""What the assisted strategy shows of a search: a few unnumbered sentences, in one line for each article."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from app.research.assists.amendments import replaced_value, revisions, updates
from app.research.assists.planted import addresses_the_model
from app.research.assists.selection import Found, best_sentences, within_budget
from app.research.check.names import missing_names
from app.research.check.support import Checker
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.terms import names, plain_title, stems
from knowledge_base.articles import Hit
from knowledge_base.text import fold

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_ARTICLES = 4
_SCANNED = 300  # sentences
_LATER_BUDGET = 500  # bytes


class Reading(Shelf):
    """No sentence is shown twice."""

    def __init__(
        self,
        collection: "Collection",
        question: str,
        options: Mapping[str, Any],
        budget: int,
        documents: Sequence[str] = (),
    ) -> None:
        """`budget` is the size of the first observation, in bytes."""
        super().__init__(collection, options, documents)
        self._first_budget = budget
        self.question = question
        self.checker = Checker(lambda is_multilingual: None)
        self.shown: list[Sentence] = []  # in the order in which the model got them
        self._screened: dict[tuple[str, str], list[Sentence]] = {}
        self.closest: list[Sentence] = []  # each search's best
        self.best_lines: list[str] = []  # the first search's two best, then each later step's best
        self.second_chance = 0.0  # that the search which followed links also found the second article

    def sentences(self, title: str, library: str) -> list[Sentence]:
        if (title, library) not in self._screened:
            self.planted |= addresses_the_model(own := super().sentences(title, library))
            self._screened[title, library] = [one for one in own if one not in self.planted]
        return self._screened[title, library]

    def current(self) -> list[Sentence]:
        """What was shown, without the sentences that a later document overrules."""
        later = [one for one in self.shown if self.is_document(one.library)]
        return [s for s in self.shown if not any(replaced_value(s, one) or updates(one, s) for one in later)]

    def search(self, query: str, overview: bool = False) -> str:
        """With `overview`, an article that the query only names is read from its opening."""
        first = not self.shown
        limit, budget = (_ARTICLES, self._first_budget) if first else (2, _LATER_BUDGET)
        hits = self.hits(query, limit, follow_links=first)
        if fitting := [hit for hit in hits if self.is_document(hit.library) and self._is_on_the_subject(hit)]:
            hits = [hit for hit in hits if hit in fitting or not self.is_document(hit.library)]
        found = [
            Found(self._unseen(self.sentences(hit.title, hit.library)), hit.text, hit.score) for hit in hits
        ]
        named = [one for one, hit in zip(found, hits, strict=True) if _names(query, hit.title)]
        if first and len(hits) > 1:
            self.second_chance = hits[1].score
        elif any(one.sentences and one.sentences[0].position == 0 for one in named):
            self.second_chance = 1.0
        if overview and named:
            chosen = within_budget(named[0].sentences[:6], budget)
        elif self.selects:
            chosen = self._best(self.question if first else f"{query} {self.question}", found, budget)
        else:
            chosen = within_budget([sentence for one in found for sentence in one.sentences[:5]], budget)
        own = (one for one, hit in zip(found, hits, strict=True) if self.is_document(hit.library))
        documents = [sentence for one in own for sentence in one.sentences[:_SCANNED]]
        amending = [other for best in chosen[:2] for other in revisions(best, documents)]
        chosen = list(dict.fromkeys([*chosen, *amending]))
        return self._show(chosen) or ("Nothing new was found." if hits else "Nothing was found.")

    def lookup(self, keyword: str) -> str:
        """Unread sentences that hold the keyword, from the articles that the agent has read in."""
        wanted, folded = stems(keyword), fold(keyword)
        found = [
            Found([s for s in unread if folded in fold(s.text) or (wanted and wanted <= stems(s.text))])
            for unread in self._unread()
        ]
        chosen = self._best(f"{keyword} {self.question}", found, _LATER_BUDGET)
        return self._show(chosen) or "No more results."

    @property
    def has_unread(self) -> bool:
        return any(self._unread())

    def _is_on_the_subject(self, hit: Hit) -> bool:
        """Shown another contract's clause, a small model answers from it."""
        text = " ".join(sentence.text for sentence in self.sentences(hit.title, hit.library)[:_SCANNED])
        named = names(self.question)
        return not named or len(missing_names(self.question, f"{hit.title} {text}")) < len(named)

    def _best(self, query: str, found: list[Found], budget: int) -> list[Sentence]:
        return within_budget(best_sentences(query, found, self.relevance), budget)

    def _unread(self) -> list[list[Sentence]]:
        opened = dict.fromkeys((sentence.title, sentence.library) for sentence in self.shown)
        return [self._unseen(self.sentences(*key)) for key in opened]

    def _unseen(self, sentences: list[Sentence]) -> list[Sentence]:
        seen = {sentence.text for sentence in self.shown}
        return [sentence for sentence in sentences if sentence.text not in seen]

    def _show(self, chosen: list[Sentence]) -> str:
        """One line for each article. The best comes last, where a small model attends most."""
        self.closest += chosen[: 1 if self.shown else 2]
        self.shown += chosen
        lines = []
        for title in reversed(dict.fromkeys(sentence.title for sentence in chosen)):
            own = sorted((s for s in chosen if s.title == title), key=lambda sentence: sentence.position)
            texts = list(dict.fromkeys(sentence.shown for sentence in own))
            # Infobox facts and table rows have no full stop to part them.
            parted = [f"{text};" if text[-1].isalnum() else text for text in texts[:-1]]
            lines.append(f"{title}: {' '.join([*parted, texts[-1]])}")
        self.best_lines += lines[-1:] if self.best_lines else lines[::-1][:2]
        return "\n".join(lines)


def _names(query: str, title: str) -> bool:
    return stems(query) in (stems(title), stems(plain_title(title)))
