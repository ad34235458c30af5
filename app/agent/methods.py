"""The methods of the ReAct paper, Reflexion and Tree of Thoughts. Each composes the steps of one loop."""

from collections.abc import Callable, Generator
from dataclasses import replace

from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.reflection import Reflection
from app.agent.runs import Result
from app.agent.task import Attempt, Task
from app.agent.tree import search_tree

MakeTask = Callable[[Attempt], Task]
Solving = Generator[Event, None, Result]

# Name to description, for menus and help.
METHODS = {
    "react": "Think, search and read, step by step",
    "act": "Search and read, without thoughts",
    "retrieve": "One search, one answer",
    "reflexion": "ReAct; after a failure, write a lesson and try again",
    "tot": "Try several next steps, and go on from the most promising",
    "standard": "Answer from memory",
    "cot": "Reason from memory",
    "cot-sc": "Reason from memory many times, and take the commonest answer",
    "react-cot-sc": "ReAct; if it finds nothing, cot-sc",
    "cot-sc-react": "cot-sc; if fewer than half agree, ReAct",
    "react-im": "ReAct with thoughts that only name the current subgoal",
}
DEFAULT_TRIALS = 2


def solve(agent: Agent, make_task: MakeTask) -> Solving:
    method = agent.run.request.method
    if method in _COMPOSED:
        return _COMPOSED[method](agent, make_task)
    return _once(agent, make_task(Attempt(method)))


def _once(agent: Agent, task: Task) -> Solving:
    return agent.solve(task, agent.run.request.max_steps)


def _react_then_votes(agent: Agent, make_task: MakeTask) -> Solving:
    result = yield from _once(agent, make_task(Attempt("react")))
    return result if result.succeeded else (yield from _once(agent, make_task(Attempt("cot-sc"))))


def _votes_then_react(agent: Agent, make_task: MakeTask) -> Solving:
    result = yield from _once(agent, make_task(Attempt("cot-sc")))
    share = agent.run.steps[-1].confidence
    return result if share is None or share >= 0.5 else (yield from _once(agent, make_task(Attempt("react"))))


def _reflexion(agent: Agent, make_task: MakeTask) -> Solving:
    request = agent.run.request
    attempt, failed = Attempt(), request.rejected
    trials_left = int(request.options.get("trials", DEFAULT_TRIALS)) - bool(failed)
    task = make_task(attempt)
    while True:
        if failed:
            lesson = yield from agent.solve(Reflection(task, failed))
            attempt = replace(
                attempt, lessons=(*attempt.lessons, lesson.answer or ""), earlier=attempt.earlier + failed
            )
            task = make_task(attempt)
        before = len(agent.run.steps)
        result = yield from _once(agent, task)
        trials_left -= 1
        if result.succeeded or trials_left <= 0:
            return result
        failed = agent.run.steps[before:]


def _tree(agent: Agent, make_task: MakeTask) -> Solving:
    """A way that a person chose goes on as ReAct."""
    if agent.is_edited:
        return _once(agent, make_task(Attempt()))
    return search_tree(agent, lambda: make_task(Attempt(is_tentative=True)))


_COMPOSED = {
    "react-cot-sc": _react_then_votes,
    "cot-sc-react": _votes_then_react,
    "reflexion": _reflexion,
    "tot": _tree,
}
