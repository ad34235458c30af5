"""Finds and reads game files. A tar archive counts as a folder, so a path may lead into one."""

import json
import lzma
import os
import random
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

from app.errors import FootnoteError
from app.games.alfworld.chores import TYPES, find_sentence, parse_chore

SUFFIX = ".tw-pddl"
OTHER_TYPE = "other"

_ARCHIVES = (".tar", ".tar.xz", ".tar.gz", ".tar.bz2", ".tgz")
_PARTS = ("pddl_domain", "grammar", "pddl_problem")
_MAX_BYTES = 20_000_000  # real games have about 90 kB


def find_games(path: Path) -> list[Path]:
    if archive := archive_around(path):
        with _opened(archive) as tar:
            members = [archive / member.name for member in tar if member.isfile()]
        games = [game for game in members if game.suffix == SUFFIX and game.is_relative_to(path)]
    elif path.is_dir():
        found = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
        games = [game for game in found if game.suffix == SUFFIX]
    elif path.exists():
        games = [path]
    else:
        raise FootnoteError(f"{path} does not exist. Give a game file, or a folder or archive of games.")
    if not games:
        raise FootnoteError(f"{path} holds no ALFWorld games. Give a folder with {SUFFIX} files below it.")
    return sorted(games, key=Path.as_posix)


def sample_games(games: list[Path], seed: int) -> list[Path]:
    """All the games, shuffled so that the types take turns: any first few are an even sample."""
    by_type = defaultdict(list)
    for game in games:
        by_type[game_type(game)].append(game)
    groups = [by_type[name] for name in (*TYPES, OTHER_TYPE)]
    for group in groups:
        random.Random(seed).shuffle(group)
    return [game for turn in zip_longest(*groups) for game in turn if game]


def game_type(path: Path) -> str:
    if folder := _task_folder(path):
        return next(name for name, start in TYPES.items() if folder.startswith(start))
    try:
        chore = parse_chore(find_sentence(read_game(path)["grammar"]))
    except FootnoteError:
        return OTHER_TYPE
    return chore.type if chore else OTHER_TYPE


def game_name(path: Path) -> str:
    return _task_folder(path) or f"{path.parent.name}/{path.name}"


def read_game(path: Path) -> dict[str, str]:
    try:
        game = json.loads(_read(path))
    except (OSError, KeyError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not in the archive"
        raise FootnoteError(f"Cannot read the game {path}: {cause}. Check the path.") from error
    except (ValueError, RecursionError):
        game = None
    if not isinstance(game, dict) or not all(isinstance(game.get(part), str) for part in _PARTS):
        raise FootnoteError(
            f"{path} is damaged, or is no ALFWorld game. Give a {SUFFIX} file: JSON with {', '.join(_PARTS)}."
        )
    return {part: game[part] for part in _PARTS}


def _task_folder(path: Path) -> str:
    return next((part for part in path.parts[::-1][:3] if part.startswith(tuple(TYPES.values()))), "")


def _read(path: Path) -> bytes:
    if not (archive := archive_around(path)):
        with path.open("rb") as file:
            return file.read(_MAX_BYTES)
    with _opened(archive) as tar:
        for member in tar:
            if archive / member.name == path and (content := tar.extractfile(member)):
                return content.read(_MAX_BYTES)
    raise KeyError(path)


def archive_around(path: Path) -> Path | None:
    return next((at for at in (path, *path.parents) if at.name.endswith(_ARCHIVES) and at.is_file()), None)


@contextmanager
def _opened(archive: Path) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(archive) as tar:
            yield tar
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise FootnoteError(f"The archive {archive} is damaged. Download it again.") from error
