"""A cross-encoder, which reads the query and a text together and judges whether the text answers it."""

from collections.abc import Sequence

from knowledge_base.neural.bert import Bert

_MOST_QUERY_TOKENS = 64


class Reranker:
    def __init__(self, bert: Bert) -> None:
        self._bert = bert

    def logits(self, query: str, texts: Sequence[str], most_tokens: int = 192) -> list[float]:
        """From about -11 for an unrelated text to about 10 for one that plainly answers."""
        bert = self._bert
        asked, *read = bert.tokenize([query, *texts])
        head = [bert.start, *asked[:_MOST_QUERY_TOKENS], bert.separator]
        outputs = bert.run_each([[*head, *ids[:most_tokens], bert.separator] for ids in read])
        return [output.item() for output in outputs]
