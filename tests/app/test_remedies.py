import errno
import pickle
import re
import sqlite3
from pathlib import Path
from typing import get_args

import click
import pytest

from app import libraries
from app.cli import footnote
from app.desktop.remedies import OFFERS, offer_for
from app.errors import FootnoteError, explain, problem_of
from app.history import HistoryLocked
from app.model_setup import language_models
from app.remedies import Remedy, RemedyKind
from app.system.downloads import fetch
from app.system.settings import change_settings
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.network import Network
from knowledge_base.neural.search_models import CHECKER, RERANKER
from knowledge_base.readers.errors import cut_short
from models.errors import ModelError

KINDS = [kind for literal in get_args(RemedyKind) for kind in get_args(literal)]


def raised_by(function, *arguments):
    with pytest.raises((FootnoteError, KnowledgeBaseError)) as refusal:
        function(*arguments)
    return refusal.value


@pytest.mark.parametrize("kind", KINDS)
def test_each_remedy_is_known_to_the_window_and_names_commands_that_exist(kind):
    assert kind in OFFERS
    for words in map(str.split, re.findall("`footnote (.*?)`", Remedy(kind, "name").command)):
        command = footnote.get_command(click.Context(footnote), words[0])
        assert command and (not isinstance(command, click.Group) or words[1] in command.commands)


def test_the_terminal_gets_a_command_and_the_window_a_button_for_the_same_words():
    error = KnowledgeBaseError("The index is damaged.", "index_library", "my notes")
    assert explain(error) == 'The index is damaged. Run `footnote library index "my notes"`.'
    assert problem_of(error).text == "The index is damaged."
    assert offer_for(problem_of(error).remedy).job == "index_library"


def test_a_files_name_is_never_taken_for_a_remedy():
    error = FootnoteError("Cannot read it. Check `footnote model get` --name on the Models page.txt.")
    assert explain(error) == problem_of(error).text == str(error) and problem_of(error).remedy is None


def test_the_products_own_messages_name_no_command_and_lead_to_their_page(tmp_path):
    change_settings(offline=True)
    errors = [
        OSError(errno.ENOSPC, "full"),
        raised_by(language_models.resolve_model, "nonesuch", lambda _: False, print, print),
        raised_by(language_models.resolve_model, "smollm2-135m", lambda _: False, print, print),
        raised_by(libraries.library_info, "nonesuch"),
        raised_by(fetch, "refused before it is looked at"),
        raised_by(Network, tmp_path / CHECKER),
        raised_by(Network, tmp_path / RERANKER),
    ]
    pages = [offer_for(problem_of(error).remedy).page for error in errors]
    assert " ".join(pages) == "settings models models libraries settings models libraries"
    for error in (*errors, OSError(errno.EMFILE, ""), sqlite3.DatabaseError("x"), HistoryLocked()):
        assert not any(part in problem_of(error).text for part in ("`", " -", "FOOTNOTE_", ".json"))


@pytest.mark.parametrize(
    "error", [ModelError("Cut.", "get_model", "m"), HistoryLocked(), cut_short(Path("a.pdf"))], ids=repr
)
def test_a_remedy_survives_the_way_from_a_child_process(error):
    assert problem_of(pickle.loads(pickle.dumps(error))) == problem_of(error)
