"""A model's tokens."""

import ctypes
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import llama_cpp

_NOT_TEXT = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
_SENTINEL = "\x02"


class Vocabulary:
    def __init__(self, model: Any) -> None:
        self._vocab = llama_cpp.llama_model_get_vocab(model)
        self._buffer = ctypes.create_string_buffer(16384)
        self.size: int = llama_cpp.llama_vocab_n_tokens(self._vocab)
        self.end: int = llama_cpp.llama_vocab_eos(self._vocab)
        self.begin: int = llama_cpp.llama_vocab_bos(self._vocab)
        self.needs_begin: bool = llama_cpp.llama_vocab_get_add_bos(self._vocab)
        self._sentinel = self._tokenize(_SENTINEL, special=False)

    @cached_property
    def pieces(self) -> list[bytes | None]:
        """The bytes of every token, and None for control tokens."""
        return [None if self._is_control(token) else self._piece(token) for token in range(self.size)]

    def tokenize(self, text: str) -> list[int]:
        """Tokens for text as text: a chat marker inside it stays a string of characters."""
        # SentencePiece puts a space before its input. The sentinel takes that space with it.
        tokens = self._tokenize(_SENTINEL + text, special=False)
        if tokens[: len(self._sentinel)] == self._sentinel:
            tokens = tokens[len(self._sentinel) :]
        else:
            tokens = self._tokenize(text, special=False)
        return [part for token in tokens for part in self._as_text(token)]

    def tokenize_markup(self, text: str) -> list[int]:
        """Tokens for the chat template's own text, with its markers as control tokens."""
        return self._tokenize(text, special=True)

    def detokenize(self, tokens: Sequence[int]) -> bytes:
        return b"".join(self.pieces[token] or b"" for token in tokens)

    def spelling(self, token: int) -> str:
        return self._piece(token).decode(errors="replace") if token >= 0 else ""

    def _as_text(self, token: int) -> list[int]:
        # llama.cpp matches user-defined markers, such as <think>, even with special tokens off.
        if self.pieces[token] is None and len(spelling := self.spelling(token)) > 1 and spelling[0] == "<":
            return self.tokenize(spelling[0]) + self.tokenize(spelling[1:])
        return [token]

    def _is_control(self, token: int) -> bool:
        attributes = llama_cpp.llama_vocab_get_attr(self._vocab, token)
        if attributes & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED:
            piece = self._piece(token)
            return piece.startswith(b"<") and piece.endswith(b">")
        return bool(attributes & _NOT_TEXT)

    def _piece(self, token: int) -> bytes:
        length = llama_cpp.llama_token_to_piece(self._vocab, token, self._buffer, len(self._buffer), 0, True)
        return ctypes.string_at(self._buffer, max(length, 0))

    def _tokenize(self, text: str, special: bool) -> list[int]:
        data = text.encode(errors="replace")
        tokens = (llama_cpp.llama_token * (len(data) * 3 + 8))()
        count = llama_cpp.llama_tokenize(self._vocab, data, len(data), tokens, len(tokens), False, special)
        return list(tokens[:count])
