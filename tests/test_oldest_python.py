"""Faults that only Debian 12's Python, 3.11.2, would show."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


@pytest.mark.parametrize("package", ["app", "grammars", "knowledge_base", "models"])
def test_no_pattern_repeats_a_group_possessively(package):
    """That Python matches (?:...)*+ wrongly. An atomic group, (?>(?:...)*), means the same and works."""
    files = sorted((ROOT / package).rglob("*.py"))
    assert files
    assert [path for path in files if POSSESSIVE_GROUP.search(path.read_text(encoding="utf-8"))] == []
