"""Decides what a user's message is, and hands it to the right task."""

from dataclasses import replace

from app.agent import methods
from app.agent.loop import Agent
from app.agent.runs import Result
from app.agent.task import Attempt, Task
from app.tasks import recall
from app.tasks.claim import Claim
from app.tasks.follow_up import FollowUp, depends_on_earlier
from app.tasks.open_request import OpenRequest
from app.tasks.question import Question
from app.tasks.registry import Resources
from app.tasks.research import Research
from app.tasks.wording import is_foreign, is_open, is_small_talk
from grammars.actions import one_line

_SMALL_TALK_REPLY = "Glad to help. Ask a question, and I will look for the answer in your libraries."
_ENGLISH_ONLY = (
    "This model knows English only, so it may misread the question. Ask in English, or use another model."
)


def solve_request(agent: Agent, resources: Resources) -> methods.Solving:
    request = agent.run.request
    text = one_line(request.text)
    if request.task == "question" and is_small_talk(text):
        return Result("answered", explanation=_SMALL_TALK_REPLY)
    if request.task == "question" and request.earlier and depends_on_earlier(text):
        text = (yield from agent.solve(FollowUp(text, request.earlier))).answer or text
    kind, research = research_task(request.task, text)

    def make_task(attempt: Attempt) -> Task:
        if attempt.style in recall.STYLES:
            return recall.Recall(text, kind, research.label, attempt.style, request)
        return research(text, request, attempt, resources)

    result = yield from methods.solve(agent, make_task)
    if resources.traits.english_only and is_foreign(text):
        result = replace(result, notes=(*result.notes, _ENGLISH_ONLY))
    return result


def research_task(task: str, text: str) -> tuple[str, type[Research]]:
    if task == "claim":
        return "claim", Claim
    return ("open", OpenRequest) if is_open(text) else ("question", Question)
