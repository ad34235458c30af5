"""Footnote against plain ReAct and against LangChain: the same GGUF, threads, library and questions.

    python -m tests.benchmarks.peers QUESTIONS --library hotpotqa --model smollm3-3b --threads 2

They take turns on each question, so that other load on the machine falls on all. An untimed question first
loads each and fills its prompt cache.
"""

import argparse
import json
import os
import runpy
import sys
import time
import traceback
from collections import defaultdict
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean, median

from app.agent.answers import normalize_answer
from app.agent.runs import Result, Run
from app.evaluation.datasets import load_questions
from app.evaluation.summary import paired_interval
from app.libraries import open_collection
from app.model_setup import language_models
from app.researcher import Researcher
from app.system.progress import ignore
from app.system.settings import load_settings
from tests.benchmarks.langchain_peer import ask_peer, peer_agent
from tests.benchmarks.plain_peer import PlainReAct

WARM_UP = "Who wrote the novel Moby-Dick?"


def facts_of(run):
    usage = run.usage
    return run.result.answer, {
        "steps": len(run.steps),
        "read": usage.prompt_tokens,
        "written": usage.generated_tokens,
        "model_seconds": usage.model_seconds,
    }


def ask_footnote(researcher, request):
    return facts_of(researcher.complete(request))


def ask_plainly(task, researcher, collection, request):
    return facts_of(researcher.solve(task(request.text, collection), request.model))


def ask_langchain(agent, verbose, request):
    answer, steps, parsing_errors = ask_peer(agent, request, verbose)
    return answer, {"steps": steps, "parsing_errors": parsing_errors}


def measure(ask, item):
    began = time.perf_counter()
    try:
        answer, facts = ask(item.request)
    except Exception:
        traceback.print_exc()
        answer, facts = None, {"crashes": 1}
    seconds = time.perf_counter() - began

    def scores(text):
        return item.score(Run(item.request, result=Result("answered", text))).scores

    # Exact match punishes a wordy reply, so a lenient score stands beside it.
    words = normalize_answer(answer or "").split()
    spans = (" ".join(words[at : at + size]) for at in range(len(words)) for size in range(1, 16))
    return {
        "seconds": round(seconds, 2),
        "exact_match": scores(answer)["exact_match"],
        "f1": round(scores(answer)["f1"], 3),
        "holds_answer": float(any(scores(span)["exact_match"] for span in spans)),
        "no_answer": float(not answer),
        **facts,
    }


def summarize(rows, ours):
    names = dict.fromkeys(name for row in rows for name in row)
    seconds = median(row["seconds"] for row in rows)
    gains = [own["f1"] - row["f1"] for own, row in zip(ours, rows, strict=True)]
    return {
        "median_seconds": round(seconds, 2),
        "footnote_takes": round(median(row["seconds"] for row in ours) / seconds, 2),
        "footnote_f1_gain": [round(end, 3) for end in paired_interval(gains)],
        "means": {name: round(mean(row.get(name, 0) for row in rows), 3) for name in names},
    }


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("questions", type=Path)
    parser.add_argument("--library", action="append", default=[])
    parser.add_argument("--model", default="")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--limit", type=int, default=20)
    parser.add_argument("--max-steps", type=int, default=load_settings().max_steps)
    parser.add_argument("--passages", type=int, default=4, help="for each of LangChain's searches")
    parser.add_argument("--without", action="append", default=[], choices=["plain", "langchain"])
    parser.add_argument("--own", type=Path, help="a file with another PlainReAct, which takes a turn too")
    parser.add_argument("--verbose", action="store_true", help="show LangChain's steps")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    os.environ["FOOTNOTE_THREADS"] = str(arguments.threads)
    model = language_models.resolve_model(arguments.model, lambda question: False, ignore, ignore)
    choices = {"model": model.name, "libraries": tuple(arguments.library), "max_steps": arguments.max_steps}
    items = load_questions(arguments.questions)[: arguments.limit]
    items = [replace(item, request=replace(item.request, **choices)) for item in items]
    plain = {} if "plain" in arguments.without else {"plain": PlainReAct}
    if arguments.own:
        plain["own"] = runpy.run_path(str(arguments.own))["PlainReAct"]
    rows = defaultdict(list)
    with ExitStack() as stack:

        def researcher():
            return stack.enter_context(closing(Researcher()))

        def collection():
            return stack.enter_context(open_collection(arguments.library))

        sides = {"footnote": partial(ask_footnote, researcher())}
        sides |= {
            name: partial(ask_plainly, task, researcher(), collection()) for name, task in plain.items()
        }
        for ask in sides.values():
            ask(replace(items[0].request, text=WARM_UP))
        if "langchain" not in arguments.without:
            agent = peer_agent(model.path, collection(), arguments)
            next(iter(agent.iter({"input": WARM_UP})))
            sides["langchain"] = partial(ask_langchain, agent, arguments.verbose)
        for item in items:
            for name, ask in sides.items():
                rows[name].append(measure(ask, item))
                print(json.dumps({"id": item.id, "agent": name, **rows[name][-1]}), file=sys.stderr)
    summary = {name: summarize(own, rows["footnote"]) for name, own in rows.items()}
    setup = {"count": len(items), "model": Path(model.name).name, "threads": arguments.threads}
    print(json.dumps(setup | summary, indent=2))


if __name__ == "__main__":
    main()
