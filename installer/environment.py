"""The build's own Python environment, with a llama.cpp that suits every machine."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from installer.options import BUILD, LEAST_MACOS, ROOT, SYSTEM, BuildError, announce, empty_folder, run

_DEFINES = ("LLAVA_BUILD=OFF", "GGML_NATIVE=OFF", "LLAMA_OPENSSL=OFF")
# Each backend is a module, which models/backends.py loads. So a missing driver harms nothing else.
_MODULES = ("GGML_BACKEND_DL=ON", "CMAKE_INSTALL_BINDIR=llama_cpp/lib")
# ARM's variants need a newer compiler than Debian 12 has.
_VARIANTS = ("GGML_CPU_ALL_VARIANTS=ON",) * (platform.machine().lower() in ("x86_64", "amd64"))
_BACKEND_DEFINES: dict[str, tuple[str, ...]] = {
    "cpu": (*_MODULES, *_VARIANTS, *["GGML_METAL=OFF"] * (SYSTEM == "macos")),
    "metal": ("GGML_METAL=ON", "GGML_METAL_EMBED_LIBRARY=ON"),
    "vulkan": (*_MODULES, *_VARIANTS, "GGML_VULKAN=ON"),
    "cuda": (*_MODULES, *_VARIANTS, "GGML_CUDA=ON"),
}
_SDKS = {"vulkan": " and the Vulkan SDK, or else --backend cpu", "cuda": " and the CUDA Toolkit"}


def prepare_environment(backend: str) -> Path:
    """Returns its Python. It holds the dependencies alone, so no extra, such as torch, can slip in."""
    announce("Preparing the build environment")
    uv, folder = _uv(), BUILD / backend / "venv"
    python = _program(folder, "python")
    run(uv, "venv", "--quiet", "--clear", "--python", _declared(r'requires-python = "(.+)"'), folder)
    install: tuple[object, ...] = (uv, "pip", "install", "--quiet", "--python", python)
    run(*install, "pip")
    install += target_least_macos()
    run(*install, "-r", ROOT / "pyproject.toml", "--extra", "installer", _llama_wheel(python, backend))
    arrange_modules(next(folder.glob("[Ll]ib/**/site-packages/llama_cpp")) / "lib")
    return python


def target_least_macos() -> tuple[str, ...]:
    """Compilers and uv would take the builder's own macOS for the least one. Gives uv's options."""
    if SYSTEM != "macos":
        return ()
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = LEAST_MACOS
    return "--python-platform", f"{'aarch64' if platform.machine() == 'arm64' else 'x86_64'}-apple-darwin"


def arrange_modules(libraries: Path) -> None:
    """The GPU's module goes into a folder of its own, so that its driver starts only when it is wanted."""
    gpu = empty_folder(libraries / "gpu")
    for path in sorted(libraries.iterdir()):
        if re.fullmatch(r"(lib)?ggml-(cpu|vulkan|cuda)[\w-]*\.so[.\d]+", path.name):
            path.unlink()  # a wheel holds links as copies, and a module is loaded by its plain name
        elif re.fullmatch(r"(lib)?ggml-(vulkan|cuda)\.(so|dll)", path.name):
            # Its search path is cut short, or users' machines would look in the builder's SDK folder.
            (gpu / path.name).write_bytes(path.read_bytes().replace(b"\0$ORIGIN:", b"\0$ORIGIN\0"))
            path.unlink()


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
    if SYSTEM == "macos":
        defines += (f"CMAKE_OSX_DEPLOYMENT_TARGET={LEAST_MACOS}",)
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
