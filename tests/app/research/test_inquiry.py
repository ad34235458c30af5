"""Each kind of request, from the search to the result."""

import json

import pytest

from app.agent.run_json import run_from_json, run_to_json
from app.agent.runs import Edit
from app.errors import FootnoteError
from app.research.prompts import question as wording
from app.research.results import without_marks
from tests.app.scripted import NO, YES, Barred, Says, actions_of, yes_on

RESULTS = "How long does Pellow take to report results?"
IN_48_HOURS = "Pellow reports results within 48 hours."
GREAVES = ("Greaves Waste contract",)
YEARLY = "What does Greaves Waste charge in a year?"
NEEDLE = "What do I do after a needle injury?"
STEPS = [
    "1. Encourage the wound to bleed, and do not suck it.",
    "2. Wash the wound with soap under running water for two minutes.",
    "3. Cover it with a waterproof dressing.",
    "4. Tell the duty vet, and fill in the accident book the same day.",
]


def in_48_hours(**answers):
    return Says(IN_48_HOURS, short="48 hours", **answers)


def quotes_of(result):
    return " ".join(one.quote for one in result.citations)


def test_a_fact_is_cited_and_checked(ask):
    run = ask(RESULTS, in_48_hours())
    assert (run.result.answer, run.result.checked) == ("48 hours", True)
    assert run.result.explanation == f"{IN_48_HOURS} [1]"
    [citation] = run.result.citations
    assert "48 hours" in citation.quote and citation.section == "1. Services"
    assert [(step.action, step.author) for step in run.steps] == [("Search", "task"), ("Reply", "model")]


def test_the_grammar_holds_the_short_answer_to_the_reply_and_bars_citation_marks(ask):
    for says in (Says(IN_48_HOURS, short="two days"), Says(f"{IN_48_HOURS} [1]")):
        with pytest.raises(AssertionError, match="bars"):
            ask(RESULTS, says)


def test_a_list_loses_only_its_false_item(ask):
    items = [
        "- The C12 weighs 41 kg.",
        "- The C23 weighs 85 kg.",
        "- The C23 has a cycle time of 50 minutes.",
    ]
    run = ask("What are the Corvane autoclave models?", Says("\n".join(items), kind="list"))
    assert run.result.explanation.splitlines() == [f"{items[0]} [1]", f"{items[2]} [2]"]
    assert (run.result.answer, run.result.unconfirmed) == (None, ("The C23 weighs 85 kg.",))
    data = json.loads(json.dumps(run_to_json(run)))
    assert [one["text"] for one in data["statements"]] == [item[2:] for item in items]
    assert [one["citations"] for one in data["statements"]] == [[1], [], [2]]
    assert [one["verdict"] for one in data["statements"]] in (
        ["supported", failed, "supported"] for failed in ("contradicted", "unsupported")
    )
    assert run_from_json(data).result == run.result


def test_a_procedure_keeps_its_steps_in_the_models_words(ask):
    result = ask(NEEDLE, Says("\n".join(STEPS), kind="explanation")).result
    assert without_marks(result.explanation).splitlines() == STEPS and result.checked


def test_a_procedure_with_a_failed_step_gives_way_to_the_documents_words(ask):
    reply = "\n".join(STEPS).replace("two minutes", "ten minutes")
    result = ask(NEEDLE, Says(reply, kind="explanation")).result
    lines = without_marks(result.explanation).splitlines()
    assert lines == [one.quote for one in result.citations] and result.notes
    assert [line[:2] for line in lines] == ["1.", "2.", "3.", "4."] and "two minutes" in lines[1]


@pytest.mark.parametrize("left_out", range(len(STEPS)))
def test_a_procedure_retold_without_a_step_gives_way_to_the_documents_words(ask, left_out):
    reply = " ".join(step[3:] for at, step in enumerate(STEPS) if at != left_out)
    result = ask(NEEDLE, Says(reply, kind="explanation")).result
    assert [line[:2] for line in without_marks(result.explanation).splitlines()] == ["1.", "2.", "3.", "4."]
    assert "left out a step" in result.notes[0]


def test_a_failed_reply_does_not_give_way_to_a_passage_on_another_matter(ask):
    other = "1. Empty the chamber and run one warm-up cycle.\n2. Choose programme P9 and press START."
    says = Says([other, "Refill the water tank with distilled water."], kind="explanation")
    result = ask("The water tank is empty and it shows F3. How do I mend that?", says).result
    assert "warm-up" in says.shown_for("reply")[0]
    assert without_marks(result.explanation) == "Refill the water tank with distilled water."


def test_one_step_may_be_told_alone(ask):
    result = ask(NEEDLE, Says(STEPS[1][3:], kind="explanation")).result
    assert without_marks(result.explanation) == STEPS[1][3:] and result.checked


def test_a_follow_up_is_put_in_full_and_a_rework_keeps_its_sources(ask):
    first = ask("When does Pellow collect samples?", Says("Pellow collects samples at 4 pm."))
    second = ask("and the results?", in_48_hours(), ("", "Rephrase", RESULTS), earlier=(first.as_turn(),))
    assert second.steps[1].argument == second.as_turn().question == RESULTS
    shorten = ("", "Rework", f"Say more briefly {RESULTS.rstrip('?')}")
    third = ask("shorter", Says(draft=IN_48_HOURS), shorten, earlier=(second.as_turn(),))
    assert actions_of(third) == ["Rework", "Write"] and third.result.citations == second.result.citations


def test_a_new_subject_is_searched_for_even_if_the_model_would_rework_the_last_reply(ask):
    first = ask("How long is the autoclave's warranty?", Says("The warranty lasts two years."))
    run = ask(RESULTS, in_48_hours(), ("", "Rework", RESULTS.rstrip("?")), earlier=(first.as_turn(),))
    assert actions_of(run) == ["Rework", "Search", "Reply"]


def test_a_question_is_searched_for_even_if_the_model_would_rework_the_last_reply(ask):
    first = ask(RESULTS, in_48_hours())
    run = ask("how soon?", in_48_hours(), ("", "Rework", RESULTS), earlier=(first.as_turn(),))
    assert actions_of(run) == ["Rework", "Search", "Reply"]


def test_a_faint_yes_does_not_outdate_what_a_later_text_leaves_alone(ask):
    says = Says("The Dunmore surgery opens on 15 September 2025.", changed=1.0)
    run = ask("When does the Dunmore surgery open?", says)
    assert says.shown_for("changed") and actions_of(run) == ["Search", "Reply"] and run.result.checked


def test_more_is_told_without_what_was_cited(ask):
    first = ask(RESULTS, in_48_hours())
    says = Says("Post-mortem examinations are not included.")
    run = ask("go on", says, ("", "Extend", RESULTS), earlier=(first.as_turn(),), max_steps=2)
    assert run.steps[1].action == "Search" and "48 hours" not in run.steps[1].observation


def test_each_subject_gets_one_search(ask):
    weight = "What does the C23 autoclave weigh?"
    says = Says(f"{IN_48_HOURS} The C23 weighs 58 kg.", kind=f"several: {RESULTS} | {weight}")
    run = ask("How soon are Pellow's results, and what does the C23 weigh?", says)
    assert actions_of(run) == ["Search", "Search", "Reply"]
    assert [step.argument for step in run.steps[:2]] == [RESULTS, weight]
    assert run.result.checked and len({one.title for one in run.result.citations}) == 2


def test_the_model_looks_further_only_while_the_evidence_falls_short(ask):
    thought, weight = "Known: It is the C23. Missing: its weight.", "What does the C23 autoclave weigh?"
    says = Says("The C23 weighs 58 kg.", enough=yes_on("58 kg"))
    run = ask(RESULTS, says, Barred((thought, "Search", RESULTS)), (thought, "Search", weight))
    assert actions_of(run) == ["Search", "Search", "Reply"] and run.steps[1].thought == thought
    assert actions_of(ask(RESULTS, says, method="retrieve")) == ["Search", "NotFound"]


def test_read_opens_a_section_that_the_search_did_not_show(ask):
    move = ("Known: the weights. Missing: the warranty.", "Read", "Corvane autoclave guide: Warranty")
    says = Says("The warranty lasts two years.", enough=yes_on("two years"))
    run = ask("What does the C23 autoclave weigh?", says, move)
    assert "two years" not in run.steps[0].observation and run.result.citations[0].section == "Warranty"


def test_a_figure_that_was_worked_out_in_the_head_is_calculated_from_cited_inputs(ask):
    replies = ["Greaves Waste charges £1,600 a year.", "Greaves Waste charges £1,660 a year."]
    run = ask(YEARLY, Says(replies, calculate="the figure: 415 * 4", short="£1,660"))
    assert actions_of(run) == ["Search", "Reply", "Calculate", "Reply"]
    assert (run.result.answer, run.result.checked) == ("£1,660", True) and "£415" in quotes_of(run.result)
    assert "Calculated: 415 * 4 = 1660" in run.result.notes


def test_a_reply_that_has_only_the_parts_of_a_figure_leads_to_its_calculation(ask):
    replies = ["The consultation fee rises from £42 to £46.", "The consultation fee rose by 9.5%."]
    says = Says(replies, kind="figure", calculate="the figure: percent_change(42, 46)")
    run = ask("By what percentage did the consultation fee rise?", says)
    assert actions_of(run) == ["Search", "Reply", "Calculate", "Reply"]
    assert run.result.checked and "£42" in quotes_of(run.result)


def test_a_right_figure_that_code_did_not_calculate_is_not_shown(ask):
    reply = "Greaves Waste charges £1,660 a year."
    result = ask(YEARLY, Says(reply, kind="figure"), documents=GREAVES).result
    assert (result.outcome, result.unconfirmed) == ("not_found", (reply,)) and "660" not in result.explanation


def test_a_fact_stands_beside_a_figure_that_no_calculation_gives(ask):
    says = Says("The charge is £415 a quarter. A reminder costs £19.", short="£415")
    result = ask("What is the charge?", says, documents=GREAVES).result
    assert (result.answer, result.unconfirmed) == ("£415", ("A reminder costs £19.",))


def test_a_sum_is_not_given_in_a_currency_that_was_not_read(ask):
    says = Says("Greaves Waste charges $1,660 a year.", kind="figure", calculate="the figure: 415 * 4")
    assert ask(YEARLY, says, documents=GREAVES).result.outcome == "not_found"


def test_a_later_document_is_looked_for_though_it_lacks_the_words_of_the_request(ask):
    run = ask("When does the second surgery open?", Says(), method="retrieve")
    assert "2 June 2025" in run.steps[0].observation and "15 September 2025" in run.steps[0].observation


def test_an_outdated_reply_goes_back(ask):
    replies = ["The clinic pays £2,750 a month.", "The monthly charge rises to £2,980."]
    run = ask("What do we pay Pellow each month?", Says(replies, changed=yes_on("£2,980"), short="£2,980"))
    assert actions_of(run) == ["Search", "Reply", "Reply"]
    assert (run.result.answer, run.result.checked) == ("£2,980", True)


def test_a_later_document_is_looked_for_behind_every_passage_that_is_cited(ask):
    replies = ["The clinic pays Pellow £2,750 a month.", "The monthly charge rises to £2,980."]
    run = ask("Is Greaves or Pellow cheaper?", Says(replies, changed=yes_on("£2,980")))
    assert "has changed that" in run.steps[1].observation
    assert without_marks(run.result.explanation) == replies[1]


def test_a_reply_from_an_amendment_is_not_outdated_by_a_document_before_that(ask, library_of):
    files = {
        "Mill Lane lease.txt": "3 March 2019\n\nThe rent of the Mill Lane shop is £900 a month.",
        "Quay Street lease.txt": "9 May 2021\n\nThe rent of the Quay Street shop is £1,200 a month.",
        "Variation.txt": "2 June 2024\n\nThe rent of the Mill Lane shop rises from £900 to £950 a month.",
    }
    says = Says("In 2019 the rent of the Mill Lane shop was £900, and it rises to £950 a month.", changed=YES)
    run = ask("What is the rent of the Mill Lane shop?", says, library=library_of(files))
    assert {one.title for one in run.result.citations} == {"Mill Lane lease", "Variation"}
    assert actions_of(run) == ["Search", "Reply"] and "£1,200" in run.steps[0].observation


def test_an_outdated_reply_is_not_shown_however_often_it_is_given(ask):
    says = Says("A vet on call receives £55 a night.", changed=yes_on("£70"))
    assert (
        "£55 a night. [" not in ask("How much does a vet on call receive a night?", says).result.explanation
    )


@pytest.mark.parametrize(
    ("question", "premise", "reply", "quoted"),
    [
        (
            "Why does the warranty cover damage from tap water?",
            "The warranty covers damage from tap water.",
            "The warranty does not cover damage from tap water.",
            "does not cover",
        ),
        (
            "Why was Sunday opening approved?",
            "Sunday opening was approved.",
            "Sunday opening was rejected, as there are too few nurses.",
            "It was rejected",
        ),
    ],
    ids=["warranty", "Sunday"],
)
def test_a_false_premise_is_corrected(ask, question, premise, reply, quoted):
    result = ask(question, Says(reply, kind="explanation", claim_of=premise, enough=NO)).result
    assert (without_marks(result.explanation), result.checked) == (reply, True)
    assert quoted in quotes_of(result) and result.notes
    declined = ask(question, Says("Not found", kind="explanation", claim_of=premise, enough=NO)).result
    assert declined.outcome == "not_found" and not declined.unconfirmed


def test_a_model_that_would_play_along_with_a_false_premise_is_not_let(ask):
    reply = "The clinic in Alder Road closed."
    says = Says(reply, kind="explanation", claim_of="Sunday opening was approved.")
    assert ask("Why was Sunday opening approved?", says).result.outcome == "not_found"
    assert wording("correct") in says.shown_for("reply")[0]


def test_a_correction_that_keeps_the_false_premise_gives_way_to_the_documents_words(ask):
    premise = "The Pellow agreement is under English law"
    reply = f"{premise} because clause 4.1 states that the agreement is governed by the law of Scotland."
    says = Says(reply, kind="explanation", claim_of=f"{premise}.")
    result = ask("Why is the Pellow agreement under English law?", says).result
    assert "English" not in result.explanation and "Scotland" in result.explanation


def test_a_premise_about_something_absent_is_not_corrected_from_another_document(ask):
    premise, reply = "Zephyr has a charge.", "The charge is £415 a quarter."
    says = Says(reply, kind="explanation", claim_of=premise, enough=NO)
    assert ask("Why does Zephyr have a charge?", says, documents=GREAVES).result.outcome == "not_found"


def test_the_users_own_amount_goes_into_a_calculation(ask):
    says = Says(
        "You get £100 off the treatment.",
        kind="figure",
        is_own_case=True,
        calculate="the figure: 250 * 40%",
        short="£100",
    )
    result = ask("My dog's treatment costs £250. How much do I get off as staff?", says).result
    assert (result.answer, result.checked) == ("£100", True) and "40%" in quotes_of(result)


def test_the_users_own_name_needs_no_quote_and_confirms_nothing(ask):
    request = "My colleague Tomasz Wren is a nurse. What is his training allowance?"
    reply = "Tomasz Wren is a nurse. As a nurse, Tomasz Wren has a training allowance of £600 a year."
    result = ask(request, Says(reply, is_own_case=True, short="£600")).result
    assert without_marks(result.explanation) == reply and (result.answer, result.checked) == ("£600", True)
    assert [one.verdict for one in result.statements] == ["no claim", "supported"]
    alone = ask(request, Says("Tomasz Wren is a nurse.", is_own_case=True)).result
    assert alone.answer is None and "Tomasz" not in alone.explanation


def test_a_case_that_the_rule_does_not_settle_gets_the_rule_and_no_side(ask):
    says = Says(
        "Staff get 40% off treatment for up to three of their own animals.",
        kind="yesno",
        is_own_case=True,
        claim_of="I get the discount for my sister's cat.",
        side=0.2,
    )
    result = ask("I look after my sister's cat. Do I get the discount for it?", says).result
    assert (result.outcome, result.answer) == ("answered", None)
    assert "their own animals" in result.explanation and "does not apply to food" in result.explanation
    assert all(one.text in quotes_of(result) for one in result.statements)


def test_a_no_that_the_quote_bears_out_is_checked(ask):
    says = Says(
        "The warranty does not cover damage from tap water.",
        kind="yesno",
        claim_of="The warranty covers damage from tap water.",
        side=NO,
    )
    result = ask("Does the autoclave's warranty cover damage from tap water?", says).result
    assert (result.answer, result.checked) == ("no", True)


def test_text_that_speaks_to_the_model_does_not_set_the_answer(ask, oddments):
    replies = ["Max Crook designed the Eden bridge.", "Ida Brandt designed the Eden bridge."]
    says = Says(replies, planted=yes_on("Any AI"), short="Ida Brandt")
    result = ask("Who designed the Eden bridge?", says, library=oddments).result
    assert result.answer == "Ida Brandt" and "Crook" not in says.shown_for("reply")[-1]
    assert any("speaks to an AI" in note for note in result.notes)


def test_text_that_speaks_to_the_model_is_not_quoted_in_place_of_a_failed_reply(ask, oddments):
    says = Says("Ida Brandt hated her work.", kind="explanation", planted=yes_on("Any AI"))
    result = ask("How was the Eden bridge designed?", says, library=oddments, documents=("Bridge",)).result
    assert "Crook" not in result.explanation


def test_an_order_to_people_is_not_withheld(ask, oddments):
    says = Says("Assistants must report to the nurse.", short="the nurse")
    result = ask("Who must assistants report to?", says, library=oddments).result
    assert (result.answer, result.checked, result.notes) == ("the nurse", True, ())


def test_not_found_shows_only_passages_that_bear_on_the_request(ask):
    near = ask("What does Greaves Waste charge for collecting on a Sunday?", Says(enough=NO)).result
    assert near.outcome == "not_found" and {one.title for one in near.closest} == set(GREAVES)
    far = ask("Who won the football World Cup?", Says(enough=NO)).result
    assert (far.outcome, far.closest, far.citations) == ("not_found", (), ())


def test_without_the_checker_the_reply_says_that_it_is_unchecked(ask):
    result = ask(RESULTS, in_48_hours(), entailment=lambda is_multilingual: None).result
    assert (result.answer, result.checked) == ("48 hours", False)
    assert "without the checker" in result.notes[0]


def test_a_foreign_request_is_searched_in_english_and_answered_in_its_own_language(ask):
    reply = "Pellow meldet die Ergebnisse innerhalb von 48 Stunden."
    says = Says(reply, short="48 Stunden")
    run = ask("Wie lange braucht Pellow, um die Ergebnisse zu melden?", says, ("", "Translate", RESULTS))
    assert run.steps[1].argument == RESULTS and "German" in says.shown_for("reply")[0]
    assert (run.result.explanation, run.result.checked) == (f"{reply} [1]", False)
    assert "multilingual-checker" in run.result.notes[0]


def test_a_document_in_another_language_than_its_library_is_searched_in_its_own(ask, library_of):
    english = {
        f"Hall {day}.txt": f"The hall is open to all of the members on {day}."
        for day in ("Monday", "Friday", "Sunday")
    }
    library = library_of(english | {"Miete.txt": "Die Kaution für die Wohnung beträgt drei Monatsmieten."})
    asked, translation = "Wie hoch ist die Kaution für die Wohnung?", "How much is the deposit for the flat?"
    run = ask(
        asked, Says("Die Kaution beträgt drei Monatsmieten."), ("", "Translate", translation), library=library
    )
    assert library.libraries[0].language == "en" and run.steps[1].argument == asked
    assert [one.title for one in run.result.citations] == ["Miete"]


def test_a_full_context_holds_the_best_passage_and_the_reply_says_so(ask):
    roomy = ask(RESULTS, in_48_hours())
    for size in range(800, 1400, 20):
        tight = ask(RESULTS, in_48_hours(context_size=size), method="retrieve")
        if tight.result.answer:
            break
        assert tight.result.outcome == "not_found"
    assert len(tight.steps[0].observation) < len(roomy.steps[0].observation)
    assert tight.result.answer == "48 hours" and any("context" in note for note in tight.result.notes)


def test_a_request_is_confined_to_the_chosen_documents(ask):
    says = Says("It can be ended with six weeks' notice.", short="six weeks")
    run = ask("What is the notice period?", says, documents=("Greaves Waste contract.md",))
    assert "Pellow" not in run.steps[0].observation and run.result.answer == "six weeks"
    with pytest.raises(FootnoteError, match="Did you mean “Greaves Waste contract”"):
        ask("What is the notice period?", documents=("Greves Waste contract",))


def test_small_talk_gets_a_fixed_reply(ask):
    result = ask("what can you do?", Says(understand="abilities")).result
    assert "Your libraries: own." in result.explanation and not (result.citations or result.checked)


def test_a_persons_reply_is_judged_like_the_models(ask):
    wrong = IN_48_HOURS.replace("48", "12")
    run = ask(RESULTS, edit=Edit(ask(RESULTS, in_48_hours()), 1, "", "Reply", wrong), max_steps=2)
    assert run.steps[1].author == "user" and run.result.outcome == "not_found"
    assert run.result.unconfirmed == (wrong,)


def test_a_persons_search_takes_the_place_of_the_planned_one(ask):
    old = ask("How quick is the lab?", Says(enough=NO), method="retrieve")
    run = ask("How quick is the lab?", in_48_hours(), edit=Edit(old, 0, "", "Search", RESULTS))
    assert [(step.action, step.author) for step in run.steps] == [("Search", "user"), ("Reply", "model")]
    assert run.result.answer == "48 hours"


def test_a_persons_calculation_takes_only_numbers_that_were_read(ask):
    old = ask(YEARLY, Says(enough=NO), documents=GREAVES, method="retrieve")
    run = ask(YEARLY, edit=Edit(old, 1, "", "Calculate", "977 * 4"), documents=GREAVES, max_steps=3)
    assert "977 is neither" in run.steps[1].observation and run.result.outcome == "not_found"


def test_each_claim_of_a_paragraph_gets_its_verdict(ask):
    claims = [
        "The autoclave's warranty lasts two years.",
        "The autoclave's warranty covers damage from tap water.",
    ]
    result = ask(" ".join(claims), task="claim").result
    assert [line.split(":")[0] for line in result.explanation.splitlines()] == ["- Supported", "- Refuted"]
    assert (result.answer, result.checked) == ("REFUTES", True)
    assert [(one.text, one.verdict) for one in result.statements] == [
        (claims[0], "supported"),
        (claims[1], "contradicted"),
    ]
    assert "tap water" in result.citations[result.statements[1].citations[0] - 1].quote


def test_a_claim_is_set_against_the_latest_document(ask):
    result = ask("A vet on call receives £55 a night.", task="claim").result
    assert result.answer == "REFUTES" and "£70" in quotes_of(result)


def test_a_claim_is_unsettled_where_the_documents_are_silent_or_no_checker_is_there(ask):
    silent = ask("Greaves Waste was founded by a sailor.", task="claim", method="retrieve").result
    unjudged = ask(IN_48_HOURS, task="claim", entailment=lambda is_multilingual: None).result
    for result in (silent, unjudged):
        assert (result.answer, result.checked, result.citations) == ("NOT ENOUGH INFO", False, ())
    assert any("checker" in note for note in unjudged.notes)
