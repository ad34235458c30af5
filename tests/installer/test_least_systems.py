import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from installer import environment
from installer.options import BuildError

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
@pytest.mark.parametrize(
    ("system", "machine", "version", "refused"),
    [
        ("Darwin", "arm64", "13.7.1", "macOS 13.7.1"),
        ("Darwin", "x86_64", "14.0", None),
        ("Darwin", "arm64", "26.1", None),
        ("Linux", "x86_64", "glibc 2.31", "glibc 2.31"),
        ("Linux", "aarch64", "glibc 2.34", None),
        ("Linux", "x86_64", "glibc 2.41", None),
        ("Linux", "armv7l", "glibc 2.36", "the processor armv7l"),
        ("Linux", "x86_64", "", "a Linux with musl"),
    ],
)
def test_the_first_command_names_the_least_system_at_once(tmp_path, system, machine, version, refused):
    programs = {
        "uname": f'[ "$1" = -s ] && echo {system} || echo {machine}',
        "sw_vers": f"echo {version}",
        "getconf": f"echo {version}" if version else "exit 1",
        "ldd": "echo musl libc >&2",
        "uv": "echo installing",
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o700)
    path = f"{tmp_path}:{Path(shutil.which('grep')).parent}:{Path(shutil.which('dirname')).parent}"
    ran = subprocess.run([ROOT / "run", "footnote"], env={"PATH": path}, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == ((1, "") if refused else (0, "installing\n"))
    assert not refused or f"on {refused}. It needs macOS 14" in ran.stderr


@pytest.mark.parametrize(
    ("system", "machine", "package", "last_with_a_wheel", "first_without"),
    [
        ("darwin", "arm64", "faiss-cpu", "1.15.1", "1.16.0"),
        ("darwin", "x86_64", "faiss-cpu", "1.13.2", "1.14.0"),
        ("darwin", "x86_64", "onnxruntime", "1.23.2", "1.24.0"),
        ("darwin", "x86_64", "cryptography", "48.0.1", "49.0.0"),
        ("darwin", "arm64", "opencv-python-headless", "5.0.0.93", "5.1.0.95"),
        ("linux", "aarch64", "pyside6-essentials", "6.8.0.2", "6.8.1"),
    ],
)
def test_versions_without_a_wheel_are_ruled_out(system, machine, package, last_with_a_wheel, first_without):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    here = {"sys_platform": system, "platform_machine": machine}
    bounds = [
        one.specifier
        for one in map(Requirement, declared)
        if one.name == package and (not one.marker or one.marker.evaluate(here))
    ]
    assert all(last_with_a_wheel in bound for bound in bounds)
    assert any(first_without not in bound for bound in bounds)


def test_a_windows_build_without_long_paths_is_told_how_to_allow_them(monkeypatch):
    values = iter([1, 0])
    registry = SimpleNamespace(
        HKEY_LOCAL_MACHINE=0, OpenKey=lambda *_: nullcontext(), QueryValueEx=lambda *_: (next(values), 4)
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(environment, "sys", SimpleNamespace(platform="win32"))
    environment.require_long_paths()
    with pytest.raises(BuildError, match=r"reg add HKLM.*LongPathsEnabled"):
        environment.require_long_paths()


def test_a_macos_build_targets_the_system_that_its_bundle_names(monkeypatch, tmp_path):
    def run(*command, remedy=""):
        commands.append((list(map(str, command)), os.environ["MACOSX_DEPLOYMENT_TARGET"]))
        if "--wheel-dir" in command:
            (folder := command[command.index("--wheel-dir") + 1]).mkdir(parents=True)
            (folder / "llama.whl").touch()

    commands = []
    (tmp_path / "metal/venv/lib/site-packages/llama_cpp/lib").mkdir(parents=True)
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.0")
    for name, value in {"SYSTEM": "macos", "BUILD": tmp_path, "run": run, "_uv": Path}.items():
        monkeypatch.setattr(environment, name, value)
    environment.prepare_environment("metal")
    (compiling, first), (installing, second) = commands[-2:]
    assert "--config-settings=cmake.define.CMAKE_OSX_DEPLOYMENT_TARGET=14.0" in compiling
    assert "--python-platform" in installing and first == second == "14.0"
