"""Pairs of a statement and its quotes, half of them near misses. Invented ones are model-labelled."""

import gzip
import json
import random
import re
from dataclasses import dataclass

from app.research.sentences import Sentence
from app.research.shelf import Shelf
from knowledge_base.articles import Article, Section
from knowledge_base.collection import Collection

FIRMS = ["Alder Freight", "Borel Foods", "Calloway Print", "Dunmore Glass", "Elvet Textiles", "Farrow Tools"]
TOWNS = ["Bristol", "Derby", "Exeter", "Norwich", "Perth", "Swansea"]
PEOPLE = ["Ada Renn", "Ben Hale", "Cora Diaz", "Dev Malik", "Eva Stahl", "Finn Okoro"]
# A title, a quote, a true statement, and a false one, for each kind of near miss.
TEMPLATES = {
    "table row": [
        (
            "Sales by town",
            "Town: {town}; Spring: {a}; Summer: {b}; Autumn: {c}",
            "{town} sold {b} in the summer.",
            "{town} sold {a} in the summer.",
        ),
        (
            "Stock list",
            "Supplier: {firm}; Ordered: {a}; Delivered: {b}; Buyer: {person}",
            "{firm} delivered {b} items.",
            "{firm} delivered {a} items.",
        ),
        (
            "Staff",
            "Name: {person}; Office: {town}; Manager: {other}",
            "{other} is the manager of {person}.",
            "{person} is the manager of {other}.",
        ),
    ],
    "wrong number": [
        (
            "{firm} agreement",
            "Either party may end this agreement on {a} days' written notice.",
            "The notice period is {a} days.",
            "The notice period is {a} weeks.",
        ),
        (
            "{town} depot",
            "The rent rose from £{a} to £{b} a week.",
            "The weekly rent is now £{b}.",
            "The weekly rent is now £{a}.",
        ),
    ],
    "negation": [
        (
            "{firm} warranty",
            "The warranty does not apply to damage caused by frost.",
            "Frost damage is not covered.",
            "The warranty covers frost damage.",
        ),
        (
            "Minutes",
            "We talked about closing the {town} office but reached no decision.",
            "No decision was made on closing the {town} office.",
            "It was decided to close the {town} office.",
        ),
    ],
    "wrong document": [
        (
            "{firm} agreement",
            "Invoices fall due {a} days after receipt.",
            "{firm} invoices are due within {a} days.",
            "{rival} invoices are due within {a} days.",
        ),
    ],
    "swapped subject": [
        (
            "Minutes",
            "{person} will send the figures to {other} by Friday.",
            "{person} is to send the figures by Friday.",
            "{other} is to send the figures by Friday.",
        ),
        (
            "Trade news",
            "{firm} was bought by {rival} for £{a} million.",
            "{rival} bought {firm}.",
            "{firm} bought {rival}.",
        ),
    ],
}


@dataclass(frozen=True)
class Pair:
    kind: str
    statement: str
    quotes: tuple[Sentence, ...]
    is_true: bool


def invented_pairs(count, seed):
    """Of the kinds that a user's documents give."""
    chance, forms = random.Random(seed), [(kind, form) for kind, own in TEMPLATES.items() for form in own]
    for at in range(count // 2):
        kind, form = forms[at % len(forms)]
        names = ("firm", "rival", "person", "other", "town", "a", "b", "c")
        drawn = [*chance.sample(FIRMS, 2), *chance.sample(PEOPLE, 2), chance.choice(TOWNS)]
        values = dict(zip(names, [*drawn, *sorted(chance.sample(range(14, 400), 3))], strict=True))
        title, quote, true, false = (text.format(**values) for text in form)
        yield from (
            Pair(kind, text, (Sentence(title, "", 0, quote),), text == true) for text in (true, false)
        )


def fever_pairs(path, count):
    """Claims with their evidence. The false are refuted ones, and supported ones with another year."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if 0 < len(row["evidence"]) <= 3]

    def pair(kind, row, claim, is_true):
        quotes = tuple(Sentence(title, "", at, text) for at, (title, text) in enumerate(row["evidence"]))
        return Pair(kind, claim, quotes, is_true)

    supported, refuted = ([row for row in rows if row["label"] == label] for label in ("SUPPORTS", "REFUTES"))
    year = re.compile(r"\b(?:19|20)\d\d\b")
    dated = [row for row in supported if re.search(rf"\bin {year.pattern}", row["claim"])][: count // 10]
    yield from (pair("FEVER", row, row["claim"], True) for row in supported[: count // 2])
    yield from (pair("FEVER", row, row["claim"], False) for row in refuted[: count // 2 - len(dated)])
    for row in dated:
        yield pair("wrong number", row, year.sub(lambda found: str(int(found[0]) - 37), row["claim"]), False)


def support_for(pair, checker):
    """What the check measures, where the quotes are all that their articles hold."""
    shelf = Shelf(Collection([]), {})
    for title, library in dict.fromkeys(quote.article for quote in pair.quotes):
        own = [quote for quote in pair.quotes if quote.title == title]
        shelf.add(Article(title, (Section(" ".join(one.text for one in own)),), library=library), own)
    return checker.measure(pair.statement, shelf, pair.quotes)
