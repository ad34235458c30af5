import math

import numpy as np
import platformdirs
import pytest

from app import libraries
from app.model_setup import small_models
from app.system.progress import ignore
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.bert import Bert
from knowledge_base.neural.convert import convert_bert
from knowledge_base.neural.network import GRAPH
from knowledge_base.neural.reranker import Reranker
from tests.knowledge_base.shelves import (
    HARBOUR,
    WIDTH,
    add_articles,
    random_articles,
    titles,
    write_checkpoint,
)


def reference_logit(weights, ids, segments):
    def dense(state, name):
        return state @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalized(state):
        return (state - state.mean(-1, keepdims=True)) / state.std(-1, keepdims=True)

    def table(name):
        return weights[f"embeddings.{name}_embeddings.weight"]

    layer = "encoder.layer.0"
    state = normalized(table("word")[ids] + table("position")[: len(ids)] + table("token_type")[segments])
    query, key, value = (
        dense(state, f"{layer}.attention.self.{part}").reshape(len(ids), -1, 32).swapaxes(0, 1)
        for part in ("query", "key", "value")
    )
    odds = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(32))
    mixed = (odds / odds.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(-1, WIDTH)
    state = normalized(state + dense(mixed, f"{layer}.attention.output.dense"))
    hidden = dense(state, f"{layer}.intermediate.dense")
    hidden *= (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2
    state = normalized(state + dense(hidden, f"{layer}.output.dense"))
    return dense(np.tanh(dense(state[0], "pooler.dense")), "classifier").item()


@pytest.fixture
def toy(tmp_path):
    weights = write_checkpoint(tmp_path, classifier=True)
    convert_bert(
        tmp_path / "model.safetensors", tmp_path / "tokenizer.json", tmp_path / "toy", lambda *_: None
    )
    return weights, tmp_path / "toy"


@pytest.fixture
def real_models(monkeypatch):
    """Fetched and converted by the product itself, and kept between test runs."""
    cache = platformdirs.user_cache_path("footnote-tests")
    with monkeypatch.context() as patch:
        patch.setenv("FOOTNOTE_HOME", str(cache))
        assert libraries.fetch_search_models(lambda question: True, ignore)
    monkeypatch.setattr(small_models, "BUNDLED", cache / "search-models")


def test_the_converted_graph_computes_what_the_checkpoint_does(toy):
    weights, folder = toy
    logits = Reranker(Bert(folder)).logits("w0 w1", [f"w{n} w{n + 9} w5" for n in range(20)])
    expected = [
        reference_logit(weights, [1, 3, 4, 2, n + 3, n + 12, 8, 2], [0] * 4 + [1] * 4) for n in range(20)
    ]
    assert logits == pytest.approx(expected, abs=0.03)
    assert np.corrcoef(logits, expected)[0, 1] > 0.95


def test_a_marker_in_a_text_is_plain_text(toy):
    bert = Bert(toy[1])
    assert bert.separator not in bert.tokenize(["w1 [SEP] w2"])[0]


def test_a_damaged_model_is_named(toy):
    (toy[1] / GRAPH).write_bytes(b"cut")
    with pytest.raises(KnowledgeBaseError, match="damaged"):
        Reranker(Bert(toy[1])).logits("w1", ["w2"])


@pytest.mark.parametrize(("others", "embedder"), [(0, "all-MiniLM-L6-v2"), (600, "all-MiniLM-L6-v2:static")])
def test_a_paraphrase_is_found_by_meaning(tmp_path, real_models, others, embedder):
    summary = add_articles(tmp_path, "harbour", HARBOUR | random_articles(others, 5))
    assert (summary.library.embedder, summary.library.indexed) == (embedder, 1)
    assert titles("Where can I eat fish for dinner?")[0] == "Café Zoë"


def test_relevance_picks_the_sentence_that_answers(real_models):
    with libraries.open_collection() as collection:
        wrong, right = collection.relevance("When did it sink?", ["It was blue.", "The ship sank in 1902."])
        assert right > wrong + 5
        assert collection.libraries[0].indexed == 1
