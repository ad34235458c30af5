"""Converts a Llama or SmolLM3 checkpoint to a quantized GGUF, without torch and one tensor at a time."""

import json
import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from models.adapter import Adapter
from models.checkpoint import StoredTensor, list_tensors
from models.errors import ModelError
from models.native import quantize
from models.scratch import scratch_folder, sweep

# SmolLM3 has Llama's tensors, but llama.cpp must know its name: every fourth layer has no rotary positions.
_ARCHITECTURES = ("llama", "smollm3")
_LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)
_PRE_TOKENIZERS = {
    ("Digits", "ByteLevel"): "smollm",
    ("ByteLevel",): "gpt-2",
    (_LLAMA_3_WORDS, "ByteLevel"): "smaug-bpe",
}


def convert(
    checkpoint: Path,
    destination: Path,
    quantization: str,
    progress: Callable[[int, int], None] = lambda done, total: None,
    adapter: Adapter | None = None,
) -> None:
    """`destination` appears only once it is complete."""
    config = _read_config(checkpoint)
    tensors = {
        name: t for file in sorted(checkpoint.glob("*.safetensors")) for name, t in list_tensors(file).items()
    }
    if not tensors:
        raise _use_gguf(f"{checkpoint} holds no .safetensors file.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    sweep(destination.parent)
    # A tuned tensor is widened to float32 before it is quantized.
    widened = {
        n for n, tensor in tensors.items() if len(tensor.shape) == 1 or (adapter and adapter.changes(n))
    }
    needed = sum(tensor.byte_count * (2.6 if name in widened else 1.6) for name, tensor in tensors.items())
    if shutil.disk_usage(destination.parent).free < needed:
        raise ModelError(
            f"Preparing the model needs {needed / 1e9:.1f} GB of disk space. Free some and try again."
        )
    with scratch_folder(destination.parent) as scratch:
        whole, quantized = scratch / "whole.gguf", scratch / "quantized.gguf"
        writer = gguf.GGUFWriter(whole, config["model_type"])
        try:
            _describe_model(writer, config, checkpoint.name)
            _describe_tokenizer(writer, checkpoint, config["vocab_size"])
            _write_tensors(writer, config, tensors, widened, progress, adapter)
        except (KeyError, TypeError) as error:
            raise _use_gguf(f"{checkpoint} is not a complete checkpoint: it lacks {error}.") from error
        finally:
            writer.close()
        quantize(scratch, whole.name, quantized.name, quantization)
        quantized.replace(destination)
    progress(len(tensors) + 1, len(tensors) + 1)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError) as error:
        raise _use_gguf(f"{path} is missing or damaged, so this is not a usable checkpoint.") from error


def _read_config(checkpoint: Path) -> dict[str, Any]:
    config = _read_json(checkpoint / "config.json")
    if config.get("model_type") not in _ARCHITECTURES:
        raise _use_gguf(f"Footnote converts only Llama and SmolLM3, not {config.get('model_type')}.")
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise _use_gguf("Footnote cannot convert a model with scaled rotary positions.")
    rotated = config.get("no_rope_layers") or []
    if any(bool(flag) != bool((layer + 1) % 4) for layer, flag in enumerate(rotated)):
        raise _use_gguf("llama.cpp cannot run this pattern of layers without positions.")
    heads = config.get("num_attention_heads")
    return {"rope_theta": rope.get("rope_theta", 10000.0), "num_key_value_heads": heads, **config}


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any], name: str) -> None:
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_name(name)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, size: int) -> None:
    tokenizer = _read_json(checkpoint / "tokenizer.json")
    splitter = tokenizer.get("pre_tokenizer") or {}
    stages = tuple(
        stage.get("pattern", {}).get("Regex") or stage.get("type")
        for stage in splitter.get("pretokenizers", [splitter])
    )
    if stages not in _PRE_TOKENIZERS:
        raise _use_gguf("Footnote cannot convert this checkpoint's kind of tokenizer.")
    entries = {token: (text, gguf.TokenType.NORMAL) for text, token in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        entries[added["id"]] = (added["content"], kind)
    table = [entries.get(token, (f"[PAD{token}]", gguf.TokenType.UNUSED)) for token in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[stages])
    writer.add_token_list([text for text, _ in table])
    writer.add_token_types([kind for _, kind in table])
    logging.getLogger("gguf").setLevel(logging.ERROR)
    special = gguf.SpecialVocab(checkpoint, load_merges=True)
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _write_tensors(
    writer: gguf.GGUFWriter,
    config: dict[str, Any],
    tensors: dict[str, StoredTensor],
    widened: set[str],
    progress: Callable[[int, int], None],
    adapter: Adapter | None,
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = {name: tensor for name, tensor in tensors.items() if not name.endswith("inv_freq")}
    for name, tensor in tensors.items():
        if (gguf_name := names.get_name(name, try_suffixes=(".weight",))) is None:
            raise _use_gguf(f"Footnote cannot convert the tensor {name}.")
        kind = gguf.GGMLQuantizationType["F32" if name in widened else tensor.dtype]
        size = int(np.prod(tensor.shape)) * gguf.GGML_QUANT_SIZES[kind][1]
        writer.add_tensor_info(gguf_name, tensor.shape, np.dtype(np.float32), size, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for done, (name, tensor) in enumerate(tensors.items()):
        progress(done, len(tensors) + 1)
        values = tensor.floats() if name in widened else tensor.raw()
        if adapter and adapter.changes(name):
            values += adapter.weight_change(name)
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where Transformers rotates the two halves of a head.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        writer.write_tensor_data(values)


def _use_gguf(cause: str) -> ModelError:
    return ModelError(f"{cause} Download a GGUF file of this model, and add that.", "add_model")
