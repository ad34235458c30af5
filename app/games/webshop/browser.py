"""The shop's pages, and what their buttons do."""

from typing import Literal

from app.games.webshop.catalogue import Product
from app.games.webshop.shop import Shop

BACK, NEXT, PREVIOUS, BUY = "Back to Search", "Next >", "< Prev", "Buy Now"
DESCRIPTION, FEATURES = "Description", "Features"

Page = Literal["search", "results", "item", "details"]

_PER_PAGE = 3
_MAX_LISTED_TITLE = 110
_MAX_DETAILS = 600


class Browser:
    def __init__(self, shop: Shop) -> None:
        self.page: Page = "search"
        self.product: Product | None = None
        self.chosen: dict[str, str] = {}  # option group to value
        self._shop = shop
        self._hits: list[Product] = []
        self._first = 0  # the hit at the top of the page

    @property
    def items(self) -> dict[str, Product]:
        """The products on the page of results, by their buttons."""
        shown = self._hits[self._first : self._first + _PER_PAGE]
        return {f"item {number}": product for number, product in enumerate(shown, self._first + 1)}

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        return self.product.options if self.product else {}

    def buttons(self) -> list[str]:
        listed = {"results": [*self.items], "item": [v for values in self.groups.values() for v in values]}
        return list(dict.fromkeys([*listed.get(self.page, []), *self._navigation()]))

    def search(self, query: str) -> str:
        self.page, self._hits, self._first = "results", self._shop.search(query), 0
        return self._show()

    def click(self, button: str) -> str:
        """Any of `buttons` but Buy Now, which ends the episode and so is the task's business."""
        if button == BACK:
            self.page, self.product, self.chosen = "search", None, {}
        elif self.page == "results" and button in self.items:
            self.page, self.product = "item", self.items[button]
        elif self.page == "results":
            self._first += _PER_PAGE if button == NEXT else -_PER_PAGE
        elif self.page == "details":
            self.page = "item"
        elif button == PREVIOUS:
            self.page, self.product, self.chosen = "results", None, {}
        elif self.product and button in (DESCRIPTION, FEATURES):
            self.page = "details"
            text = self.product.description if button == DESCRIPTION else " ".join(self.product.features)
            return f"{_cut(text, _MAX_DETAILS) or 'Nothing is given.'}\n{_row(self._navigation())}"
        else:
            return self._choose(button)
        return self._show()

    def _choose(self, value: str) -> str:
        holding = [name for name, values in self.groups.items() if value in values]
        self.chosen[next((name for name in holding if name not in self.chosen), holding[-1])] = value
        left = ", ".join(name for name in self.groups if name not in self.chosen)
        return f"You have clicked {value}. " + (
            f"Not chosen yet: {left}." if left else "All options are chosen."
        )

    def _navigation(self) -> list[str]:
        match self.page:
            case "search":
                return []
            case "results":
                more = self._first + _PER_PAGE < len(self._hits)
                return [BACK, *[PREVIOUS] * (self._first > 0), *[NEXT] * more]
            case "item":
                return [BACK, PREVIOUS, DESCRIPTION, FEATURES, BUY]
            case "details":
                return [BACK, PREVIOUS]

    def _show(self) -> str:
        if self.page == "search":
            return "[Search]"
        if self.product:
            lines = [f"{self.product.title} {_price(self.product)}"]
            for name, values in self.groups.items():
                chosen = f" (chosen: {self.chosen[name]})" if name in self.chosen else ""
                lines.append(f"{name}: {_row(list(values))}{chosen}")
            lines += [] if self.groups else ["No options."]
        else:
            lines = [
                f"[{button}] {_cut(product.title, _MAX_LISTED_TITLE)} {_price(product)}"
                for button, product in self.items.items()
            ] or ["No results."]
        return "\n".join([*lines, _row(self._navigation())])


def _row(buttons: list[str]) -> str:
    return " ".join(f"[{button}]" for button in buttons)


def _price(product: Product) -> str:
    return " to ".join(f"${price:.2f}" for price in product.prices)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "..."
