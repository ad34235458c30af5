"""Speed, memory and disk of importing and searching. Each result is printed as a line of JSON.

    python tests/benchmarks/library_scale.py text 1000000 articles-0.jsonl.gz articles-1.jsonl.gz
    python tests/benchmarks/library_scale.py xml 10 enwiki.xml.bz2
    python tests/benchmarks/library_scale.py pack corpus.jsonl.gz corpus.zim
    python tests/benchmarks/library_scale.py zim wikipedia.zim
    python tests/benchmarks/library_scale.py search text-1000000 questions.jsonl.gz

FOOTNOTE_HOME must hold the search models, and receives the libraries.
"""

import json
import statistics
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import psutil

from app.evaluation.retrieval import load_questions
from app.libraries import add_library, index_library, open_collection
from app.system.home import home
from knowledge_base.neural.reranker import Reranker
from knowledge_base.storage.shelf import facts_of

FILE = click.Path(exists=True, path_type=Path)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("passages", type=int)
@click.argument("articles", nargs=-1, type=FILE)
def text(passages, articles):
    from library_corpora import multiply_articles

    with tempfile.TemporaryDirectory(dir=home()) as folder:
        source = Path(folder) / "articles.jsonl"
        multiply_articles(articles, source, passages)
        show(timed_import(source, f"text-{passages}") | {"source_mb": source.stat().st_size / 1e6})


@main.command()
@click.argument("copies", type=int)
@click.argument("dump", type=FILE)
def xml(copies, dump):
    from library_corpora import multiply_dump

    with tempfile.TemporaryDirectory(dir=home()) as folder:
        source = Path(folder) / "enwiki-pages-articles-multistream.xml.bz2"
        megabytes = multiply_dump(dump, source, copies) / 1e6
        result = timed_import(source, f"xml-{copies}")
    show(result | {"wikitext_mb": megabytes, "wikitext_mb_a_second": megabytes / result["seconds"]})


@main.command()
@click.argument("corpus", type=FILE)
@click.argument("archive", type=Path)
def pack(corpus, archive):
    from library_corpora import pack_zim

    pack_zim([corpus], archive)


@main.command()
@click.argument("archive", type=FILE)
def zim(archive):
    show(timed_import(archive, archive.stem))


@main.command()
@click.argument("library")
@click.argument("questions", type=FILE)
@click.option("--limit", default=200)
def search(library, questions, limit):
    texts = [question.text for question in load_questions(questions, limit + 20)]
    reranking, logits = [], Reranker.logits

    def timed_logits(*arguments):
        began = time.perf_counter()
        result = logits(*arguments)
        reranking[-1] += time.perf_counter() - began
        return result

    Reranker.logits = timed_logits
    for path in (home() / "libraries" / library).iterdir():  # warm: the files are in the system's cache
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass
    whole = []
    with peak_memory() as peak, open_collection([library]) as collection:
        for query in texts:
            reranking.append(0.0)
            began = time.perf_counter()
            collection.search(query)
            whole.append(time.perf_counter() - began)
    rest = [total - part for total, part in zip(whole, reranking, strict=True)]
    result = {
        "library": library,
        "queries": len(texts) - 20,
        "first_ms": whole[0] * 1000,
        "peak_mb": peak[0] / 1e6,
    }
    for name, seconds in (("search", whole), ("without_reranker", rest)):
        cuts = statistics.quantiles(seconds[20:], n=20)  # the first twenty warm it up
        result |= {f"{name}_median_ms": cuts[9] * 1000, f"{name}_p95_ms": cuts[18] * 1000}
    show(result)


def timed_import(source, name):
    reading = []

    def note(progress):
        if progress.label.startswith("Reading"):
            reading.append((progress.done / progress.total, time.perf_counter() - began))

    began = time.perf_counter()
    with peak_memory() as peak:
        add_library(source, name, note)
        library = index_library(name)
    seconds = time.perf_counter() - began
    folder = home() / "libraries" / name
    facts = facts_of(folder)
    assert facts.vectors == facts.passages, "the search models are missing"
    tenths = [next((at for share, at in reading if share >= mark), 0) for mark in (0.1, 0.9, 1)]
    return {
        "library": name,
        "articles": facts.articles,
        "passages": facts.passages,
        "embedder": facts.embedder,
        "seconds": seconds,
        "passages_a_second": facts.passages / seconds,
        "text_seconds": tenths[2],
        "first_tenth_seconds": tenths[0],
        "last_tenth_seconds": tenths[2] - tenths[1],
        "peak_mb": peak[0] / 1e6,
        "disk_mb": library.disk_bytes / 1e6,
        "faiss_bytes_a_passage": sum(file.stat().st_size for file in folder.glob("*.faiss")) / facts.passages,
    }


@contextmanager
def peak_memory():
    """Resident bytes of this process and its workers together, mapped files included."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.25):
            with suppress(psutil.Error):
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                peak[0] = max(peak[0], sum(process.memory_info().rss for process in family))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def show(result):
    print(
        json.dumps(
            {key: round(value, 2) if isinstance(value, float) else value for key, value in result.items()}
        )
    )


if __name__ == "__main__":
    main()
