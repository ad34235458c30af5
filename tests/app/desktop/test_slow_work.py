"""Runs that take long: the queue, the bar above other pages, and the clock."""

import re
from dataclasses import replace

from app.agent.runs import Outline, Request, Run, Usage
from app.desktop.conversation import timing
from app.history import History
from tests.app.desktop.scripted_window import HOLD

FIRST, SECOND, THIRD = "Who wrote Frankenstein?", "Where was Marie Curie born?", "Why is the sky blue?"


def test_a_run_is_seen_from_other_pages_and_later_questions_wait_their_turn(scripted, footnote_home):
    user = scripted
    (footnote_home / HOLD).write_text("Frankenstein")
    user.ask(FIRST)
    user.see("DRAFT, NOT CHECKED YET")
    first = user.exchange
    assert not user.named("Work under way")

    user.click("New conversation")
    user.ask(SECOND)
    second = user.exchange
    user.see("Waiting for its turn")
    assert user.named("Work under way") and "1 more waiting" in user.text()
    user.ask(THIRD)
    user.until(lambda: len(user.named("Take it out of the queue")) == 2)
    user.click("Take it out of the queue")
    assert "Stopped" in user.text() and second.live.is_queued and second.live.timing.seconds == 0

    user.click("Settings page")
    user.until(lambda: first.live.timing.seconds > 1)
    user.see(FIRST)
    user.click("Show the run")
    assert user.exchange is first and not user.named("Work under way")
    assert re.search(r"… \d:\d\d", user.text()) and "… 0:00" not in user.text()

    user.click("Settings page")
    (footnote_home / HOLD).unlink()
    user.until(lambda: not second.live)
    assert first.run.result.citations and second.run.result.citations
    user.see("Ready")
    user.click("Show the run")
    user.until(lambda: user.window.conversation)
    assert user.window.conversation.runs[0].request.text == SECOND
    user.click("Dismiss the run")
    assert not user.named("Work under way")


def test_a_follow_up_that_waited_gets_the_answer_that_came_meanwhile(scripted, footnote_home):
    user = scripted
    (footnote_home / HOLD).write_text("Frankenstein")
    user.ask(FIRST)
    first = user.exchange
    user.find("Stop")
    user.find("Question or claim").setPlainText("and when?")
    user.click("Send")
    call = user.exchange.live.call
    assert first.live and not first.live.is_stopping and not call.arguments[0].earlier
    (footnote_home / HOLD).unlink()
    user.until(lambda: not first.live)
    [turn] = call.arguments[0].earlier
    assert turn.reply == first.run.result.explanation != ""


def test_leaving_a_private_conversation_drops_its_queue_and_closing_keeps_any_other(scripted, footnote_home):
    user = scripted
    (footnote_home / HOLD).write_text("Inquiry")
    user.click("New private conversation")
    user.ask(FIRST)
    user.ask(SECOND)
    private = user.window.conversation
    user.click("New conversation")
    user.until(lambda: not private.running)
    assert not user.named("Work under way") and not any(run.steps for run in private.runs)
    user.ask(FIRST)
    user.ask(THIRD)
    user.window.close()
    with History() as history:
        [saved] = history.conversations()
        assert [run.request.text for run in history.runs(saved.id)] == [FIRST, THIRD]


def test_the_clock_stands_while_the_run_waits_and_counts_the_time_left_down(monkeypatch):
    now = [0]
    monkeypatch.setattr(timing.time, "monotonic", lambda: now[0])
    clock, run = timing.Timing(), Run(Request("Why?"))
    clock.usual_seconds = 45
    clock.set_going(True)
    clock.forecast(run)
    now[0] = 130  # loading the model
    assert str(clock) == "2:10"
    clock.forecast(replace(run, usage=Usage(10)))
    clock.set_going(False)
    now[0] = 1000
    assert str(clock) == "2:10 · about 40 s left"
    clock.set_going(True)
    now[0] = 1036
    assert str(clock) == "2:46 · longer than expected"
    report = replace(run, outline=Outline(("Summarise: A",), share=0.5, seconds_left=600))
    clock.forecast(report)
    now[0] += 240
    clock.forecast(report)
    assert str(clock) == "6:46 · about 6 min left"
