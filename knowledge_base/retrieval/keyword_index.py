"""Finds candidate passages in FTS5, at a cost that does not grow with the library."""

import math
from collections.abc import Sequence
from itertools import accumulate

from knowledge_base.storage.store import Store

_COUNTED = 2000  # matches of a term that are counted; beyond them its frequency is estimated
_RANKED = 12_000  # matches that FTS5 may score with BM25, at over a microsecond each
_LISTED = 120_000  # matches that may be listed without a score, which is far quicker


class KeywordIndex:
    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.connection

    def frequency(self, term: str) -> int:
        """About how many passages hold the term."""
        count, last = self._db.execute(
            f"""SELECT count(*), max(rowid)
            FROM (SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? LIMIT {_COUNTED})""",
            [_phrase(term)],
        ).fetchone()
        if count < _COUNTED:
            return int(count)
        first = self._db.execute("SELECT min(id) FROM passages").fetchone()[0]
        return int(count * self._store.facts.passages / max(last - first + 1, count)) or count

    def has_phrase(self, terms: Sequence[str]) -> bool:
        return bool(self._first(_phrase(" ".join(terms)), 1))

    def search(self, frequencies: dict[str, int], limit: int) -> list[int]:
        """The best passages for the rare terms, and those that hold the most of all terms."""
        present = sorted((term for term, count in frequencies.items() if count), key=frequencies.__getitem__)
        rare = _within(_RANKED, present, frequencies)
        found = self._ranked(_any(rare), limit) if rare else []
        if len(rare) == len(present):
            return found
        if len(listed := _within(_LISTED, present, frequencies)) > 1:
            found += self._most_covered(listed, frequencies, limit * 2 // 3)
        if len(listed) < min(max(len(present), 2), 4):
            everything = " AND ".join(map(_phrase, present[:4]))
            found += self._first(f"title: ({everything})", limit // 2) + self._first(everything, limit // 2)
        return list(dict.fromkeys(found))

    def search_between(self, terms: Sequence[str], passages: range, limit: int) -> list[int]:
        """The passages of one long article that hold the most of the terms, the rarer the better."""
        scores: dict[int, float] = {}
        query = "SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? AND rowid >= ? AND rowid < ?"
        for term in terms:
            rows = self._db.execute(
                query, [f"body: {_phrase(term)}", passages.start, passages.stop]
            ).fetchall()
            for (id_,) in rows:
                scores[id_] = scores.get(id_, 0) + math.log(1 + len(passages) / len(rows))
        return sorted(scores, key=lambda id_: (-scores[id_], id_))[:limit]

    def _ranked(self, expression: str, limit: int) -> list[int]:
        query = """SELECT rowid FROM passage_terms WHERE passage_terms MATCH ?
            ORDER BY bm25(passage_terms, 2.0, 1.0) LIMIT ?"""
        return [id_ for (id_,) in self._db.execute(query, [expression, limit])]

    def _first(self, expression: str, limit: int) -> list[int]:
        query = "SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? LIMIT ?"
        return [id_ for (id_,) in self._db.execute(query, [expression, limit])]

    def _most_covered(self, terms: list[str], frequencies: dict[str, int], limit: int) -> list[int]:
        import numpy as np

        query = f"""SELECT coalesce(group_concat(rowid), '')
            FROM (SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? LIMIT {_LISTED})"""
        lists = [
            np.fromstring(self._db.execute(query, [_phrase(term)]).fetchone()[0], np.int64, sep=",")
            for term in terms
        ]
        total = self._store.facts.passages
        weights = np.repeat(
            [math.log(1 + total / frequencies[term]) for term in terms], list(map(len, lists))
        )
        ids = np.concatenate(lists)
        order = ids.argsort(kind="stable")  # quick, as it merges sorted runs
        starts = np.flatnonzero(np.diff(ids[order], prepend=0))
        scores = np.add.reduceat(weights[order], starts)
        best = np.argpartition(-scores, min(limit, len(scores) - 1))[:limit]
        return [int(id_) for id_ in ids[order[starts[best]]]]


def _within(budget: int, rarest_first: list[str], frequencies: dict[str, int]) -> list[str]:
    spent = accumulate(frequencies[term] for term in rarest_first)
    return rarest_first[: sum(total <= budget for total in spent)]


def _any(terms: list[str]) -> str:
    return " OR ".join(map(_phrase, terms))


def _phrase(term: str) -> str:
    """Quoted, so that nothing in a query is ever FTS syntax. A lone ideograph matches the pairs it begins."""
    quoted = '"' + term.replace('"', '""') + '"'
    return f"{quoted}*" if len(term) == 1 and "\u3400" <= term <= "\u9fff" else quoted
