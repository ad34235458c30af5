"""How fast dumps are read, before any indexing: python tests/benchmarks/readers.py DUMP.xml.bz2..."""

import argparse
import os
import time
from pathlib import Path
from xml.etree import ElementTree

from knowledge_base.readers import open_source
from knowledge_base.readers.streams import blocks
from knowledge_base.readers.wikitext import Site, article_from_wikitext


def measure(path: Path) -> str:
    root = ElementTree.fromstring(b"".join(block.data for block in blocks(path, b"</page>")))
    pages = [page.findtext(".//{*}text", "") for page in root.iterfind("{*}page[{*}ns='0']")]
    megabytes = sum(len(text.encode()) for text in pages) / 1e6
    start, cpu_start = time.perf_counter(), sum(os.times()[:4])
    with open_source(path) as source:
        items = sum(len(batch.items) for part in source.parts() for batch in source.read(part))
    reading, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu_start
    start = time.process_time()
    for text in pages:
        article_from_wikitext("Page", text, Site(source.info.language))
    cleaning = time.process_time() - start
    return (
        f"{path.name}: {items} pages, {megabytes:.1f} MB of wikitext; cleaning on one core "
        f"{megabytes / cleaning:.1f} MB/s; file to articles {megabytes / reading:.1f} MB/s, "
        f"or {megabytes / cpu:.1f} MB a CPU second over all processes"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="+", type=Path)
    for dump in parser.parse_args().dumps:
        print(measure(dump))
