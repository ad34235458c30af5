import sys
from pathlib import Path

from installer import freeze


def test_what_is_loaded_by_name_is_collected():
    assert {"app", "app.cli.doctor", "app.research.inquiry", "grammars.constraint"} <= set(
        freeze.own_modules()
    )
    data = {Path(folder, Path(source).name).as_posix() for source, folder in freeze.own_data_files()}
    assert {"models/catalog.toml", "app/desktop/icon.svg", "knowledge_base/sample/articles.jsonl"} <= data


def test_linux_takes_from_the_system_only_what_a_desktop_may_lack(monkeypatch):
    monkeypatch.setattr(freeze, "SYSTEM", "linux")
    kept = [
        ("libxcb-cursor.so.0", "/lib/libxcb-cursor.so.0", "BINARY"),
        ("llama_cpp/lib/libggml.so.1", f"{sys.prefix}/llama_cpp/lib/libggml.so.1", "BINARY"),
        ("libQt6Core.so.6", "PySide6/Qt/lib/libQt6Core.so.6", "SYMLINK"),
    ]
    dropped = [
        ("libstdc++.so.6", "/lib/libstdc++.so.6", "BINARY"),
        ("libvulkan.so.1", "/lib/libvulkan.so.1", "BINARY"),
        ("libggml.so.1", "llama_cpp/lib/libggml.so.1", "SYMLINK"),
        ("libQt6Network.so.6", "PySide6/Qt/lib/libQt6Network.so.6", "SYMLINK"),
    ]
    assert freeze.select_files(kept + dropped) == kept


def test_windows_ships_the_build_machines_runtime_and_not_a_wheels(tmp_path, monkeypatch):
    monkeypatch.setattr(freeze, "SYSTEM", "windows")
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    newest = tmp_path / "System32" / "msvcp140.dll"
    newest.parent.mkdir()
    newest.touch()
    [(_, source, _)] = freeze.select_files([("PySide6/msvcp140.dll", "wheel/msvcp140.dll", "BINARY")])
    assert source == str(newest)
