"""What the bounds on the model's log-odds mend and break. Only the first pass is slow: calls are kept.

python -m tests.benchmarks.fit_decision requests tests/benchmarks/everyday/requests.jsonl clinic
python -m tests.benchmarks.fit_decision cases tests/benchmarks/everyday/cases.jsonl advice

They use the default model. Names of bounds after the library choose among the bounds.
"""

import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from app.evaluation.cases import load_cases
from app.evaluation.requests import load_requests
from app.research import deciding, inquiry
from app.researcher import Researcher
from app.system.home import kept_calls_path

BOUNDS = [
    (inquiry, "HOPELESS_BELOW", (-4.0, -2.0, 0.0)),
    (deciding, "SURE_FROM", (0.0, 1.5, 3.0)),
    (deciding, "ANSWERS_FROM", (1.0, 3.0, 5.0)),
    (deciding, "SIDE_FROM", (0.0, 1.0, 2.0)),
    (deciding, "SETTLED_FROM", (1.0, 3.0, 5.0)),
]

if __name__ == "__main__":
    kind, path, library, *names = sys.argv[1:]
    items = [one for one in (load_cases if kind == "cases" else load_requests)(Path(path)) if not one.earlier]
    with closing(Researcher(kept_calls=kept_calls_path())) as researcher:
        for module, name, values in (bound for bound in BOUNDS if bound[1] in names or not names):
            for value in values:
                with patch.object(module, name, value):
                    runs = [researcher.complete(replace(one.request, libraries=(library,))) for one in items]
                grades = Counter(
                    one.score(run).failure or "right" for one, run in zip(items, runs, strict=True)
                )
                print(f"{name} = {value}: {dict(grades)}", flush=True)
