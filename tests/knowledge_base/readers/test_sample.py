from pathlib import Path

import knowledge_base
from tests.knowledge_base.readers.samples import read_all


def test_the_sample_is_linked_and_needs_two_hops():
    items = read_all(Path(knowledge_base.__file__).parent / "sample" / "articles.jsonl")
    texts = {article.title: article.text for article in items}
    assert len(texts) == len(items) >= 30
    for title, text in texts.items():
        names = {other.partition(" (")[0].lower() for other in texts if other != title}
        assert any(name in text.lower() for name in names), title
    assert "Mary Shelley" in texts["Frankenstein"] and "London" not in texts["Frankenstein"]
    assert "born in London" in texts["Mary Shelley"]
