import pytest

from app.agent.tree import take_up
from app.errors import FootnoteError
from tests.app.scripted import actions_of

QUESTION = "How long does Pellow take to report results?"
RIGHT = ("Pellow reports results within 48 hours [«48 hours»].", "Finish", "48 hours")
LOOK = ("I need to find the weight.", "Search", "What does the C23 autoclave weigh?")
IN_VAIN = ("I need to find it.", "Search", "zebra xylophone")


@pytest.fixture
def run(ask):
    return ask(QUESTION, RIGHT, LOOK, IN_VAIN, method="tot")


def test_the_best_way_is_the_run_and_the_others_are_its_branches(run):
    assert actions_of(run) == ["Search", "Finish"] and run.result.answer == "48 hours"
    assert [(one.at, one.steps[0].argument, one.is_dead_end) for one in run.branches] == [
        (1, LOOK[2], False),
        (1, IN_VAIN[2], True),
    ]


def test_a_branch_is_taken_up_where_it_ended(run, ask):
    again = ask(QUESTION, RIGHT, method="tot", edit=take_up(run, 0))
    assert [step.argument for step in again.steps] == [QUESTION, LOOK[2], "48 hours"]
    with pytest.raises(FootnoteError, match="from 1 to 2"):
        take_up(run, 2)
