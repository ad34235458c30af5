import pytest

from app.agent.runs import Edit
from app.errors import FootnoteError
from tests.app.scripted import NO, Barred, Says, Script, Shelf, actions_of, play, yes_on

QUESTION = "In which city was the author of Frankenstein born?"
SEARCH = ("Known: The author is Mary Shelley. Missing: her birthplace.", "Search", "Mary Shelley")
IN_VAIN = ("Known: Nothing yet. Missing: all of it.", "Search", "zebra")
RECALLED = ("She was born in London.", "Finish", "London")
ARTICLES = {
    "Frankenstein": "Frankenstein is a novel by the author Mary Shelley. It was published in 1818.",
    "Mary Shelley": "Mary Shelley was a writer. She grew up in London.",
}


def script(*moves, **answers):
    """The model finds the documents enough once it has been shown London."""
    return Script(
        *moves, model=Says("Mary Shelley grew up in London.", **{"enough": yes_on("London"), **answers})
    )


def ask(policy, **request):
    return play(policy, QUESTION, shelf=Shelf(ARTICLES), **request)


def test_a_two_hop_question_ends_with_its_quote():
    run = ask(script(SEARCH))
    assert actions_of(run) == ["Search", "Search", "Reply"]
    assert (run.result.answer, run.result.explanation) == ("London", "Mary Shelley grew up in London. [1]")
    [quote] = run.result.citations
    assert (quote.title, quote.quote, quote.page, quote.licence) == (
        "Mary Shelley",
        "She grew up in London.",
        3,
        "CC0",
    )


def test_a_model_that_repeats_a_search_is_moved_on():
    repeated = Barred((SEARCH[0], "Search", QUESTION.upper()))
    assert actions_of(ask(script(repeated, SEARCH))) == ["Search", "Search", "Reply"]


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_the_last_step_can_only_end_the_run(limit):
    run = ask(script(IN_VAIN), max_steps=limit)
    assert len(run.steps) == limit and run.steps[-1].action == "NotFound"
    assert run.result.outcome == "not_found"
    assert all(step.argument in run.result.explanation for step in run.steps)


def test_an_edited_thought_keeps_earlier_steps_and_lets_the_model_act():
    old = ask(script(IN_VAIN))
    new = ask(script(SEARCH), edit=Edit(old, 1, thought="Look for\nthe author."))
    assert new.steps[:1] == old.steps[:1] and old.result.outcome == "not_found"
    assert (new.steps[1].thought, new.steps[1].author, new.result.answer) == (
        "Look for the author.",
        "user",
        "London",
    )


def test_an_edited_action_is_carried_out_as_typed():
    new = ask(script(), edit=Edit(ask(script(IN_VAIN)), 1, action="search", argument="Mary Shelley"))
    assert actions_of(new) == ["Search", "Search", "Reply"] and new.steps[1].author == "user"
    assert new.result.answer == "London"


@pytest.mark.parametrize(("action", "argument"), [("Fly", "away"), ("Search", " ")])
def test_an_impossible_edit_is_refused(action, argument):
    old = ask(script(IN_VAIN))
    with pytest.raises(FootnoteError, match="not possible"):
        ask(script(), edit=Edit(old, 1, action=action, argument=argument))


def test_act_has_no_thoughts():
    run = ask(script(SEARCH), method="act")
    assert actions_of(run) == ["Search", "Search", "Reply"] and not any(step.thought for step in run.steps)


def test_retrieve_never_searches_twice():
    assert actions_of(ask(script(), method="retrieve")) == ["Search", "NotFound"]


@pytest.mark.parametrize("method", ["standard", "cot", "cot-sc"])
def test_an_answer_from_memory_is_marked(method):
    result = ask(policy := script(RECALLED), method=method).result
    assert result.from_memory and not result.citations and "no source" in result.notes[0]
    assert policy.offers[0].samples == (21 if method == "cot-sc" else 1)


@pytest.mark.parametrize(
    ("votes", "actions"), [(11, ["Finish"]), (10, ["Finish", "Search", "Search", "Reply"])]
)
def test_votes_give_way_to_react_below_a_half(votes, actions):
    run = ask(script(("", "Finish", "Paris", votes / 21), SEARCH), method="cot-sc-react")
    assert actions_of(run) == actions and run.result.from_memory == (votes == 11)


def test_react_gives_way_to_votes_when_it_finds_nothing():
    run = ask(script(IN_VAIN, RECALLED, enough=NO), method="react-cot-sc")
    assert actions_of(run) == ["Search", "Search", "NotFound", "Finish"] and run.result.from_memory


def test_reflexion_writes_a_lesson_and_tries_another_search():
    run = ask(
        script(IN_VAIN, ("", "Reflect", "Search for the author."), Barred(IN_VAIN), SEARCH),
        method="reflexion",
    )
    assert actions_of(run) == ["Search", "Search", "NotFound", "Reflect", "Search", "Reply"]
    assert run.steps[4].argument == "Mary Shelley"


def test_trying_again_starts_from_the_lesson():
    old = ask(script(IN_VAIN))
    run = ask(script(("", "Reflect", "A city."), SEARCH), method="reflexion", rejected=old.steps)
    assert actions_of(run) == ["Reflect", "Search", "Reply"]


def test_a_step_of_a_composed_method_can_be_edited():
    old = ask(script(("", "Finish", "Paris", 0.2), IN_VAIN), method="cot-sc-react")
    new = ask(script(), method="cot-sc-react", edit=Edit(old, 2, action="Search", argument="Mary Shelley"))
    assert new.steps[:2] == old.steps[:2] and new.steps[2].argument == "Mary Shelley"
    assert new.result.answer == "London"
