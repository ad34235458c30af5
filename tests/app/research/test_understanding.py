"""What kind of request it is, and where that sends it."""

from app.research.understanding import understand
from tests.app.scripted import Says, actions_of

HEAVIER = "Which autoclave is heavier, the C12 or the C23?"
WEIGHTS = "The C12 weighs 41 kg. The C23 weighs 58 kg."


def test_a_story_is_judged_apart_from_its_question():
    says = Says(story="personal", understand="general yesno")
    understood = understand("I am 16. May I ride?", "en", says)
    assert (understood.is_own_case, understood.own_facts, understood.kind) == (True, "I am 16.", "yesno")
    assert (says.shown_for("story"), says.shown_for("understand")) == (["I am 16."], ["May I ride?"])


def test_a_preamble_about_others_stays_with_its_question():
    text = "The Night Ferry is a novel. Who wrote it?"
    assert not understand(text, "en", says := Says()).is_own_case
    assert says.shown_for("understand") == [text]


def test_a_choice_is_between_things_that_the_user_named():
    understood = understand("Who had the largest bill?", "en", Says(understand="general choice: A1 | B1"))
    assert (understood.kind, understood.queries) == ("fact", ())


def test_a_choice_is_the_models_own_reading_of_checked_facts(ask):
    says = Says(WEIGHTS, understand="general choice: C12 | C23", choice="58 is more than 41: C23")
    result = ask(HEAVIER, says).result
    assert (result.answer, result.checked) == ("C23", False) and "own reading" in result.notes[0]
    assert [one.verdict for one in result.statements] == ["supported", "supported"]


def test_a_summary_of_a_whole_document_reads_all_of_it(ask):
    says = Says(kind="summary", extent="whole", summary="- The charge is £415 a quarter.")
    run = ask("Summarise the Greaves Waste contract", says)
    assert run.is_report and "£415" in run.result.explanation and run.result.checked
    assert all(words in says.shown_for("summary")[0] for words in ("every second Tuesday", "English law"))


def test_a_summary_of_one_matter_is_a_reply(ask):
    run = ask("Sum up Greaves Waste's charges", Says("The charge is £415 a quarter.", kind="summary"))
    assert not run.is_report and actions_of(run) == ["Search", "Reply"]
