from pathlib import Path

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers.base import FINISHED, Batch, Excluded, Part, Skipped


class UnreadableFile(KnowledgeBaseError):
    """Ends the import of a single file. In a folder, the file is skipped with the reason alone."""

    def __init__(self, path: Path, reason: str, advice: str, listed_as: type[Skipped] = Skipped) -> None:
        super().__init__(reason)
        self.args = (path, reason, advice, listed_as)  # what is pickled
        self.path, self.reason, self.advice, self.listed_as = path, reason, advice, listed_as

    def last_batch(self, part: Part) -> Batch:
        skipped = self.listed_as(part.key, self.reason)
        return Batch((skipped,), FINISHED, part.size, None if self.listed_as is Excluded else skipped)

    def __str__(self) -> str:
        return f"Cannot read {self.path.name}: {self.reason}. {self.advice}"


def cut_short(path: Path) -> UnreadableFile:
    return UnreadableFile(path, "it is cut short or damaged", "Download or copy it again, then add it again.")
