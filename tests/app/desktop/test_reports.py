import psutil
import pypdfium2

from app import libraries
from app.history import History
from tests.app.desktop.scripted_window import HOLD, LOG

REQUEST = "Summarise Frankenstein and Mary Shelley"
LISTING = "List facts about Frankenstein and Mary Shelley"
PLANNED = "List: facts | Frankenstein; Mary Shelley"
FIRST, SECOND = "Summarise: Frankenstein", "Summarise: Mary Shelley"
FIELD = "The plan, one part a line"


def plan_report(user):
    user.click("Report")
    user.ask(LISTING)
    user.find("Write the report")


def replace_plan(user, *parts):
    if not user.named(FIELD):
        user.click("Edit the plan")
    user.find(FIELD).setPlainText("\n".join(parts))
    user.click("Use this plan")


def test_a_plan_is_edited_before_the_reading_and_the_report_is_exported(
    scripted, footnote_home, pick, tmp_path
):
    user = scripted
    plan_report(user)
    assert user.named(f"To do: {PLANNED}")
    assert not user.named("Answer") and not user.named("Method") and not (footnote_home / LOG).exists()

    replace_plan(user, "Differences: Frankenstein")
    user.see("is no part of a plan. Write it like this")
    replace_plan(user, "Summarise: Zyzzyva")
    user.see("There is no document titled “Zyzzyva”")
    assert user.find(FIELD).toPlainText() == "Summarise: Zyzzyva" and "`footnote" not in user.text()
    assert user.exchange.run.outline.parts == (PLANNED,)

    replace_plan(user, SECOND, "Summarise: Marie Curie")
    report = user.finish()
    assert report.result.outcome == "answered" and not user.named("Resume")
    assert [one.title for one in report.result.citations] == ["Mary Shelley", "Marie Curie"]
    assert ">Marie Curie</h2><p" in user.text()

    pick(tmp_path / "report.pdf")
    user.choose("Export", "PDF")
    user.see("Exported to")
    with pypdfium2.PdfDocument(tmp_path / "report.pdf") as file:
        assert LISTING in file[0].get_textpage().get_text_range()
    user.click("Source 2: Marie Curie")
    assert user.marked_text() == report.result.citations[1].quote


def test_stop_a_new_plan_and_a_crash_each_keep_what_was_read(scripted, launch, footnote_home):
    user = scripted
    (footnote_home / HOLD).write_text("Mary Shelley")
    user.click("Step by step")  # which a report does not heed
    user.click("Report")
    user.ask(REQUEST)  # a summary has no plan to approve
    user.see("Reading: Mary Shelley")
    assert user.named(f"Done: {FIRST}") and user.named(f"Under way: {SECOND}")
    user.see("Not checked yet: And then")
    assert "SUMMARY SO FAR" in user.text() and "% read" in user.text()

    user.click("Stop the report")
    stopped = user.finish()
    assert [one.title for one in stopped.result.citations] == ["Frankenstein", "Mary Shelley"]
    user.click("Resume")
    user.see("Reading: Mary Shelley")

    replace_plan(user, "Summarise: Marie Curie", FIRST, SECOND)
    user.find("Done: Summarise: Marie Curie")
    user.see("Reading: Mary Shelley")
    psutil.Process(user.window.services.agent.pid).kill()
    user.see("ended unexpectedly")
    user.window.close()

    (footnote_home / HOLD).unlink()
    user = launch()
    user.open_saved(REQUEST)
    user.click("Resume")
    assert user.finish().result.outcome == "answered"
    assert (footnote_home / LOG).read_text().splitlines() == ["Frankenstein", "Marie Curie", "Mary Shelley"]
    with History() as history:
        [saved] = history.runs(stopped.id)
    assert saved.result.outcome == "answered" and len(saved.result.citations) == 3


def test_one_click_summarises_a_document_of_a_list_or_the_one_being_read(scripted, tmp_path, footnote_home):
    user = scripted
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "Tides.txt").write_text("The tide turns at noon.")
    libraries.add_library(tmp_path / "docs")
    user.window.services.refresh()
    (footnote_home / HOLD).write_text("Tides")
    user.click("Libraries page")
    user.click("Documents of docs")
    table = user.find("List of documents")
    user.until(table.topLevelItemCount)
    table.topLevelItem(0).setSelected(True)
    user.click("Summarise")
    user.see("The tide turns at noon. <a")
    assert not user.named("Edit the plan") and not user.named("Write the report")
    user.click("Stop the report")
    assert user.finish().result.explanation.startswith("## Tides\nThe tide turns at noon. [1]")

    (footnote_home / HOLD).unlink()
    user.click("Resume")
    assert user.finish().result.explanation == "## Tides\nThe tide turns at noon. [1]"
    assert not user.named("Plan")

    user.click("Source 1: Tides")
    user.click("Summarise")
    assert user.finish().request.documents == ("Tides",) and len(user.window.conversation.exchanges) == 2


def test_a_slow_warm_up_gives_way_to_stop_and_to_another_kind_of_request(scripted, footnote_home):
    user = scripted
    (footnote_home / HOLD).write_text("Inquiry")
    user.ask("Who wrote Frankenstein?")
    user.click("Stop")
    user.until(lambda: not user.window.services.agent.is_busy)

    user.click("New conversation")
    user.find("Question or claim").setPlainText("Sum")
    assert user.window.services.agent.is_busy
    plan_report(user)
