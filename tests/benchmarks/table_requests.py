"""Prepares requests about tables for `footnote eval requests`, each with its file as a library of its own.

python -m tests.benchmarks.table_requests FOLDER requests.jsonl

FOLDER has tables.jsonl, whose lines give an `id`, a `file`, a `request` and the right `values`.
"""

import json
import sys
from pathlib import Path

from app import libraries


def pattern(value):
    """The figure with any separators, and not as a part of a longer one."""
    whole, _, decimals = f"{value:.10g}".partition(".")
    grouped = f"{whole[:-3]}[,. ]?{whole[-3:]}" if len(whole) > 3 else whole
    ending = f"[.,]{decimals}0?" if decimals else "(?:[.,]00?)?"
    return rf"(?<![\d.,]){grouped}{ending}(?![.,]?\d)"


def main(folder, output):
    with output.open("w", encoding="utf-8") as requests:
        for case in map(json.loads, (folder / "tables.jsonl").read_text(encoding="utf-8").splitlines()):
            libraries.add_library(folder / case["file"], library := f"t-{case['id']}")
            expect = list(map(pattern, case["values"]))
            row = {"id": case["id"], "request": case["request"], "library": library, "expect": expect}
            print(json.dumps(row), file=requests)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
