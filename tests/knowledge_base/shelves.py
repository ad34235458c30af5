"""Small libraries, archives and search models for tests."""

import html
import json
import random
from contextlib import closing

import numpy as np
from libzim.writer import Creator, Hint, Item, StringProvider
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from app import libraries
from app.system.home import home
from knowledge_base.neural.convert import convert_bert
from knowledge_base.neural.search_models import ENGLISH_EMBEDDER
from knowledge_base.storage.store import Store
from knowledge_base.storage.vectors import Vectors

WIDTH = 64
WORDS = [f"w{number}" for number in range(2400)]

HARBOUR = {
    "Skerry Light": "Skerry Light is a lighthouse on the north coast. Ingrid Mørkved designed it in 1871.",
    "Ingrid Mørkved": "Ingrid Mørkved was an engineer. She was born in Tromsø and kept bees.",
    "Tromsø": "Tromsø is a city above the Arctic Circle. Its cathedral is made of wood.",
    "Puffin (bird)": "The puffin is a seabird with a striped beak. It nests in burrows.",
    "Puffin (ship)": "The Puffin was a mail steamer. She sank in a gale in 1902.",
    "Café Zoë": "Café Zoë is a restaurant by the quay. It serves herring.",
}


def write_articles(path, articles):
    lines = [json.dumps({"title": title, "text": text}) + "\n" for title, text in articles.items()]
    path.write_text("".join(lines), encoding="utf-8")
    return path


def add_articles(folder, name, articles):
    return libraries.add_library(write_articles(folder / f"{name}.jsonl", articles), name)


def random_articles(count, words=30):
    chance = random.Random(1)
    return {f"Entry {n}": f"mark{n} " + " ".join(chance.choices(WORDS, k=words)) for n in range(count)}


def titles(query, *names, **options):
    with libraries.open_collection(names) as collection:
        return [hit.title for hit in collection.search(query, **options)]


def assert_consistent(name):
    """Articles, passages, the keyword index and FAISS hold the same passages, each once."""
    with closing(Store(home() / "libraries" / name)) as store:
        ids = [id_ for (id_,) in store.db.execute("SELECT id FROM passages")]
        assert ids == [id_ for (id_,) in store.db.execute("SELECT id FROM passage_terms_docsize")]
        assert ids == [int(id_) for shard in Vectors(store)._shards() for id_ in shard.content()[0]]
        assert store.facts.passages == store.facts.vectors == len(ids)
        assert store.facts.articles == store.db["articles"].count
        assert len(list(store.folder.glob("*.faiss"))) == store.db["shards"].count


def write_checkpoint(folder, *, classifier=False):
    """A random BERT of one layer. Its token vectors are unrelated, so it finds texts by their words."""
    chance = np.random.default_rng(0)
    vocabulary = {token: n for n, token in enumerate(["[UNK]", "[CLS]", "[SEP]", *WORDS])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.BertNormalizer(),
        pre_tokenizers.BertPreTokenizer(),
    )
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.add_special_tokens(["[CLS]", "[SEP]"])
    tokenizer.save(str(folder / "tokenizer.json"))
    weights = {
        "embeddings.word_embeddings.weight": chance.normal(size=(len(vocabulary), WIDTH)),
        "embeddings.position_embeddings.weight": chance.normal(size=(512, WIDTH)) / 10,
        "embeddings.token_type_embeddings.weight": chance.normal(size=(2, WIDTH)) / 10,
    }
    layer = "encoder.layer.0"
    dense = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    shapes = {f"{layer}.{name}": WIDTH for name in [*dense, "intermediate.dense", "output.dense"]}
    for name, rows in (shapes | ({"pooler.dense": WIDTH, "classifier": 1} if classifier else {})).items():
        weights[f"{name}.weight"] = chance.normal(size=(rows, WIDTH)) / 12
        weights[f"{name}.bias"] = chance.normal(size=rows) / 50
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"] = (
            np.ones(WIDTH),
            np.zeros(WIDTH),
        )
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    return weights


def install_toy_embedder(scratch):
    write_checkpoint(scratch)
    folder = home() / "search-models" / ENGLISH_EMBEDDER
    convert_bert(scratch / "model.safetensors", scratch / "tokenizer.json", folder, lambda done, total: None)


def write_zim(path, pages, redirects=(), *, indexed=True, language="eng"):
    """Pages are titles with the HTML of their bodies."""
    with Creator(path).config_indexing(indexed, "eng").config_nbworkers(1) as creator:
        for name, value in {"Language": language, "Date": "2026-01-02", "Creator": "Wikipedia"}.items():
            creator.add_metadata(name, value)
        for title, body in pages.items():
            creator.add_item(_Page(title, body))
        for title, target in redirects:
            creator.add_redirection(_path(title), title, _path(target), {Hint.FRONT_ARTICLE: True})
    return path


def _path(title):
    return title.replace(" ", "_")


class _Page(Item):
    def __init__(self, title, body):
        super().__init__()
        self._title, self._body = title, body

    def get_path(self):
        return _path(self._title)

    def get_title(self):
        return self._title

    def get_mimetype(self):
        return "text/html"

    def get_contentprovider(self):
        head = f'<head><meta charset="utf-8"><title>{html.escape(self._title)}</title></head>'
        return StringProvider(f"<html>{head}<body>{self._body}</body></html>")

    def get_hints(self):
        return {Hint.FRONT_ARTICLE: True}
