"""Writing from sources: what fails stays in the draft, and is marked."""

from app.research.draft_lines import laid_out, lines_of
from tests.app.scripted import Says, actions_of

REQUEST = "Write a mail to Ewan on what an extra waste collection costs"
TRUE, FALSE = "An extra collection costs £65.", "An extra collection costs £56."


def writes(text, **answers):
    def sort(messages):
        line = messages.turns[0]
        return "heading" if line.startswith("Subject") else "fact" if line.endswith(".") else "greeting"

    return Says(kind="draft", draft=text, **{"sort": sort, **answers})


def test_facts_are_cited_and_greetings_need_no_source(ask):
    run = ask(REQUEST, writes(f"Subject: Waste Fee\n\nHello Ewan,\n\n{TRUE}\n\nBest wishes"))
    assert actions_of(run) == ["Search", "Write"] and run.result.is_draft and run.result.checked
    assert run.result.explanation == f"Subject: Waste Fee\n\nHello Ewan,\n\n{TRUE} [1]\n\nBest wishes"
    assert "£65" in run.result.citations[0].quote


def test_a_false_fact_stays_and_is_marked(ask):
    result = ask(REQUEST, writes(f"{FALSE} The charge is £415 a quarter.")).result
    assert result.explanation == f"{FALSE} [?] The charge is £415 a quarter. [1]"
    assert not result.checked and "[?]" in result.notes[0]


def test_no_figure_or_name_passes_as_a_greeting(ask):
    for line in (FALSE, "With love from Max Crook"):
        result = ask(REQUEST, writes(f"{TRUE}\n{line}", sort="greeting")).result
        assert result.explanation.endswith(f"{line} [?]")


def test_the_users_own_details_need_no_source(ask):
    own = "I am away on Monday."
    result = ask(f"{own} {REQUEST}.", writes(f"{own} {TRUE}")).result
    assert result.explanation == f"{own} {TRUE} [1]"


def test_a_name_from_the_documents_is_no_signature(ask):
    result = ask(REQUEST, writes(f"{TRUE}\n\nGreaves Waste")).result
    assert result.explanation.endswith("Greaves Waste [?]") and not result.checked


def test_the_writing_stops_where_the_user_is_to_sign(ask):
    says, unsigned = writes(TRUE), f"Dear Ewan,\n\n{TRUE}\n\nBest regards,"
    write = says.write

    def letter_by_letter(messages, *more):
        if messages.purpose != "draft":
            return (yield from write(messages, *more))
        whole = f"{unsigned}\n\nYour Uncle"
        yield from (whole[:end] for end in range(len(whole)))
        return whole

    says.write = letter_by_letter
    assert ask(REQUEST, says).steps[-1].argument == unsigned


def test_a_draft_on_a_subject_that_no_document_has_is_shown_none(ask):
    says = writes("Could you tell me the rent?")
    result = ask("Write a mail to the landlord about the rent", says).result
    assert "None were found." in says.shown_for("draft")[0]
    assert any("Nothing in the libraries" in note for note in result.notes)


def test_a_value_that_a_later_document_changed_is_marked(ask):
    old = "The clinic pays £2,750 a month."
    result = ask("Write a note on what we pay Pellow a month", writes(old, changed=5.0)).result
    assert result.explanation == f"{old} [?]"


def test_a_row_is_judged_with_its_header():
    lines = lines_of("| Model | Weight |\n|---|---|\n| C12 | 41 kg |")
    assert [line.claims for line in lines] == [("Model; Weight",), (), ("Model: C12; Weight: 41 kg",)]
    assert laid_out(lines, ["", "[1]"]) == "| Model | Weight |\n|---|---|\n| C12 | 41 kg | [1]"
