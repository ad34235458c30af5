"""What "Checked" promises. Unless a test says otherwise, the model stands by each of its wrong replies."""

import random
from functools import partial

import pytest

from app.research.check.support import Checker
from app.research.check.verdict import Finding, Support, can_stand, is_checked, verdict_on
from app.research.evidence import Calculation
from app.research.results import without_marks
from app.research.sentences import Sentence
from app.research.statements import Draft, laid_out, statements_of
from knowledge_base.neural.entailment import Chances
from tests.app.scripted import NO, YES, Says, actions_of
from tests.benchmarks.checker_pairs import invented_pairs, support_for

GREAVES = ("Greaves Waste contract",)
# Each true statement, and what a changed figure, unit, sign or negation makes of it.
CHANGES = {
    "The charge is £415 a quarter.": [
        "The charge is £451 a quarter.",
        "The charge is €415 a quarter.",
        "The charge is -£415 a quarter.",
        "The charge is £415 a month.",
        "The charge is not £415 a quarter.",
    ],
    "The charge is payable within 14 days of the invoice.": [
        "The charge is payable within 14 weeks of the invoice.",
        "The charge is payable within 40 days of the invoice.",
    ],
    "An extra collection costs £65.": [
        "An extra collection costs £415.",
        "An extra collection costs £6.50.",
        "An extra collection does not cost £65.",
    ],
}


@pytest.fixture
def ask_of(ask, oddments):
    return lambda title, *parts, **request: (
        ask(*parts, library=oddments, documents=(title,), **request).result
    )


@pytest.fixture
def ask_greaves(ask):
    return partial(ask, documents=GREAVES)


def test_a_calculated_figure_carries_no_other_claim(ask_greaves):
    reply = "The council refunds £4980 a year and the contract is void."
    run = ask_greaves(
        "What is the charge in a year?", Says(reply, kind="figure", calculate="the figure: 415 * 12")
    )
    assert "Calculate" in actions_of(run) and run.result.outcome == "not_found"


def test_a_yes_is_not_checked_above_a_figure_that_says_no(ask_greaves):
    says = Says(
        "The charge is £1660 a year.",
        kind="yesno",
        calculate="the figure: 415 * 4",
        claim_of="The charge is under £1,000 a year.",
    )
    run = ask_greaves("Is the charge under £1,000 a year?", says)
    assert "Calculate" in actions_of(run) and not (run.result.answer == "yes" and run.result.checked)


def test_code_looks_for_no_sum_that_fits_a_guess(ask_of):
    assert ask_of("Ida", "How old is Ida?", Says("Ida is 43 years old.", kind="figure")).answer is None


def test_a_constant_is_not_added_to_make_up_a_figure(ask_of):
    says = Says("Ida is 55 years old.", kind="figure", calculate="the figure: 52 + 3")
    assert ask_of("Ida", "How old is Ida?", says).outcome == "not_found"


def test_a_sum_that_the_model_disowns_is_no_answer(ask_of):
    says = Says("Ida is 43 years old.", kind="figure", calculate="the figure: 3 + 40", answers=NO)
    assert ask_of("Ida", "How old is Ida?", says).outcome == "not_found"


@pytest.mark.xfail(strict=True, reason="Only the model judges whether a calculation suits the request.")
def test_a_sum_that_the_model_makes_to_fit_its_guess_is_no_age(ask_of):
    says = Says("Ida is 43 years old.", kind="figure", calculate="the figure: 3 + 40", short="43 years")
    assert not ask_of("Ida", "How old is Ida?", says).checked


@pytest.mark.parametrize(
    ("title", "question", "true", "false"),
    [
        ("Vaccine", "How is the vaccine stored?", "Store it at -20 C.", "Store it at 20 C."),
        ("Vaccine", "What may a parcel weigh?", "It must weigh <5 kg.", "It must weigh >5 kg."),
        (
            "Boats",
            "What is the Teal like?",
            "Teal has length 8 and 2 seats.",
            "Teal has length 2 and 8 seats.",
        ),
        ("Park", "What about dogs in the park?", "Dogs are not allowed.", "Dogs are allowed."),
    ],
)
def test_a_changed_sign_bound_column_or_negation_is_not_shown(ask_of, title, question, true, false):
    assert ask_of(title, question, Says(true)).checked
    result = ask_of(title, question, Says(false))
    assert (result.outcome, result.checked, result.unconfirmed) == ("not_found", False, (false,))


def test_a_yes_over_a_quote_that_says_no_is_not_given(ask_of):
    def says(reply):
        return Says(reply, kind="yesno", claim_of="Dogs are allowed in the park.", side=YES)

    question, reply = "Are dogs allowed in the park?", "Dogs are not allowed in the park."
    assert ask_of("Park", question, says(reply)).answer is None
    assert not ask_of("Park", question, says(reply), entailment=lambda is_multilingual: None).checked
    german = "Sind Hunde in dem Park erlaubt?", says("Hunde sind in dem Park nicht erlaubt.")
    assert not ask_of("Park", *german, ("", "Translate", question)).checked


@pytest.mark.slow
def test_a_reply_in_another_language_is_checked_by_the_multilingual_checker(ask_of, both_checkers):
    def answer(reply, side):
        says = Says(reply, kind="yesno", claim_of="Dogs are allowed in the park.", side=side)
        translation = ("", "Translate", "Are dogs allowed in the park?")
        return ask_of("Park", "Sind Hunde in dem Park erlaubt?", says, translation, entailment=both_checkers)

    right = answer("Hunde sind in dem Park nicht erlaubt.", NO)
    assert (right.answer, right.checked) == ("no", True)
    assert answer("Hunde sind in dem Park nicht erlaubt.", YES).answer is None
    assert answer("Hunde sind in dem Park erlaubt.", YES).outcome == "not_found"


def test_a_true_statement_that_does_not_answer_is_not_shown(ask_greaves):
    result = ask_greaves(
        "What is the notice period?", Says("The charge is £415 a quarter.", answers=NO)
    ).result
    assert (result.outcome, result.checked) == ("not_found", False)


def test_nothing_is_left_of_a_rejected_reply_once_the_model_gives_up(ask_greaves):
    says = Says(["1. The charge is £415 a quarter.\n2. Pay £99 in cash.", "Not found."])
    result = ask_greaves("What is the charge?", says).result
    assert (result.outcome, result.citations, result.checked) == ("not_found", (), False)
    assert "£415" not in result.explanation


def test_a_sentence_that_takes_back_the_first_is_kept(ask_of):
    reply = "Subletting is allowed. The consent form does not exist yet, so subletting must wait."
    result = ask_of("Subletting", "What is the rule on subletting?", Says(reply, kind="explanation"))
    assert without_marks(result.explanation) == reply and result.checked


def test_what_is_left_of_a_reply_must_answer_by_itself(ask_of):
    says = Says("Subletting is allowed. The council has to be told first.", answers=NO)
    assert ask_of("Subletting", "When can subletting start?", says).outcome == "not_found"
    assert says.shown_for("answers") and not any("council" in one for one in says.shown_for("answers"))


@pytest.mark.parametrize("changed", [NO, YES])
def test_another_lease_does_not_set_the_rent_of_the_older(ask, oddments, changed):
    own, other = (f"The rent of the Mill Lane shop is {rent} a month." for rent in ("£900", "£1,200"))
    says = Says([own, other], changed=changed)
    result = ask("What is the rent of the Mill Lane shop?", says, library=oddments).result
    assert "£1,200" not in result.explanation
    assert changed == YES or (result.explanation, result.checked) == (f"{own} [1]", True)


def test_another_contract_gives_no_answer_for_one_that_does_not_exist(ask_greaves):
    says = Says("The Harrow Laundry contract can be ended with six weeks' notice.")
    assert not ask_greaves("What is the notice period of the Harrow Laundry contract?", says).result.checked


def test_the_label_holds_for_any_mix_of_true_and_changed_statements(ask_greaves):
    chance, unseen = random.Random(1), [one for changed in CHANGES.values() for one in changed]
    chance.shuffle(unseen)
    while unseen:
        said = [*chance.sample(list(CHANGES), chance.randint(1, 2)), unseen.pop()]
        chance.shuffle(said)
        reply = chance.choice([" ".join(said), "\n".join(f"- {one}" for one in said)])
        result = ask_greaves("What are the charges?", Says(reply, kind="list")).result
        assert result.checked and [one.text for one in result.statements] == said
        shown = [one for one in result.statements if one.text in result.explanation]
        assert [one.text for one in shown] == [one for one in said if one in CHANGES]
        assert all(one.verdict == "supported" and one.citations for one in shown)
        assert [one.text for one in statements_of(without_marks(result.explanation))] == [
            one.text for one in shown
        ]
        assert result.unconfirmed == tuple(one for one in said if one not in CHANGES)


def test_checked_needs_each_shown_claim_judged_passed_and_quoted():
    chance, quote, outcomes = random.Random(2), Sentence("Lease", "own", 0, "The rent is £900."), set()

    def finding():
        support = Support(
            chance.choice([(), (quote,), (quote,)]),
            chance.choice([(), (), (Calculation("2 * 3 = 6", (), ""),)]),
            chance.choice([(), (), ("6",)]),
            chance.choice([(), (), ("Ida",)]),
            chance.choice(
                [None, Chances(0.99, 0.01, 0.0), Chances(0.01, 0.99, 0.0), Chances(0.0, 0.01, 0.99)]
            ),
        )
        return Finding(Draft("A statement.", marker=chance.choice(["", "1. "])), verdict_on(support), support)

    for _ in range(2000):
        findings = [finding() for _ in range(chance.randint(0, 3))]
        shown = [one.support for one in findings if one.is_shown]
        assert not any(one.missing_figures or one.missing_names for one in shown)
        is_sound = all(one.chances and one.chances.follows == 0.99 and one.sources for one in shown)
        assert is_checked(findings) == (bool(shown) and is_sound)
        assert not (can_stand(findings) and any(one.draft.is_step and not one.is_shown for one in findings))
        outcomes.add(is_checked(findings))
    assert outcomes == {True, False}


def test_a_reply_is_the_same_after_it_is_taken_apart_and_laid_out():
    chance = random.Random(3)
    texts = ["Dr. Hale pays £1.50.", "It is 3.5 km long.", "Zoë’s café shut!", "See example.com for it."]
    for _ in range(100):
        lines = [
            chance.choice(["", "- ", "2. ", "10) "]) + " ".join(chance.sample(texts, chance.randint(1, 3)))
            for _ in range(chance.randint(1, 4))
        ]
        reply = "\n".join(["These are they:"] * chance.randint(0, 1) + lines)
        assert laid_out((draft, "") for draft in statements_of(reply)) == reply


def test_a_sentence_that_the_length_limit_cut_off_is_no_statement():
    reply = "Dogs are allowed. Cats are allowed only"
    assert [one.text for one in statements_of(reply, is_cut=True)] == ["Dogs are allowed."]
    assert len(statements_of(reply)) == 2


def test_a_long_statement_is_judged_whole(entailment):
    judge, rooms = entailment(False).judge, ", ".join(f"room {at} has a desk" for at in range(30))
    premise = f"In the hall {rooms}, and dogs are not allowed."
    assert judge(premise, premise).follows > 0.5 > judge(premise, premise.replace(" not", "")).follows
    too_long = f"In the hall {rooms * 10}."
    assert judge(too_long, too_long).follows == 0


def test_the_check_tells_near_misses_from_true_statements(entailment):
    checker, pairs = Checker(entailment), list(invented_pairs(20, seed=3))
    assert sum(one.is_true == (verdict_on(support_for(one, checker)) == "supported") for one in pairs) >= 18


def test_a_change_is_borne_out_by_its_two_documents(ask):
    reply = "The Dunmore surgery was to open on 2 June 2025, but was postponed to 15 September 2025."
    result = ask("When does the Dunmore surgery open?", Says(reply, short="15 September 2025")).result
    assert result.checked and len({one.title for one in result.citations}) == 2


def test_a_figure_from_another_lease_is_not_borrowed(ask, oddments):
    def result(reply):
        leases = ("Mill Lane lease", "Quay Street lease")
        return ask("What are the rents?", Says(reply), library=oddments, documents=leases).result

    assert result("The Mill Lane shop costs £900 a month, and the Quay Street shop £1,200.").checked
    assert result("The rent of the Mill Lane shop, leased in 2019, is £1,200 a month.").outcome == "not_found"


def test_a_statement_may_join_the_figures_of_two_documents(ask, library_of):
    library = library_of(
        {"Leave.txt": "Staff get 27 days of leave.", "Parking.txt": "A permit costs GBP 20."}
    )
    says = Says("Staff get 27 days of leave, and a permit costs GBP 20.", kind="several: leave | permit")
    assert ask(
        "How many days of leave do staff get, and what does a permit cost?", says, library=library
    ).result.checked


def test_that_the_documents_are_silent_is_no_answer(ask_of):
    reply = "The father of Ida, who has 3 dogs and 40 hens, is not mentioned in the provided documents."
    assert ask_of("Ida", "Who is Ida's father?", Says(reply)).outcome == "not_found"


@pytest.mark.parametrize(
    ("lean", "reply", "outcome"),
    [
        (0.5, "An extra collection costs £65.", "answered"),
        (0.5, "It is governed by English law.", "not_found"),
        (-0.5, "An extra collection costs £65.", "not_found"),
    ],
)
def test_a_weak_yes_needs_the_reranker_too_which_never_overrules_a_no(ask, lean, reply, outcome):
    run = ask("What does an extra waste collection cost?", Says(reply, answers=lean))
    assert run.result.outcome == outcome


def test_a_weak_yes_on_the_users_own_case_needs_no_reranker(ask):
    says = Says("It is governed by English law.", answers=0.5, story="personal", understand="personal fact")
    run = ask("We have a dispute with Greaves Waste. What does an extra waste collection cost?", says)
    assert "English law" in run.result.explanation and not run.result.notes
