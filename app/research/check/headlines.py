"""Whether a short answer may stand above its reply."""

import re
from collections.abc import Sequence

from app.research.check.checking import premise
from app.research.check.exact import missing_names, missing_quantities
from app.research.check.relevance import Grounds
from app.research.check.workings import in_percent
from app.research.draft import Statement
from app.research.results import quoted
from app.research.selection import Sentence
from app.research.terms import names, plain_title, stems
from knowledge_base.text import fold, split_sentences, words
from knowledge_base.text.language import is_foreign

Drafted = Sequence[tuple[Statement, Sequence[Sentence]]]

_ASIDE = r"( \([^()]*\))?"


def is_a_headline(headline: str, request: str, drafted: Drafted) -> bool:
    """Not a stray word or figure, the start of a list, the request's subject, or a whole statement again."""
    said = " ".join(one.text for one, _ in drafted)
    cited = [source for _, own in drafted for source in own]
    is_a_statement = any(len(words(headline)) >= max(6, 0.8 * len(words(one.text))) for one, _ in drafted)
    is_stray = headline == "not" or (headline.isdigit() and bool(missing_quantities(headline, said)))
    given, asked = stems(headline), stems(request)
    is_all_cited = all(stems(plain_title(source.title)) == given for source in cited)
    is_the_subject = bool(given) and (given == asked or (given <= asked and is_all_cited))
    texts = [*(one.text for one, _ in drafted), *(one.text for one in cited if ", " in headline)]
    return not drafted or not (is_a_statement or is_stray or is_the_subject or _is_cut_short(headline, texts))


def _is_cut_short(headline: str, texts: Sequence[str]) -> bool:
    """Whether a text lists the headline's items, and then more."""
    items = headline.split(", ")
    listed = ", ".join(re.escape(item) + _ASIDE for item in items)
    listing = rf"{listed}(, [^,.]{{1,25}}){{{2 if len(items) == 1 else 1},}},? and "
    return any(re.search(listing, text) for text in texts)


def with_its_quote(headline: str, request: str, drafted: Drafted) -> Drafted:
    """Where the model names its answer in the headline alone, the sentence that holds it joins the reply."""
    given = set() if headline in ("yes", "no") else stems(headline) - stems(request)
    if not given or given & stems(" ".join(one.text for one, _ in drafted)):
        return drafted
    holders = [source for _, own in drafted for source in own if given <= source.stems and not source.is_row]
    return [*drafted, *((Statement(quoted(one), (), drafted[-1][0].line), [one]) for one in holders[:1])]


def may_rest_on(headline: str, request: str, failed: Sequence[str], kept: Sequence[str]) -> bool:
    """Whether a failed statement may be the headline's ground. A yes, or a choice, rests on them all."""
    is_stated = stems(headline) <= stems(" ".join(kept)) and not stems(headline) <= stems(request)
    return bool(failed) and (not is_stated or headline in ("yes", "no") or fold(headline) in fold(failed[-1]))


def answering(request: str, headline: str, grounds: Grounds, failed: str) -> tuple[str, str]:
    """The headline that may stand, and why the reply is no answer to the request if it is none."""
    shares = " ".join(in_percent(one.text) for one in grounds.cited if one in grounds.shelf.operands)
    if headline and (missing := missing_quantities(headline, f"{premise(grounds.cited)} {request} {shares}")):
        return "", f"the cited sentences lack {missing[0]}"
    if is_foreign(request) or any(source in grounds.shelf.operands for source in grounds.cited):
        return headline, ""
    strangers = grounds.strangers(request, failed)
    # Half a comparison is worth showing, beside the half that is unconfirmed.
    is_half = (
        not headline and len(strangers) < len(names(request)) and all(name in failed for name in strangers)
    )
    if strangers and all(map(grounds.denies, strangers)) and len(strangers) < len(names(request)):
        return headline if headline == "no" else "", ""
    if strangers and not is_half:
        return "", f"the cited documents do not mention {strangers[0]}"
    if not headline:
        return "", "the cited sentences are about something else" * grounds.stray_from(request)
    sentences = split_sentences(request)
    questions = [sentence for sentence in sentences if sentence.endswith("?")] or sentences[-1:]
    parts = headline.split("; ")
    if len(questions) > 1:
        # A headline is the whole answer. One that leaves a question open goes, and the statements stand.
        is_whole = len(parts) == len(questions) and all(map(grounds.support, questions, parts))
        return headline if is_whole else "", ""
    if grounds.refute(questions[0], headline):
        return "", ""
    if grounds.support(questions[0], ", ".join(parts)):
        return headline, ""
    # The facts for a choice are worth showing, even where the checker cannot tell that they decide it.
    is_a_choice = bool(stems(headline)) and stems(headline) <= stems(request) and len(names(request)) > 1
    if len(parts) > 1 or (is_a_choice and not missing_names(request, premise(grounds.cited))):
        return "", ""
    return "", f"the cited sentences do not show that the answer is “{headline}”"
