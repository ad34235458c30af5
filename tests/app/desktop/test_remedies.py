import errno
import sqlite3

import pytest

from app import libraries
from app.desktop.remedies import Advice, advise
from app.errors import FootnoteError, explain
from app.model_setup import language_models
from app.research.check.review import NO_CHECKER
from app.system.downloads import fetch
from app.system.settings import change_settings
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.network import Network
from knowledge_base.neural.search_models import CHECKER, RERANKER
from tests.knowledge_base.shelves import add_articles, install_toy_embedder

NOTES = {"Wombat": "The wombat digs at dusk."}


def advice_on(function, *arguments):
    with pytest.raises((FootnoteError, KnowledgeBaseError)) as refusal:
        function(*arguments)
    return advise(explain(refusal.value))


@pytest.mark.parametrize(
    ("message", "text", "page"),
    [
        (
            "m.gguf is damaged. Run `footnote model get m` to fetch it again.",
            "m.gguf is damaged. Get it on the Models page. If it is listed there, remove it first.",
            "models",
        ),
        (
            "The name sample belongs to the built-in sample. Choose another with --name.",
            "The name sample belongs to the built-in sample. "
            "Rename the file or folder, or remove the other library on the Libraries page.",
            "libraries",
        ),
        (
            "The history is locked. Unlock it in the window's sidebar, or with `footnote history unlock`.",
            "The history is locked. Unlock it in the window's sidebar.",
            "",
        ),
        (
            "kiwix.test sent something other than Kiwix's catalog. Sign in if the network asks for that, "
            "or download a ZIM file in a browser and use `footnote library add`.",
            "kiwix.test sent something other than Kiwix's catalog. Sign in if the network asks for that, "
            "or download a ZIM file in a browser and use “Add files…” on the Libraries page.",
            "libraries",
        ),
        (
            "The text is too long for the model's context. Shorten it, or raise that setting.",
            "The text is too long for the model's context. "
            "Shorten it, or raise “Context” on the Settings page.",
            "settings",
        ),
        ("Cannot read my--name.txt. Check the path.", "Cannot read my--name.txt. Check the path.", ""),
    ],
)
def test_a_command_gives_way_to_a_button_and_the_cause_stays(message, text, page):
    assert advise(message) == advise(text) == Advice(text, page)


def test_the_products_own_messages_lose_their_commands():
    change_settings(offline=True)
    advices = [
        advise(NO_CHECKER),
        advise(explain(OSError(errno.ENOSPC, "full"))),
        advice_on(language_models.resolve_model, "nonesuch", lambda _: False, print, print),
        advice_on(language_models.resolve_model, "smollm2-135m", lambda _: False, print, print),
        advice_on(libraries.library_info, "nonesuch"),
        advice_on(fetch, "refused before it is looked at"),
    ]
    assert " ".join(one.page for one in advices) == "models settings models models libraries settings"
    advices += [advise(explain(error)) for error in (OSError(errno.EMFILE, ""), sqlite3.DatabaseError("x"))]
    for advice in advices:
        assert not any(part in advice.text for part in ("`", " -", "FOOTNOTE_", ".json")), advice.text


@pytest.mark.parametrize(("name", "page"), [(CHECKER, "models"), (RERANKER, "libraries")])
def test_a_damaged_small_model_is_deleted_first_since_only_then_is_it_offered(tmp_path, name, page):
    advice = advice_on(Network, tmp_path / name)
    assert advice.page == page and "Delete that folder, then download" in advice.text


def test_a_damaged_index_is_mended_by_the_command_that_the_message_names(launch, footnote_home, tmp_path):
    change_settings(first_run_done=True)
    install_toy_embedder(tmp_path)
    add_articles(tmp_path, "notes", NOTES)
    [shard] = (footnote_home / "libraries" / "notes").glob("*.faiss")
    shard.write_bytes(b"damaged")
    user = launch()
    user.click("Read page")
    user.enter("Search the libraries", "wombat")
    user.see("Choose “Mend its index”")
    user.click("Open Libraries")
    user.choose("More for notes", "Mend its index")
    user.see("notes is indexed")
    user.click("Read page")
    user.enter("Search the libraries", "dusk")
    user.find("Read Wombat")


def test_a_damaged_librarys_card_names_no_command(launch, footnote_home, tmp_path):
    change_settings(first_run_done=True)
    add_articles(tmp_path, "notes", NOTES)
    (footnote_home / "libraries" / "notes" / "library.db").write_bytes(b"damaged" * 1000)
    user = launch()
    user.click("Libraries page")
    user.see("The library notes is damaged")
    assert "`" not in user.text()
    user.choose("More for notes", "Remove")
    user.click("Remove")
    user.see("Built in")
