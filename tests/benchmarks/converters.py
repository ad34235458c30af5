"""Footnote's readers beside MarkItDown on the same files, in one run.

    uv venv /tmp/peer && uv pip install --python /tmp/peer 'markitdown[docx,outlook,pdf,pptx,xls,xlsx]'
    python tests/benchmarks/converters.py FOLDER --peer /tmp/peer/bin/python

FOLDER/cases.json, if there is one, lists objects with a "file" and any of "must_contain", "must_not_contain",
"same_line" and "not_same_line". A case on a folder or a ZIM file tests a library, not a reader, and is left
out. Without that list every file is timed, and none is judged.

Each side runs in a process of its own and reads every file twice: the first pass includes its imports and
models. MarkItDown's Markdown is judged as a reader would see it, with its tables turned into labelled rows.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from pathlib import Path


def footnote():
    from knowledge_base.articles import Article
    from knowledge_base.readers.documents import read_document

    def read(path):
        articles = [item for item in read_document(path, path.name, "", False) if isinstance(item, Article)]
        is_ocr = any(section.is_ocr for article in articles for section in article.sections)
        return "\n".join(article.text for article in articles), is_ocr

    return read


def markitdown():
    from markitdown import MarkItDown, MarkItDownException

    converter = MarkItDown(enable_plugins=False)

    def read(path):
        try:
            return converter.convert_local(path).markdown, False
        except MarkItDownException:
            return "", False

    return read


def measure(side, paths):
    start = time.process_time()
    read = {"Footnote": footnote, "MarkItDown": markitdown}[side]()
    setup = time.process_time() - start
    results = {path: {"seconds": []} for path in paths}
    for path in paths * 2:
        start = time.process_time()
        results[path]["text"], results[path]["is_ocr"] = read(Path(path))
        results[path]["seconds"].append(time.process_time() - start)
    return {"setup": setup, "files": results}


def as_shown(markdown):
    markdown = re.sub(r"~~.*?~~|\*\*|\\(?=\W|_)", "", markdown)
    lines, headings = [], []
    for line in markdown.splitlines():
        cells = [cell.strip() for cell in line.strip()[1:-1].split("|")]
        if not line.startswith("|"):
            lines.append(line)
            headings = []
        elif not any(headings):  # a Word table gets an empty header above its real one
            if not set("".join(cells)) <= set("-: "):
                lines.append("; ".join(headings := cells))
        elif not set("".join(cells)) <= set("-: "):
            pairs = zip(headings, cells, strict=False)
            lines.append("; ".join(f"{heading}: {cell}" for heading, cell in pairs if cell))
    return "\n".join(lines)


def is_right(case, text):
    whole, lines = " ".join(text.split()), [" ".join(line.split()) for line in text.splitlines()]

    def together(parts):
        return any(all(part in line for part in parts) for line in lines)

    return (
        bool(whole)
        and all(part in whole for part in case.get("must_contain", ()))
        and not any(part in whole for part in case.get("must_not_contain", ()))
        and all(map(together, case.get("same_line", ())))
        and not any(map(together, case.get("not_same_line", ())))
    )


def compare(folder, peer):
    listed = folder / "cases.json"
    is_judged = listed.exists()
    cases = (
        json.loads(listed.read_text("utf-8"))
        if is_judged
        else [{"file": p} for p in sorted(folder.rglob("*"))]
    )
    cases = [case for case in cases if (path := folder / case["file"]).is_file() and path.suffix != ".zim"]
    paths = [str(folder / case["file"]) for case in cases]
    runs = {}
    for side, python in (("Footnote", sys.executable), ("MarkItDown", peer)):
        command = [python, __file__, str(folder), "--side", side]
        runs[side] = json.loads(subprocess.check_output(command, input=json.dumps(paths), text=True))
    scans = {path for path in paths if runs["Footnote"]["files"][path]["is_ocr"]}
    print(f"{len(paths)} files, {len(scans)} of them with scanned pages. Seconds are CPU time.")
    for side, run in runs.items():
        texts = [run["files"][path]["text"] for path in paths]
        # Either view of the Markdown may pass, so that our conversion cannot count against it.
        views = (str, as_shown) if side == "MarkItDown" else (str,)
        wrong = [
            Path(case["file"]).name
            for case, text in zip(cases, texts, strict=True)
            if not any(is_right(case, view(text)) for view in views)
        ]
        seconds = {path: result["seconds"] for path, result in run["files"].items()}
        first, second = (
            sum(times[n] for path, times in seconds.items() if path not in scans) for n in (0, 1)
        )
        print(f"{side}: {len(cases) - len(wrong)} {'right' if is_judged else 'with text'}; not {wrong}")
        print(f"  without scans: first pass {run['setup'] + first:.2f} s, second pass {second:.2f} s")
        print(f"  scans: first pass {sum(seconds[path][0] for path in scans):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", default=sys.executable, help="a Python that has MarkItDown")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        print(json.dumps(measure(options.side, json.load(sys.stdin))))
    else:
        compare(options.folder.absolute(), options.peer)
