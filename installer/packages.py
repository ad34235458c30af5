"""Packs a frozen bundle: as this system's installer, and as a portable archive."""

import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

from app import __version__
from app.system.home import PORTABLE_FOLDER
from installer.options import SYSTEM, empty_folder, render, run
from installer.resources import ICON


def make_installer(bundle: Path, work: Path, stem: Path) -> None:
    """`stem` is the path of the result, without its suffix."""
    make = {"linux": make_deb, "windows": make_setup, "macos": make_dmg}[SYSTEM]
    make(bundle, work / "resources", empty_folder(work / "package"), stem)


def make_portable(bundle: Path, stem: Path, data: Path | None = None) -> Path:
    """The data folder beside the program makes it portable. A kit's data would hardly compress."""
    note = render("portable.txt").encode()
    staged = data or empty_folder(bundle.with_name(PORTABLE_FOLDER))
    (staged / "README.txt").write_bytes(note)  # some unpackers leave out an empty folder
    parts = {"footnote": bundle, f"footnote/{PORTABLE_FOLDER}": staged}
    if SYSTEM == "windows":
        path = Path(f"{stem}.zip")
        with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED if data else zipfile.ZIP_DEFLATED) as archive:
            for name, folder in parts.items():
                for file in sorted(folder.rglob("*")):
                    archive.write(file, name / file.relative_to(folder))
        return path
    path = Path(f"{stem}.tar" if data else f"{stem}.tar.gz")
    with tarfile.open(path, "w") if data else tarfile.open(path, "w:gz", compresslevel=4) as tar:
        for name, folder in parts.items():
            tar.add(folder, name, filter=_anonymous)
    return path


def make_deb(bundle: Path, resources: Path, root: Path, stem: Path) -> None:
    shutil.copytree(bundle, root / "opt" / "footnote", symlinks=True)
    files = {
        "usr/share/applications/footnote.desktop": render("footnote.desktop").encode(),
        "usr/share/icons/hicolor/scalable/apps/footnote.svg": ICON.read_bytes(),
        "usr/share/icons/hicolor/256x256/apps/footnote.png": (resources / "footnote.png").read_bytes(),
        "usr/share/doc/footnote/copyright": (bundle / "NOTICES.txt").read_bytes(),
        "usr/share/bash-completion/completions/footnote": _completion("bash"),
        "usr/share/zsh/vendor-completions/_footnote": _completion("zsh"),
        "usr/share/fish/vendor_completions.d/footnote.fish": _completion("fish"),
    }
    files["DEBIAN/control"] = render(
        "control",
        version=__version__,
        architecture=subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        kilobytes=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        glibc=_oldest_glibc(bundle),
    ).encode()
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    (root / "usr" / "bin").mkdir()
    (root / "usr" / "bin" / "footnote").symlink_to("/opt/footnote/footnote")
    for path in (root, *root.rglob("*")):  # whatever the builder's umask
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z6", "--build", root, f"{stem}.deb")


def make_setup(bundle: Path, resources: Path, folder: Path, stem: Path) -> None:
    script = render(
        "footnote.nsi",
        version=__version__,
        files=bundle / "*",
        notices=bundle / "NOTICES.txt",
        icon=resources / "footnote.ico",
        output=f"{stem}-setup.exe",
    )
    (folder / "footnote.nsi").write_text(script, encoding="utf-8-sig")
    run("makensis", "-V2", "-WX", folder / "footnote.nsi")


def make_dmg(bundle: Path, resources: Path, folder: Path, stem: Path) -> None:
    run("ditto", bundle.with_name("Footnote.app"), folder / "Footnote.app")
    shutil.copy(resources / "NOTICES.txt", folder)
    (folder / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-volname", "Footnote", "-srcfolder", folder, "-format", "ULFO", f"{stem}.dmg")


def _completion(shell: str) -> bytes:
    from click.shell_completion import get_completion_class

    from app.cli import footnote

    kind = get_completion_class(shell)
    assert kind is not None
    return kind(footnote, {}, "footnote", "_FOOTNOTE_COMPLETE").source().encode()


def _oldest_glibc(bundle: Path) -> str:
    """That the bundle runs on. It is often older than the build machine's."""
    libraries = [str(path) for path in bundle.rglob("*.so*") if not path.is_symlink()]
    headers = subprocess.run(["objdump", "-p", *libraries], capture_output=True, text=True).stdout
    return f"2.{max(map(int, re.findall(r'GLIBC_2[.]([0-9]+)', headers)), default=28)}"


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member
