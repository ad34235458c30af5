"""Runs through the real widgets, the real model process and a tiny model."""

import psutil
import pytest
from PySide6.QtWidgets import QLabel

from app.history import History
from tests.app.tiny_shop import write_shop

QUESTION = "Who wrote Frankenstein?"
REPLY = "Mary Shelley wrote Frankenstein."


def saved_runs():
    with History() as history:
        return [run for one in history.conversations() for run in history.runs(one.id)]


def reach_second_step(user, text=QUESTION):
    """Step by step, so that a test and not the tiny model decides how the run goes on."""
    user.click("Step by step")
    user.ask(text)
    user.find("Take this action")
    user.see("Search[")
    assert not user.exchange.run.steps
    user.click("Take this action")
    user.until(lambda: user.exchange.run.steps and user.named("Take this action"))


def test_a_conversation_with_an_edit_a_source_and_a_follow_up(asker):
    user = asker
    reach_second_step(user)
    assert user.named("Action 1") and user.named("Observation 1")
    user.edit_action(2, "Reply", REPLY)
    user.until(lambda: len(user.exchange.branches) == 2)
    run = user.finish()
    assert run.result.explanation.startswith(REPLY) and run.steps[1].author == "user"
    assert "Edited" in [one.text() for one in user.find("Action 2").findChildren(QLabel)]
    assert "Branch 2 of 2" in user.text() and f"{run.usage.seconds:.1f} s" in user.text()

    citation = run.result.citations[0]
    user.click(f"Source 1: {citation.title}")
    assert user.marked_text() == citation.quote
    assert "Library: sample" in user.text()
    assert user.window.width() == 1024

    user.click("Mark as good")
    user.click("Previous branch")
    assert "Stopped" in user.text() and len(user.exchange.run.steps) == 1
    user.click("Next branch")
    assert user.find("Mark as good").isChecked()

    user.click("Step by step")
    user.ask("and where was she born?")
    follow_up = user.finish()
    assert [turn.reply for turn in follow_up.request.earlier] == [run.result.explanation]
    assert follow_up.steps[0].action in ("Rephrase", "Extend", "Rework", "Chat")

    assert user.history() == [QUESTION]
    assert len(saved_runs()) == 3
    with History() as history:
        assert history.is_good(run.id)


@pytest.mark.slow
def test_an_impossible_edit_a_new_thought_not_found_and_trying_again(asker):
    user = asker
    user.ask(QUESTION)
    first = user.finish()

    user.click("Reasoning")
    user.edit_action(1, "Finish", "Nobody")
    user.see("Finish is not possible at that step")
    assert user.exchange.branches == [first] and user.find("Argument").text() == "Nobody"
    user.press("Esc")
    assert not user.named("Argument")

    user.click("Edit thought 2")
    user.enter("Thought", "It says that Mary Shelley wrote it.")
    steered = user.finish()
    assert steered.steps[0] == first.steps[0] and steered.parent == first.id
    assert steered.steps[1].thought == "It says that Mary Shelley wrote it."
    assert steered.usage.prompt_tokens < first.usage.prompt_tokens

    user.edit_action(2, "NotFound", "")
    assert user.finish().result.outcome == "not_found"
    assert "Searched for" in user.text() and user.named("Add a library")
    user.click("Search yourself")
    user.find("Read Frankenstein")

    user.click("Try again")
    user.until(lambda: user.exchange.run.steps)
    assert (user.exchange.run.request.method, user.exchange.run.steps[0].action) == ("reflexion", "Reflect")


@pytest.mark.slow
def test_a_private_claim_a_method_and_a_question_from_the_agent(asker, footnote_home):
    user = asker
    user.click("New private conversation")
    user.click("Check a claim")
    reach_second_step(user, "Zyzzyva aside, Marie Curie was born in Paris.")
    user.edit_action(2, "Finish", "unknown")
    user.until(lambda: len(user.exchange.branches) == 2)
    assert user.finish().result.answer == "NOT ENOUGH INFO"
    assert not user.named("Mark as good")

    user.click("Step by step")
    user.click("Ask")
    user.window.services.prefer(advanced=True)
    user.choose("Method", "standard")
    user.ask("What is the capital of France?")
    assert user.finish().result.from_memory and "From memory, no source" in user.text()

    user.choose("Method", "react")
    user.click("New private conversation")
    reach_second_step(user, "How heavy is Mercury?")
    user.edit_action(2, "Ask", "Which Mercury do you mean?")
    user.see("Which Mercury do you mean")
    user.enter("Your reply", "the planet")
    user.until(lambda: user.exchange.run.steps[1:])
    asked = user.exchange.run.steps[1]
    assert (asked.action, asked.observation) == ("Ask", "the planet")

    user.window.close()
    assert not saved_runs()
    assert not any(b"Zyzzyva" in path.read_bytes() for path in footnote_home.rglob("*") if path.is_file())


@pytest.mark.slow
def test_stop_a_killed_model_and_closing_in_mid_answer_lose_nothing(asker):
    user = asker
    user.ask("Why is the sky blue?")
    user.press("Esc")
    assert user.finish().result.outcome == "stopped"

    user.click("New conversation")
    reach_second_step(user)
    psutil.Process(user.window.services.agent.pid).kill()
    user.see("The model's process ended unexpectedly")
    assert len(user.exchange.run.steps) == 1 and user.named("Observation 1")

    user.click("Continue")
    user.find("Take this action")
    assert len(user.exchange.branches) == 1
    children = [user.window.services.agent.pid, user.window.services.records.pid]
    user.window.close()
    assert not any(map(psutil.pid_exists, children))
    assert [(run.request.text, len(run.steps)) for run in saved_runs()] == [
        (QUESTION, 1),
        ("Why is the sky blue?", 0),
    ]


@pytest.mark.slow
def test_the_model_is_made_ready_while_the_user_types(asker):
    user, agent = asker, asker.window.services.agent
    assert agent.pid is None
    user.find("Question or claim").setPlainText("Wh")
    assert agent.is_busy
    user.until(lambda: not agent.is_busy)
    user.find("Question or claim").setPlainText("Who")
    assert not agent.is_busy and not saved_runs()

    user.ask(QUESTION)
    statuses = []
    user.exchange.changed.connect(lambda: statuses.append(user.exchange.live and user.exchange.live.status))
    assert user.finish().steps
    assert not any(status and status.startswith(("Loading", "Reading the instr")) for status in statuses)


@pytest.mark.slow
def test_an_episode_is_played_and_steered(asker, tmp_path):
    user = asker
    user.window.services.prefer(advanced=True)
    user.click("Play page")
    user.click("WebShop")
    user.enter("Path of the data", str(tmp_path / "nowhere"))
    user.see("does not exist")

    user.click("Step by step")
    user.enter("Path of the data", str(write_shop(tmp_path)))
    user.find("Take this action")
    user.click("Edit")
    user.find("Action").setCurrentIndex(0)
    user.enter("Thought", "I look for it.")
    user.until(lambda: len(user.exchange.branches) == 2 and user.named("Take this action"))
    user.click("Take this action")
    user.until(lambda: len(user.exchange.run.steps) == 2)
    user.click("Stop")
    step = user.finish().steps[1]
    assert (step.thought, step.action, step.author) == ("I look for it.", "Search", "user")

    user.click("Ask page")
    user.open_saved(user.history()[0])
    assert user.window.page_name == "play" and "I look for it." in user.text()
