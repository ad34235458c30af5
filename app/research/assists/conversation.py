"""Tells from its wording what a user's message is, and hands it to the right task."""

import re
from dataclasses import replace
from functools import partial

from app.agent import methods
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.runs import Result
from app.agent.task import Attempt, Task
from app.research import recall
from app.research.assists.base import Research
from app.research.assists.claim import VERDICT, Claim
from app.research.assists.follow_up import FollowUp, depends_on_earlier
from app.research.assists.open_request import OpenRequest
from app.research.assists.prompts import prompt_for
from app.research.assists.question import Question
from app.research.assists.wording import is_open, is_small_talk, is_yes_or_no, subject_of
from app.research.chat import THANKS
from app.research.paragraph import check_claims
from app.research.terms import names
from grammars.actions import Action, Argument, Choice, Text, one_line
from knowledge_base.text.language import is_foreign

_THIS_DOCUMENT = re.compile(r"\b(?:this|the|my) (?:article|document|file|paper|text)\b", re.IGNORECASE)
_WHICH_DOCUMENT = "The libraries hold several articles. Name the one that you mean, as in “Summarise Paris”."
_OTHER_LANGUAGE = "No answer was found in the question's language."
_ENGLISH_ONLY = (
    "This model knows English only, so it may misread the question. Ask in English, or use another model."
)


def solve_request(agent: Agent, resources: Resources) -> methods.Solving:
    request = agent.run.request
    text = one_line(request.text)
    if request.task == "question" and is_small_talk(text):
        return Result("answered", explanation=THANKS)
    if request.task == "question" and request.earlier and depends_on_earlier(text):
        text = (yield from agent.solve(FollowUp(text, request.earlier))).answer or text
    if _THIS_DOCUMENT.search(text) and not names(text):
        chosen = request.documents
        if title := chosen[0] if len(chosen) == 1 else resources.collection().only_title():
            text = _THIS_DOCUMENT.sub(lambda _: one_line(title), text)
        elif _THIS_DOCUMENT.fullmatch(subject_of(text)):
            return Result("not_found", explanation=_WHICH_DOCUMENT)
    kind, research = research_task(request.task, text)

    def make_task(text: str, attempt: Attempt) -> Task:
        if attempt.style not in recall.STYLES:
            return research(text, request, attempt, resources)
        short: Argument = Choice(("yes", "no")) if is_yes_or_no(text) else Text(80)
        forms: dict[str, Argument] = {"claim": VERDICT, "open": recall.PROSE, "question": short}
        prompt, endings = prompt_for(kind, attempt.style), [Action("Finish", forms[kind])]
        return recall.Recall(prompt, f"{research.label}: {text}", endings, attempt.style, request)

    if kind == "claim":
        result = yield from check_claims(agent, text, make_task)
    else:
        result = yield from methods.solve(agent, partial(make_task, text))
    if resources.traits.english_only and is_foreign(text):
        # It cannot match a question to sources in another language, and answers with whatever they hold.
        if result.citations and not is_foreign(" ".join(one.quote for one in result.citations)):
            result = Result("not_found", explanation=_OTHER_LANGUAGE, closest=result.citations)
        result = replace(result, notes=(*result.notes, _ENGLISH_ONLY))
    return result


def research_task(task: str, text: str) -> tuple[str, type[Research]]:
    if task == "claim":
        return "claim", Claim
    return ("open", OpenRequest) if is_open(text) else ("question", Question)
