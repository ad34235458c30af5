from dataclasses import replace
from types import SimpleNamespace

import pytest

from app.agent.runs import Edit, Turn
from app.research.assists.answer_form import answer_form
from app.research.assists.chronology import chronological_choice
from app.research.sentences import Sentence, sentences_of
from grammars.actions import Choice
from grammars.syntax import Move
from knowledge_base.articles import Article, Section
from models.catalog import Traits
from tests.app.scripted import ARTICLES, Barred, Script, Shelf, actions_of, play

GATED = Traits(strategy="assisted", finish_from=0.4, abstain_below=0.2)
WHO = "Who is the author of Frankenstein?"


def test_a_subject_that_the_library_lacks_is_not_found_and_the_searches_are_listed():
    run = play(Script(("", "Finish", "Mary Shelley")), "Who wrote the novel Dracula?")
    assert [step.argument for step in run.steps] == ["Who wrote the novel Dracula?", "Dracula", ""]
    assert run.result.outcome == "not_found" and "“Dracula”" in run.result.explanation


def test_a_withheld_article_is_never_read():
    run = play(
        Script(("", "NotFound")), "Where was Mary Shelley born?", options={"withheld": ["Mary Shelley"]}
    )
    assert "London" not in " ".join(step.observation for step in run.steps)


def test_a_reworded_repeat_of_a_search_ends_the_run():
    run = play(Script(("", "Search", "Frankenstein author, Frankenstein author")), WHO)
    assert actions_of(run) == ["Search", "NotFound"]


def test_lookup_finds_an_unread_sentence_once():
    filler = " ".join(f"Chapter {number} has another dull scene." for number in range(60))
    shelf = Shelf({"Frankenstein": f"{ARTICLES['Frankenstein']} {filler} The ship is trapped in ice."})
    run = play(
        Script(("", "Lookup", "ice"), Barred(("", "Lookup", "ICE")), ("", "NotFound")), WHO, shelf=shelf
    )
    assert actions_of(run) == ["Search", "Lookup", "NotFound"]
    assert "trapped" not in run.steps[0].observation and "trapped in ice" in run.steps[1].observation


@pytest.mark.parametrize(("confidence", "outcome"), [(0.9, "answered"), (0.05, "not_found")])
def test_an_unlikely_answer_is_withheld_only_by_a_model_with_thresholds(confidence, outcome):
    def outcome_with(traits):
        script = Script(("", "Finish", "Mary Shelley", confidence), draft_confidence=confidence)
        return play(script, "Who penned the novel Frankenstein?", traits=traits).result.outcome

    assert (outcome_with(GATED), outcome_with(None)) == (outcome, "answered")


@pytest.mark.parametrize(("second", "outcome"), [(0.9, "answered"), (0.3, "not_found")])
def test_a_long_question_needs_a_likelier_answer_where_its_second_article_is_missing(second, outcome):
    class Unsure(Shelf):
        def search(self, *query, **options):
            hits = super().search(*query, **options)
            return hits[:1] + [replace(hit, score=second) for hit in hits[1:]]

        def relevance(self, query, texts):
            return [8.0] * len(texts)

    def outcome_of(question):
        script = Script(("", "Finish", "London", 0.9), draft_confidence=0.3)
        return play(
            script,
            question,
            shelf=Unsure(),
            traits=Traits(strategy="assisted", finish_from=0.15, abstain_below=0.15),
        )

    long = "Where was the writer born who published the novel Frankenstein in 1818?"
    assert outcome_of(long).result.outcome == outcome
    assert outcome_of("Where was Mary Shelley born?").result.outcome == "answered"


def test_the_draft_is_the_answer_and_the_thought_only_gives_its_grounds():
    grounds = "Frankenstein is a novel by the author Mary Shelley."
    script = Script(
        (f"The answer is Mary Shelley, because {grounds}", "Finish", "Mary Shelley"), draft_confidence=0.7
    )
    run = play(script, WHO, traits=GATED)
    assert [action.argument for action in script.offers[0].actions] == [Choice(("Mary Shelley",))]
    assert (run.result.explanation, run.steps[-1].confidence) == (f"{grounds} [1]", 0.7)


def test_an_unlikely_answer_stands_where_one_sentence_holds_it_and_the_whole_question():
    script = Script(("", "Finish", "Mary Shelley"), draft_confidence=0.05)
    assert play(script, WHO, traits=GATED).result.answer == "Mary Shelley"


TUNED = Traits(tuned=True, finish_from=0.3, abstain_below=0.05)


@pytest.mark.parametrize(
    ("confidences", "actions", "answer"),
    [
        ((0.9,), ["Search", "Finish"], "1818"),
        ((0.2, 0.8), ["Search", "Search", "Finish"], "1797"),
        ((0.25, 0.2), ["Search", "Search", "Finish"], "1818"),
        ((0.01, 0.02), ["Search", "Search", "NotFound"], None),
    ],
)
def test_a_tuned_model_searches_again_when_unsure_and_keeps_its_likeliest_draft(confidences, actions, answer):
    script, drafts = Script(("", "Search", "Mary Shelley")), zip(("1818", "1797"), confidences, strict=False)
    script.draft = lambda *_: Move("", "Finish", *next(drafts))
    run = play(script, "When did the novel Frankenstein appear?", traits=TUNED)
    assert (actions_of(run), run.result.answer) == (actions, answer)


@pytest.mark.parametrize("misfit", ["Frankenstein", "Mary Shelley"])
def test_a_likelier_draft_loses_if_it_echoes_the_question_or_is_of_the_wrong_kind(misfit):
    script, drafts = Script(("", "Search", "Mary Shelley")), iter([("1818", 0.25), (misfit, 0.9)])
    script.draft = lambda *_: Move("", "Finish", *next(drafts))
    assert play(script, "When did the novel Frankenstein appear?", traits=TUNED).result.answer == "1818"


def test_a_tuned_model_must_think_only_before_a_comparison():
    def may_skip_the_thought(text, answer, task, traits):
        play(script := Script(("", "Finish", answer)), text, traits=traits, task=task)
        return script.offers[0].thought_optional

    assert not may_skip_the_thought("Is Frankenstein a novel?", "yes", "question", TUNED)
    assert may_skip_the_thought("Frankenstein is a novel.", "true", "claim", Traits(tuned=True))


def test_a_tuned_model_with_thresholds_gives_its_likeliest_verdict_and_writes_nothing():
    script = Script(("", "Finish", "true"))
    result = play(script, "Frankenstein is a novel.", traits=TUNED, task="claim").result
    assert (result.answer, script.offers) == ("SUPPORTS", [])
    assert result.citations


def test_a_year_that_the_question_gives_is_not_its_answer():
    read = ["She was born in 1797, and wrote it in 1818."]
    assert answer_form("In what year was the author of the 1818 novel born?", [], read) == Choice(("1797",))


def test_inventions_are_dropped_and_a_name_in_no_quote_is_not_shown():
    true = "Frankenstein is a novel by the author Mary Shelley."
    reply = f"{true} Dragons guard its only copy today."
    result = play(Script(("", "Finish", reply)), "Summarise Frankenstein").result
    assert (result.answer, result.explanation) == (None, f"{true} [1]")
    assert [citation.title for citation in result.citations] == ["Frankenstein"]
    false = true.replace(".", " of Kent.")
    result = play(Script(("", "Finish", false)), "Summarise Frankenstein").result
    assert "Kent" not in result.explanation and result.unconfirmed == (false,)


def test_a_calculation_cites_its_operands():
    moves = ("", "Calculate", "1 February 1851 - 30 August 1797"), ("", "Finish", "53")
    result = play(Script(*moves), "How old was Mary Shelley when she died?").result
    assert (result.answer, result.unsupported) == ("53", ()) and "53 years" in result.explanation
    assert "1797" in result.citations[0].quote


@pytest.mark.parametrize(
    ("verdict", "label", "cited"),
    [("true", "SUPPORTS", True), ("false", "REFUTES", True), ("unknown", "NOT ENOUGH INFO", False)],
)
def test_a_claim_gets_a_label(verdict, label, cited):
    script = Script(("Mary Shelley was born in London.", "Finish", verdict))
    result = play(script, "Mary Shelley was born in London.", task="claim").result
    assert (result.answer, bool(result.citations)) == (label, cited)


def test_thanks_starts_no_search():
    run = play(Script(), "Thanks!")
    assert (run.steps, run.result.outcome) == ((), "answered")


def test_a_follow_up_takes_a_name_from_the_conversation():
    script = Script(("", "Rephrase", "Where was Mary Shelley born?"), ("", "Finish", "London"))
    run = play(script, "and where was she born?", earlier=(Turn(WHO, "Mary Shelley"),))
    assert script.offers[0].actions[0].argument == Choice(
        ("Where was Mary Shelley born?", "Where was Frankenstein born?")
    )
    assert (run.as_turn().question, run.as_turn().answer) == ("Where was Mary Shelley born?", "London")


def test_an_ambiguous_name_is_asked_about_only_where_somebody_can_answer():
    reply = ("", "Finish", "Mercury is a liquid metal.")
    asked = play(Script(reply), "Tell me about Mercury", reply="the element")
    assert actions_of(asked) == ["Ask", "Search", "Finish"] and asked.steps[1].argument == "Mercury (element)"
    script = Script(reply)
    assert actions_of(play(script, "Tell me about Mercury")) == ["Search", "Finish"]
    assert "Ask" not in [action.name for offer in script.offers for action in offer.actions]
    replayed = play(Script(reply), "Tell me about Mercury", reply="never asked", edit=Edit(asked, 2))
    assert replayed.steps[:2] == asked.steps[:2]


def test_a_question_that_settles_the_meaning_is_not_asked_about():
    assert (
        actions_of(
            play(Script(("", "Finish", "88")), "How many days does a year on Mercury last?", reply="?")
        )[0]
        == "Search"
    )


def test_a_recommendation_starts_with_the_users_taste():
    moves = ("", "Ask", "What do you like?"), ("", "Finish", "Frankenstein is a novel by Mary Shelley.")
    run = play(Script(*moves), "Recommend me a book", reply="a novel by Shelley")
    assert actions_of(run) == ["Ask", "Search", "Finish"] and "Shelley" in run.steps[1].argument


def test_an_english_only_model_warns_of_another_language():
    run = play(
        Script(("", "NotFound")),
        "Wer schrieb Frankenstein?",
        traits=Traits(strategy="assisted", english_only=True),
    )
    assert "English only" in run.result.notes[0]


def test_the_form_of_an_answer_follows_the_question():
    read = ["Emma"], ["Emma, by Jane Austen, came out in 1815 in 2000 copies of Emma."]
    assert answer_form("Is Emma a novel?", *read) == Choice(("yes", "no"))
    assert "1815" in answer_form("In what year did Emma come out?", *read).options
    assert answer_form("Which is longer, Emma or Persuasion?", *read).texts == (
        "Which is longer, Emma or Persuasion?",
    )
    spans = answer_form("Who wrote Emma?", *read)
    assert "Jane Austen" in spans.texts[0] and not spans.options and "Emma" not in " ".join(spans.texts)


@pytest.mark.parametrize(
    ("word", "read", "choice"),
    [
        ("older", "1840 1834", "Degas"),
        ("younger", "1840 1834", "Monet"),
        ("older", "1840", None),
        ("taller", "1840 1834", None),
    ],
)
def test_dates_in_a_thought_settle_a_comparison(word, read, choice):
    thought = "Monet was born on 14 November 1840. Degas was born in 1834."
    assert chronological_choice(f"Who is {word}, Monet or Degas?", thought, read) == choice


def test_pronunciations_are_not_shown_and_a_huge_sentence_is_cut_into_quotable_pieces():
    assert (
        Sentence("", "", 0, "Kyoto (Japanese: 京都; founded 794) is a city.").shown
        == "Kyoto (founded 794) is a city."
    )
    article = Article("Long", (Section("word, " * 500 + "北" * 900),))
    assert all(len(piece.text) <= 420 and piece.text in article.text for piece in sentences_of(article))


def test_this_document_is_the_one_that_was_chosen():
    shelf, reply = Shelf(), ("", "Finish", "Frankenstein is a novel by Mary Shelley.")
    shelf.search_within = lambda query, titles, limit: Shelf({t: ARTICLES[t] for t in titles}).search(query)
    run = play(Script(reply), "Summarise this document", shelf=shelf, documents=("Frankenstein",))
    assert [citation.title for citation in run.result.citations] == ["Frankenstein"]


def test_this_article_is_the_only_one_or_must_be_named():
    reply = ("", "Finish", "Frankenstein is a novel by Mary Shelley.")
    alone = Shelf({"Frankenstein": ARTICLES["Frankenstein"]})
    assert play(Script(reply), "Summarise this article", shelf=alone).result.citations
    among_many = play(Script(), "Summarise this article").result
    assert among_many.outcome == "not_found" and "Name the one" in among_many.explanation


@pytest.mark.parametrize(("kind", "outcome"), [("documents", "answered"), ("zim", "not_found")])
def test_a_faint_match_counts_in_a_users_documents(kind, outcome):
    shelf = Shelf({"Notes": "The boat departs at nine. Bicycles travel free."})
    shelf.libraries = (SimpleNamespace(name="shelf", kind=kind, date="", licence=""),)
    shelf.relevance = lambda query, texts: [-6.0 if text.startswith("The boat") else -10.0 for text in texts]
    nine = ("", "Finish", "nine")
    script = Script(nine) if outcome == "answered" else Script(Barred(nine), ("", "NotFound"))
    run = play(script, "When does the boat depart?", shelf=shelf)
    assert run.result.outcome == outcome


def test_silence_in_the_sources_is_not_a_no():
    script = Script(("The observations do not mention a film.", "Finish", "no"))
    assert play(script, "Is Frankenstein a novel with a film?").result.outcome == "not_found"


def test_an_unlikely_answer_stands_where_one_sentence_states_it():
    script = Script(("It is by Mary Shelley.", "Finish", "Mary Shelley", 0.05), draft_confidence=0.05)
    assert play(script, WHO, traits=GATED).result.answer == "Mary Shelley"


@pytest.mark.parametrize(
    ("message", "written", "taken"),
    [
        ("and Dracula?", "Who is the author of Dracula?", "Who is the author of Dracula?"),
        ("and the sequel?", WHO, "and the sequel?"),
    ],
)
def test_a_follow_up_never_turns_into_the_last_question(message, written, taken):
    script = Script(("", "Rephrase", written), ("", "NotFound"))
    assert play(script, message, earlier=(Turn(WHO, "Mary Shelley"),)).as_turn().question == taken
