from collections import Counter
from dataclasses import replace

import pytest

from app.agent.runs import Request, Turn
from app.agent.task import Offer
from app.evaluation.scoring import Fact
from app.research.sentences import Sentence
from app.tuning.lessons import Lesson
from app.tuning.oracle import admits
from app.tuning.recording import Unteachable
from app.tuning.teaching import from_lesson, tuned_resources
from app.tuning.thoughts import ROOM, recount
from grammars.actions import Action, Span, Text
from grammars.syntax import Move
from tests.app.scripted import Shelf

ARTICLES = {
    "Tern Light": "Tern Light is a lighthouse designed by Ines Marlow.",
    "Ines Marlow": "Ines Marlow (born 1801) was an engineer from Galway.",
    "Otto Quill": "Otto Quill (born 1830) was a painter.",
}
FACTS = tuple(Fact(title, ARTICLES[title]) for title in ("Tern Light", "Ines Marlow"))
BRIDGE = Lesson("1", Request("Which town did the designer of Tern Light come from?"), ("Galway",), FACTS)


def teach(lesson):
    trajectory = from_lesson(lesson, tuned_resources(lambda: Shelf(ARTICLES)))
    own = [step for step in trajectory.dialogues[-1].steps if step.author != "task"]
    return trajectory.kind, [f"{step.action}[{step.argument}]" for step in own], own


def test_it_searches_again_for_a_fact_that_was_not_shown():
    kind, actions, steps = teach(BRIDGE)
    assert (kind, actions) == ("search again", ["Search[Ines Marlow]", "Finish[Galway]"])
    assert "Galway" not in steps[0].thought


def test_few_lessons_restate_the_evidence_before_the_answer():
    thoughts = Counter(teach(replace(BRIDGE, id=str(id)))[2][-1].thought for id in range(20))
    assert set(thoughts) == {"", f"{ARTICLES['Tern Light']} Ines Marlow was an engineer from Galway."}
    assert thoughts[""] > 14


def test_it_finishes_at_once_unless_the_first_search_is_made_to_miss():
    people = tuple(Fact(title, ARTICLES[title]) for title in ("Ines Marlow", "Otto Quill"))
    lesson = Lesson("1", Request("Who was born first, Ines Marlow or Otto Quill?"), ("Ines Marlow",), people)
    kind, actions, steps = teach(lesson)
    assert (kind, actions) == ("answer", ["Finish[Ines Marlow]"])
    assert steps[0].thought == "Ines Marlow: 1801. Otto Quill: 1830."
    assert teach(replace(lesson, missed="Otto Quill"))[1] == ["Search[Otto Quill]", "Finish[Ines Marlow]"]


def test_it_tries_before_it_says_not_found():
    assert teach(BRIDGE.withholding(["Ines Marlow"]))[:2] == (
        "not found",
        ["Search[Ines Marlow]", "NotFound[]"],
    )


@pytest.mark.parametrize(
    "change",
    [
        {"answers": ("the city of Galway",)},  # no span of what was read
        {
            "answers": ("painter",),
            "facts": (FACTS[0], Fact("Otto Quill", ARTICLES["Otto Quill"])),
        },  # nothing leads there
    ],
)
def test_it_never_uses_what_the_agent_could_not_know_or_write(change):
    with pytest.raises(Unteachable):
        teach(replace(BRIDGE, **change))


@pytest.mark.parametrize(
    ("label", "verdict"), [("SUPPORTS", "true"), ("REFUTES", "false"), ("NOT ENOUGH INFO", "unknown")]
)
def test_every_verdict_is_taught(label, verdict):
    facts = () if verdict == "unknown" else FACTS[:1]
    lesson = Lesson("1", Request("Tern Light is a lighthouse.", "claim"), (label,), facts)
    assert teach(lesson)[:2] == (label, [f"Finish[{verdict}]"])
    thoughts = {teach(replace(lesson, id=str(id)))[2][0].thought for id in range(20)}
    assert thoughts == {"", ARTICLES["Tern Light"]}


def test_open_requests_calculations_and_follow_ups():
    overview = Lesson("1", Request("Describe Tern Light."), facts=(Fact("Tern Light"),))
    assert teach(overview)[:2] == ("open", [f"Finish[{ARTICLES['Tern Light']}]"])
    assert teach(overview.withholding(["Tern Light"]))[:2] == ("open, not found", ["NotFound[]"])
    text, people = "How many years after Ines Marlow was Otto Quill born?", (FACTS[1], Fact("Otto Quill"))
    assert teach(Lesson("1", Request(text), ("29",), people, "1830 - 1801"))[1] == [
        "Calculate[1830 - 1801]",
        "Finish[29]",
    ]
    request = Request("Who designed it?", earlier=(Turn("Tell me about Tern Light.", ""),))
    assert teach(Lesson("1", request, ("Who designed Tern Light?",)))[1] == [
        "Rephrase[Who designed Tern Light?]"
    ]


def test_admission_is_the_grammars_own():
    offer = Offer(
        [Action("Finish", Span(("Born in Łódź, Poland.",))), Action("Search", Text(20, ("Poland",)))], 10
    )
    assert admits(offer, Move("So.", "Finish", "Łódź"))
    for move in [
        ("So.", "Finish", "Lodz"),
        ("So.", "Search", "poland"),
        ("", "Finish", "Łódź"),
        ("x" * 11, "Search", "a"),
    ]:
        assert not admits(offer, Move(*move))


def test_long_sentences_are_cut_to_fit_and_keep_what_matters():
    filler = ", ".join(
        f"a keeper of the {word} lamp" for word in ["red", "green", "blue", "white", "amber", "grey", "gold"]
    )
    sentences = [
        Sentence("Ines Marlow", "", 1, f"She was {filler}, and died in Galway, where she is buried."),
        Sentence("Tern Light", "", 0, f"Tern Light (Irish: Solas) is a lighthouse by Ines Marlow, {filler}."),
    ]
    thought = recount(sentences, ["Galway", "Ines Marlow"], "Where did she die?")
    assert len(thought) <= ROOM and thought.startswith("Ines Marlow")
    assert thought.endswith("died in Galway. Tern Light is a lighthouse by Ines Marlow.")
