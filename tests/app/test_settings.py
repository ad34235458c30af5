import os

import pytest

from app.errors import FootnoteError
from app.system.home import home
from app.system.settings import Settings, change_settings, load_settings


def test_changes_keep_the_other_settings():
    change_settings(threads=3)
    change_settings(offline=True)
    assert load_settings() == Settings(threads=3, offline=True)


@pytest.mark.parametrize("change", [{"context": 10}, {"threads": "2"}, {"offline": 1}])
def test_a_bad_value_is_refused_and_not_stored(change):
    with pytest.raises(FootnoteError, match=next(iter(change))):
        change_settings(**change)
    assert load_settings() == Settings()


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"format_version": 99}', "newer")])
def test_a_damaged_or_newer_file_is_left_untouched(text, cause):
    (home() / "settings.json").write_text(text)
    with pytest.raises(FootnoteError, match=cause):
        change_settings(threads=1)
    assert (home() / "settings.json").read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_typed_by_hand_works(encoding):
    (home() / "settings.json").write_bytes('{"offline": true}\r\n'.encode(encoding))
    assert change_settings(threads=2) == Settings(offline=True, threads=2)


def test_a_slip_of_the_hand_is_pointed_at():
    (home() / "settings.json").write_text('{\n"offline": True}')
    with pytest.raises(FootnoteError, match="line 2, column 12"):
        load_settings()


def test_a_file_is_refused_as_the_data_folder(footnote_home):
    footnote_home.write_text("mine")
    with pytest.raises(FootnoteError, match="a file is in the way"):
        home()


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_the_data_folder_is_the_owners_alone(footnote_home):
    footnote_home.mkdir(mode=0o755)
    assert home().stat().st_mode & 0o777 == 0o700


def test_saving_clears_away_what_a_killed_writer_left(footnote_home):
    change_settings(threads=1)
    dead, living = (footnote_home / f"settings.json.{pid}.part" for pid in (999_999_999, os.getppid()))
    for path in (dead, living):
        path.write_text("{")
    change_settings(threads=2)
    assert living.exists() and not dead.exists()
