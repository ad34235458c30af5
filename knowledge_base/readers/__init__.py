"""Readers turn files into articles. (A ZIM archive is searched in place; only its pages come here.)

    with open_source(path) as source:
        for part in source.parts():
            for batch in source.read(part, position=stored_position or ""):
                store(batch.items, batch.position)  # in one transaction

A part is finished when `read` ends without an error. One whose key is gone was deleted, and one whose
fingerprint or reader differs must be read from the start.

A missing, empty, cut or wrong file raises KnowledgeBaseError, from `open_source` or from `read` after all
that could be read was delivered. Inside a folder it is delivered as Skipped instead, and the rest goes on.
A redirect may come before its target or lack one, and a dump may hold a title twice.
"""

from knowledge_base.readers.base import Batch, Item, Part, Skipped, SourceInfo
from knowledge_base.readers.source import NothingToRead, Source, open_source

__all__ = ["Batch", "Item", "NothingToRead", "Part", "Skipped", "Source", "SourceInfo", "open_source"]
