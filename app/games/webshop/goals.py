"""Draws goals: one for each product that has an instruction, so that no product outweighs the others."""

import hashlib
import math
import random
from collections.abc import Iterable
from dataclasses import dataclass

from app.games.webshop.catalogue import Product

_TRAINING_ONE_IN = 4
_PRICE_LIMITS = range(10, 1000, 10)


@dataclass(frozen=True)
class Goal:
    text: str
    product: Product
    attributes: tuple[str, ...]
    options: tuple[str, ...]
    price_limit: float
    type: str  # "options" where it asks for some, else "plain"
    seed: int  # also fixes each product's price within its range


def split_of(product: Product) -> str:
    """ "train" for examples and tuning, or "test". It depends on nothing but the product's id."""
    return "test" if hashlib.sha256(product.asin.encode()).digest()[0] % _TRAINING_ONE_IN else "train"


def true_price(product: Product, seed: int) -> float:
    return random.Random(f"price {seed} {product.asin}").uniform(product.prices[0], product.prices[-1])


def draw_goals(products: Iterable[Product], seed: int, split: str) -> list[Goal]:
    wanted = [product for product in products if product.wishes and split_of(product) == split]
    random.Random(seed).shuffle(wanted)
    return [_draw(product, seed) for product in wanted]


def _draw(product: Product, seed: int) -> Goal:
    chance = random.Random(f"goal {seed} {product.asin}")
    wish = chance.choice(product.wishes)
    text, options = wish.text, wish.options
    if options is None:
        chosen = {name: chance.choice(values) for name, values in sorted(product.options.items())}
        options = tuple(chosen.values())
        if chosen:
            text += " with " + ", and ".join(f"{name}: {value}" for name, value in chosen.items())
    price = true_price(product, seed)
    limits = [limit for limit in _PRICE_LIMITS if limit > price][:4]
    limit = max(chance.sample(limits, 2)) if len(limits) > 1 else math.inf
    if math.isfinite(limit):
        text += f", and price lower than {limit:.2f} dollars"
    return Goal(text, product, wish.attributes, options, limit, "options" if options else "plain", seed)
