"""What a GGUF file is, told without llama.cpp: a model or not, whole or not, one file or several."""

import math
import mmap
import re
import struct
from pathlib import Path
from typing import Any

from models.errors import ModelError

_PART = re.compile(r"(.*)-\d{5}-of-(\d{5})\.gguf")
# The format's type numbers, with their codes in `struct`.
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_TEXT, _LIST = 8, 9
_MOST_LAYERS = 512  # some facts are lists with a number for each layer
_POOLINGS = (1, 2, 3, 4)  # the ways to reduce a text to one vector or score


def parts_of(path: Path) -> list[Path]:
    """All the files of a model, given any of them. llama.cpp takes the first, and finds the rest by name."""
    if (match := _PART.fullmatch(path.name)) and (count := int(match[2])):
        return [path.with_name(part_name(match[1], number, count)) for number in range(1, count + 1)]
    return [path]


def part_name(stem: str, number: int, count: int) -> str:
    return f"{stem}-{number:05}-of-{count:05}.gguf"


def stem_of(path: Path) -> str:
    return match[1] if (match := _PART.fullmatch(path.name)) else path.stem


def size_of(path: Path) -> int:
    """0 if any part is missing."""
    parts = parts_of(path)
    return sum(part.stat().st_size for part in parts) if all(part.is_file() for part in parts) else 0


def check_gguf(path: Path) -> None:
    """A quick look, which needs no llama.cpp."""
    for part in parts_of(path):
        if not part.is_file():
            raise ModelError(f"The model file {part} is missing. Check the path, or plug in its drive.")
        with part.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise ModelError(f"{part} is not a GGUF model. Give a .gguf file.", "choose_model")


def check_language_model(path: Path) -> None:
    """Refuse a file that is cut short, or that holds something other than a model that writes text."""
    check_gguf(path)
    facts, *_ = [read_facts(part) for part in parts_of(path)]
    architecture = facts.get("general.architecture", "")
    is_pooled = facts.get(f"{architecture}.pooling_type") in _POOLINGS
    if is_pooled or facts.get(f"{architecture}.attention.causal") is False:
        kind = "a model that compares texts"
    elif facts.get("general.type") == "adapter":
        kind = "an adapter for another model"
    elif "tokenizer.ggml.tokens" not in facts:
        kind = "a model for pictures or sound"
    elif architecture in ("t5", "t5encoder"):
        kind = "an encoder model"
    else:
        return
    raise ModelError(
        f"{path} is {kind}, which cannot answer questions. Choose a chat or instruct model.", "choose_model"
    )


def read_facts(path: Path) -> dict[str, Any]:
    """The header's values, without its long lists.

    The gguf package's own reader takes seconds over a large vocabulary.
    """
    from gguf.constants import GGML_QUANT_SIZES

    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        header, weights = _Header(data), 0
        try:
            _, _, tensors, count = header.numbers("IIQQ")
            facts = {header.text(): header.value(*header.numbers("I")) for _ in range(count)}
            for _ in range(tensors):
                header.text()
                *shape, kind, offset = header.numbers(f"{header.numbers('I')[0]}QIQ")
                block, size = GGML_QUANT_SIZES.get(kind, (1, 0))
                weights = max(weights, offset + math.prod(shape) // block * size)
            padding = -header.at % facts.get("general.alignment", 32) if tensors else 0
            if header.at + padding + weights <= len(data):
                return facts
        except (struct.error, ArithmeticError, KeyError, TypeError):
            pass
    raise ModelError(f"Cannot load the model {path}: it is cut short or damaged. Fetch it again.")


class _Header:
    def __init__(self, data: mmap.mmap) -> None:
        self._data, self.at = data, 0

    def numbers(self, codes: str) -> tuple[Any, ...]:
        found = struct.unpack_from(f"<{codes}", self._data, self.at)
        self.at += struct.calcsize(f"<{codes}")
        return found

    def text(self) -> str:
        (length,) = self.numbers("Q")
        self.at += length
        # A damaged length must not copy the whole file.
        return self._data[self.at - length : self.at - length + min(length, 256)].decode(errors="replace")

    def value(self, kind: int) -> Any:
        """None for a list of texts or a long one, which is passed over."""
        if kind != _LIST:
            return self.text() if kind == _TEXT else self.numbers(_NUMBERS[kind])[0]
        kind, count = self.numbers("IQ")
        if kind == _TEXT:
            length_at = struct.Struct("<Q").unpack_from
            for _ in range(count):
                self.at += 8 + length_at(self._data, self.at)[0]
        elif count <= _MOST_LAYERS:
            return self.numbers(f"{count}{_NUMBERS[kind]}")
        else:
            self.at += count * struct.calcsize(f"<{_NUMBERS[kind]}")
        return None
