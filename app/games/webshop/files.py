"""Finds the files of a catalogue."""

from dataclasses import dataclass
from pathlib import Path

from app.errors import FootnoteError

_PRODUCT_FILES = ("products*.json", "items_shuffle*.json")


@dataclass(frozen=True)
class ShopFiles:
    products: Path
    synthetic: Path | None  # attributes, and instructions made from templates
    human: Path | None  # instructions that people wrote


def find_shop(path: Path) -> ShopFiles:
    """`path` is a product file, or its folder. The instruction files lie beside it."""
    if not path.exists():
        raise FootnoteError(f"{path} does not exist. Give a WebShop product file, or its folder.")
    products = path
    if path.is_dir():
        found = [file for pattern in _PRODUCT_FILES for file in path.glob(pattern) if file.is_file()]
        if not found:
            raise FootnoteError(
                f"{path} holds no WebShop products. Give a folder with {' or '.join(_PRODUCT_FILES)}."
            )
        products = min(found, key=lambda file: file.stat().st_size)
    files = ShopFiles(products, _beside(products, "items_ins_v2"), _beside(products, "items_human_ins"))
    if not (files.synthetic or files.human):
        raise FootnoteError(
            f"No instructions lie beside {products}. Put items_ins_v2*.json or items_human_ins*.json there."
        )
    return files


def _beside(products: Path, stem: str) -> Path | None:
    """The small and the full set may share a folder, so a file with the same ending comes first."""
    ending = products.name.removeprefix("products").removeprefix("items_shuffle")
    candidates = [products.with_name(stem + ending), *sorted(products.parent.glob(f"{stem}*.json"))]
    return next((file for file in candidates if file.is_file()), None)
