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
from app.research.check import verdicts
from app.research.check.checking import FOLLOWS_FROM, Checker, premise
from app.research.sources import Sources
from models.engine import Engine, EngineOptions
from tests.benchmarks.checker_pairs import fever_pairs, invented_pairs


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
    found = []
    with open_collection(libraries) as collection:
        for row in rows:
            (sources := Sources(collection, row["claim"], {})).search(row["claim"])
            found.append(sources.best_first)
    for verdicts.PROVES_FROM, verdicts.CONTRADICTS_FROM in product((0.5, 0.8, 0.9), (0.8, 0.95, 0.99)):
        given = [
            verdicts.weigh_claim(row["claim"], best, checker) for row, best in zip(rows, found, strict=True)
        ]
        right = sum(
            verdicts.LABELS[one.word if one else "unknown"] == row["label"]
            for one, row in zip(given, rows, strict=True)
        )
        print(
            f"proves from {verdicts.PROVES_FROM}, contradicts from {verdicts.CONTRADICTS_FROM}: "
            f"{right} of {count}"
        )


def main(fever, seed, model, claims):
    pairs = [*fever_pairs(fever, 200), *invented_pairs(100, seed)]
    checker = Checker(search_models().entailment())
    exact = [not Checker(None).check(pair.statement, pair.quotes).fault for pair in pairs]
    chances = [checker.chances(pair.statement, pair.quotes).follows for pair in pairs]
    whole = [not checker.check(pair.statement, pair.quotes).fault for pair in pairs]
    show("exact tests alone", pairs, exact)
    for least in (0.1, 0.2, 0.3, 0.5, 0.7, 0.9):
        show(f"entailment alone, from {least}", pairs, [chance >= least for chance in chances])
        show(
            "  with exact tests",
            pairs,
            [ok and chance >= least for ok, chance in zip(exact, chances, strict=True)],
        )
    show(f"the check, from {FOLLOWS_FROM}", pairs, whole)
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
    parser.add_argument("--model", default="")
    parser.add_argument("--claims", nargs="*", metavar="LIBRARY")
    main(**vars(parser.parse_args()))
