import importlib
import os
import shutil
import sys
from pathlib import Path

import llama_cpp
import pytest

from app import processor
from app.errors import FootnoteError
from installer import entry


def test_an_old_processor_gets_its_message_before_the_library_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(processor, "_lacks", lambda feature: feature == "avx2")
    monkeypatch.setattr(sys, "meta_path", [entry.NativeGate(tmp_path), *sys.meta_path])
    monkeypatch.delitem(sys.modules, "llama_cpp")
    with pytest.raises(FootnoteError, match="lacks AVX2"):
        importlib.import_module("llama_cpp")
    assert "llama_cpp" not in sys.modules


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a library that can be copied alone")
def test_the_gpu_build_is_taken_only_where_it_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    for name in ("broken", "working"):
        (tmp_path / name).mkdir()
    (tmp_path / "broken" / "libllama.so").write_bytes(b"no library")
    shutil.copy(
        Path(llama_cpp.__file__).with_name("lib") / "libggml-base.so", tmp_path / "working/libllama.so"
    )
    for name in ("absent", "broken"):
        entry.choose_backend(tmp_path / name)
    assert not os.environ
    entry.choose_backend(tmp_path / "working")
    assert os.environ["LLAMA_CPP_LIB_PATH"] == str(tmp_path / "working")
