"""Windows refuses a rename while a virus scanner or its indexer has the file open, which soon passes."""

import time
from pathlib import Path

PAUSES = (0.05, 0.2, 0.5, 1.0, 2.0, 4.0)  # seconds


def rename(source: Path, destination: Path) -> Path:
    """A file at the destination is replaced."""
    for pause in PAUSES:
        try:
            return source.replace(destination)
        except PermissionError:
            time.sleep(pause)
    return source.replace(destination)
