"""Sets a claim against the sentences that were read, by the same judgement that a reply's statements get."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from app.agent.runs import Result
from app.research.check.checking import CONTRADICTS_FROM, Checker, completing
from app.research.draft import Statement
from app.research.results import answered, without_marks
from app.research.selection import Sentence
from app.research.shelf import Shelf

# Small models tell plain words apart far better than they do the labels.
LABELS = {"true": "SUPPORTS", "false": "REFUTES", "unknown": "NOT ENOUGH INFO"}

# Chosen on training claims by tests/benchmarks/fit_checker.py.
PROVES_FROM = 0.9
_TRIED = 2


@dataclass(frozen=True)
class Verdict:
    word: str  # a key of LABELS
    sources: tuple[Sentence, ...] = ()


def weigh_claim(claim: str, best_first: Sequence[Sentence], checker: Checker) -> Verdict | None:
    """None where the checker cannot judge.

    Only the best few sentences get a say: the further off one is, the likelier a false contradiction.
    """
    if not (best := list(best_first[:_TRIED])) or not checker.can_judge(claim, best):
        return None
    extra = completing(claim, best[:1], best_first)
    groups = [*([one] for one in best), *([[best[0], extra]] if extra else [])]
    verdicts = [weigh_together(claim, group, checker) for group in groups]
    proofs = (verdict for verdict in verdicts if verdict.word == "true")
    denials = (verdict for verdict in verdicts[: len(best)] if verdict.word == "false")
    return next(chain(proofs, denials), Verdict("unknown"))


def weigh_together(claim: str, sources: Sequence[Sentence], checker: Checker) -> Verdict:
    cited = tuple(dict.fromkeys(sources))
    chances = checker.chances(claim, cited)
    if chances.follows >= PROVES_FROM and not checker.check(claim, cited).fault:
        return Verdict("true", cited)
    return Verdict("false", cited) if chances.contradicts >= CONTRADICTS_FROM else Verdict("unknown")


def verdict_result(verdict: Verdict, shelf: Shelf) -> Result:
    quoted = [(Statement(without_marks(source.shown), (), 0), [source]) for source in verdict.sources]
    return replace(answered(shelf, LABELS[verdict.word], quoted), checked=True)
