import sys

import pytest

from app import processor
from app.errors import FootnoteError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows is asked through its own API")


@pytest.fixture
def cpuinfo(tmp_path, monkeypatch):
    monkeypatch.setattr(processor, "_CPUINFO", tmp_path / "cpuinfo")
    return tmp_path / "cpuinfo"


@pytest.mark.parametrize("module", ["llama_cpp", "faiss"])
def test_an_old_processor_is_told_what_it_lacks(cpuinfo, module):
    cpuinfo.write_text("model name\t: Old Core\nflags\t\t: sse4_2 avx f16c\nvmx flags\t: avx2\n")
    with pytest.raises(FootnoteError, match=r"lacks AVX2, FMA, BMI2, .* from source"):
        processor.check_processor(module)
    processor.check_processor("numpy")
    assert processor.processor_name() == "Old Core"


@pytest.mark.parametrize("text", ["flags\t: sse4_2 avx2 fma f16c bmi2\n", "Features\t: fp asimd\n", None])
def test_a_new_or_unknown_processor_is_let_through(cpuinfo, text):
    if text:
        cpuinfo.write_text(text)
    assert processor.check_processor("llama_cpp") is None
