"""Stands in for the model and the checker beneath a real review, against the built-in sample."""

from types import SimpleNamespace

import pytest

from app.researcher import Researcher
from knowledge_base.neural.entailment import Chances
from tests.app.tools import scripted_model

TRUE, FALSE = "Marie Curie was born in Warsaw.", "Marie Curie was born in Paris."
ABSENT = "Zebras adore xylophones."
DRAFT = f"Dear Ida 🙂,\n{TRUE} {ABSENT}\n{FALSE}"


def install(patch=None, on_question=lambda sentence: None):
    def judge(premise, statement):
        is_on_it = "Warsaw" in premise and "born" in statement
        return Chances(is_on_it and statement == TRUE, not is_on_it, is_on_it and statement == FALSE)

    def sort(messages):
        on_question(messages.turns[0])
        return "greeting" if "Dear" in messages.turns[0] else "fact"

    patch = patch or pytest.MonkeyPatch()
    patch.setattr(Researcher, "_entailment", lambda *_: SimpleNamespace(judge=judge))
    scripted_model.install(scripted_model.Moves(sort=sort), patch)


def in_the_window(name, *arguments):
    from app.desktop.children import research
    from tests.app.desktop.scripted_window import _wait_while_held

    if name != "warm_up":
        install(on_question=lambda sentence: _wait_while_held({sentence}))
        getattr(research, name)(*arguments)
