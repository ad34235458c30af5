"""A request where the model may also call the user's tools."""

import re
from collections.abc import Generator, Iterable, Sequence

from app.agent.events import Event
from app.agent.messages import Messages, Model
from app.agent.registry import Resources
from app.agent.runs import Request, Step
from app.agent.task import Attempt, Observation, Offer, Situation
from app.research.evidence import inert
from app.research.excerpts import Excerpt
from app.research.inquiry import Inquiry
from app.research.prompts import question
from app.research.terms import stems
from app.research.tool_results import CUT, shelve_result, texts_of
from app.research.understanding import Understanding
from app.tools.schemas import signature
from app.tools.tool import LONGEST_DESCRIPTION, NotCalled, Tool, ToolFailed, is_tool_action
from app.tools.toolbox import NOT_CALLED, call_key, calls_made
from grammars.actions import Action, Json
from grammars.syntax import Move

_RESULT = "> "
_RESULT_LINE = re.compile(r"(?:>|\[\d+\]) (.*)")  # a stored run may number its lines
_ROOM = 2400  # characters of their descriptions
_LONGEST_SIGNATURE = 500
_LONGEST_ERROR = 300
_THOUGHT_LENGTH = 120


class Calling(Inquiry):
    def __init__(
        self,
        understanding: Understanding,
        request: Request,
        attempt: Attempt,
        resources: Resources,
        model: Model,
        before: Sequence[Step],
    ) -> None:
        """`before` holds the run's steps so far, whose calls are not made again."""
        super().__init__(understanding, request, attempt, resources, model)
        self._toolbox = resources.toolbox
        self._made = calls_made(request, before)
        self._seen: set[tuple[str, str]] = set()  # the calls of this attempt
        tools = () if attempt.style == "retrieve" else self._toolbox.tools.values()
        self._usable = {tool.name: tool for tool in _nearest(tools, understanding.request)}
        self.evidence.room -= model.count(self._listed())

    def ways_to_look(self) -> list[Action]:
        return [*super().ways_to_look(), *self._calls()]

    def messages(self) -> Messages:
        if not self._usable:
            return super().messages()
        return self.interview.messages("step", f"{self._listed()}\n\n{question('call')}")

    def deliberate(self, situation: Situation) -> Generator[Event, None, Offer | Move]:
        """However well the documents match, it may be a tool that is needed."""
        has_called = any(is_tool_action(move.action) for move in self.taken)
        if self._usable and not (situation.last or has_called or self.planned_search()):
            asked = self.interview.messages("tool", f"{self._listed()}\n\n{question('tool')}")
            if self.model.lean(asked) > 0:
                return Offer(self._calls(), 0 if self.style == "act" else _THOUGHT_LENGTH)
        return (yield from super().deliberate(situation))

    def perform(self, move: Move) -> Observation:
        if not is_tool_action(move.action):
            return super().perform(move)
        key = call_key(move.action, move.argument)
        if key in self._seen:
            return self._record(move, f"{NOT_CALLED} {move.action} has had that call already.")
        if key in self._made:
            return self._record(move, self._show_again(move, self._made[key]))
        try:
            result = self._toolbox.call(move.action, move.argument)
        except ToolFailed as failure:
            opening = NOT_CALLED if isinstance(failure, NotCalled) else "No result:"
            reason = inert(str(failure)[:_LONGEST_ERROR]).removesuffix(".")
            return self._record(move, f"{opening} {move.action} {reason}.")
        return self._record(move, self._show_result(move, *texts_of(result)))

    def replay(self, step: Step) -> Observation:
        if not is_tool_action(step.action):
            return super().replay(step)
        move = Move(step.thought, step.action, step.argument)
        return self._record(move, self._show_again(move, step.observation))

    def _show_result(self, move: Move, texts: Sequence[str], is_whole: bool) -> str:
        """The observation is enough to replay the step."""
        sentences = shelve_result(self.shelf, move.action, move.argument, texts)
        self.evidence.show([Excerpt((sentence,)) for sentence in sentences])
        return "\n".join([*(_RESULT + text for text in texts), *[CUT] * (not is_whole)])

    def _show_again(self, move: Move, observation: str) -> str:
        lines = observation.split("\n")
        texts = [found[1] for line in lines if (found := _RESULT_LINE.fullmatch(line))]
        return self._show_result(move, texts, CUT not in lines) if texts else observation

    def _listed(self) -> str:
        """The descriptions are the user's text, so they never stand in the briefing that is saved."""
        return "\n".join(["Tools:", *map(_described, self._usable.values())])

    def _calls(self) -> list[Action]:
        return [Action(name, Json(tool.schema)) for name, tool in self._usable.items()]

    def _record(self, move: Move, observation: str) -> Observation:
        self.taken.append(move)
        if observation.startswith(NOT_CALLED):
            self._usable.pop(move.action, None)  # or the model would pester the user with it
        else:
            self._seen.add(call_key(move.action, move.argument))
        return Observation(observation)


def _nearest(tools: Iterable[Tool], request: str) -> list[Tool]:
    """As many as there is room for, first those that share most words with the request."""
    wanted, chosen, room = stems(request), [], _ROOM
    for tool in sorted(tools, key=lambda one: -len(wanted & stems(_described(one).replace("_", " ")))):
        if (room := room - len(_described(tool))) < 0:
            break
        chosen.append(tool)
    return chosen


def _described(tool: Tool) -> str:
    arguments = inert(signature(tool.schema))[:_LONGEST_SIGNATURE]
    return f"{tool.name}[{arguments}] {inert(tool.description)[:LONGEST_DESCRIPTION]}".rstrip()
