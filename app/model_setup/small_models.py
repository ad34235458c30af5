"""Downloads the models for searching and checking, and converts them, into the data folder."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from app.errors import FootnoteError
from app.model_setup.checksums import is_damaged, note_checksums
from app.system.downloads import download, hub_file
from app.system.home import home
from app.system.progress import Confirm, Progress, Report, format_size
from app.system.settings import load_settings
from knowledge_base.neural.search_models import (
    CHECKER,
    CHECKING_MODELS,
    ENGLISH_EMBEDDER,
    MULTILINGUAL_CHECKER,
    MULTILINGUAL_EMBEDDER,
    RERANKER,
    SearchModels,
    embedder_for,
)
from knowledge_base.storage.renaming import rename

BUNDLED = Path(__file__).parents[1] / "bundled" / "search-models"
_FILES = ("model.safetensors", "tokenizer.json")


@dataclass(frozen=True)
class _Pin:
    publisher: str
    revision: str
    files: tuple[tuple[int, str], ...]  # the size and SHA-256 of each of _FILES


_PINS = {
    ENGLISH_EMBEDDER: _Pin(
        "sentence-transformers",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        (
            (90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
            (466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
        ),
    ),
    RERANKER: _Pin(
        "cross-encoder",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        (
            (90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
            (711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        ),
    ),
    MULTILINGUAL_EMBEDDER: _Pin(
        "sentence-transformers",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        (
            (470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
            (9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        ),
    ),
    CHECKER: _Pin(
        "MoritzLaurer",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        (
            (368_877_646, "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"),
            (8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
        ),
    ),
    MULTILINGUAL_CHECKER: _Pin(
        "MoritzLaurer",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        (
            (557_652_046, "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541"),
            (16_316_151, "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a"),
        ),
    ),
}


def search_models() -> SearchModels:
    return SearchModels([_folder(), BUNDLED])


def missing_search_models(language: str = "en") -> list[str]:
    return [name for name in _models_for(language) if not search_models().find(name)]


def state_of(name: str, *, thorough: bool = False) -> Literal["installed", "damaged", "not installed"]:
    """`thorough` reads the whole model, which takes about a second."""
    if not (folder := search_models().find(name)):
        return "not installed"
    return "damaged" if is_damaged(folder, thorough=thorough) else "installed"


def download_size(name: str) -> int:
    return sum(size for size, _ in _PINS[name].files)


def ensure_search_models(confirm: Confirm, report: Report, language: str = "en") -> bool:
    """Whether the language's models are there now. Without them, titles and keywords still serve."""
    try:
        return fetch_search_models(confirm, report, language)
    except FootnoteError:
        return False


def fetch_search_models(
    confirm: Confirm, report: Report, language: str = "en", thorough: bool = False
) -> bool:
    """Fetch those that are missing or damaged.

    False if the download is declined or switched off. One that fails raises, with the reason.
    """
    what = "search models" if language == "en" else "multilingual search model"
    return _fetch(
        _lacking(_models_for(language), thorough), what, "to search by meaning too", confirm, report
    )


def fetch_checker(confirm: Confirm, report: Report) -> bool:
    """As `fetch_search_models`."""
    return _fetch_checker(CHECKER, confirm, report)


def fetch_multilingual_checker(confirm: Confirm, report: Report) -> bool:
    return _fetch_checker(MULTILINGUAL_CHECKER, confirm, report)


def ensure_multilingual_checker(confirm: Confirm, report: Report) -> bool:
    """Whether it is there now. Without it, a reply in another language says that it is unchecked."""
    try:
        return fetch_multilingual_checker(confirm, report)
    except FootnoteError:
        return False


def repair_checker(name: str, confirm: Confirm, report: Report) -> bool:
    """As `fetch_checker`, but it reads an installed one through."""
    return _fetch_checker(name, confirm, report, thorough=True)


def remove(name: str) -> bool:
    """Also drops an unfinished download. False if there was neither."""
    folders = [folder for folder in (_folder() / name, _work_folder(name)) if folder.exists()]
    for folder in folders:
        shutil.rmtree(folder)
    return bool(folders)


def _models_for(language: str) -> list[str]:
    return [embedder_for(language), *([RERANKER] if language == "en" else [])]


def _lacking(names: list[str], thorough: bool) -> list[str]:
    return [name for name in names if state_of(name, thorough=thorough) != "installed"]


def _fetch_checker(name: str, confirm: Confirm, report: Report, thorough: bool = False) -> bool:
    role = next(role for role, own in CHECKING_MODELS.items() if own == name)
    purpose = "to test each statement against its quotes"
    return _fetch(_lacking([name], thorough), role, purpose, confirm, report)


def _fetch(lacking: list[str], what: str, purpose: str, confirm: Confirm, report: Report) -> bool:
    question = f"Download the {what} ({format_size(sum(map(download_size, lacking)))}), {purpose}?"
    if any(map(search_models().find, lacking)):
        question = f"An installed copy is damaged. {question}"
    if lacking and (load_settings().offline or not confirm(question)):
        return False
    for name in lacking:
        _install(name, report)
    return True


def _install(name: str, report: Report) -> None:
    from filelock import FileLock

    pin, work = _PINS[name], _work_folder(name)
    converted = work / "converted"
    _folder().mkdir(exist_ok=True)
    with FileLock(_folder() / ".lock"):
        if state_of(name, thorough=True) == "installed":  # another instance was quicker
            return
        for file, (size, sha256) in zip(_FILES, pin.files, strict=True):
            wanted = hub_file(f"{pin.publisher}/{name}", file, pin.revision, size, sha256)
            download(wanted, work / file, report, name)
        shutil.rmtree(converted, ignore_errors=True)
        _convert(name, work / _FILES[0], work / _FILES[1], converted, report)
        note_checksums(converted)
        shutil.rmtree(_folder() / name, ignore_errors=True)
        rename(converted, _folder() / name)
        shutil.rmtree(work)


def _convert(name: str, checkpoint: Path, tokenizer: Path, folder: Path, report: Report) -> None:
    from knowledge_base.neural.convert import convert_bert
    from knowledge_base.neural.convert_deberta import convert_deberta

    def advance(done: int, total: int) -> None:
        report(Progress(f"Preparing {name}", done, total, "tokens"))

    if name in CHECKING_MODELS.values():
        convert_deberta(checkpoint, tokenizer, folder)
    else:
        convert_bert(checkpoint, tokenizer, folder, advance)


def _work_folder(name: str) -> Path:
    return _folder() / f".{name}"


def _folder() -> Path:
    return home() / "search-models"
