"""What an import will cost, from the rates measured on two cores (docs/results.md)."""

from dataclasses import dataclass
from pathlib import Path

from app.system.progress import format_size
from knowledge_base.storage import transfer
from knowledge_base.storage.shelf import LibraryInfo
from knowledge_base.storage.zim_files import find_zim

_BRIEF_SECONDS, _LONG_SECONDS = 10, 60
# Per kind of source: uncompressed bytes read a second, and bytes stored for each. The last two are rough.
_RATES = {
    "jsonl": (1.8e6, 1.7),
    "mediawiki": (3.0e6, 1.0),
    "enterprise": (5.0e6, 0.15),
    "documents": (0.5e6, 0.5),
}
_EXPANSION = {".bz2": 3.5, ".gz": 3.0, ".tgz": 3.0}
_UNPACKED_BYTES_A_SECOND = 100e6
_ZIM_ARTICLES_A_SECOND = 500
_ZIM_BYTES_AN_ARTICLE = 1500


@dataclass(frozen=True)
class Estimate:
    seconds: float
    disk_bytes: int
    language: str = ""  # where the source says

    @property
    def is_brief(self) -> bool:
        return self.seconds < _BRIEF_SECONDS

    @property
    def is_long(self) -> bool:
        return self.seconds >= _LONG_SECONDS

    def __str__(self) -> str:
        minutes = max(round(self.seconds / 60), 1)
        time = f"{minutes} min" if minutes < 100 else f"{minutes / 60:.0f} hours"
        return f"about {time} and {format_size(self.disk_bytes)} of disk space"


def estimate_import(path: Path) -> Estimate:
    """For a first `add_library`. It also refuses a wrong file before anything is downloaded or stored."""
    from knowledge_base.readers import open_source
    from knowledge_base.storage.zim import Zim

    path = path.expanduser()
    if zim := find_zim(path):
        return Estimate(0, 0, Zim(zim).language)
    if transfer.is_export(path):
        size = transfer.unpacked_size(path)
        return Estimate(size / _UNPACKED_BYTES_A_SECOND, size)
    with open_source(path) as source:
        text = sum(part.size * _EXPANSION.get(part.path.suffix.lower(), 1) for part in source.parts())
        speed, stored = _RATES[source.info.kind]
        return Estimate(text / speed, int(text * stored), source.info.language)


def estimate_index(library: LibraryInfo) -> Estimate:
    """For what `index_library` has left to do on a ZIM."""
    articles = library.articles * (1 - library.indexed)
    return Estimate(
        articles / _ZIM_ARTICLES_A_SECOND, int(articles * _ZIM_BYTES_AN_ARTICLE), library.language
    )
