"""What turns a conversation into a model's tokens: its vocabulary and its chat markup."""

from pathlib import Path
from typing import Any

import llama_cpp

from models.chat_template import chat_markup
from models.native import load_model
from models.vocabulary import Vocabulary


class Tokenizer:
    def __init__(self, model: Any) -> None:
        self.vocabulary = vocabulary = Vocabulary(model)
        template = (llama_cpp.llama_model_chat_template(model, None) or b"").decode(errors="replace")
        markup = chat_markup(
            template, vocabulary.spelling(vocabulary.begin), vocabulary.spelling(vocabulary.end)
        )
        self.template_problem = markup.problem
        self.opening = vocabulary.tokenize_markup(markup.opening)
        if vocabulary.needs_begin and self.opening[:1] != [vocabulary.begin]:
            self.opening.insert(0, vocabulary.begin)
        self.after_instructions = vocabulary.tokenize_markup(markup.after_instructions)
        self.after_user = vocabulary.tokenize_markup(markup.after_user)
        self.after_assistant = vocabulary.tokenize_markup(markup.after_assistant)

    @classmethod
    def from_file(cls, path: Path) -> "Tokenizer":
        """Read a GGUF file's tokenizer without its weights."""
        return cls(load_model(path, vocabulary_only=True))
