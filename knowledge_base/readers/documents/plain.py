"""Text files."""

import re

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents.limits import Unreadable
from knowledge_base.readers.documents.wrapping import unwrap
from knowledge_base.readers.encoding import decode

_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")


def read(data: bytes) -> Article:
    text = unwrap(text_of(data))
    return Article("", (Section(text),) if text else ())


def text_of(data: bytes) -> str:
    """The text with plain line ends."""
    text = decode(data)
    sample = text[:8192].rstrip("\0")
    if len(_CONTROL.findall(sample)) > max(2, len(sample) / 20) or text.startswith(("%PDF-", "PK\x03\x04")):
        raise Unreadable("it holds binary data, not text")
    return re.sub(r"\r{1,2}\n|\r", "\n", text.replace("\0", ""))
