from pathlib import Path

from knowledge_base.errors import KnowledgeBaseError


class UnreadableFile(KnowledgeBaseError):
    """Ends the import of a single file. In a folder, the file is skipped with the reason alone."""

    def __init__(self, path: Path, reason: str, remedy: str) -> None:
        super().__init__(path, reason, remedy)
        self.path, self.reason, self.remedy = path, reason, remedy

    def __str__(self) -> str:
        return f"Cannot read {self.path.name}: {self.reason}. {self.remedy}"


def cut_short(path: Path) -> UnreadableFile:
    return UnreadableFile(path, "it is cut short or damaged", "Download or copy it again, then add it again.")
