"""The first release offered these names here. They live in app.history.export."""

from app.history.export import FORMATS, about, export, headline, html_page, place, warnings, write_export

__all__ = [
    "FORMATS",
    "about",
    "export",
    "headline",
    "html_page",
    "place",
    "warnings",
    "write_export",
]
