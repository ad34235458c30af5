"""Reads products and their instructions, from WebShop's raw files or as its loader leaves them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.errors import FootnoteError
from app.games.webshop.files import ShopFiles
from grammars.actions import one_line

_MISSING_PRICE = 100.0
_MAX_ASIN_LENGTH = 10
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError)


@dataclass(frozen=True)
class Wish:
    """An instruction, before it gets a price limit."""

    text: str
    attributes: tuple[str, ...]
    options: tuple[str, ...] | None  # None in a synthetic one, whose options are drawn later


@dataclass(frozen=True)
class Product:
    asin: str
    title: str
    description: str
    features: tuple[str, ...]
    prices: tuple[float, ...]  # one, or the ends of a range
    options: dict[str, tuple[str, ...]]
    attributes: tuple[str, ...]  # hidden from the shopper, like all that follows
    query: str
    categories: tuple[str, ...]
    wishes: tuple[Wish, ...]


@dataclass(frozen=True)
class Catalogue:
    products: tuple[Product, ...]
    damaged: int  # records that were left out


def read_catalogue(files: ShopFiles) -> Catalogue:
    synthetic = _read(files.synthetic, dict) if files.synthetic else {}
    human = _read(files.human, dict) if files.human else {}
    products: dict[str, Product] = {}
    damaged = 0
    for record in _read(files.products, list):
        try:
            asin = record["asin"]
            if asin != "nan" and len(asin) <= _MAX_ASIN_LENGTH and asin not in products:
                products[asin] = _product(record, synthetic.get(asin, {}), human.get(asin, []))
        except _MALFORMED:
            damaged += 1
    if not products:
        raise FootnoteError(f"{files.products} holds no usable product. Give one of WebShop's product files.")
    return Catalogue(tuple(products.values()), damaged)


def _read(path: Path, shape: type) -> Any:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, shape):
        raise FootnoteError(f"{path} is damaged, or is not the WebShop file that it should be. Get it again.")
    return content


def _product(record: dict[str, Any], synthetic: dict[str, Any], human: list[dict[str, Any]]) -> Product:
    features = record.get("BulletPoints", record.get("small_description")) or []
    return Product(
        asin=one_line(record["asin"]),
        title=one_line(record["name"]),
        description=one_line(record.get("full_description") or ""),
        features=_lines(features if isinstance(features, list) else [features]),
        prices=_prices(record.get("pricing")),
        options=_options(record),
        attributes=_lines(synthetic.get("attributes", record.get("Attributes", []))),
        query=one_line(record.get("query") or "").lower(),
        categories=_lines((record.get("product_category") or "").split("›")),
        wishes=_wishes(synthetic, human),
    )


def _prices(pricing: str | list[float] | None) -> tuple[float, ...]:
    if not pricing:
        return (_MISSING_PRICE,)
    if isinstance(pricing, list):
        return tuple(map(float, pricing[:2]))
    amounts = pricing.split("$")[1:3]
    if not amounts:
        raise ValueError(pricing)
    return tuple(float(re.sub(r"[^\d.]", "", amount)) for amount in amounts)


def _options(record: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    groups = record.get("options")
    if groups is None:
        groups = {
            name: [choice["value"].strip().replace("/", " | ") for choice in choices or []]
            for name, choices in (record.get("customization_options") or {}).items()
        }
    values = {one_line(name).lower(): _lines(map(str.lower, group)) for name, group in groups.items()}
    return {name: tuple(dict.fromkeys(group)) for name, group in values.items() if group}


def _wishes(synthetic: dict[str, Any], human: list[dict[str, Any]]) -> tuple[Wish, ...]:
    """People's instructions where there are any, since the paper uses those."""
    written = tuple(
        Wish(one_line(entry["instruction"]).strip("."), attributes, _lines(entry["instruction_options"]))
        for entry in human
        if (attributes := _lines(entry["instruction_attributes"]))
    )
    attributes = _lines(synthetic.get("instruction_attributes") or [])
    if written or not (attributes and synthetic.get("instruction")):
        return written
    return (Wish(one_line(synthetic["instruction"]), attributes, None),)


def _lines(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(one_line, texts)))
