"""Whether reading time grows in step with the input: python tests/benchmarks/reader_growth.py [NAME...]

Each awkward input is read at two sizes. Four times the input should take about four times as long.
"""

import sys
import tempfile
import time
from pathlib import Path

from knowledge_base.readers.documents import read_document


def each(pattern, count):
    return "".join(pattern.replace("N", str(number)) for number in range(count))


INPUTS = {
    "unclosed fonts.html": lambda n: each('<font color="#N">line N<br>', n),
    "unclosed in paragraphs.html": lambda n: each('<p><b id="N">line N', n),
    "wide table.html": lambda n: "<table><tr>" + each("<th>CN", n) + ("<tr>" + each("<td>vN", n)) * 2,
    "notes.html": lambda n: each("<p>A<sup><a href=#nN>1</a></sup>", n) + each("<p id=nN>Note N", n),
    "one target.html": lambda n: each("<p>A<sup><a href=#n>1</a></sup>", n) + "<div id=n>" + "<p>Long" * n,
    "links in one line.html": lambda n: "<div id=n>" + each("A<sup><a href=#n>1</a></sup>", n),
    "brackets.md": lambda n: each("[[a <b> $x %% ==N ", n) + "</i></b>",
    "notes in one line.md": lambda n: each("Word[^N]. ", n // 4) + "\n\n" + each("[^N]: Note\n", n // 4),
    "markers.org": lambda n: each(" *a [[b [fn:c \\( +N", n),
    "formula.org": lambda n: each("\\(" + "{a^" * 100 + "\\) ", n // 50),
    "wide.csv": lambda n: each("cN,", n) + "\n" + each("N,", n),
    "islands.csv": lambda n: each("Name,Fee\nAnn,N\n\n", n // 4),
    "side by side.csv": lambda n: each("a,b,,", n // 4) + "\n" + each("1,N,,", n // 4),
    "ragged.csv": lambda n: each("cN,", n) + "\n" + each("\nN,1\n", n // 4),
    "groups.rtf": lambda n: "{\\rtf1 " + each("{\\super N}{\\fldinst x}\\f1", n) + "}",
    "lines.txt": lambda n: each("word N and then some more of it,\n", n),
    "quoted.eml": lambda n: "From: Ann\n\n" + each("> line N\nreply\n", n),
}


def seconds(path, text):
    path.write_text(text, encoding="utf-8")
    start = time.process_time()
    read_document(path, path.name, "", False)
    return time.process_time() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or INPUTS:
            _, small, large = (seconds(Path(folder, name), INPUTS[name](n)) for n in (50, 2000, 8000))
            print(f"{name:28} {small:6.2f} s {large:6.2f} s  ×{large / max(small, 0.001):.1f}", flush=True)
