"""The file that a command writes to. One that exists is replaced only with the user's leave."""

import os
from pathlib import Path

from app.cli.terminal import confirmer
from app.errors import FootnoteError


def check_output(path: Path, yes: bool, format: str = "") -> None:
    """For an export. Call it before any time is spent on the content."""
    from app.export import check_writable

    check_writable(path, format)
    ask_to_replace(path, yes)


def ask_to_replace(path: Path, yes: bool) -> None:
    """--yes is often given for a download's sake, so it does not give up one of the user's documents."""
    from app.libraries import library_reading

    if not os.path.lexists(path):
        return
    if library := library_reading(path):
        if not confirmer(False)(f"{path} is a document of the library {library}. Replace it?"):
            raise FootnoteError(
                f"{path} is a document of the library {library}, and was left as it is. Choose another name."
            )
    elif not confirmer(yes)(f"{path} exists. Replace it?"):
        raise FootnoteError(
            f"{path} exists, and was left as it is. Choose another name, or add --yes to replace it."
        )
