"""How much memory a model takes while it runs, told from its file alone."""

from pathlib import Path
from typing import Any

from models.gguf_files import read_facts, size_of

BESIDES_THE_MODEL = 1.6e9  # the checker, the search models, the window and llama.cpp's buffers
_SHARE_OF_THE_MACHINE = 0.75  # the rest is for the system and the user's other programs
_BESIDES_THE_LAYERS = 1e9  # on a GPU: its buffers, and the output layer
_BYTES_A_NUMBER = 2


def memory_to_spare() -> float:
    import psutil

    return psutil.virtual_memory().total * _SHARE_OF_THE_MACHINE


def memory_needed(path: Path, context: int) -> float:
    """The weights are copied, not mapped, so all of them count."""
    return size_of(path) + _cache_bytes(_shape(path), context) + BESIDES_THE_MODEL


def layers_that_fit(path: Path, context: int, free_bytes: int) -> int:
    """How many layers a GPU with so much free memory can take. -1 means all."""
    shape = _shape(path)
    share = (free_bytes - _BESIDES_THE_LAYERS) / (size_of(path) + _cache_bytes(shape, context))
    return -1 if share >= 1 else max(int(share * shape.get("block_count", 0)), 0)


def _shape(path: Path) -> dict[str, Any]:
    facts = read_facts(path)
    prefix = f"{facts.get('general.architecture')}."
    return {key.removeprefix(prefix): value for key, value in facts.items() if isinstance(value, int | tuple)}


def _cache_bytes(shape: dict[str, Any], context: int) -> int:
    """A layer with a sliding window counts in full, as the engine keeps all of it so that it can rewind."""

    def of_each_layer(value: int | tuple[int, ...]) -> tuple[int, ...]:
        return value if isinstance(value, tuple) else (value,)

    heads = shape.get("attention.head_count", 0)
    cached_heads = of_each_layer(shape.get("attention.head_count_kv", heads))
    width = shape.get("embedding_length", 0) // (max(of_each_layer(heads), default=0) or 1)
    numbers = shape.get("attention.key_length", width) + shape.get("attention.value_length", width)
    all_heads = sum(cached_heads) * (shape.get("block_count", 0) if len(cached_heads) == 1 else 1)
    return int(context * all_heads * numbers * _BYTES_A_NUMBER)
