"""The window while it answers: the time until the sources show, and the memory of all its processes.

    xvfb-run python -m tests.benchmarks.answering QUESTIONS [COUNT]

It uses the default model and all the libraries of the data folder, and saves nothing in the history.
"""

import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.benchmarks.window import Bench, report


def resident():
    """Pages that processes share count in each, so this errs on the high side."""
    total, own = 0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def main(path, count="8"):
    from app.evaluation.datasets import load_questions

    bench, seconds, sizes = Bench(), [], []
    bench.until(lambda: bench.window.services.installed.default_model)
    for item in load_questions(Path(path))[: int(count) + 1]:
        exchange = bench.ask(item.request.text, private=True)
        seconds.append(bench.timed(bool, lambda one=exchange: one.run.steps or not one.live))
        while exchange.live:
            sizes.append(resident())
            exchange.answer_agent("")  # if it has asked the user something
            bench.pause(0.1)
        assert not exchange.problem, exchange.problem
    report("From asking until the sources show, after the first question", seconds[1:])
    print(f"Peak memory of all processes: {max(sizes) / 1e9:.2f} GB")
    bench.window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
