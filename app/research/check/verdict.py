"""The one verdict: pure functions from what was measured to what may be shown, and called checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from app.agent.runs import Verdict
from app.research.evidence import Calculation
from app.research.sentences import Sentence
from app.research.statements import Draft

if TYPE_CHECKING:
    from knowledge_base.neural.entailment import Chances

# Chosen on training data by tests/benchmarks/fit_checker.py.
FOLLOWS_FROM = 0.5
CONTRADICTS_FROM = 0.95
PROVES_FROM = 0.9  # for a claim, a rule applied to the user, and the statements of a summary


@dataclass(frozen=True)
class Support:
    """How some pieces of evidence bear on a statement."""

    sources: tuple[Sentence, ...] = ()
    calculations: tuple[Calculation, ...] = ()
    missing_figures: tuple[str, ...] = ()
    missing_names: tuple[str, ...] = ()
    chances: "Chances | None" = None  # None where the entailment model did not run
    needs_own_facts: bool = False  # it follows only with what the user has told

    @property
    def quotes(self) -> tuple[Sentence, ...]:
        inputs = (sentence for calculation in self.calculations for sentence in calculation.inputs)
        return tuple(dict.fromkeys([*self.sources, *inputs]))

    @property
    def is_exact(self) -> bool:
        return bool(self.sources or self.calculations) and not (self.missing_figures or self.missing_names)


@dataclass(frozen=True)
class Finding:
    draft: Draft
    verdict: Verdict
    support: Support = Support()
    is_alone: bool = False  # an item of a list, judged without its lead-in

    @property
    def is_untested(self) -> bool:
        """Its figures and names are in its quotes, and no entailment model was there to say more."""
        return self.support.is_exact and self.support.chances is None

    @property
    def is_shown(self) -> bool:
        return self.verdict in ("supported", "no claim") or self.is_untested


def verdict_on(support: Support, follows_from: float = FOLLOWS_FROM) -> Verdict:
    if support.chances is None:
        return "unsupported"
    least = max(follows_from, PROVES_FROM * support.needs_own_facts)
    if support.is_exact and support.chances.follows >= least:
        return "supported"
    return "contradicted" if support.chances.contradicts >= CONTRADICTS_FROM else "unsupported"


def can_stand(findings: Sequence[Finding]) -> bool:
    """Whether what is left is a reply: it claims something, and is no procedure with a step missing."""
    claims = any(finding.is_shown and finding.verdict != "no claim" for finding in findings)
    return claims and all(finding.is_shown for finding in findings if finding.draft.is_step)


def is_checked(findings: Sequence[Finding]) -> bool:
    """Every statement shown was judged and passed, and has a quote. The user's own facts need none."""
    claims = [finding for finding in findings if finding.is_shown and finding.verdict != "no claim"]
    return bool(claims) and all(one.verdict == "supported" and one.support.quotes for one in claims)
