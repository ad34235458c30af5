import pytest

from app.agent.tree import take_up
from app.errors import FootnoteError
from tests.app.scripted import Says, actions_of

QUESTION = "How long does Pellow take to report results?"
RIGHT = "Pellow reports results within 48 hours."
LOOK = ("", "Search", "What does the C23 autoclave weigh?")
IN_VAIN = ("", "Search", "zebra xylophone")


@pytest.fixture
def run(ask):
    return ask(QUESTION, Says(RIGHT, short="48 hours"), LOOK, IN_VAIN, method="tot")


def test_the_best_way_is_the_run_and_the_others_are_its_branches(run):
    assert actions_of(run) == ["Search", "Reply"] and run.result.answer == "48 hours"
    assert [(one.at, one.steps[0].argument, one.is_dead_end) for one in run.branches] == [
        (1, LOOK[2], False),
        (1, IN_VAIN[2], True),
    ]


def test_a_branch_is_taken_up_where_it_ended(run, ask):
    again = ask(QUESTION, Says(RIGHT, short="48 hours"), method="tot", edit=take_up(run, 0))
    assert [step.argument for step in again.steps] == [QUESTION, LOOK[2], RIGHT]
    with pytest.raises(FootnoteError, match="from 1 to 2"):
        take_up(run, 2)
