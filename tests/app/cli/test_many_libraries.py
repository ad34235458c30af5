import subprocess
import sys
from pathlib import Path

import pytest

from tests.knowledge_base.shelves import add_articles, install_toy_embedder

resource = pytest.importorskip("resource")


def test_fifty_libraries_are_searched_with_few_open_files(tmp_path):
    install_toy_embedder(tmp_path)
    for number in range(50):
        add_articles(tmp_path, f"shelf{number}", {f"Entry {number}": f"It is about w{number}."})
    # The first cannot be raised. The second can, and is too low even for the databases.
    for limits in [(256, 256), (64, 1024)]:
        searched = subprocess.run(
            [sys.executable, "-m", "app", "search", "w49"],
            preexec_fn=lambda limits=limits: resource.setrlimit(resource.RLIMIT_NOFILE, limits),
            capture_output=True,
            text=True,
            cwd=Path(__file__).parents[3],
        )
        assert "Entry 49" in searched.stdout and "Not searched" not in searched.stderr, searched.stderr
