"""Freezes the app with PyInstaller, into one folder."""

import importlib.metadata
import os
import re
import shutil
import sys
from pathlib import Path, PurePath

from app import __version__
from installer.notices import notices
from installer.options import LEAST_MACOS, ROOT, SYSTEM, BuildError, run

Entry = tuple[str, str, str]  # PyInstaller's: the place in the bundle, the source and the kind

_PACKAGES = ("app", "models", "knowledge_base", "grammars")
_PACKAGES_WITH_DATA = ("outlines", "rapidocr", "chardet", "py3langid", "docx")
# Optional imports of our dependencies, which Footnote never reaches.
_EXCLUDED_MODULES = (
    *("torch", "transformers", "peft", "textworld", "huggingface_hub", "hf_xet", "fsspec"),
    *("pip", "setuptools", "pkg_resources", "tkinter", "PySide6.QtNetwork", "onnx.reference"),
    *("PIL._avif", "PIL._imagingft", "PIL._imagingcms"),
)
_UNUSED_FILES = re.compile(
    r"onnxruntime/capi/libonnxruntime\.[so\d]"  # for C programs: the Python module holds its own copy
    r"|llama_cpp/\w+/(lib)?mtmd\."
    r"|llama_cpp/\w+/.*\.so(\.\d+){3}$"  # a wheel holds links as copies
    r"|PySide6/(Qt/)?translations/"
    r"|PySide6/(Qt/)?plugins/(egldeviceintegrations|generic|imageformats/(lib)?q(?!svg|ico))"
    r"|PySide6/Qt/plugins/.*q(gtk3|vnc|eglfs|linuxfb|minimal|vkkhrdisplay|tvirtualkeyboard)"
    r"|PySide6/Qt/lib/libQt6(EglFS|EglFs|Network)"
)
# Python's own needs, and what a Linux desktop may lack. The rest must match the machine's drivers and fonts,
# so it comes from there: the .deb depends on it.
_BUNDLED_SYSTEM_LIBRARIES = re.compile(
    r"lib(ssl|crypto|sqlite3|ffi|bz2|lzma|expat|uuid|mpdec|readline|tinfo|gomp|cudart|cublas|cublasLt"
    r"|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so|libpython"
)
_X11_HELPERS = ("libxcb-cursor", "libxcb-icccm", "libxcb-keysyms")
_NATIVE_FILE = re.compile(r"\.(so(\.\d+)*|pyd|dll|dylib)$")
_VISUAL_CPP_RUNTIME = re.compile(r"(msvcp140|vcruntime140|vcomp140)(_\w+)?\.dll", re.IGNORECASE)


def freeze(work: Path) -> Path:
    """Returns the bundle's folder. On macOS, Footnote.app lies beside it."""
    spec = ROOT / "installer" / "footnote.spec"
    places = ("--distpath", work / "frozen", "--workpath", work / "pyinstaller")
    run(sys.executable, "-m", "PyInstaller", "--log-level", "WARN", *places, spec)
    bundle = work / "frozen" / "footnote"
    # Without a display, the trial would not notice that the window cannot open.
    if SYSTEM == "linux" and (absent := [n for n in _X11_HELPERS if not any(bundle.rglob(f"{n}.so*"))]):
        raise BuildError(f"The window needs {', '.join(absent)}. Install those packages, and build again.")
    shutil.copy(work / "resources" / "NOTICES.txt", bundle)
    return bundle


def own_modules() -> list[str]:
    """All of them, since commands and tasks are imported by name."""
    paths = (path.relative_to(ROOT) for package in _PACKAGES for path in (ROOT / package).rglob("*.py"))
    names = (".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths)
    return sorted(name for name in names if not name.endswith("__main__"))


def own_data_files() -> list[tuple[str, str]]:
    paths = (path for package in _PACKAGES for path in (ROOT / package).rglob("*") if path.is_file())
    return [
        (str(path), str(path.parent.relative_to(ROOT)))
        for path in paths
        if path.suffix not in (".py", ".pyc") and not path.is_relative_to(ROOT / "app" / "bundled")
    ]


def describe_bundle(work: Path) -> None:
    """The body of footnote.spec, which runs inside PyInstaller."""
    from PyInstaller.building.api import COLLECT, EXE, PYZ
    from PyInstaller.building.build_main import Analysis
    from PyInstaller.building.osx import BUNDLE
    from PyInstaller.utils import hooks

    resources = work / "resources"
    found = Analysis(
        [str(ROOT / "installer" / "entry.py")],
        pathex=[str(ROOT)],
        hiddenimports=[*own_modules(), *hooks.collect_submodules("rapidfuzz", lambda name: "__" not in name)],
        excludes=list(_EXCLUDED_MODULES),
        binaries=[*hooks.collect_dynamic_libs("llama_cpp"), *_libzim_binaries()],
        datas=[
            *own_data_files(),
            *(file for package in _PACKAGES_WITH_DATA for file in hooks.collect_data_files(package)),
            *hooks.copy_metadata("llguidance"),  # it reads its own version at import
            (str(resources / "search-models"), "app/bundled/search-models"),
        ],
    )
    # This hook would load Qt in every process, the model's included. entry.py does the rest of its job.
    scripts = [entry for entry in found.scripts if entry[0] != "pyi_rth_pyside6"]
    files = select_files([*found.binaries, *found.datas])
    sources = [source for _, source, _ in [*found.pure, *found.scripts, *files] if source]
    text = notices(sources, [entry[1] for entry in files if _is_system_library(entry)])
    (resources / "NOTICES.txt").write_text(text, encoding="utf-8")

    # A Windows program has a console or has none, so the menu entry gets a program of its own.
    consoles = {"footnote": True} | ({"footnote-window": False} if SYSTEM == "windows" else {})
    icon = {"windows": str(resources / "footnote.ico"), "macos": str(resources / "footnote.icns")}.get(SYSTEM)
    modules, flags = PYZ(found.pure), [("X utf8", None, "OPTION")]
    programs = [
        EXE(modules, scripts, flags, name=name, console=console, icon=icon, exclude_binaries=True)
        for name, console in consoles.items()
    ]
    folder = COLLECT(*programs, files, name="footnote")
    if SYSTEM == "macos":
        facts = {
            "LSBackgroundOnly": False,
            "LSMinimumSystemVersion": LEAST_MACOS,
            "NSHighResolutionCapable": True,
        }
        BUNDLE(folder, name="Footnote.app", icon=icon, version=__version__, info_plist=facts)


def select_files(entries: list[Entry]) -> list[Entry]:
    kept = []
    for entry in entries:
        place, source, kind = entry
        name, target = PurePath(place).name, PurePath(source if kind == "SYMLINK" else place).as_posix()
        if _UNUSED_FILES.match(target):
            continue
        if SYSTEM == "linux" and kind == "SYMLINK" and target.startswith("llama_cpp/"):
            continue  # llama.cpp's parts find each other in their own folder
        if SYSTEM == "linux" and _is_system_library(entry) and not _BUNDLED_SYSTEM_LIBRARIES.match(name):
            continue
        if SYSTEM == "windows" and _VISUAL_CPP_RUNTIME.fullmatch(name):
            # Wheels bring older copies, and llama.cpp crashes on one that is older than its compiler.
            newest = Path(os.environ["SYSTEMROOT"], "System32", name)
            source = str(newest) if newest.exists() else source
        kept.append((place, source, kind))
    return kept


def _libzim_binaries() -> list[tuple[str, str]]:
    """PyInstaller takes libzim's folder of type stubs for the package, and misses the extension beside it."""
    files = importlib.metadata.files("libzim") or []
    return [(str(file.locate()), str(file.parent)) for file in files if _NATIVE_FILE.search(file.name)]


def _is_system_library(entry: Entry) -> bool:
    _, source, kind = entry
    # A Python that is not the system's may bring libraries of its own.
    ours = {sys.prefix, sys.base_prefix} - {"/usr"}
    return kind == "BINARY" and not any(map(Path(source).is_relative_to, ours))
