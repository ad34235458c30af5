import importlib
import sys

import pytest

from app.errors import FootnoteError
from app.system import processor
from installer import entry
from installer.environment import arrange_modules


def test_an_old_processor_gets_its_message_before_the_library_loads(monkeypatch):
    monkeypatch.setattr(processor, "_lacks_sse42", lambda: True)
    monkeypatch.setattr(sys, "meta_path", [entry.NativeGate(), *sys.meta_path])
    monkeypatch.delitem(sys.modules, "numpy", raising=False)
    with pytest.raises(FootnoteError, match=r"lacks SSE4\.2"):
        importlib.import_module("numpy")
    assert "numpy" not in sys.modules


def test_the_gpus_module_lies_apart_from_the_processors(tmp_path):
    staying = ["libggml-cpu-haswell.so", "libggml-cpu-x64.so", "libggml.so.0", "libllama.so"]
    for name in [*staying, "libggml-vulkan.so", "libggml-vulkan.so.0"]:
        (tmp_path / name).write_bytes(b"\0$ORIGIN:/sdk/lib\0")
    arrange_modules(tmp_path)
    left = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.so*"))
    assert left == ["gpu/libggml-vulkan.so", *staying]
    assert (tmp_path / left[0]).read_bytes().split(b"\0")[1] == b"$ORIGIN"
