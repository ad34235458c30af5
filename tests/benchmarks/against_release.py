"""The processor time of everyday requests, against another checkout of Footnote, in one run.

python -m tests.benchmarks.against_release requests.jsonl CHECKOUT DATA_FOLDER --skip 26 --every 7

The other checkout gets a data folder of its own, with the same model and libraries. The two take turns.
To time two models, give this checkout and --their-model.
Loading the model and reading its instructions are not counted.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

# Only names that every release has.
WORKER = """
import json, sys, time
from app.agent.runs import Request
from app.researcher import Researcher

researcher = Researcher()
for row in map(json.loads, sys.stdin):
    turns = ()
    for text in [*row.get("earlier", ()), row["request"]]:
        wall, cpu = time.perf_counter(), time.process_time()
        request = Request(text, model=sys.argv[1], libraries=(row["library"],), earlier=turns)
        run = researcher.complete(request)
        turns += (run.as_turn(),)
    share = (time.process_time() - cpu) / (time.perf_counter() - wall)
    print(json.dumps(round(run.usage.seconds * share, 1)), flush=True)
"""


def start(checkout, home, model):
    environment = {**os.environ, "PYTHONPATH": str(checkout), "FOOTNOTE_THREADS": "1"}
    environment |= {"FOOTNOTE_HOME": str(home)} if home else {}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", WORKER, model], cwd=checkout, env=environment, **pipes)


def seconds(worker, row):
    print(json.dumps(row), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("requests", "checkout", "home"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--every", type=int, default=9)
    parser.add_argument("--model", default="smollm3-3b")
    parser.add_argument("--their-model", help="Default: the same.")
    options = parser.parse_args()
    rows = list(map(json.loads, options.requests.read_text().splitlines()))[options.skip :: options.every]
    totals = {"ours": 0.0, "theirs": 0.0}
    with (
        start(Path(__file__).parents[2], None, options.model) as ours,
        start(options.checkout, options.home, options.their_model or options.model) as theirs,
    ):
        for row in rows:
            times = {"ours": seconds(ours, row), "theirs": seconds(theirs, row)}
            totals = {side: totals[side] + times[side] for side in totals}
            print(json.dumps({"id": row["id"], **times}), flush=True)
    print(json.dumps({"count": len(rows), "ratio": round(totals["ours"] / totals["theirs"], 2)}))
