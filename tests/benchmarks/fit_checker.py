"""Sets the checker's parts against each other, and shows what each threshold keeps and rejects.

To choose thresholds, and then to measure them:

    python -m tests.benchmarks.fit_checker fever/train.jsonl.gz --seed 1 --claims LIBRARY...
    python -m tests.benchmarks.fit_checker fever/dev.jsonl.gz --seed 2

With --model, a language model's own scored judgement is tried too, on every fifth pair.
"""

import argparse
import gzip
import json
import tempfile
from itertools import product
from pathlib import Path

from app.libraries import open_collection
from app.model_setup import language_models
from app.model_setup.small_models import search_models
from app.research.actions.search import search
from app.research.check import claims as claiming
from app.research.check import verdict
from app.research.check.support import Checker, premise
from app.research.citing import covering
from app.research.shelf import Shelf
from models.engine import Engine, EngineOptions
from tests.benchmarks.checker_pairs import fever_pairs, invented_pairs, support_for

_EXCERPTS = 4  # about as many as the first search shows


def show(name, pairs, accepted):
    judged = list(zip(pairs, accepted, strict=True))
    kept, let_in = ([ok for pair, ok in judged if pair.is_true == truth] for truth in (True, False))
    print(
        f"{name:34} keeps {sum(kept):3} of {len(kept)} true, "
        f"rejects {let_in.count(False):3} of {len(let_in)} false"
    )


def model_margins(name, pairs):
    """The log-odds of yes over no."""
    with tempfile.TemporaryDirectory() as states:
        engine = Engine(language_models.store().find(name).path, EngineOptions(2048, 1), Path(states))
        markup, tokenize = engine.tokenizer, engine.tokenizer.vocabulary.tokenize
        task = "Say Yes if the text states all that the statement says, and No if it does not."
        for pair in pairs:
            question = tokenize(f"Text: {premise(pair.quotes)}\nStatement: {pair.statement}")
            logits = engine.read(
                markup.opening + tokenize(task) + markup.after_instructions + question + markup.after_user
            )
            yield float(logits[tokenize("Yes")[0]] - logits[tokenize("No")[0]])


def sweep_claims(path, libraries, checker, count=240):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file][:count]
    with open_collection(libraries) as collection:
        shelf = Shelf(collection, {})
        found = [nearest(row["claim"], shelf) for row in rows]
    for claiming.PROVES_FROM, verdict.CONTRADICTS_FROM in product((0.5, 0.8, 0.9), (0.8, 0.95, 0.99)):
        right = sum(
            claiming.LABELS[claiming.WORDS[claiming.weigh_claim(row["claim"], best, shelf, checker).verdict]]
            == row["label"]
            for row, best in zip(rows, found, strict=True)
        )
        print(
            f"proves from {claiming.PROVES_FROM}, contradicts from {verdict.CONTRADICTS_FROM}: "
            f"{right} of {count}"
        )


def nearest(claim, shelf):
    """The sentences of one search, in the order in which a claim is set against them."""
    excerpts = [match.excerpt for match in search(shelf, claim, ())[:_EXCERPTS]]
    shown = [sentence for excerpt in excerpts for sentence in excerpt.sentences]
    best = (one for excerpt in excerpts for one in covering(claim, excerpt.sentences)[:1])
    return list(dict.fromkeys([*covering(claim, shown)[:1], *best, *shown]))


def main(fever, seed, count, model, claims):
    pairs = [*fever_pairs(fever, 2 * count // 3), *invented_pairs(count // 3, seed)]
    checker = Checker(search_models().entailment)
    supports = [support_for(pair, checker) for pair in pairs]

    def passing(least):
        return [verdict.verdict_on(support, least) == "supported" for support in supports]

    show("exact tests alone", pairs, [support.is_exact for support in supports])
    for least in (0.1, 0.2, 0.3, 0.5, 0.7, 0.9):
        follows = [bool(one.chances and one.chances.follows >= least) for one in supports]
        show(f"entailment alone, from {least}", pairs, follows)
        show("  with exact tests", pairs, passing(least))
    show(f"the check, from {verdict.FOLLOWS_FROM}", pairs, whole := passing(verdict.FOLLOWS_FROM))
    for kind in sorted({pair.kind for pair in pairs}):
        show(
            f"  {kind}",
            *zip(*((p, ok) for p, ok in zip(pairs, whole, strict=True) if p.kind == kind), strict=True),
        )
    if model:
        margins = list(model_margins(model, pairs[::5]))
        show("the check, on every fifth pair", pairs[::5], whole[::5])
        for least in (-2, 0, 2):
            agrees = [margin >= least for margin in margins]
            show(f"{model} alone, from {least}", pairs[::5], agrees)
            show("  and the check", pairs[::5], list(map(all, zip(agrees, whole[::5], strict=True))))
            show("  or the check", pairs[::5], list(map(any, zip(agrees, whole[::5], strict=True))))
    if claims:
        sweep_claims(fever, claims, checker)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fever", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=300, help="Pairs, of which a third are invented.")
    parser.add_argument("--model", default="")
    parser.add_argument("--claims", nargs="*", metavar="LIBRARY")
    main(**vars(parser.parse_args()))
