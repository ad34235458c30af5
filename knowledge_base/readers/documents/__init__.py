"""A user's own files, each read as one article. This runs in a worker process."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from knowledge_base.articles import Article, Redirect
from knowledge_base.readers.base import Item, Skipped
from knowledge_base.readers.documents import converted, delimited, docx, epub, images, mail, pdf, plain
from knowledge_base.readers.documents.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES, Unreadable
from knowledge_base.readers.text import tidy

_TEXT_READERS = {
    **dict.fromkeys((".txt", ".text", ".rst"), plain.read_text),
    **dict.fromkeys((".md", ".markdown"), plain.read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), plain.read_html),
    **dict.fromkeys((".csv", ".tsv"), delimited.read),
}
_READERS = _TEXT_READERS | {
    **dict.fromkeys(
        (".xlsx", ".xls", ".ods", ".pptx", ".ppt", ".odp", ".doc", ".odt", ".rtf"), converted.read
    ),
    ".docx": docx.read,
    ".epub": epub.read,
    ".eml": mail.read,
    ".mbox": mail.read_mailbox,
}
_PAGE_READERS = {".pdf": pdf.read, **dict.fromkeys(images.SUFFIXES, images.read)}
SUFFIXES = frozenset({*_READERS, *_PAGE_READERS})


def read_document(path: Path, key: str, qualifier: str, is_in_folder: bool) -> list[Item]:
    try:
        article = _read(path)
    except Unreadable as error:
        return [Skipped(key, str(error))]
    name = tidy(path.stem) or key
    title = article.title or name
    # Many files call themselves "Home" or "Notes", but in a folder no two have the same name and qualifier.
    if is_in_folder and not qualifier and title.casefold() != name.casefold():
        qualifier = name
    title = f"{title} ({qualifier})" if qualifier else title
    items: list[Item] = [replace(article, title=title, url=path.absolute().as_uri())]
    if title.casefold() != name.casefold() and qualifier in ("", name):
        items.append(Redirect(name, title))
    return items


def _read(path: Path) -> Article:
    suffix = path.suffix.lower()
    limit = MAX_TEXT_BYTES if suffix in _TEXT_READERS else MAX_FILE_BYTES
    try:
        size = path.stat().st_size
        if size == 0:
            raise Unreadable("it is empty")
        if size > limit:
            raise Unreadable(f"it is larger than {limit // 10**6} MB, the limit for its format")
        article = (
            _PAGE_READERS[suffix](path) if suffix in _PAGE_READERS else _READERS[suffix](path.read_bytes())
        )
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, KeyError) as error:
        raise Unreadable(f"it is damaged, or not really {suffix[1:].upper()}") from error
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror or error})") from error
    except MemoryError as error:
        raise Unreadable("reading it takes too much memory") from error
    except RecursionError as error:
        raise Unreadable("its content is nested too deeply") from error
    except Unreadable:
        raise
    except Exception as error:  # parsers fail on damaged files in more ways than they document
        raise Unreadable(
            f"it could not be read ({type(error).__name__}), so it is probably damaged"
        ) from error
    if not article.sections:
        raise Unreadable("it has no text")
    return article
