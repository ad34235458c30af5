"""Finds the converted models for searching and checking on disk, and loads each at its first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge_base.errors import LibraryRemedy

if TYPE_CHECKING:
    from knowledge_base.neural.bert import Bert
    from knowledge_base.neural.embedders import StaticEmbedder, TransformerEmbedder
    from knowledge_base.neural.entailment import Entailment
    from knowledge_base.neural.network import Network
    from knowledge_base.neural.reranker import Reranker

ENGLISH_EMBEDDER = "all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "ms-marco-MiniLM-L6-v2"
CHECKER = "DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_CHECKER = "mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
# As the user names them.
CHECKING_MODELS = {"checker": CHECKER, "multilingual-checker": MULTILINGUAL_CHECKER}
STATIC = ":static"  # ends the name of an embedder that uses its model's token vectors alone


def embedder_for(language: str) -> str:
    return ENGLISH_EMBEDDER if language == "en" else MULTILINGUAL_EMBEDDER


def way_to_fetch(name: str) -> tuple[LibraryRemedy, str]:
    """The remedy where a model is missing or damaged, and its subject."""
    roles = {model: role for role, model in CHECKING_MODELS.items()}
    return ("get_checker", roles[name]) if name in roles else ("get_search_models", "")


class SearchModels:
    """Each model is a folder, named after it, in one of the given folders. Any of them may be missing."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self._folders = folders
        self._loaded: dict[str, Bert] = {}
        self._networks: dict[str, Network] = {}

    def find(self, name: str) -> Path | None:
        model = name.removesuffix(STATIC)
        if model not in (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, RERANKER, *CHECKING_MODELS.values()):
            return None
        return next((folder / model for folder in self._folders if (folder / model).is_dir()), None)

    def embedder(self, name: str) -> "StaticEmbedder | TransformerEmbedder | None":
        if (folder := self.find(name)) is None:
            return None
        from knowledge_base.neural.embedders import StaticEmbedder, TransformerEmbedder

        bert = self._bert(folder)
        return StaticEmbedder(bert, folder) if name.endswith(STATIC) else TransformerEmbedder(bert)

    def reranker(self) -> "Reranker | None":
        if (folder := self.find(RERANKER)) is None:
            return None
        from knowledge_base.neural.reranker import Reranker

        return Reranker(self._bert(folder))

    def entailment(self, is_multilingual: bool = False) -> "Entailment | None":
        from knowledge_base.neural.entailment import Entailment

        network = self._network(MULTILINGUAL_CHECKER if is_multilingual else CHECKER)
        return Entailment(network) if network else None

    def _network(self, name: str) -> "Network | None":
        from knowledge_base.neural.network import Network

        if name not in self._networks and (folder := self.find(name)):
            self._networks[name] = Network(folder)
        return self._networks.get(name)

    def _bert(self, folder: Path) -> "Bert":
        from knowledge_base.neural.bert import Bert

        if folder.name not in self._loaded:
            self._loaded[folder.name] = Bert(folder)
        return self._loaded[folder.name]
