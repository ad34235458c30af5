"""A catalogue with its search engine, FTS5 in memory."""

import re
import sqlite3
import weakref
from functools import cached_property, lru_cache
from pathlib import Path

from app.errors import FootnoteError
from app.games.webshop.catalogue import Product, read_catalogue
from app.games.webshop.files import ShopFiles, find_shop
from app.games.webshop.goals import Goal, draw_goals
from knowledge_base.text.filler_words import FILLER_WORDS

_MAX_HITS = 50


class Shop:
    def __init__(self, files: ShopFiles) -> None:
        self.path = files.products
        catalogue = read_catalogue(files)
        self.products, self.damaged = catalogue.products, catalogue.damaged

    def goals(self, seed: int, split: str = "test") -> list[Goal]:
        if not (goals := draw_goals(self.products, seed, split)):
            raise FootnoteError(
                f"No product in the {split} share of {self.path} has an instruction. "
                "Check that the instruction files beside it belong to it."
            )
        return goals

    def search(self, query: str) -> list[Product]:
        words = [word for word in re.findall(r"[^\W_]+", query.lower()) if word not in FILLER_WORDS["en"]]
        if not words:
            return []
        rows = self._index.execute(
            "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank, rowid LIMIT ?",
            (" OR ".join(f'"{word}"' for word in words), _MAX_HITS),
        )
        return [self.products[row] for (row,) in rows]

    @cached_property
    def _index(self) -> sqlite3.Connection:
        index = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, index.close)
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(text, content='', tokenize='porter unicode61')")
        with index:
            rows = enumerate(map(_indexed_text, self.products))
            index.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        return index


def open_shop(path: Path) -> Shop:
    """The last shop stays open for the next episode, until one of its files changes."""
    files = find_shop(path)
    present = filter(None, (files.products, files.synthetic, files.human))
    return _open(files, tuple((file.stat().st_mtime_ns, file.stat().st_size) for file in present))


@lru_cache(maxsize=1)
def _open(files: ShopFiles, versions: object) -> Shop:
    return Shop(files)


def _indexed_text(product: Product) -> str:
    """What the original indexes. The attributes stay hidden."""
    options = (f"{name}: {', '.join(values)}" for name, values in product.options.items())
    return " ".join([product.title, product.description, *product.features[:1], *options])
