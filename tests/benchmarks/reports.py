"""Six summaries and reports: the facts that they hold, and the time of a summary against bare reading.

    python -m tests.benchmarks.reports MODEL DATA OUTPUT [ID...]

DATA has the folders wikipedia, qasper and advice. The facts are in report_facts.jsonl: a model wrote them
down before the code that they measure. Two libraries are added to the data folder. Each item's scores are
printed as a line of JSON, and OUTPUT gets its text with each statement's quotes, to be read and labelled.

Times are in CPU seconds, without loading the model and its instructions. The bare reading is the time in
which the same model, in the same process, takes in the document's text and writes nothing.
"""

import gzip
import json
import re
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from app import libraries
from app.agent.events import finish
from app.agent.run_json import run_to_json
from app.agent.runs import Request
from app.model_setup import language_models
from app.model_setup.loading import ModelLoader
from app.research.reports.prompts import BRIEFINGS, briefing
from app.research.reports.requests import summary_request
from app.researcher import Researcher
from app.system.settings import load_settings

HERE = Path(__file__).parent
TIMED_FROM = 3000  # words
_LONGEST_HEADING = 60
_BARE_PIECE = 1024  # tokens. Longer pieces are read more slowly, which would flatter the ratio


def public_text(data, origin, title):
    if origin == "advice":
        return (data / "advice" / "pages" / f"{title}.md").read_text(encoding="utf-8")
    for path in sorted((data / origin).glob("[ac][ro]*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            if text := next((row["text"] for row in map(json.loads, lines) if row["title"] == title), None):
                return with_headings(text) if origin == "qasper" else text
    raise SystemExit(f"{data / origin} has no document titled {title}.")


def with_headings(paper):
    """Qasper gives a heading a line of its own."""
    lines = paper.splitlines()
    return "\n\n".join("## " * (len(line) < _LONGEST_HEADING and "." not in line) + line for line in lines)


def bare_reading(engine, text):
    tokens, began = engine.tokenizer.vocabulary.tokenize(text), time.process_time()
    for start in range(0, len(tokens), _BARE_PIECE):
        engine.read(tokens[start : start + _BARE_PIECE])
    return time.process_time() - began


def measure(item, researcher, engine, model, folder):
    if "document" in item:
        request = replace(summary_request([item["document"]]), libraries=("report-sources",))
    else:
        request = Request(item["request"], "report", libraries=("report-clinic",))
    began = time.process_time()
    run = researcher.complete(replace(request, model=model))
    seconds, result = time.process_time() - began, run.result
    text = re.sub(r" ?\[\d+\]", "", result.explanation).partition("## What was read")[0]
    scores = {
        "id": item["id"],
        "facts": {name: bool(re.search(fact, text, re.I | re.S)) for name, fact in item["facts"].items()},
        "checked": result.checked,
        "shown": sum(bool(one.citations) for one in result.statements),
        "unconfirmed": len(result.unconfirmed),
        "seconds": round(seconds, 1),
        "prompt_tokens": run.usage.prompt_tokens,
        "generated_tokens": run.usage.generated_tokens,
    }
    if "document" in item:
        source = (folder / f"{item['document']}.md").read_text(encoding="utf-8")
        scores["words"] = len(source.split())
        if scores["words"] >= TIMED_FROM:
            scores["bare_seconds"] = round(bare_reading(engine, source), 1)
            scores["ratio"] = round(seconds / scores["bare_seconds"], 2)
    return run, scores


def for_reading(result):
    lines = [result.explanation, "", *(f"Unconfirmed: {text}" for text in result.unconfirmed)]
    for number, statement in enumerate((one for one in result.statements if one.citations), 1):
        lines += ["", f"{number}. {statement.text}"]
        lines += [f"    > {result.citations[at - 1].quote}" for at in statement.citations]
    return "\n".join(lines)


def main(model, data, output, *ids):
    lines = (HERE / "report_facts.jsonl").read_text(encoding="utf-8").splitlines()
    items, output = list(map(json.loads, lines)), Path(output)
    (folder := output / "sources").mkdir(parents=True, exist_ok=True)
    for item in (one for one in items if "document" in one):
        text = public_text(Path(data), item["origin"], item["document"])
        (folder / f"{item['document']}.md").write_text(text, encoding="utf-8")
    libraries.add_library(folder, "report-sources")
    libraries.add_library(HERE / "everyday" / "clinic", "report-clinic")
    with closing(Researcher()) as researcher:
        loader: ModelLoader = researcher._model  # the bare reading needs the very same engine
        policy = finish(loader.load(language_models.store().find(model), load_settings()))
        for name in BRIEFINGS:
            policy.engine.prepare(policy.model.prefix(briefing(name)))
        for item in (one for one in items if not ids or one["id"] in ids):
            run, scores = measure(item, researcher, policy.engine, model, folder)
            (output / f"{item['id']}.txt").write_text(for_reading(run.result), encoding="utf-8")
            (output / f"{item['id']}.json").write_text(json.dumps(run_to_json(run)), encoding="utf-8")
            print(json.dumps(scores), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
