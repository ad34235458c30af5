import json
import struct
import subprocess
import sys
from pathlib import Path

import llama_cpp
import numpy as np
import pytest

from models.checkpoint import list_tensors
from models.convert import convert
from models.errors import ModelError
from models.native import check_model
from models.scratch import scratch_folder, sweep
from tests.tiny_checkpoint import write_checkpoint


def write_bfloat16(path, values):
    data = (np.array(values, np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
    header = json.dumps(
        {"w": {"dtype": "BF16", "shape": [len(values)], "data_offsets": [0, len(data)]}}
    ).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + data)


def test_bfloat16_is_read_exactly(tmp_path):
    write_bfloat16(tmp_path / "m.safetensors", [1.5, -0.25, 65536.0])
    assert list_tensors(tmp_path / "m.safetensors")["w"].floats().tolist() == [1.5, -0.25, 65536.0]


@pytest.mark.parametrize("keep", [0, 5, 30, -1])
def test_a_cut_file_is_refused(tmp_path, keep):
    path = tmp_path / "m.safetensors"
    write_bfloat16(path, [1.0, 2.0])
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(ModelError, match="cut short"):
        list_tensors(path)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "qwen2"}, "not qwen2"),
        ({"model_type": "llama", "rope_scaling": {"rope_type": "yarn"}}, "rotary"),
        ({"model_type": "llama"}, "not a complete checkpoint"),
    ],
)
def test_what_cannot_be_converted_points_to_gguf_and_leaves_nothing(tmp_path, config, cause):
    (tmp_path / "config.json").write_text(json.dumps(config))
    write_bfloat16(tmp_path / "m.safetensors", [1.0])
    with pytest.raises(ModelError, match=f"{cause}.*GGUF"):
        convert(tmp_path, tmp_path / "out" / "m.gguf", "Q8_0")
    assert not list(tmp_path.glob("out/*"))


def test_the_quantizer_is_given_no_path_that_windows_would_garble(tmp_path, monkeypatch):
    def ascii_only(source, destination, parameters):
        return quantize(source, destination, parameters) if (source + destination).isascii() else 1

    quantize, before = llama_cpp.llama_model_quantize, Path.cwd()
    monkeypatch.setattr(llama_cpp, "llama_model_quantize", ascii_only)
    convert(write_checkpoint(tmp_path / "checkpoint"), tmp_path / "José" / "modèle.gguf", "Q8_0")
    check_model(tmp_path / "José" / "modèle.gguf")
    assert Path.cwd() == before


def test_a_killed_conversions_files_are_swept_and_a_running_ones_stay(tmp_path):
    killed = (
        "import os, sys, pathlib; from models.scratch import scratch_folder\n"
        "with scratch_folder(pathlib.Path(sys.argv[1])) as folder:\n"
        "    (folder / 'whole.gguf').touch(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path], check=True, cwd=Path(__file__).parents[2])
    assert list(tmp_path.glob("*/whole.gguf"))
    with scratch_folder(tmp_path) as running:
        sweep(tmp_path)
        assert [path for path in tmp_path.iterdir() if path.is_dir()] == [running]
    assert not list(tmp_path.iterdir())
