"""What a folder holds but its user did not mean to add. Each can still be added by its own name."""

import re
from pathlib import Path

BY_NAME = "add it by its own name to read it"

# Programs keep these for themselves, and nobody expects them to be read or mentioned.
_HOUSEKEEPING = re.compile(
    r"\.(?:git|hg|svn|obsidian|spotlight-v100|fseventsd|temporaryitems)|__macosx|__pycache__|@eadir"
    r"|system volume information",
    re.IGNORECASE,
)
_NO_DOCUMENT = re.compile(
    r"^\.|^~\$|^(?:thumbs\.db|desktop\.ini|table_of_contents)$|multistream-index"
    r"|\.(?:gif|svg|ico|mp[34]|m4a|wav|ogg|flac|mov|avi|mkv|webm|css|js|woff2?|ttf|msf)$",
    re.IGNORECASE,
)
_BIN = re.compile(
    r"\$recycle\.bin|recycler|[#@]recycle|recycle bin|\.?trash|\.trashes|\.trash-\d+|network trash folder"
    r"|lost\+found",
    re.IGNORECASE,
)
_DISCARDED_MAIL = re.compile(
    r"trash|bin|deleted(?: items| messages)?|spam|junk(?: e-?mail| mail)?|junk-e-mail|bulk(?: mail)?"
    r"|papierkorb|gelöschte (?:elemente|objekte)|corbeille|éléments supprimés|(?:courrier )?indésirables?"
    r"|papelera|elementos eliminados|correo no deseado|cestino|posta (?:eliminata|indesiderata)"
    r"|prullenbak|verwijderde items|ongewenste e-mail|lixeira|lixo|kosz|корзина|спам|ゴミ箱|迷惑メール",
    re.IGNORECASE,
)
_MAIL_SUFFIXES = (".mbox", ".sbd", ".eml", ".emlx", ".msg")


def is_passed_over(path: Path, is_folder: bool) -> bool:
    """Whether it is left out without a word."""
    if is_folder:
        return bool(_HOUSEKEEPING.fullmatch(path.name))
    return bool(_NO_DOCUMENT.search(path.name))


def is_discarded_mail(name: str) -> bool:
    """Whether mail programs give this name to their folder or label for deleted mail or spam."""
    return bool(_DISCARDED_MAIL.fullmatch(name.strip()))


def of_folder(folder: Path) -> str:
    """The reason for not entering a subfolder, if there is one."""
    if _BIN.fullmatch(folder.name):
        return f"it is a recycle bin; {BY_NAME}"
    if folder.name.startswith("."):
        return f"it is a hidden folder; {BY_NAME}"
    if folder.name == "node_modules":
        return f"it holds a program's packages; {BY_NAME}"
    if is_discarded_mail(folder.stem) and _holds_mail(folder):
        return f"it holds deleted mail or spam; {BY_NAME}"
    if _holds_libraries(folder) or _holds_libraries(folder / "libraries"):
        return "it holds Footnote's own data"
    return ""


def of_mailbox(file: Path) -> str:
    return f"it holds deleted mail or spam; {BY_NAME}" if is_discarded_mail(file.stem) else ""


def of_link(target: Path, chosen: Path, inside: Path) -> str:
    """A link that the user put in the chosen folder is followed, unless it leads to all that is around it.

    `inside` is where the walk is: the chosen folder, or one that a link has led to. All three are resolved.
    """
    if target.is_relative_to(chosen) or target.is_relative_to(inside):
        return ""
    if inside != chosen or chosen.is_relative_to(target) or Path.home().is_relative_to(target):
        return "it is a link that leads out of the folder; add its target by name to read it"
    return of_folder(target) if target.is_dir() else ""


def _holds_mail(folder: Path) -> bool:
    return any(path.suffix.lower() in _MAIL_SUFFIXES for path in (folder, *folder.iterdir()))


def _holds_libraries(folder: Path) -> bool:
    """The lock is there before the first library is."""
    return folder.name == "libraries" and any([*folder.glob(".*.lock"), *folder.glob("*/library.db")])
