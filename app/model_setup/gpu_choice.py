"""Whether a model runs on the GPU. A short trial decides, once for each model and machine."""

import hashlib
import json
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from time import monotonic

from app import __version__
from app.system.home import home, write_atomically
from models.errors import Cancelled

TRIAL_FLAG = "--gpu-trial"
_LONGEST_TRIAL = 600  # seconds; a driver may hang


@dataclass(frozen=True)
class Choice:
    uses_gpu: bool
    reason: str
    has_failed: bool = False
    is_lasting: bool = True  # else the trial is held again when the model is next loaded


NO_ROOM = Choice(
    False, "The GPU has too little free memory, so the processor runs the model.", is_lasting=False
)


def recorded(model: Path) -> Choice | None:
    try:
        return Choice(**json.loads(_record(model).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def record(model: Path, choice: Choice) -> Choice:
    if not choice.is_lasting:
        return choice
    with suppress(OSError):  # the trial is then held again
        _folder().mkdir(parents=True, exist_ok=True)
        write_atomically(_record(model), json.dumps(asdict(choice)))
    return choice


def forget(model: Path | None = None) -> None:
    """For one model, or for all."""
    if model is None:
        shutil.rmtree(_folder(), ignore_errors=True)
        return
    with suppress(OSError):
        _record(model).unlink()


def failure(cause: str) -> Choice:
    reason = f"The GPU failed ({cause}), so the processor runs the model. A newer graphics driver may help."
    return Choice(False, reason, has_failed=True)


def layers_for(model: Path, context: int) -> int:
    """As many as the GPU has room for now. This starts its driver."""
    from models.memory import layers_that_fit
    from models.native import free_gpu_memory

    return layers_that_fit(model, context, free_gpu_memory())


def hold_trial(model: Path, threads: int, cancelled: Callable[[], bool]) -> Choice:
    """In a program of its own, since a driver that fails often takes its process with it."""
    program = [TRIAL_FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", "app.model_setup.gpu_trial"]
    with subprocess.Popen(
        [sys.executable, *program, str(model), str(threads)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as trial:
        try:
            end = monotonic() + _LONGEST_TRIAL
            while monotonic() < end:
                if cancelled():
                    raise Cancelled
                with suppress(subprocess.TimeoutExpired):
                    lines = trial.communicate(timeout=0.1)[0].splitlines()
                    return Choice(**json.loads(lines[-1]))
            return failure("it gave no answer")
        except (IndexError, ValueError):
            return failure("its driver crashed")
        finally:
            trial.kill()


def _record(model: Path) -> Path:
    # A portable copy moves between machines.
    facts = f"{model.name} {model.stat().st_size} {platform.node()} {__version__}"
    return _folder() / f"{hashlib.sha256(facts.encode(errors='replace')).hexdigest()[:16]}.json"


def _folder() -> Path:
    return home() / "cache" / "gpu"
