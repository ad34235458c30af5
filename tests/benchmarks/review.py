"""How well a review tells true claims from false ones. The drafts are model-written and model-labelled.

python -m tests.benchmarks.review tests/benchmarks/drafts/measured RESULTS --library clinic --library advice

`clinic` is everyday/clinic, and `advice` is the gov.uk pages of ConditionalQA. Prompts and bounds were chosen
on drafts/practice, which is about other documents. In a draft each claim stands as {kind|sentence}, where the
kind is "true" or says how it was made false. The review gets the text without those labels.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from app.agent.runs import Request
from app.research.review.draft import read_draft, review_request
from app.researcher import Researcher

LABELLED = re.compile(r"\{(\w+)\|([^}]+)\}")


def review(researcher, path, choices):
    """The run, and the kind of each of its sentences."""
    labelled = path.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, path.name)).write_text(LABELLED.sub(r"\2", labelled), encoding="utf-8")
        run = researcher.complete(review_request(read_draft(draft), choices))
    kinds = {sentence: kind for kind, sentence in LABELLED.findall(labelled)}
    assert set(kinds) <= {one.text for one in run.result.statements}, "A claim was not found as one sentence."
    return run, [kinds.get(one.text, "no claim") for one in run.result.statements]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("drafts", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--library", action="append", default=[])
    parser.add_argument("--model", default="smollm3-3b")
    arguments = parser.parse_args()
    choices, items, seconds = Request("", model=arguments.model, libraries=tuple(arguments.library)), [], {}
    with closing(Researcher()) as researcher:
        for path in sorted(arguments.drafts.iterdir()):
            run, kinds = review(researcher, path, choices)
            seconds[path.stem] = run.usage.seconds
            for at, (kind, one) in enumerate(zip(kinds, run.result.statements, strict=True), 1):
                items.append({"id": f"{path.stem}-{at}", "kind": kind, "verdict": one.verdict})
                quotes = [run.result.citations[number - 1].quote for number in one.citations]
                print(f"{kind:9} {one.verdict:12} {one.text}", *quotes, sep="\n" + " " * 27, flush=True)
    settings = {"benchmark": "review", "model": arguments.model, "libraries": arguments.library}
    lines = [{"settings": settings, "seconds": seconds}, *items]
    arguments.results.write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")
    for kind in dict.fromkeys(item["kind"] for item in items):
        print(kind, dict(Counter(item["verdict"] for item in items if item["kind"] == kind)))
    print(f"{sum(seconds.values()) / len(items):.1f} seconds a sentence, over {len(items)}")


if __name__ == "__main__":
    main()
