"""Times the history at 5,000 runs, in milliseconds.

python tests/benchmarks/history_scale.py
"""

import random
import statistics
import string
import tempfile
import time
from pathlib import Path

from app.agent.runs import Citation, Request, Result, Run, Step
from app.history import History

RUNS = 5000
CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choices(string.ascii_lowercase, k=CHANCE.randint(2, 9))) for _ in range(20_000)]


def text(words):
    return " ".join(CHANCE.choices(WORDS, k=words))


def made_up_run():
    steps = tuple(Step(text(20), "Search", text(4), text(150)) for _ in range(3))
    result = Result("answered", text(2), text(50), (Citation(text(2), text(30)), Citation(text(2), text(30))))
    return Run(Request(text(15)), steps, result)


def median_milliseconds(job):
    times = []
    for _ in range(5):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def main():
    with tempfile.TemporaryDirectory() as folder, History(Path(folder) / "history.db") as history:
        ids = [history.save(made_up_run()) for _ in range(RUNS)]
        jobs = {
            "open": lambda: History(history.path).close(),
            "list all": history.conversations,
            "list 100": lambda: history.conversations(limit=100),
            "search, no match": lambda: history.conversations("北京"),
            "search, all match": lambda: history.conversations("a e o"),
            "load a conversation": lambda: history.runs(ids[0]),
            "save": lambda: history.save(made_up_run()),
            "delete": lambda: history.delete(ids.pop()),
        }
        for name, job in jobs.items():
            print(f"{name:20} {median_milliseconds(job):7.1f}")


if __name__ == "__main__":
    main()
