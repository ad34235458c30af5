"""Sets one claim against the excerpts that were found for it, for `check` and `review` alike."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.agent.messages import Model
from app.research.actions.search import later_words
from app.research.check.claims import deny_claim, is_near, prove_claim
from app.research.check.support import Checker, premise
from app.research.check.verdict import PROVES_FROM, Finding, verdict_on
from app.research.citing import covering
from app.research.excerpts import Excerpt
from app.research.planted import planted_among
from app.research.review import questions
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.terms import stems

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class Examiner:
    def __init__(self, shelf: Shelf, checker: Checker, model: Model) -> None:
        self._shelf, self._checker, self._model = shelf, checker, model
        self._sound: set[Sentence] = set()  # found not to speak to the model

    def finding(self, claim: str, best_first: Sequence[Excerpt], translated: str = "") -> Finding:
        """A claim in another language than the excerpts' is `translated`, to find the sentences to judge."""
        while True:
            finding = self._current(claim, self._shelf.unplanted(best_first), translated or claim)
            settling = finding.support.quotes if finding.verdict != "unsupported" else ()
            unasked = [one for one in settling if one not in self._sound]
            if not (planted := planted_among(unasked, self._shelf, self._model, self._checker)):
                self._sound.update(settling)
                return finding
            self._shelf.planted |= planted

    def _current(self, claim: str, excerpts: Sequence[Excerpt], words: str) -> Finding:
        """What a later document says overrules the earlier one."""
        pieces = (self._shelf, self._checker, words)
        proof = prove_claim(claim, excerpts, *pieces)
        if proof.verdict != "supported":
            later = self._later_words(excerpts[:1])
            proof = prove_claim(claim, later, *pieces) if later else proof
            if proof.verdict != "supported":
                return deny_claim(claim, list(dict.fromkeys([*later, *excerpts])), *pieces)
            excerpts = later
        cited = [one for one in excerpts if not set(one.sentences).isdisjoint(proof.support.quotes)]
        changes = (self._change(proof, later, words) for later in self._later_words(cited))
        return next(filter(None, changes), proof)

    def _change(self, proof: Finding, later: Excerpt, words: str) -> Finding | None:
        """The claim as contradicted, if the later excerpt outdates it."""
        claim, quotes = proof.draft.text, proof.support.quotes
        is_repeated = {one.text for one in quotes} <= {one.text for one in later.sentences}
        if is_repeated or not stems(words) & later.stems - stems(quotes[0].title):
            return None
        support = self._checker.measure(claim, self._shelf, covering(words, later.sentences)[:1])
        is_denied = verdict_on(support, PROVES_FROM) == "contradicted" and is_near(
            words, premise(support.sources)
        )
        # The checker knows nothing of time: to it, "rises from £30" agrees with £30, and "was £30" does not.
        if not is_denied or _YEAR.search(claim):
            is_denied = questions.is_outdated(self._model, claim, premise(support.sources))
        return replace(proof, verdict="contradicted", support=support) if is_denied else None

    def _later_words(self, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        """The latest first."""
        found = dict.fromkeys(one for excerpt in excerpts for one in later_words(self._shelf, excerpt))
        return sorted(found, key=lambda one: str(one.first.written), reverse=True)
