import contextlib
import multiprocessing
import os
import time

import psutil
import pytest

from knowledge_base.articles import Article
from knowledge_base.readers import Skipped, mediawiki
from knowledge_base.readers.workers import WorkerFailed, Workers, still_working
from tests.knowledge_base.readers.samples import FOOTER, HEADER, page


@pytest.fixture
def workers():
    with contextlib.closing(Workers()) as workers:
        yield workers


def test_a_hang_or_crash_costs_one_job(workers):
    first = workers.call(60, os.getpid)
    with pytest.raises(WorkerFailed, match="took more than"):
        workers.call(0.1, time.sleep, 60)
    assert not psutil.pid_exists(first)
    with pytest.raises(WorkerFailed, match="crashed"):
        workers.call(60, os._exit, 1)
    with pytest.raises(ValueError, match="invalid literal"):
        workers.call(60, int, "x")
    assert workers.call(60, int, "7") == 7


def work_page_by_page(pages):
    for _ in range(pages):
        time.sleep(0.1)
        still_working()
    return pages


def test_a_job_that_says_it_is_still_working_outlives_its_limit(workers):
    workers.call(60, work_page_by_page, 0)
    assert workers.call(2, work_page_by_page, 25) == 25


def test_a_page_that_ends_its_worker_is_skipped_alone(tmp_path):
    class FragileWorkers:
        def call(self, seconds, function, pages, site):
            if any(b"Bad" in page for page in pages):
                raise WorkerFailed("it crashed")
            return function(pages, site)

    path = tmp_path / "dump.xml"
    path.write_text(HEADER + page("Bad", "a") + page("Good", "b") + FOOTER)
    bad, good = (item for batch in mediawiki.read(path, "", FragileWorkers()) for item in batch.items)
    assert bad == Skipped("Bad", "it crashed") and isinstance(good, Article)


def keep_a_worker_busy(pipe):
    workers = Workers()
    pipe.send(workers.call(60, os.getpid))
    workers.call(300, time.sleep, 300)


def test_workers_start_under_a_daemon_and_die_with_it():
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    parent = context.Process(target=keep_a_worker_busy, args=(theirs,), daemon=True)
    parent.start()
    theirs.close()
    worker = psutil.Process(ours.recv())
    parent.kill()
    parent.join()
    deadline = time.monotonic() + 30
    with contextlib.suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_a_job_whose_worker_was_killed_once_is_done_by_another(workers):
    first = workers.call(60, os.getpid)
    psutil.Process(first).kill()
    assert workers.call(60, os.getpid) != first
