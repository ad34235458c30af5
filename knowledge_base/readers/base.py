"""The values that readers deliver."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from knowledge_base.articles import Article, Redirect

Kind = Literal["jsonl", "mediawiki", "enterprise", "documents"]
FINISHED = "finished"  # the position after the last batch of a part
UNREADABLE = "unreadable"  # the fingerprint of a broken link, a locked folder or a file that will not open


@dataclass(frozen=True)
class SourceInfo:
    """What a source says about itself. A field is empty where it says nothing."""

    kind: Kind
    language: str = ""  # a Wikipedia language code, such as "en"
    date: str = ""  # YYYY-MM-DD
    licence: str = ""


@dataclass(frozen=True)
class Part:
    """One file of a source."""

    key: str  # its path inside the source, which survives moving the source
    fingerprint: str  # differs whenever the part must be read again
    size: int  # bytes on disk
    path: Path
    qualifier: str = ""  # tells a document from others of the same name
    is_document: bool = False  # it is read whole, and not in batches as a dump is
    reader: str = ""  # the edition of its format's reader
    mount: str = ""  # where its drive is mounted
    root: str = ""  # tells the added folder from another that later takes its path
    exclusion: str = ""  # why it is left out of its folder unread
    is_placeholder: bool = False  # its content is only in the cloud

    def is_same_file(self, fingerprint: str) -> bool:
        """Whether size and time are those of an earlier fingerprint."""
        return self.fingerprint.split(":")[:2] == fingerprint.split(":")[:2]


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


class Excluded(Skipped):
    """It is blank, secret or thrown away, so what was stored of it earlier must go too."""


class Postponed(Skipped):
    """The cause may pass, as a lack of memory does, so it is tried again."""


Item = Article | Redirect | Skipped


@dataclass(frozen=True)
class Batch:
    items: tuple[Item, ...]  # may be empty
    position: str  # opaque: reading from here gives exactly the items after this batch
    done: int  # bytes of the part's size that are behind us
    failure: Skipped | None = None  # among the items, where the rest of the part could not be read
