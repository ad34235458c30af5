"""Files that a sync program keeps only in the cloud. Opening one would start its download."""

import os
import re
from pathlib import Path

ONLY_IN_CLOUD = "it is only in the cloud; download it, or add it by its own name"

_STUB = re.compile(r"\.(.+)\.icloud|(.+\.\w+)\.(?:nextcloud|owncloud)")
_DATALESS_ON_MACOS = 0x40000000
_OFFLINE_OR_RECALLED_ON_WINDOWS = 0x1000 | 0x40000 | 0x400000


def file_behind_stub(path: Path) -> Path | None:
    """Some programs put a small file of another name in the place of the real one."""
    found = _STUB.fullmatch(path.name)
    return path.with_name(found[1] or found[2]) if found else None


def is_placeholder(status: os.stat_result) -> bool:
    return bool(
        getattr(status, "st_flags", 0) & _DATALESS_ON_MACOS
        or getattr(status, "st_file_attributes", 0) & _OFFLINE_OR_RECALLED_ON_WINDOWS
    )
