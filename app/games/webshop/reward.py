"""WebShop's reward. docs/environments.md lists where it differs from the original's."""

import re
from collections.abc import Collection

from rapidfuzz import fuzz, utils

from app.games.webshop.catalogue import Product
from app.games.webshop.goals import Goal, true_price
from knowledge_base.text.filler_words import FILLER_WORDS

_MIN_LIKENESS = 85


def reward(goal: Goal, bought: Product, chosen: Collection[str]) -> float:
    texts = [text.lower() for text in (bought.title, " ".join(bought.features), bought.description)]
    attributes = sum(
        _matches(attribute, bought.attributes) or any(attribute in text for text in texts)
        for attribute in goal.attributes
    )
    options = sum(_matches(option, chosen) for option in goal.options)
    affordable = true_price(bought, goal.seed) <= goal.price_limit
    share = (attributes + options + affordable) / (len(goal.attributes) + len(goal.options) + 1)
    return _type_factor(goal.product, bought) * share


def _matches(wanted: str, offered: Collection[str]) -> bool:
    return wanted in offered or any(
        round(fuzz.token_set_ratio(wanted, text, processor=utils.default_process)) > _MIN_LIKENESS
        for text in offered
    )


def _type_factor(wanted: Product, bought: Product) -> float:
    """How far the product that was bought is the right kind of thing."""
    words = _content_words(wanted.title)
    overlap = len(set(words) & set(_content_words(bought.title))) / len(words) if words else 0.2
    if overlap < 0.1:
        return 0.1 if overlap else 0.0
    related = wanted.query == bought.query or len(set(wanted.categories) & set(bought.categories)) >= 2
    return 1.0 if related or overlap > 0.2 else 0.5


def _content_words(title: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]{2,}", title.lower()) if word not in FILLER_WORDS["en"]]
