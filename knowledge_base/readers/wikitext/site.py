import html
from dataclasses import dataclass


@dataclass(frozen=True)
class Site:
    """What wikitext means depends on the wiki that it comes from."""

    language: str = "en"
    address: str = ""  # an article's URL without its title
    namespaces: frozenset[str] = frozenset()  # lower case
    hidden_namespaces: frozenset[str] = frozenset()  # the local words for File and Category
    capitalises_titles: bool = True

    def title(self, target: str) -> str:
        """The title of the page that a link leads to."""
        title = " ".join(html.unescape(target).partition("#")[0].replace("_", " ").split())
        return title[:1].upper() + title[1:] if self.capitalises_titles else title
