import json
import struct

import numpy as np
import pytest

from models.checkpoint import list_tensors
from models.convert import convert
from models.errors import ModelError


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
