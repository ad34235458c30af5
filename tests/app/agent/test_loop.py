import pytest

from app.agent.runs import Edit
from app.errors import FootnoteError
from tests.app.scripted import Barred, Script, actions_of, play

QUESTION = "In which city was the author of Frankenstein born?"
SEARCH = ("I need her birthplace.", "Search", "Mary Shelley")
FINISH = ("Frankenstein is a novel by Mary Shelley. Mary Shelley was born in London.", "Finish", "London")
NOT_FOUND = ("", "NotFound")


def test_a_two_hop_question_ends_with_checked_quotes():
    run = play(Script(SEARCH, FINISH), QUESTION)
    assert actions_of(run) == ["Search", "Search", "Finish"]
    assert (run.result.outcome, run.result.answer, run.result.unsupported) == ("answered", "London", ())
    assert (
        run.result.explanation
        == "Frankenstein is a novel by Mary Shelley. [1] Mary Shelley was born in London. [2]"
    )
    second = run.result.citations[1]
    assert (second.title, second.quote, second.page, second.licence) == (
        "Mary Shelley",
        "She was born in London.",
        3,
        "CC0",
    )


def test_a_model_that_repeats_a_search_is_moved_on():
    run = play(Script(SEARCH, Barred(SEARCH), Barred(("", "Search", "MARY SHELLEY")), FINISH), QUESTION)
    assert actions_of(run) == ["Search", "Search", "Finish"]


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_the_last_step_can_only_end_the_run(limit):
    searches = [SEARCH] * (limit > 2) + [Barred(("", "Search", "London"))]
    run = play(Script(*searches, NOT_FOUND), QUESTION, max_steps=limit)
    assert len(run.steps) == limit and run.steps[-1].action == "NotFound"
    assert run.result.outcome == "not_found"
    assert all(step.argument in run.result.explanation for step in run.steps)


def test_an_edited_thought_keeps_earlier_steps_and_lets_the_model_act():
    old = play(Script(SEARCH, NOT_FOUND), QUESTION)
    new = play(Script(FINISH), QUESTION, edit=Edit(old, 2, thought="She was born\nin London."))
    assert new.steps[:2] == old.steps[:2] and old.result.outcome == "not_found"
    assert (new.steps[2].thought, new.steps[2].author, new.result.answer) == (
        "She was born in London.",
        "user",
        "London",
    )


def test_an_edited_action_is_carried_out_as_typed():
    old = play(Script(NOT_FOUND), QUESTION)
    new = play(Script(FINISH), QUESTION, edit=Edit(old, 1, action="search", argument="Mary Shelley"))
    assert actions_of(new) == ["Search", "Search", "Finish"] and new.steps[1].author == "user"
    assert new.result.answer == "London"


@pytest.mark.parametrize(("action", "argument"), [("Fly", "away"), ("Search", " ")])
def test_an_impossible_edit_is_refused(action, argument):
    old = play(Script(NOT_FOUND), QUESTION)
    with pytest.raises(FootnoteError, match="not possible"):
        play(Script(), QUESTION, edit=Edit(old, 1, action=action, argument=argument))


@pytest.mark.parametrize("method", ["act", "retrieve"])
def test_methods_without_thoughts_search_first(method):
    run = play(Script(("x", "Finish", "Mary Shelley")), "Who wrote Frankenstein?", method=method)
    assert actions_of(run) == ["Search", "Finish"] and not any(step.thought for step in run.steps)
    assert "Mary Shelley" in run.result.citations[0].quote


def test_retrieve_never_searches_twice():
    run = play(Script(Barred(SEARCH), NOT_FOUND), QUESTION, method="retrieve")
    assert actions_of(run) == ["Search", "NotFound"]


@pytest.mark.parametrize("method", ["standard", "cot", "cot-sc"])
def test_an_answer_from_memory_is_marked(method):
    script = Script(FINISH)
    result = play(script, QUESTION, method=method).result
    assert result.from_memory and not result.citations and "no source" in result.notes[0]
    assert script.offers[0].samples == (21 if method == "cot-sc" else 1)


@pytest.mark.parametrize(
    ("votes", "actions"), [(11, ["Finish"]), (10, ["Finish", "Search", "Search", "Finish"])]
)
def test_votes_give_way_to_react_below_a_half(votes, actions):
    run = play(Script(("", "Finish", "Paris", votes / 21), SEARCH, FINISH), QUESTION, method="cot-sc-react")
    assert actions_of(run) == actions and run.result.from_memory == (votes == 11)


def test_react_gives_way_to_votes_when_it_finds_nothing():
    run = play(Script(NOT_FOUND, FINISH), QUESTION, method="react-cot-sc")
    assert actions_of(run) == ["Search", "NotFound", "Finish"] and run.result.from_memory


def test_reflexion_writes_a_lesson_and_tries_another_search():
    script = Script(
        NOT_FOUND, ("", "Reflect", "Search for the author."), Barred(("", "Search", QUESTION)), SEARCH, FINISH
    )
    run = play(script, QUESTION, method="reflexion")
    assert actions_of(run) == ["Search", "NotFound", "Reflect", "Search", "Finish"]
    assert run.steps[3].argument == "Mary Shelley"


def test_trying_again_starts_from_the_lesson():
    old = play(Script(("", "Finish", "1818")), QUESTION)
    run = play(
        Script(("", "Reflect", "A city."), SEARCH, FINISH), QUESTION, method="reflexion", rejected=old.steps
    )
    assert actions_of(run) == ["Reflect", "Search", "Finish"]


def test_a_step_of_a_composed_method_can_be_edited():
    old = play(Script(("", "Finish", "Paris", 0.2), NOT_FOUND), QUESTION, method="cot-sc-react")
    edit = Edit(old, 2, action="Search", argument="Mary Shelley")
    new = play(Script(FINISH), QUESTION, method="cot-sc-react", edit=edit)
    assert new.steps[:2] == old.steps[:2] and new.steps[2].argument == "Mary Shelley"
    assert new.result.answer == "London"
