"""What the window remembers between starts, in window.json in the data folder."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

from app.system.home import write_atomically

FORMAT_VERSION = 1


@dataclass
class Preferences:
    theme: str = "system"
    text_size: int = 100  # per cent
    advanced: bool = False  # offer every method by its name, and the games
    shows_steps: bool = False  # a run begins with its reasoning unfolded
    method: str = "react"
    step_by_step: bool = False
    geometry: str = ""
    episode_paths: dict[str, str] = field(default_factory=dict)
    jobs: list[list[str]] = field(default_factory=list)  # the unfinished ones

    @classmethod
    def load(cls, path: Path) -> Self:
        """Nothing here is worth a complaint: what cannot be read returns to its default."""
        stored, preferences = _read(path), cls()
        if stored.get("format_version") == FORMAT_VERSION:
            for name in (one.name for one in fields(cls)):
                if type(stored.get(name)) is type(getattr(preferences, name)):
                    setattr(preferences, name, stored[name])
        return preferences

    def save(self, path: Path) -> None:
        if _read(path).get("format_version", FORMAT_VERSION) == FORMAT_VERSION:
            with suppress(OSError):
                write_atomically(
                    path, json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2)
                )


def _read(path: Path) -> dict[str, object]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
