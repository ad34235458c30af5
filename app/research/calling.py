"""A request where the model may also call the user's tools."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.agent.registry import Resources
from app.agent.runs import Request, Step
from app.agent.task import Attempt, Observation, Offer, Situation
from app.research.draft import draft_form
from app.research.inquiry import Inquiry
from app.research.terms import stems
from app.research.tool_results import SourcesWithResults, inert
from app.tools.schemas import signature
from app.tools.tool import LONGEST_DESCRIPTION, NotCalled, Tool, ToolFailed, is_tool_action
from app.tools.toolbox import NOT_CALLED, call_key, calls_made
from grammars.actions import Action, Json
from grammars.syntax import Move

# The descriptions are the user's text, so they stand in the goal, and never in the prefix that is saved.
_GOAL = """\
Besides the documents you have these tools, each an action that takes JSON:
{tools}
Where one of them fits the request, use it before you answer or search again: \
think "I need the tool {first}.", or whichever fits, and act with it. \
Its result comes as numbered sentences, which you cite."""

_ROOM = 2400  # characters of the goal
_LONGEST_SIGNATURE = 500
_LONGEST_ERROR = 300


class Calling(Inquiry):
    sources: SourcesWithResults

    def __init__(
        self, text: str, request: Request, attempt: Attempt, resources: Resources, before: Sequence[Step]
    ) -> None:
        """`before` holds the run's steps so far, whose calls are not made again."""
        super().__init__(text, request, attempt, resources)
        self.sources = SourcesWithResults(resources.collection(), text, request.options, request.documents)
        self._toolbox = resources.toolbox
        self._made = calls_made(request, before)
        self._seen: set[tuple[str, str]] = set()  # the calls of this attempt
        tools = () if attempt.style == "retrieve" else self._toolbox.tools.values()
        self._usable = {tool.name: tool for tool in _nearest(tools, text)}
        if self._usable:
            listed = "\n".join(map(_described, self._usable.values()))
            goal = _GOAL.format(tools=listed, first=next(iter(self._usable)))
            self.goal = "\n".join(filter(None, [goal, self.goal]))

    def tools(self, thought: str | None = None) -> list[Action]:
        return [*super().tools(thought), *self._calls()]

    def actions_after(self, thought: str | None, last: bool) -> Sequence[Action]:
        """A thought that ends by asking for a tool is followed by that tool, since no example shows how."""
        wish = (thought or "").rpartition("]")[2].partition("I need")[2]
        wanted = [one for one in self._calls() if one.name in wish and not last]
        return wanted or super().actions_after(thought, last)

    def offer(self, situation: Situation) -> Offer | Move:
        offer = super().offer(situation)
        if isinstance(offer, Offer) and offer.thought_form and self._usable and not situation.last:
            # However well the documents match, it may be a tool that is needed.
            return replace(offer, thought_form=draft_form(len(self.sources.shown), True, True))
        return offer

    def perform(self, move: Move) -> Observation:
        if not is_tool_action(move.action):
            return super().perform(move)
        key = call_key(move.action, move.argument)
        if key in self._seen:
            return self._record(move, f"{NOT_CALLED} {move.action} has had that call already.")
        if key in self._made:
            return self._record(move, self.sources.show_again(move.action, move.argument, self._made[key]))
        try:
            result = self._toolbox.call(move.action, move.argument)
        except ToolFailed as failure:
            opening = NOT_CALLED if isinstance(failure, NotCalled) else "No result:"
            reason = inert(str(failure)[:_LONGEST_ERROR]).removesuffix(".")
            return self._record(move, f"{opening} {move.action} {reason}.")
        return self._record(move, self.sources.show_result(move.action, move.argument, result))

    def replay(self, step: Step) -> Observation:
        if not is_tool_action(step.action):
            return super().replay(step)
        move = Move(step.thought, step.action, step.argument)
        return self._record(move, self.sources.show_again(step.action, step.argument, step.observation))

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
