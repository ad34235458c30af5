"""Goes through a draft, sentence by sentence. Each takes the same time, however long the draft is."""

import time
from dataclasses import replace

from app.agent.events import Advanced, finish
from app.agent.loop import Agent
from app.agent.methods import Solving
from app.agent.registry import Resources
from app.agent.runs import Outline, Result, Run
from app.errors import FootnoteError
from app.export.wording import MARKS
from app.libraries import SAMPLE
from app.research.actions.search import search
from app.research.check.names import missing_names
from app.research.check.support import Checker
from app.research.check.verdict import Finding
from app.research.results import NO_CHECKER_FOR_A_CLAIM, planted_warnings
from app.research.review import questions
from app.research.review.claims import Claim, claims_of, standing_alone
from app.research.review.draft import UserDraft, draft_of
from app.research.review.examining import Examiner
from app.research.review.sources import Sources
from app.research.review.summing_up import Tally
from app.research.statements import Draft
from app.research.translating import Translation
from knowledge_base.text import keywords
from knowledge_base.text.language import NAMES, main_language

NO_CLAIMS = "The draft states no fact that could be checked, so nothing was marked."

_NO_SOURCES = "The libraries hold no documents to check the draft against. Add those that it should rest on."
_NO_CHECKER = "A review needs the checker for its language, which is not installed."
_ONLY_THE_SAMPLE = "Only the built-in sample was searched. Add the documents that the draft should rest on."
_A_COPY = "“{title}” holds the draft itself, a version of it or a review, and so was not used as a source."
_TIMED_FROM = 3  # sentences
_LONGEST_TRANSLATED = 400  # characters


def solve_request(agent: Agent, resources: Resources) -> Solving:
    draft = draft_of(agent.run.request)
    claims, review = claims_of(draft.text), _Review(agent, resources, draft)
    if agent.continued:
        review.take_over(agent.continued.result)
    began, first = time.monotonic(), len(review.tally.statements)
    for done, claim in enumerate(claims[first:], first):
        left = None
        if done - first >= _TIMED_FROM:
            left = round((time.monotonic() - began) / (done - first) * (len(claims) - done))
        outline = Outline(share=round(done / len(claims), 3), seconds_left=left)
        agent.run = replace(agent.run, outline=outline, result=replace(review.result(), outcome="stopped"))
        yield Advanced(agent.run)
        review.add(claim)
    agent.run = replace(agent.run, outline=Outline(share=1.0))
    result = review.result()
    if not review.tally.claims:
        return replace(result, outcome="not_found", explanation=NO_CLAIMS)
    return replace(result, checked=all(one.verdict == "supported" for one in review.tally.claims))


class _Review:
    def __init__(self, agent: Agent, resources: Resources, draft: UserDraft) -> None:
        self.tally = Tally(MARKS)
        self._agent, collection = agent, resources.collection()
        self._model = agent.policy.model
        self._notes = list(draft.unread)
        libraries = [one for one in collection.libraries if one.articles]
        if not libraries:
            raise FootnoteError(_NO_SOURCES, "add_library")
        if [one.name for one in libraries] == [SAMPLE] and not agent.run.request.libraries:
            self._notes.append(_ONLY_THE_SAMPLE)
        own, theirs = main_language(draft.text.splitlines()), [one.language or "en" for one in libraries]
        is_multilingual = own != "en" or "en" not in theirs
        if not resources.entailment(is_multilingual):
            raise FootnoteError(_NO_CHECKER, "get_checker", "multilingual-" * is_multilingual + "checker")
        self._search_language = "" if own in theirs else "en" if "en" in theirs else theirs[0]
        self._sources = Sources(collection, agent.run.request, draft)
        self._examiner = Examiner(self._sources, Checker(resources.entailment, own == "en"), self._model)

    def take_over(self, stopped: Result) -> None:
        self._notes += stopped.notes
        for one in stopped.statements:
            self.tally.add(one.text, one.verdict, [stopped.citations[at - 1] for at in one.citations])

    def add(self, claim: Claim) -> None:
        finding = self._finding(claim)
        if finding.support.sources and finding.support.chances is None:
            self._notes.append(NO_CHECKER_FOR_A_CLAIM)
        quotes = finding.support.quotes if finding.verdict in ("supported", "contradicted") else ()
        citations = [citation for one in quotes if (citation := self._sources.citation(one))]
        self.tally.add(
            claim.text, finding.verdict if len(citations) == len(quotes) else "unsupported", citations
        )

    def result(self) -> Result:
        copies = (_A_COPY.format(title=title) for title in self._sources.copies)
        notes = dict.fromkeys([*self._notes, *copies, *planted_warnings(self._sources)])
        return replace(self.tally.result(), notes=tuple(notes))

    def _finding(self, claim: Claim) -> Finding:
        """The model may excuse only a fragment, or a sentence with no figure that no source has settled.

        So a sentence cannot talk its way out of a contradiction.
        """
        no_claim = Finding(Draft(claim.text), "no claim")
        if not keywords(claim.wording) or (claim.is_fragment and not self._is_claim(claim)):
            return no_claim
        finding = self._in_context(claim)
        is_open = finding.verdict == "unsupported" and not (claim.is_fragment or claim.states_a_figure)
        return no_claim if is_open and not self._is_claim(claim) else finding

    def _is_claim(self, claim: Claim) -> bool:
        return questions.sort_of(self._model, claim.wording) == "fact"

    def _in_context(self, claim: Claim) -> Finding:
        wording = standing_alone(claim, self._model)
        topic = claim.topic if wording == claim.wording else ""
        finding = self._examined(wording, topic)
        # "The fee is £40" may be true of another matter than the one that the draft speaks of.
        if topic and finding.verdict != "unsupported" and self._is_lacking(topic, finding):
            subject = questions.subject(self._model, claim.context, wording)
            if self._is_lacking(subject, finding):
                return self._examined(f"{wording} ({subject})")
        return finding

    def _is_lacking(self, names: str, finding: Finding) -> bool:
        """Whether the deciding documents never mention one of these."""
        articles = (self._sources.articles[one.article] for one in finding.support.quotes)
        return bool(missing_names(f"({names})", " ".join(f"{one.title} {one.text}" for one in articles)))

    def _examined(self, wording: str, topic: str = "") -> Finding:
        translated = self._translated(wording)
        matches = search(self._sources, f"{translated or wording} {topic}".strip(), (), follow_links=False)
        return self._examiner.finding(wording, [match.excerpt for match in matches], translated)

    def _translated(self, wording: str) -> str:
        """For the search alone: the checker reads the writer's own words."""
        if self._search_language not in NAMES:
            return ""
        aside = Agent(self._agent.policy, Run(self._agent.run.request))
        return (
            finish(aside.solve(Translation(wording[:_LONGEST_TRANSLATED], self._search_language))).answer
            or ""
        )
