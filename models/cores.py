"""How many threads llama.cpp gets. They work in lockstep, so one on a slow core holds up all the others."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

_DEVICES = Path("/sys/devices")


def fast_cores() -> int:
    """The physical cores that this process may use, without efficiency cores where the system names them."""
    cores = _performance_cores() or psutil.cpu_count(logical=False) or 4
    process = psutil.Process()
    return min(cores, len(process.cpu_affinity())) if hasattr(process, "cpu_affinity") else cores


def _performance_cores() -> int:
    """0 where all cores are alike, or it is not known."""
    with suppress(OSError, ValueError):
        if sys.platform == "darwin":
            command = ["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"]
            return int(subprocess.run(command, capture_output=True).stdout)
        # Linux has this list, such as "0-7,16", only on Intel's processors with two kinds of core.
        spans = (span.split("-") for span in (_DEVICES / "cpu_core" / "cpus").read_text().split(","))
        threads = (number for span in spans for number in range(int(span[0]), int(span[-1]) + 1))
        siblings = (_DEVICES / f"system/cpu/cpu{one}/topology/thread_siblings_list" for one in threads)
        return len({path.read_text() for path in siblings})
    return 0
