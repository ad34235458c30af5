"""Turns a grammar into token masks, through Outlines and its llguidance backend.

Outlines' own models reset llama.cpp's cache on every call, so only its logits processor is used here.
"""

import re
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, cast

import llguidance
import numpy as np
from numpy.typing import NDArray

from grammars.json_arguments import JSON_RULE
from grammars.optional_imports import hidden
from grammars.syntax import ACTION_LABEL

# Outlines imports Transformers wherever it is installed, which costs a second and serves nothing here.
with hidden("transformers"):
    from outlines.backends.llguidance import LLGuidanceBackend, LLGuidanceLogitsProcessor

_IN_JSON = re.compile(rf"^{ACTION_LABEL} [^\[\n]+\[\{{".encode(), re.MULTILINE)


class _Backend(LLGuidanceBackend):
    def _create_llg_tokenizer(self, model: Any) -> llguidance.LLTokenizer:
        return llguidance.LLTokenizer(llguidance.TokenizerWrapper(model.tokenizer))


class _Tokenizer:
    """A vocabulary in the shape that llguidance asks for."""

    bos_token_id = None

    def __init__(
        self, pieces: Sequence[bytes | None], end: int, tokenize: Callable[[str], list[int]]
    ) -> None:
        # The byte 0xff marks a control token, which no text can then spell.
        self.tokens = [piece or b"\xff<%d>" % token for token, piece in enumerate(pieces)]
        self.eos_token_id = end
        self._tokenize = tokenize

    def __call__(self, text: str) -> list[int]:
        if not isinstance(text, str):
            # How llguidance learns to deal with partial characters itself.
            raise TypeError("text only")
        return self._tokenize(text)


class Constraint:
    """Follows one generation, and says which tokens may come next."""

    def __init__(
        self,
        processor: LLGuidanceLogitsProcessor,
        size: int,
        closers: Sequence[int],
        pieces: Sequence[bytes | None] = (),
    ) -> None:
        """`pieces` is given where the grammar holds JSON."""
        self._pieces, self._written, self._is_cut = pieces, b"", False
        self._processor = processor
        self._size = size
        self._closers = closers
        self.closing_bracket = closers[-1]
        self._advance(0)  # the processor's first call consumes nothing

    @property
    def finished(self) -> bool:
        return self._is_cut or bool(self._matcher.is_stopped())

    def forced_tokens(self) -> list[int]:
        """The tokens that must come next, for which the model need not be asked."""
        return list(self._matcher.compute_ff_tokens())

    def closing_token(self) -> int:
        """A permitted token that heads for the end, for when the token budget has run out.

        JSON is cut off instead. Completing it blindly might never end, or make a call that nobody meant.
        """
        if _IN_JSON.search(self._written):
            self._is_cut = True
            return self.closing_bracket
        return next((token for token in self._closers if self.mask[token] == 0), int(self.mask.argmax()))

    def accept(self, tokens: Sequence[int]) -> None:
        if self._is_cut:
            return
        if self._pieces:
            self._written += b"".join(self._pieces[token] or b"" for token in tokens)
        if len(tokens) > 1:
            self._matcher.consume_tokens(list(tokens[:-1]))
        self._advance(tokens[-1])

    @property
    def _matcher(self) -> llguidance.LLMatcher:
        return self._processor.ll_matchers[0]

    def _advance(self, token: int) -> None:
        zeros = np.zeros((1, self._size), np.float32)
        # 0 for a permitted token and minus infinity for the others: add it to the logits.
        self.mask: NDArray[np.float32] = self._processor.process_logits(np.array([[token]]), zeros)[0]
        if self._matcher.is_error():
            raise ValueError(f"The grammar failed: {self._matcher.get_error()}")


class Constrainer:
    """Makes constraints for one vocabulary. Slow to build, so keep one for each model."""

    def __init__(
        self, pieces: Sequence[bytes | None], end: int, tokenize: Callable[[str], list[int]]
    ) -> None:
        """`pieces` holds the bytes of every token, and None for control tokens."""
        model = SimpleNamespace(tensor_library_name="numpy", tokenizer=_Tokenizer(pieces, end, tokenize))
        self._backend = _Backend(cast(Any, model))
        self._pieces = pieces
        self._closers = [end, tokenize("\n")[-1], tokenize("]")[-1]]

    def constrain(self, grammar: str) -> Constraint:
        processor = self._backend.get_cfg_logits_processor(grammar)
        pieces = self._pieces if f": {JSON_RULE} {{" in grammar else ()
        return Constraint(processor, len(self._pieces), self._closers, pieces)
