"""Measures the window: its start, the event loop's longest stall, Stop, and a long history.

    xvfb-run python tests/benchmarks/window.py MODEL.gguf SOURCE [--search-models FOLDER]

SOURCE is something to import, such as a ZIM. It all happens in a temporary data folder.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

SAVED_RUNS = 5000
QUESTIONS = ("Who wrote Frankenstein?", "Who discovered radium?", "Who designed the Analytical Engine?")
WORDS = ("river", "tower", "poet", "element", "engine", "prize", "planet", "city", "novel", "lake")
FIRST_PAINT = """
import os, time
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication
class Watch(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            from PySide6.QtCore import QTimer
            QTimer.singleShot(0, lambda: (print(time.time(), flush=True), os._exit(0)))
        return False
application, watch = QApplication([]), Watch()
application.installEventFilter(watch)
from app.cli import main
main()
"""


def fill_history():
    from app.agent.runs import Citation, Request, Result, Run, Step
    from app.history import History

    chance = random.Random(0)
    with History() as history:
        for number in range(SAVED_RUNS):
            text = " ".join(chance.choices(WORDS, k=120))
            steps = (Step(text[:120], "Search", text[:30], text),) * 3
            result = Result("answered", text[:12], f"{text[:200]} [1]", (Citation("Title", text[:150]),))
            history.save(Run(Request(f"Which {text[:30]} is number {number}?"), steps, result))


def measure_start():
    seconds = []
    for _ in range(5):
        began = time.time()
        done = subprocess.run([sys.executable, "-c", FIRST_PAINT], capture_output=True, check=True)
        seconds.append(float(done.stdout) - began)
    report("From the command to the painted window", seconds)


def report(name, seconds):
    median, most = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"{name}: median {median:.0f} ms, worst {most:.0f} ms, n = {len(seconds)}", flush=True)


class Bench:
    def __init__(self):
        # Imported late: each child process imports this file again, and must stay free of Qt.
        from PySide6.QtCore import QEventLoop, Qt, QTimer
        from PySide6.QtWidgets import QApplication

        from app.desktop.window import Window

        self.application = QApplication([])
        self.window = Window()
        self.window.show()
        self.loop, self.condition = QEventLoop(), bool
        self.gaps, self.last = [], time.perf_counter()
        self.timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()
        self.pause(0.1)

    def tick(self):
        now = time.perf_counter()
        self.gaps.append(now - self.last)
        self.last = now
        if self.condition():
            self.loop.quit()

    def until(self, condition):
        self.condition = condition
        self.loop.exec()

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def timed(self, action, condition):
        began = time.perf_counter()
        action()
        self.until(condition)
        return time.perf_counter() - began

    @contextmanager
    def watching(self, name):
        self.gaps, self.last = [], time.perf_counter()
        yield
        self.pause(0.3)
        print(f"Longest stall, {name}: {1000 * max(self.gaps):.0f} ms in {sum(self.gaps):.0f} s", flush=True)

    def is_settled(self):
        return not self.window.services.records.is_busy

    def ask(self, question, private=False):
        self.window.new_conversation(private)
        self.window.ask.composer.field.blockSignals(True)  # no warm-up, so that Stop meets every phase
        self.window.ask.composer.field.setPlainText(question)
        self.window.ask.composer.submitted.emit()
        return self.window.conversation.exchanges[-1]

    def history(self):
        sidebar = self.window.sidebar
        with self.watching("listing, searching and opening saved runs"):
            self.until(lambda: len(sidebar.listed) == SAVED_RUNS)
            queries = [*WORDS, "number 4711", ""]
            searches = [self.timed(lambda q=q: sidebar.search.setText(q), self.is_settled) for q in queries]
            ids = [one.id for one in sidebar.listed[::250]]
            openings = [self.timed(lambda id=id: sidebar.opened.emit(id, ""), self.is_settled) for id in ids]
        report(f"Searching {SAVED_RUNS} saved runs", searches)
        report("Opening one of them", openings)

    def stop(self, question, has_arrived, delay):
        exchange = self.ask(question)
        self.until(lambda: not exchange.live or has_arrived(exchange))
        self.pause(delay)
        assert exchange.live, exchange.problem or "The run ended before it could be stopped."
        return self.timed(self.window.escape, lambda: not exchange.live)

    def answers(self):
        phases = {
            "loading the model": (lambda one: one.live.status.startswith("Loading"), 0.1),
            "reading the instructions": (lambda one: one.live.status.startswith("Reading the"), 0.5),
            "reading an observation": (lambda one: one.run.steps, 0.3),
            "writing": (lambda one: one.run.steps and one.live.coming and not one.live.proposed, 0),
        }
        with self.watching("loading, answering and stopping"):
            for name, phase in phases.items():
                seconds = []
                for question in QUESTIONS:
                    if name == "loading the model":
                        self.window.services.agent.release()
                    seconds.append(self.stop(question, *phase))
                report(f"Stop while {name}", seconds)
            exchange = self.ask(QUESTIONS[0])
            self.until(lambda: not exchange.live)
        print(f"The next question: {exchange.problem or exchange.run.result.outcome}", flush=True)

    def importing(self, source, title):
        from app.desktop.children.reading import Place

        with self.watching("importing"):
            self.window.add_paths([source])
            self.until(lambda: all(job.state == "failed" for job in self.window.services.jobs.all.values()))
        with self.watching("searching and reading the library"):
            self.window.show_page("read")
            reader = self.window.page("read")
            for target in (title, Place(title)):
                reader.visit(target)
                self.until(lambda: not self.window.services.reader.is_busy)
            self.until(lambda: reader.article.is_whole)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("--title", default="Ray Charles", help="a long article in SOURCE")
    parser.add_argument("--search-models", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOOTNOTE_HOME"] = home
        from app.model_setup import language_models

        language_models.store().register(arguments.model.stem, arguments.model)
        if arguments.search_models:
            shutil.copytree(arguments.search_models, Path(home) / "search-models")
        fill_history()
        measure_start()
        bench = Bench()
        bench.history()
        bench.answers()
        bench.importing(arguments.source.absolute(), arguments.title)
        bench.window.close()


if __name__ == "__main__":
    main()
