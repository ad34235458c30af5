import json
import sys
from dataclasses import replace

import pytest

from app.agent import methods
from app.agent.events import finish
from app.agent.loop import Agent
from app.agent.runs import Edit, Run
from app.agent.task import Attempt, Offer, Situation
from app.errors import FootnoteError
from app.games.alfworld.chores import find_sentence, parse_chore
from app.games.alfworld.files import find_games, sample_games
from app.games.alfworld.task import Household
from app.games.episodes import game_request
from app.tuning.alfworld_expert import Expert
from grammars.actions import Choice
from grammars.syntax import Move
from tests.app.tiny_house import TASKS, needs_engine, write_game

pytestmark = needs_engine

TO_THE_MUG = ("go to cabinet 2", "open cabinet 2", "take mug 1 from cabinet 2")


@pytest.fixture
def game(tmp_path):
    return write_game(tmp_path, "heat")


def play_expert(game, style="react"):
    task = Household(game, Attempt(style))
    agent = Agent(Expert(), Run(replace(game_request(game), method=style)))
    result = finish(agent.solve(task))
    return task, replace(agent.run, result=result)


def started(game, *commands, style="react"):
    task = Household(game, Attempt(style))
    task.perform(Move("", "Start"))
    for command in commands:
        do(task, command)
    return task


def do(task, command):
    return task.perform(Move("", "Do", command)).text


def offered(task):
    drafts = []

    def draft(actions):
        drafts.append(actions)
        return Move("", "Do", "go to desk 1", 1.0)

    offer = task.offer(Situation(False, draft))
    return (offer.actions if isinstance(offer, Offer) else drafts[0])[0].argument.options


@pytest.mark.parametrize("task_type", TASKS)
def test_the_expert_searches_and_wins(tmp_path, task_type):
    _, run = play_expert(write_game(tmp_path, task_type))
    commands = [step.argument for step in run.steps]
    assert run.result.score == 1
    assert commands.index("open cabinet 1") < commands.index("open cabinet 2")  # it tried the empty one
    assert parse_chore(find_sentence(run.steps[0].observation)) == parse_chore(TASKS[task_type][0])
    assert 3 <= sum(bool(step.thought) for step in run.steps) < len(run.steps) / 2


def test_act_has_no_thoughts(game):
    task, run = play_expert(game, "act")
    assert run.result.succeeded
    assert not any(step.thought for step in (*run.steps, *task.prompt.examples[0].steps))


def test_the_inner_monologue_is_denser_and_never_notes_progress(game):
    sparse, dense = (play_expert(game, style)[1].steps for style in ("react", "react-im"))
    thoughts = [step.thought for step in dense if step.thought]
    assert len(thoughts) > sum(bool(step.thought) for step in sparse)
    assert all(thought.startswith("I need to ") for thought in thoughts)


def test_a_place_on_the_same_spot_can_be_visited_but_not_seen_into_before(game):
    task = started(game, "go to countertop 1")
    assert "take apple 1 from countertop 1" in offered(task)
    assert "take fork 1 from sinkbasin 1" not in offered(task)
    assert do(task, "go to sinkbasin 1") == "On the sinkbasin 1, you see fork 1."
    assert "take fork 1 from sinkbasin 1" in offered(task)


def test_a_place_is_not_offered_again_until_something_changes(game):
    task = started(game, "go to countertop 1", *TO_THE_MUG[:2])
    assert "go to countertop 1" not in offered(task)
    assert task.actions(False)[0].accepts("go to countertop 1")  # a person may still ask for it
    do(task, TO_THE_MUG[2])
    assert "go to countertop 1" in offered(task)


def test_the_last_change_cannot_be_undone_at_once(game):
    task = started(game, *TO_THE_MUG)
    assert "put mug 1 in/on cabinet 2" not in offered(task)
    task = started(game, *TO_THE_MUG, "go to shelf 1", "put mug 1 in/on shelf 1")
    assert "take mug 1 from shelf 1" not in offered(task)


def test_the_search_starts_over_when_every_place_has_been_seen(game):
    task = started(game)
    for place in task.notes.places:
        do(task, f"go to {place}")
    assert "go to countertop 1" in offered(task)


@pytest.mark.parametrize(("means_it", "verb"), [(True, "take"), (False, "go")])
def test_a_take_stands_only_if_the_model_names_that_thing_freely_too(game, means_it, verb):
    task = started(game, "go to countertop 1")
    forced = max(offered(task))

    def draft(actions):
        if isinstance(form := actions[0].argument, Choice):
            return Move("", "Do", max(form.options), 1.0)
        return Move("", "Do", forced.partition(" from")[0] if means_it else "take piano 1", 1.0)

    assert task.offer(Situation(False, draft)).argument.startswith(verb)


def test_a_thing_that_the_thought_names_can_be_taken_whatever_a_draft_would_say(game):
    task = started(game, *TO_THE_MUG[:2])
    offer = task.offer(Situation(False, lambda actions: Move("", "Do", "take piano 1", 1.0)))
    assert "mug 1" in offer.thought_opening
    assert offer.actions[0].accepts(TO_THE_MUG[2])


def test_an_edited_run_goes_on_from_the_same_state(game):
    _, run = play_expert(game)
    agent = Agent(Expert(), Run(run.request), Edit(run, 3, action="Do", argument="go to cabinet 2"))
    assert finish(agent.solve(Household(game, Attempt()))).succeeded
    assert agent.run.steps[:3] == run.steps[:3]
    assert agent.run.steps[3].observation == "The cabinet 2 is closed."


def test_reflexion_starts_the_game_again_with_its_lesson(game):
    class Reflecting(Expert):
        def decide(self, task, steps, offer, thought=""):
            goals.append(task.goal)
            if not isinstance(task, Household):
                return Move("", "Reflect", "Try the cabinets first.")
            return (yield from super().decide(task, steps, offer))

    goals = []
    agent = Agent(Reflecting(), Run(replace(game_request(game), method="reflexion", max_steps=3)))
    result = finish(methods.solve(agent, lambda attempt: Household(game, attempt)))
    assert result.score == 0
    assert [step.action for step in agent.run.steps] == ["Start", "Do", "Do", "Reflect", "Start", "Do", "Do"]
    assert all("heat some mug" in goal for goal in goals)
    assert "Try the cabinets first." in goals[-1]


def test_newer_games_that_say_move_are_played_with_put(game):
    game.write_text(game.read_text().replace("put {o} in/on {r}", "move {o} to {r}"))
    assert play_expert(game)[1].steps[-1].argument == "put mug 1 in/on shelf 1"


@pytest.mark.parametrize("part", ["pddl_domain", "grammar", "pddl_problem"])
def test_a_game_that_the_engine_cannot_load_gets_one_line(game, part):
    content, arguments = json.loads(game.read_text()), list(sys.argv)
    game.write_text(json.dumps(content | {part: content[part][:200]}))
    with pytest.raises(FootnoteError, match="cannot load"):
        Household(game, Attempt())
    assert sys.argv == arguments


def test_a_real_game(real_data):
    games = find_games(real_data / "alfworld" / "games.tar.xz" / "json_2.1.1" / "valid_train")
    assert len(games) == 200
    assert play_expert(sample_games(games, 7)[4])[1].result.succeeded
