"""GGUF models with random weights, one for each way in which llama.cpp remembers a text."""

import gguf
import numpy as np

WIDTH, WINDOW = 32, 48
_TOKENS = ["<unk>", "<s>", "</s>", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
_ROW, _SQUARE = (WIDTH,), (WIDTH, WIDTH)
_ATTENTION = dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), _SQUARE)
_HEAD_NORMS = dict.fromkeys(("attn_q_norm", "attn_k_norm"), _ROW)
_FEED = {"attn_norm": _ROW} | dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), _SQUARE)
_LLAMA = _ATTENTION | _FEED | {"ffn_norm": _ROW}
_GEMMA = _LLAMA | _HEAD_NORMS | {"post_attention_norm": _ROW, "post_ffw_norm": _ROW}
_CONVOLUTION = {
    "shortconv.conv": (WIDTH, 3),
    "shortconv.in_proj": (3 * WIDTH, WIDTH),
    "shortconv.out_proj": _SQUARE,
}
_MAMBA = {
    "attn_norm": _ROW,
    "ssm_in": (4 * WIDTH, WIDTH),
    "ssm_conv1d": (2 * WIDTH, 4),
    "ssm_conv1d.bias": (2 * WIDTH,),
    "ssm_x": (4 + 2 * 16, 2 * WIDTH),
    "ssm_dt": (2 * WIDTH, 4),
    "ssm_dt.bias": (2 * WIDTH,),
    "ssm_a": (2 * WIDTH, 16),
    "ssm_d": (2 * WIDTH,),
    "ssm_out": (WIDTH, 2 * WIDTH),
}
_QWEN_FEED = _FEED | {"post_attention_norm": _ROW}
_DELTA_NET = {
    "attn_qkv": (3 * WIDTH, WIDTH),
    "attn_gate": _SQUARE,
    "ssm_conv1d": (3 * WIDTH, 4),
    "ssm_dt.bias": (2,),
    "ssm_a": (2,),
    "ssm_beta": (2, WIDTH),
    "ssm_alpha": (2, WIDTH),
    "ssm_norm": (16,),
    "ssm_out": _SQUARE,
}
_STATE = {"ssm.conv_kernel": 4, "ssm.state_size": 16}

# An architecture's own settings, and the tensors of each layer.
ARCHITECTURES = {
    "llama": ({}, [_LLAMA] * 2),
    "gemma3": ({"attention.sliding_window": WINDOW}, [_GEMMA] * 6),
    "lfm2": (
        {"shortconv.l_cache": 3, "attention.head_count_kv": [0, 1]},
        [_FEED | _CONVOLUTION | {"ffn_norm": _ROW}, _LLAMA | _HEAD_NORMS],
    ),
    "mamba": (_STATE | {"ssm.inner_size": 2 * WIDTH, "ssm.time_step_rank": 4}, [_MAMBA] * 2),
    "qwen35": (
        _STATE
        | {"ssm.inner_size": WIDTH, "ssm.time_step_rank": 2, "ssm.group_count": 2}
        | {"rope.dimension_sections": [6, 5, 5, 0], "full_attention_interval": 2},
        [_QWEN_FEED | _DELTA_NET, _QWEN_FEED | _ATTENTION | _HEAD_NORMS | {"attn_q": (2 * WIDTH, WIDTH)}],
    ),
}


def write_tiny_model(path, architecture="llama", tensors_a_part=0, settings=None, extra=()):
    """Gives the path of the first file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    own, layers = ARCHITECTURES[architecture]
    writer = gguf.GGUFWriter(path, architecture, split_max_tensors=tensors_a_part)
    sizes = {"context_length": 16384, "embedding_length": WIDTH, "feed_forward_length": WIDTH}
    sizes |= {"block_count": len(layers), "attention.head_count": 1}
    for key, value in (sizes | own | (settings or {})).items():
        add = {list: writer.add_array, bool: writer.add_bool, int: writer.add_uint32}[type(value)]
        add(f"{architecture}.{key}", value)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(_TOKENS)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.UNKNOWN, kinds.CONTROL, kinds.CONTROL, kinds.NORMAL, *[kinds.BYTE] * 256])
    shapes = {"token_embd": (len(_TOKENS), WIDTH)}
    shapes["token_embd_norm" if architecture == "lfm2" else "output_norm"] = _ROW
    shapes |= {f"blk.{at}.{name}": shape for at, layer in enumerate(layers) for name, shape in layer.items()}
    shapes |= dict.fromkeys(extra, _ROW)
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        values = np.ones(shape) if name.endswith("norm") else random.normal(0, 0.2, shape)
        if name.endswith("ssm_a"):
            values = -abs(values)  # a state must fade, not grow
        suffix = "" if name.endswith(("ssm_a", "ssm_d", ".bias")) else ".weight"
        writer.add_tensor(name + suffix, values.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return next(path.parent.glob(f"{path.stem}-00001-*")) if tensors_a_part else path
