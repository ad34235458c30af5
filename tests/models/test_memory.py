import sys

import pytest

from models import cores, memory, native
from tests.tiny_models import WIDTH, write_tiny_model

A_LAYER = 2 * WIDTH * 2  # bytes for each token: a key and a value, in 16 bits


@pytest.mark.parametrize(("architecture", "layers"), [("llama", 2), ("gemma3", 6), ("lfm2", 1)])
def test_the_cache_counts_for_each_layer_that_attends(tmp_path, architecture, layers):
    path = write_tiny_model(tmp_path / "m.gguf", architecture)
    besides = memory.memory_needed(path, 1000) - path.stat().st_size - memory.BESIDES_THE_MODEL
    assert besides == 1000 * layers * A_LAYER


@pytest.mark.parametrize(("free_gb", "layers"), [(0.5, 0), (1.1, 0), (3.2, 3), (6, -1)])
def test_a_small_gpu_gets_the_layers_that_fit(tmp_path, free_gb, layers):
    path, context = write_tiny_model(tmp_path / "m.gguf", "gemma3"), 4 * 10**9 // (6 * A_LAYER)
    assert memory.layers_that_fit(path, context, int(free_gb * 1e9)) == layers


def test_free_gpu_memory_goes_with_a_gpu():
    assert bool(native.free_gpu_memory()) == bool(native.find_gpu())


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS is asked through sysctl")
def test_efficiency_cores_get_no_thread(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "_DEVICES", tmp_path)
    assert cores._performance_cores() == 0 and cores.fast_cores() >= 1
    (tmp_path / "cpu_core").mkdir()
    (tmp_path / "cpu_core" / "cpus").write_text("0-3,6\n")
    for number, siblings in enumerate(["0-1", "0-1", "2-3", "2-3", "4", "5", "6"]):
        (folder := tmp_path / f"system/cpu/cpu{number}/topology").mkdir(parents=True)
        (folder / "thread_siblings_list").write_text(siblings)
    assert cores._performance_cores() == 3
