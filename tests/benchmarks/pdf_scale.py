"""Time and peak memory of adding a long PDF with a text layer to an empty data folder, without vectors.

    python -m tests.benchmarks.pdf_scale [PAGES]

Pages have 55 lines of about 95 characters and a running head and foot. One in five is set in two columns,
and one in five holds a ruled table.
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from app import libraries
from tests.knowledge_base.readers.drawn import document, lattice, lines, row, text

SAMPLE = Path(__file__).parents[2] / "knowledge_base" / "sample" / "articles.jsonl"


def page(number, words, chance):
    def prose(width, count):
        start = chance.randrange(len(words) - 1200)
        return textwrap.wrap(" ".join(words[start : start + 1200]), width)[:count]

    drawn = text(50, 35, "A long report", 8) + text(290, 815, str(number), 8)
    drawn += text(50, 75, f"{number} Findings", 14, "Bold")
    if number % 5 == 1:
        return drawn + lines(50, 100, *prose(47, 55)) + lines(310, 100, *prose(47, 55))
    if number % 5 == 2:
        xs = range(50, 500, 100)
        drawn += lattice(range(45, 546, 100), range(88, 425, 16)) + row(100, xs, *"ABCDE", font="Bold")
        for y in range(116, 425, 16):
            drawn += row(y, xs, *(f"{chance.random() * 9999:,.2f}" for _ in xs))
        return drawn + lines(50, 450, *prose(95, 26))
    return drawn + lines(50, 100, *prose(95, 55))


def measure(path):
    os.environ["FOOTNOTE_HOME"] = str(path.parent / "home")
    started = time.perf_counter()
    library = libraries.add_library(path).library
    seconds = time.perf_counter() - started
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu = sum(one.ru_utime + one.ru_stime for one in used)
    peak = sum(one.ru_maxrss for one in used) * (1 if sys.platform == "darwin" else 1024)
    with libraries.open_collection([library.name]) as collection:
        article = collection.read(path.stem)
    print(f"{article.sections[-1].page:,} pages, {len(article.text):,} characters")
    print(
        f"{seconds:.1f} s, {cpu:.1f} s of CPU, {peak / 1e6:.0f} MB for the importer and its reader together"
    )


def main(pages):
    records = map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines())
    words = [word for record in records for word in record["text"].split() if word.isascii()]
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.pdf"
        path.write_bytes(document(*(page(number, words, chance) for number in range(1, pages + 1))))
        # In a process of its own, so that writing the file does not count.
        subprocess.run([sys.executable, "-m", __spec__.name, str(path)], check=True)


if __name__ == "__main__":
    argument = sys.argv[1] if len(sys.argv) > 1 else "2000"
    if argument.isdigit():
        main(int(argument))
    else:
        measure(Path(argument))
