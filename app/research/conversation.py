"""Takes a user's message through the stages: it is understood, and then researched by the chosen method."""

from app.agent import methods
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.task import Attempt, Task
from app.research import recall
from app.research.calling import Calling
from app.research.chat import CHAT, SmallTalk, chat_result
from app.research.check.claims import LABELS
from app.research.drafting import Drafting
from app.research.follow_up import FollowUp
from app.research.inquiry import Inquiry
from app.research.inventory import LIST, answer_from_the_list
from app.research.paragraph import check_claims
from app.research.prompts import PROMPTS, load_prompt
from app.research.reports.writing import summarise
from app.research.shelf import Shelf
from app.research.summary_subject import document_meant
from app.research.translating import for_the_library
from app.research.understanding import Understanding, understand
from app.research.verification import Verification
from app.tools.toolbox import has_calls
from grammars.actions import Action, Choice, Text, one_line
from knowledge_base.text.language import language_of


def solve_request(agent: Agent, resources: Resources) -> methods.Solving:
    return (_check if agent.run.request.task == "claim" else _answer)(agent, resources)


def _check(agent: Agent, resources: Resources) -> methods.Solving:
    request = agent.run.request

    def make_task(claim: str, attempt: Attempt) -> Task:
        if attempt.style in recall.STYLES:
            prompt, endings = (
                load_prompt(PROMPTS, "claim_from_memory", attempt.style),
                [Action("Finish", Choice(tuple(LABELS)))],
            )
            return recall.Recall(prompt, f"Claim: {claim}", endings, attempt.style, request)
        return Verification(Understanding(claim, "fact"), request, attempt, resources, agent.policy.model)

    text = one_line(request.text)
    if request.method not in recall.STYLES:
        text, _ = yield from for_the_library(agent, text, resources.collection())
    return (yield from check_claims(agent, text, make_task))


def _answer(agent: Agent, resources: Resources) -> methods.Solving:
    request = agent.run.request
    text, intent = one_line(request.text), ""
    if request.earlier:
        follow_up = FollowUp(text, request.earlier)
        text, intent = (yield from agent.solve(follow_up)).answer or text, follow_up.intent
    if intent == CHAT.name:
        return chat_result(text, resources.collection())
    understanding = Understanding(text)
    if request.method not in recall.STYLES:
        text, language = yield from for_the_library(agent, text, resources.collection())
        # A follow-up may have been reworded in another language than the user's.
        language = language_of(request.text) if language == "en" and request.earlier else language
        understanding = understand(text, language, agent.policy.model)
    if understanding.small_talk and not agent.is_edited:
        return (yield from agent.solve(SmallTalk(understanding.small_talk, resources.collection())))
    if understanding.kind == "library" and agent.coming_action in ("", LIST.name):
        return (yield from answer_from_the_list(agent, resources, text))
    if understanding.kind == "summary" and intent not in ("Rework", "Extend"):
        shelf = Shelf(resources.collection(), request.options, request.documents)
        if meant := document_meant(text, shelf, agent.policy.model):
            document = (meant.title, meant.library)
            return (yield from summarise(agent, resources, [document], understanding.language))

    def make_task(attempt: Attempt) -> Task:
        if attempt.style in recall.STYLES:
            prompt = load_prompt(PROMPTS, "request_from_memory", attempt.style)
            endings = [Action("Finish", Text(80)), Action("Reply", recall.PROSE)]
            return recall.Recall(prompt, f"Request: {text}", endings, attempt.style, request)
        parts = (understanding, request, attempt, resources, agent.policy.model)
        if intent == "Rework":
            reworking = Drafting(*parts, request.earlier[-1].reply)
            reworking.start_from(request.earlier[-1].citations)
            return reworking
        if understanding.kind == "draft":
            return Drafting(*parts)
        has_tools = (resources.toolbox.tools and not attempt.is_tentative) or has_calls(request)
        inquiry = Calling(*parts, agent.run.steps) if has_tools else Inquiry(*parts)
        if intent == "Extend":
            inquiry.pass_over([citation for turn in request.earlier for citation in turn.citations])
        return inquiry

    return (yield from methods.solve(agent, make_task))
