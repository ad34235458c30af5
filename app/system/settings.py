"""The user's settings, in settings.json in the data folder."""

import json
import os
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from app.errors import FootnoteError
from app.system.home import home, write_atomically

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    model: str = ""  # empty: the best installed model for this machine
    threads: int = 0  # 0: one for each fast core
    gpu_layers: int = -1  # -1: all, where a trial shows the GPU to be faster
    context: int = 4096
    max_steps: int = 5
    offline: bool = False  # forbids all downloads
    first_run_done: bool = False


RANGES = {"threads": (0, 1024), "gpu_layers": (-1, 999), "context": (2048, 131072), "max_steps": (1, 100)}


def threads_to_use(settings: Settings) -> int:
    """FOOTNOTE_THREADS overrules the setting, so that several runs can share a machine."""
    threads = os.environ.get("FOOTNOTE_THREADS", "")
    return int(threads) if threads.isdigit() else settings.threads


def load_settings() -> Settings:
    path = home() / "settings.json"
    if not path.exists():
        return Settings()
    try:
        stored = json.loads(path.read_bytes())
        version = int(stored.get("format_version", 1))  # a file that is typed by hand has none
    except (ValueError, AttributeError, TypeError) as error:
        where = (
            f" at line {error.lineno}, column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        raise FootnoteError(
            f"{path} is damaged{where}. "
            'Mend it, in the form {"offline": true, "threads": 2}, or delete it to return to the defaults.'
        ) from error
    if version > FORMAT_VERSION:
        raise FootnoteError(f"{path} was written by a newer Footnote. Update Footnote to use it.")
    return _checked(Settings(**{f.name: stored[f.name] for f in fields(Settings) if f.name in stored}))


def change_settings(**changes: Any) -> Settings:
    """Change some settings and keep the rest, even while another instance does the same."""
    from filelock import FileLock

    with FileLock(home() / "settings.lock"):
        settings = _checked(replace(load_settings(), **changes))
        stored = {"format_version": FORMAT_VERSION, **asdict(settings)}
        write_atomically(home() / "settings.json", json.dumps(stored, indent=2) + "\n")
    return settings


def _checked(settings: Settings) -> Settings:
    for field in fields(Settings):
        value = getattr(settings, field.name)
        low, high = RANGES.get(field.name, (value, value))
        is_right_type = type(value) is type(field.default)
        if not is_right_type or not low <= value <= high:
            allowed = f"from {low} to {high}" if field.name in RANGES else f"like {json.dumps(field.default)}"
            raise FootnoteError(f"The setting {field.name} cannot be {value!r}. Give it a value {allowed}.")
    return settings
