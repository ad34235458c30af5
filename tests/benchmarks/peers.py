"""Footnote against a plain assistant and against LlamaIndex: the same GGUF, threads, documents and requests.

    python -m tests.benchmarks.peers requests.jsonl FOLDER LIBRARY scores.jsonl

LIBRARY was made from FOLDER, and the first requests on it that stand alone are used. The three take turns, so
that other load on the machine falls on all. The replies go to standard error. The same command resumes.
"""

import argparse
import json
import os
import sys
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

from app.agent.runs import Citation, Request, Result, Run
from app.evaluation.requests import load_requests
from app.libraries import open_collection
from app.model_setup import language_models
from app.researcher import Researcher
from app.system.progress import ignore
from tests.benchmarks.llamaindex_peer import llamaindex_peer
from tests.benchmarks.plain_peer import plain_peer

WARM_UP = "Who is the manager?"


def as_a_run(ask):
    """A peer is not marked down for having no quotes."""

    def run(request):
        reply = ask(request.text).strip()
        outcome = "not_found" if reply.startswith("Not found") else "answered"
        return Run(request, result=Result(outcome, explanation=reply, citations=(Citation("", "", ""),)))

    return run


def measure(ask, item):
    began = time.process_time()
    run = ask(item.request)
    seconds = time.process_time() - began
    print(f"{item.id} {item.request.text}\n  {run.result.explanation!r}", file=sys.stderr, flush=True)
    return {"seconds": round(seconds, 1), "grade": item.score(run).failure or "right"}


def main(options):
    os.environ["FOOTNOTE_THREADS"] = str(options.threads)
    model = language_models.resolve_model(options.model, lambda question: False, ignore, ignore)
    libraries = (options.library,)
    items = [
        replace(item, request=replace(item.request, model=model.name))
        for item in load_requests(options.requests)
        if item.request.libraries == libraries and not item.earlier
    ]
    options.scores.touch()
    rows = list(map(json.loads, options.scores.read_text().splitlines()))
    with closing(Researcher()) as researcher, open_collection(libraries) as collection:
        sides = {
            "footnote": researcher.complete,
            "plain": as_a_run(plain_peer(model.path, collection, options.threads)),
            "llamaindex": as_a_run(llamaindex_peer(model.path, options.folder, options.threads)),
        }
        for ask in sides.values():
            ask(Request(WARM_UP, model=model.name, libraries=libraries))
        for item in items[len(rows) : options.limit]:
            rows.append({"id": item.id} | {name: measure(ask, item) for name, ask in sides.items()})
            with options.scores.open("a") as file:
                print(json.dumps(rows[-1]), file=file)
    for name in sides:
        seconds, grades = (
            median(row[name]["seconds"] for row in rows),
            Counter(row[name]["grade"] for row in rows),
        )
        print(f"{name}: a median of {seconds:.1f} s; {dict(grades)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("library")
    parser.add_argument("scores", type=Path)
    parser.add_argument("--model", default="smollm3-3b")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--limit", type=int, default=20)
    main(parser.parse_args())
