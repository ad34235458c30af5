"""A model and a ZIM for the trial, made on the spot so that it downloads nothing."""

from pathlib import Path
from typing import Any

_WIDTH = 32
PAGES = {
    "Kestrel Point": "Kestrel Point is a lighthouse on the island of Varn. Ilse Marrow built it in 1871.",
    "Varn": "Varn is an island with one harbour. Its people keep sheep and weave blankets.",
    "Quince jelly": "Quince jelly is a preserve. It is made by boiling the fruit with sugar.",
}


def write_model(path: Path) -> None:
    """Its weights are random, so only the grammar can make its steps well formed."""
    import gguf
    import numpy as np

    tokens = ["<unk>", "<s>", "</s>", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
    kinds = gguf.TokenType
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(16384)  # it spends a token on every byte
    writer.add_embedding_length(_WIDTH)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.UNKNOWN, kinds.CONTROL, kinds.CONTROL, kinds.NORMAL, *[kinds.BYTE] * 256])
    shapes: dict[str, tuple[int, ...]] = {"token_embd": (len(tokens), _WIDTH)}
    shapes |= dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), (_WIDTH,))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        shapes[f"blk.0.{name}"] = (_WIDTH, _WIDTH)
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random.normal(0, 0.5, shape).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_zim(path: Path) -> None:
    from libzim.writer import Creator, Hint, Item, StringProvider

    class Page(Item):  # type: ignore[misc]
        def __init__(self, title: str) -> None:
            super().__init__()
            self._title = title

        def get_path(self) -> str:
            return self._title.replace(" ", "_")

        def get_title(self) -> str:
            return self._title

        def get_mimetype(self) -> str:
            return "text/html"

        def get_contentprovider(self) -> Any:
            return StringProvider(f"<html><body><p>{PAGES[self._title]}</p></body></html>")

        def get_hints(self) -> Any:
            return {Hint.FRONT_ARTICLE: True}

    with Creator(path).config_indexing(True, "eng") as creator:
        creator.add_metadata("Language", "eng")
        for title in PAGES:
            creator.add_item(Page(title))
