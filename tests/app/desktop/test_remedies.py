from app.desktop.children.installed import Order
from app.system.settings import change_settings
from tests.knowledge_base.shelves import add_articles, install_toy_embedder

NOTES = {"Wombat": "The wombat digs at dusk."}


def test_a_failed_job_has_its_remedys_button(launch):
    change_settings(first_run_done=True, offline=True)
    user = launch()
    user.click("Models page")
    user.window.services.jobs.start(Order("get_model", "smollm2-135m"))
    user.click("Open Settings")
    assert user.window.page_name == "settings"


def test_a_damaged_index_is_mended_by_the_button_beside_the_message(launch, footnote_home, tmp_path):
    change_settings(first_run_done=True)
    install_toy_embedder(tmp_path)
    add_articles(tmp_path, "notes", NOTES)
    [shard] = (footnote_home / "libraries" / "notes").glob("*.faiss")
    shard.write_bytes(b"damaged")
    user = launch()
    user.click("Read page")
    user.enter("Search the libraries", "wombat")
    user.see("The vector index of notes is damaged")
    user.click("Mend the index")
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
