"""The folder of one training run: its plan, its state, its checkpoints and its finished adapter."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from app.errors import FootnoteError
from app.model_setup import language_models
from app.system.home import home, write_atomically
from models.adapter import FILE_NAME, SHIPPED, read_adapter
from models.catalog import catalog

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Recipe:
    """What the user chooses for a run."""

    rank: int = 16
    learning_rate: float = 5e-4
    epochs: int = 1
    minutes: float | None = None
    seed: int = 0
    checkpoint_every: int = 200  # trajectories


@dataclass(frozen=True)
class Plan:
    """All that decides a run's result. A run resumes only under the same plan."""

    recipe: Recipe
    checkpoint: str  # the base's folder
    data: str  # a digest of the trajectories
    start: str  # a digest of the adapter that it goes on from, if any
    requests: list[str]  # a digest for each item in the data, so that comparisons can leave them out


class Workspace:
    def __init__(self, name: str) -> None:
        language_models.store().own_path(name)  # refuses a name that is not safe in a path
        if name in catalog() and not catalog()[name].adapter:
            raise FootnoteError(f"{name} is a model in the catalog. Give the tuned model a name of its own.")
        self.name = name
        self.folder = home() / "tuning" / "runs" / name
        self.adapter = self.folder / "adapter"
        self.state = self.folder / "state.pt"
        self._plan = self.folder / "plan.json"
        self._checkpoints = self.folder / "checkpoints"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout as error:
            raise FootnoteError(f"Another command is working on {self.name}. Wait for it to end.") from error
        try:
            yield
        finally:
            lock.release()

    def checkpoint(self, trajectories: int) -> Path:
        return self._checkpoints / f"{trajectories:06}"

    def checkpoints(self) -> list[Path]:
        """Adapter folders, the earliest first."""
        return sorted(path.parent for path in self._checkpoints.glob(f"*/{FILE_NAME}"))

    def plan(self) -> Plan | None:
        if not self._plan.exists():
            return None
        try:
            record = json.loads(self._plan.read_bytes())
            if record.pop("format_version") > FORMAT_VERSION:
                raise FootnoteError(
                    f"{self.name} was trained by a newer Footnote. Update Footnote to use it."
                )
            return Plan(Recipe(**record.pop("recipe")), **record)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise FootnoteError(f"{self._plan} is damaged. Delete it, and train again.") from error

    def finished_plan(self) -> Plan:
        if not (plan := self.plan()) or not (self.adapter / FILE_NAME).exists():
            raise FootnoteError(
                f"{self.name} has no finished training. Run `footnote tune train {self.name}`."
            )
        return plan

    def begin(self, plan: Plan) -> None:
        """Clears the way for a new run. An earlier adapter is kept beside it until the next such time."""
        self.state.unlink(missing_ok=True)
        shutil.rmtree(self._checkpoints, ignore_errors=True)
        if self.adapter.exists():
            shutil.rmtree(self.folder / "previous", ignore_errors=True)
            self.adapter.rename(self.folder / "previous")
        write_atomically(self._plan, json.dumps({"format_version": FORMAT_VERSION, **asdict(plan)}))


def find_start(name: str, workspace: Workspace) -> tuple[Path, str]:
    """The folder and the base of an earlier adapter: a shipped one, a run's, or one named by its folder."""
    entry, base = catalog().get(name), ""
    if entry and entry.adapter:
        folder = SHIPPED / entry.adapter
    elif Path(name).name != name or (Path(name) / FILE_NAME).exists():
        folder = Path(name).expanduser().resolve()
    else:
        earlier = Workspace(name)
        folder, base = earlier.adapter, earlier.finished_plan().checkpoint
    if folder.resolve().is_relative_to(workspace.folder.resolve()):
        raise FootnoteError(f"{workspace.name} cannot go on from itself. Give the new training another name.")
    return folder, base or read_adapter(folder).provenance.base
