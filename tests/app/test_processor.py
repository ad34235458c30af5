import ctypes
import sys
from types import SimpleNamespace

import pytest

from app.errors import FootnoteError
from app.system import processor

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows is asked through its own API")


@pytest.fixture
def cpuinfo(tmp_path, monkeypatch):
    monkeypatch.setattr(processor, "_CPUINFO", tmp_path / "cpuinfo")
    return tmp_path / "cpuinfo"


def test_a_processor_that_is_too_old_is_told_what_it_lacks(cpuinfo):
    cpuinfo.write_text("model name\t: Old Core\nflags\t\t: sse2 ssse3\nvmx flags\t: sse4_2\n")
    with pytest.raises(FootnoteError, match=r"lacks SSE4\.2"):
        processor.check_processor()
    assert processor.processor_name() == "Old Core"


@pytest.mark.parametrize("text", ["flags\t: sse4_2\n", "Features\t: fp asimd\n", None])
def test_a_processor_without_avx2_or_an_unknown_one_is_let_through(cpuinfo, text):
    if text:
        cpuinfo.write_text(text)
    assert processor.check_processor() is None


@pytest.mark.parametrize(("build", "lacks"), [(17763, False), (19041, True)])
def test_a_windows_that_cannot_tell_is_not_believed(monkeypatch, build, lacks):
    windows = SimpleNamespace(platform="win32", getwindowsversion=lambda: SimpleNamespace(build=build))
    kernel = SimpleNamespace(IsProcessorFeaturePresent=lambda feature: 0)
    monkeypatch.setattr(processor, "sys", windows)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    assert processor._lacks_sse42() == lacks
