"""Describes all that an evaluation's results depend on, so that stale ones are noticed."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from app import __version__, libraries
from app.agent.runs import Request
from app.evaluation.items import LIBRARY_TASKS
from app.evaluation.results import Setup
from app.model_setup import language_models
from app.system.home import home
from app.system.progress import ignore
from app.system.settings import load_settings, threads_to_use
from knowledge_base.storage.store import Store

_ROOT = Path(__file__).parents[2]
_AGENT_FILES = (
    "app/agent/*.py",
    "app/games/*.py",
    "app/{task}/**/*.py",
    "app/{task}/**/*.toml",
    "app/researcher.py",
    "app/model_setup/loading.py",
    "app/evaluation/requests.py",
    "app/evaluation/scoring.py",
    "grammars/*.py",
    "knowledge_base/*.py",
    "knowledge_base/retrieval/*.py",
    "knowledge_base/text/*.py",
    "knowledge_base/neural/*.py",
    "models/catalog.toml",
    "models/*.py",
)
_MODEL_SAMPLES = 64


def describe_setup(benchmark: str, data: Path, template: Request) -> Setup:
    """`template` is what all the items' requests share. No path is recorded, so results can be published."""
    settings = load_settings()
    model = language_models.resolve_model(template.model, lambda question: False, ignore, ignore)
    searches = template.task in LIBRARY_TASKS
    names = (template.libraries or [info.name for info in libraries.list_libraries()]) if searches else ()
    infos = sorted({libraries.library_info(name) for name in names}, key=lambda info: info.name)
    task = "research" if searches else f"games/{template.task}"
    code = code_digest(pattern.format(task=task) for pattern in _AGENT_FILES)
    return Setup(
        settings={
            "benchmark": benchmark,
            "data": f"{data.resolve().name} {_data_digest(data)}",
            "model": f"{Path(model.name).name} {model_digest(model.path)}",
            "method": template.method,
            "max_steps": template.max_steps or (settings.max_steps if searches else 0),
            "context": settings.context,
            "libraries": [info.name for info in infos],
            "options": dict(template.options),
        },
        conditions={
            "code": f"{__version__} {code}",
            "library_contents": _digest(map(_library_state, infos)),
            "missing_search_models": libraries.missing_search_models() if searches else [],
            "threads": threads_to_use(settings),
        },
    )


def default_path(setup: Setup, shard: tuple[int, int]) -> Path:
    """Each setup has its own file, so the same command resumes and any other starts afresh."""
    digest = _digest([json.dumps([setup.settings, setup.conditions], sort_keys=True).encode()])
    part = f"-{shard[0]}of{shard[1]}" if shard[1] > 1 else ""
    name = f"{setup.settings['benchmark']}-{setup.settings['method']}-{digest}{part}.jsonl"
    return home() / "evaluations" / name


def code_digest(patterns: Iterable[str]) -> str:
    files = sorted(path for pattern in patterns for path in _ROOT.glob(pattern))
    return _digest(path.read_bytes() for path in files)


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:12]


def _data_digest(path: Path) -> str:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return _digest(f"{f.relative_to(path).as_posix()!a} {f.stat().st_size}".encode() for f in files)
    with path.open("rb") as file:
        return _digest(iter(lambda: file.read(1 << 20), b""))


def model_digest(path: Path) -> str:
    """Of pieces from all over the file, which tells tuned weights apart without reading gigabytes."""
    size, pieces = path.stat().st_size, []
    with path.open("rb") as file:
        for number in range(_MODEL_SAMPLES):
            file.seek(size * number // _MODEL_SAMPLES)
            pieces.append(file.read(4096))
    return _digest([str(size).encode(), *pieces])


def _library_state(info: libraries.LibraryInfo) -> bytes:
    """A passage's id is never given twice, so the newest id or the count changes whenever any text does."""
    with closing(Store(home() / "libraries" / info.name)) as store:
        facts, newest = store.facts, store.last_passage_id()
    state = [info.name, facts.articles, facts.passages, newest, facts.embedder, facts.vectors, facts.zim_uuid]
    return json.dumps(state).encode()
