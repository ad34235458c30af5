"""Tree of Thoughts (Yao et al. 2023): propose several next steps, value them, and go on from the best few."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from app.agent.answers import normalize_answer
from app.agent.events import Event, Observed, Status
from app.agent.loop import Agent
from app.agent.runs import Author, Branch, Edit, Result, Run, Step
from app.agent.task import Offer, Task
from app.errors import FootnoteError
from grammars.syntax import Move

DEFAULT_BREADTH, DEFAULT_PROPOSALS = 2, 3


@runtime_checkable
class _Sampling(Protocol):
    """A policy that can give several moves for one step."""

    def propose(
        self, task: Task, steps: Sequence[Step], offer: Offer
    ) -> Generator[Event, None, list[Move]]: ...


@dataclass(frozen=True, eq=False)
class _Node:
    steps: tuple[Step, ...]
    value: float
    task: Task  # as it stands after those steps
    result: Result | None = None


def search_tree(agent: Agent, make_task: Callable[[], Task]) -> Generator[Event, None, Result]:
    """The run gets the steps that led to the best result, and the other ways as its branches."""
    request, root = agent.run.request, _Node((), 1.0, make_task())
    limit = request.max_steps or root.task.max_steps
    breadth = int(request.options.get("breadth", DEFAULT_BREADTH))
    yield from agent.policy.prepare(root.task)
    tried, frontier = list[_Node](), [root]
    best = root
    for depth in range(1, limit + 1):
        level: list[_Node] = []
        for node in frontier:
            for move, author in (yield from _next_moves(agent, node, last=depth == limit)):
                level.append(child := _after(node, move, author, make_task))
                if len(frontier) > 1 or author != "task":
                    yield Status(f"Step {depth}: {move.action}[{move.argument}] is worth {child.value:.2f}.")
        tried += level
        level.sort(key=lambda node: -node.value)
        best = max(filter(_has_ended, tried), key=lambda node: node.value, default=level[0])
        floor = best.value if best.result else 0
        if not (frontier := [node for node in level if not node.result and node.value > floor][:breadth]):
            break
    start = len(agent.run.steps)
    agent.run = replace(agent.run, branches=agent.run.branches + tuple(_branches(tried, best, start)))
    for step in best.steps:
        agent.run = replace(agent.run, steps=(*agent.run.steps, step))
        yield Observed(agent.run)
    return best.result or best.task.out_of_steps()


def take_up(run: Run, number: int) -> Edit:
    """The edit that goes on from the end of a branch, counted from 0."""
    if not 0 <= number < len(run.branches):
        remedy = f"Choose one from 1 to {len(run.branches)}." if run.branches else "Ask with the method tot."
        raise FootnoteError(f"That run has no branch {number + 1}. {remedy}")
    branch = run.branches[number]
    steps = run.steps[: branch.at] + branch.steps
    return Edit(replace(run, steps=steps, result=Result("stopped"), branches=()), len(steps))


def _next_moves(agent: Agent, node: _Node, last: bool) -> Generator[Event, None, list[tuple[Move, Author]]]:
    """What ReAct would do, and then sampled moves that differ from it."""
    moves = [(yield from agent.choose(node.task, node.steps, last))]
    others = int(agent.run.request.options.get("proposals", DEFAULT_PROPOSALS)) - 1
    has_choice = moves[0][1] != "task" and not last and others > 0
    if has_choice and isinstance(agent.policy, _Sampling) and (offer := node.task.other_ways()).actions:
        sampled = yield from agent.policy.propose(node.task, node.steps, replace(offer, samples=others))
        moves += [(move, "model") for move in sampled]
    distinct: dict[tuple[str, str], tuple[Move, Author]] = {}
    for move, author in moves:
        distinct.setdefault((move.action, normalize_answer(move.argument)), (move, author))
    return list(distinct.values())


def _after(node: _Node, move: Move, author: Author, make_task: Callable[[], Task]) -> _Node:
    """A task has state, so each way gets one of its own, brought to the same place."""
    task = make_task()
    for step in node.steps:
        task.replay(step)
    observation = task.perform(move)
    step = Step(move.thought, move.action, move.argument, observation.text, author, move.confidence)
    return _Node((*node.steps, step), task.promise(observation), task, observation.result)


def _has_ended(node: _Node) -> bool:
    return node.result is not None


def _branches(tried: Sequence[_Node], best: _Node, start: int) -> Iterator[Branch]:
    went_on = {node.steps[:-1] for node in tried}
    for leaf in tried:
        if leaf is not best and leaf.steps not in went_on:
            pairs = enumerate(zip(leaf.steps, best.steps, strict=False))
            shared = next((at for at, (ours, theirs) in pairs if ours != theirs), len(best.steps))
            yield Branch(start + shared, leaf.steps[shared:], round(leaf.value, 2), leaf.value == 0)
