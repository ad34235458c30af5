import shutil
import subprocess
from pathlib import Path

import pytest

from app import libraries
from app.model_setup import language_models
from app.model_setup.small_models import state_of
from app.system.settings import load_settings
from installer import kit, packages, resources
from installer.trial_data import write_model, write_zim
from knowledge_base.neural.search_models import CHECKER
from tests.search_models import fake_hub
from tests.tiny_models import write_tiny_model


@pytest.fixture(autouse=True)
def own_downloads(monkeypatch, tmp_path):
    fake_hub(monkeypatch)
    monkeypatch.setattr(kit, "DOWNLOADS", tmp_path / "downloads")


@pytest.fixture
def bundle(tmp_path):
    folder = tmp_path / "frozen" / "footnote"
    folder.mkdir(parents=True)
    (folder / "NOTICES.txt").write_text("Licences")
    (folder / "footnote").write_text("program")
    (folder / "footnote").chmod(0o700)
    resources.draw_icons(tmp_path)
    return folder


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs dpkg")
def test_the_deb_has_a_command_a_menu_entry_and_an_icon_for_every_user(bundle, tmp_path):
    packages.make_deb(bundle, tmp_path, tmp_path / "root", tmp_path / "footnote-1.0")
    listing = subprocess.check_output(["dpkg-deb", "-c", tmp_path / "footnote-1.0.deb"], text=True)
    modes = {line.split()[5]: line.split()[:2] for line in listing.splitlines()}
    assert modes["./opt/footnote/footnote"] == ["-rwxr-xr-x", "root/root"]
    assert {"./usr/bin/footnote", "./usr/share/applications/footnote.desktop"} <= set(modes)
    assert "./usr/share/icons/hicolor/256x256/apps/footnote.png" in modes
    assert "footnote-data" not in listing


@pytest.mark.skipif(not shutil.which("makensis"), reason="needs NSIS")
def test_the_windows_script_compiles(bundle, tmp_path):
    packages.make_setup(bundle, tmp_path, tmp_path, tmp_path / "footnote-1.0")
    assert (tmp_path / "footnote-1.0-setup.exe").read_bytes().startswith(b"MZ")


@pytest.mark.parametrize("system", ["linux", "windows"])
def test_a_kit_works_where_it_is_unpacked_without_the_files_it_came_from(
    bundle, tmp_path, monkeypatch, system
):
    monkeypatch.setattr(packages, "SYSTEM", system)
    monkeypatch.setattr(kit, "_copy_search_model", lambda language, data: None)
    sources = tmp_path / "sources"
    sources.mkdir()
    write_model(sources / "My Model (2).gguf")
    write_zim(sources / "island.zim")
    for name in ("shared", "secret"):
        (sources / f"{name}.jsonl").write_text('{"title": "Ferry", "text": "The ferry leaves at nine."}')
        libraries.add_library(sources / f"{name}.jsonl")

    data = kit.gather(
        [str(sources / "My Model (2).gguf")], [str(sources / "island.zim"), "shared"], tmp_path / "kit"
    )
    archive = packages.make_portable(bundle, tmp_path / "footnote-1.0-kit", data)
    for folder in (sources, tmp_path / "kit"):
        shutil.rmtree(folder)
    shutil.unpack_archive(archive, tmp_path / "stick")
    monkeypatch.setenv("FOOTNOTE_HOME", str(tmp_path / "stick" / "footnote" / "footnote-data"))

    assert [library.name for library in libraries.list_libraries()] == ["island", "shared"]
    assert language_models.store().find(load_settings().model).path.is_relative_to(tmp_path / "stick")
    assert state_of(CHECKER, thorough=True) == "installed"
    with libraries.open_collection() as collection:
        assert collection.search("weave blankets")[0].title == "Varn"
    files = filter(Path.is_file, (tmp_path / "stick").rglob("*"))
    assert not [file for file in files if str(tmp_path).encode() in file.read_bytes()]


def test_a_kit_takes_every_part_of_a_split_model(tmp_path, monkeypatch):
    first = write_tiny_model(tmp_path / "sources" / "Split.gguf", tensors_a_part=8)
    data = kit.gather([str(first)], [], tmp_path / "kit")
    shutil.rmtree(first.parent)
    monkeypatch.setenv("FOOTNOTE_HOME", str(data.rename(tmp_path / "stick")))
    language_models.verify_model(language_models.store().find("split"))
    language_models.remove_model("split")
    assert not list((tmp_path / "stick").rglob("*.gguf"))
