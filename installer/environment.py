"""The build's own Python environment, with a llama.cpp that is not tuned to this machine."""

import hashlib
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from installer.options import BUILD, ROOT, SYSTEM, BuildError, announce, empty_folder, run

# Without GGML_NATIVE, an x86-64 build uses AVX2, FMA, F16C and BMI2: app/processor.py checks for those.
_DEFINES = ("LLAVA_BUILD=OFF", "GGML_NATIVE=OFF", "LLAMA_OPENSSL=OFF")
_BACKEND_DEFINES: dict[str, tuple[str, ...]] = {
    "cpu": ("GGML_METAL=OFF",) if SYSTEM == "macos" else (),
    "metal": ("GGML_METAL=ON", "GGML_METAL_EMBED_LIBRARY=ON"),
    "vulkan": ("GGML_VULKAN=ON",),
    "cuda": ("GGML_CUDA=ON",),
}
_SDKS = {"vulkan": " and the Vulkan SDK", "cuda": " and the CUDA Toolkit"}


def prepare_environment(backend: str) -> Path:
    """Returns its Python. It holds the dependencies alone, so no extra, such as torch, can slip in."""
    announce("Preparing the build environment")
    uv, folder = _uv(), BUILD / backend / "venv"
    python = _program(folder, "python")
    run(uv, "venv", "--quiet", "--clear", "--python", _declared(r'requires-python = "(.+)"'), folder)
    install = (uv, "pip", "install", "--quiet", "--python", python)
    run(*install, "pip")
    # These two do not even load without their driver, so they go beside a CPU build. entry.py chooses.
    needs_fallback = backend in _SDKS
    wheel = _llama_wheel(python, "cpu" if needs_fallback else backend)
    run(*install, "-r", ROOT / "pyproject.toml", "--extra", "installer", wheel)
    if needs_fallback:
        package = next(folder.glob("[Ll]ib/**/site-packages/llama_cpp"))
        unpack_libraries(_llama_wheel(python, backend), package / "gpu")
    return python


def unpack_libraries(wheel: Path, folder: Path) -> None:
    empty_folder(folder)
    with zipfile.ZipFile(wheel) as archive:
        for member in map(PurePosixPath, archive.namelist()):
            if member.parent == PurePosixPath("llama_cpp/lib"):
                (folder / member.name).write_bytes(archive.read(str(member)))


def require_long_paths() -> None:
    """llama.cpp's source has paths of 190 characters, and pip unpacks it more than 70 characters deep."""
    if sys.platform != "win32":
        return
    import winreg

    key = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, key) as settings:
        if winreg.QueryValueEx(settings, "LongPathsEnabled")[0]:
            return
    raise BuildError(
        "llama.cpp's source passes Windows' limit of 260 characters for a path. As an administrator, run: "
        f"reg add HKLM\\{key} /v LongPathsEnabled /t REG_DWORD /d 1 /f"
    )


def _llama_wheel(python: Path, backend: str) -> Path:
    """Compiled once for each version and settings. pip's own cache does not tell settings apart."""
    requirement = _declared(r'"(llama-cpp-python==[^"]+)"')
    defines = _DEFINES + _BACKEND_DEFINES[backend]
    key = hashlib.sha256(" ".join([requirement, *defines]).encode()).hexdigest()[:8]
    folder = BUILD / "wheels" / f"{backend}-{key}"
    if not any(folder.glob("*.whl")):
        require_long_paths()
        announce(f"Compiling llama.cpp for {backend}, which takes some minutes the first time")
        run(
            *(python, "-m", "pip", "wheel", requirement, "--wheel-dir", folder),
            *("--no-deps", "--no-cache-dir", "--no-binary", "llama-cpp-python"),
            *(f"--config-settings=cmake.define.{define}" for define in defines),
            remedy=f"Compiling llama.cpp needs a C++ compiler{_SDKS.get(backend, '')}.",
        )
    return next(folder.glob("*.whl"))


def _uv() -> Path:
    # A version manager's shim can be on the PATH with nothing behind it.
    if (found := shutil.which("uv")) and not subprocess.run([found, "-V"], capture_output=True).returncode:
        return Path(found)
    folder = BUILD / "uv"
    if not _program(folder, "uv").exists():
        run(sys.executable, "-m", "venv", folder, remedy="Install Python's venv module, or uv.")
        run(_program(folder, "python"), "-m", "pip", "install", "--quiet", "uv")
    return _program(folder, "uv")


def _program(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if SYSTEM == "windows" else f"bin/{name}")


def _declared(pattern: str) -> str:
    """From pyproject.toml. The Python that starts a build may be too old for tomllib."""
    return str(re.findall(pattern, (ROOT / "pyproject.toml").read_text(encoding="utf-8"))[0])
