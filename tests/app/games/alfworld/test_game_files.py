import sys
import tarfile
from collections import Counter

import pytest

from app.errors import FootnoteError
from app.games.alfworld import task
from app.games.alfworld.chores import TYPES, Chore, parse_chore
from app.games.alfworld.files import find_games, game_type, read_game, sample_games
from app.games.alfworld.wording import describe_room, shorten
from app.games.episode_task import load_prompt
from app.games.episodes import episode_request
from tests.app.tiny_house import write_game


def test_any_first_games_are_an_even_sample(tmp_path):
    for name in TYPES:
        for number in range(6 if name == "pick" else 3):
            write_game(tmp_path / f"{name}{number}", name)
    games = sample_games(find_games(tmp_path), 1)
    assert len(set(games)) == 21
    assert Counter(map(game_type, games[:12])) == dict.fromkeys(TYPES, 2)
    assert games == sample_games(find_games(tmp_path), 1) != sample_games(find_games(tmp_path), 2)


def test_a_path_may_lead_into_an_archive(tmp_path):
    game = write_game(tmp_path / "all" / "one")
    write_game(tmp_path / "all" / "two", "cool")
    archive = tmp_path / "games.tar.xz"
    with tarfile.open(archive, "w:xz") as tar:
        tar.add(tmp_path / "all", "all")
    assert len(find_games(archive)) == 2
    (found,) = find_games(archive / "all" / "one")
    assert read_game(found) == read_game(game)
    archive.write_bytes(archive.read_bytes()[:300])
    with pytest.raises(FootnoteError, match="damaged"):
        find_games(archive)


@pytest.mark.parametrize("content", [b"", b"[]", b'{"grammar": 1}', b"\xff\xfe\x00"])
def test_a_broken_file_is_named(tmp_path, content):
    (tmp_path / "game.tw-pddl").write_bytes(content)
    with pytest.raises(FootnoteError, match=r"game\.tw-pddl is damaged"):
        read_game(tmp_path / "game.tw-pddl")


def test_missing_games(tmp_path):
    with pytest.raises(FootnoteError, match="holds no ALFWorld games"):
        find_games(tmp_path)
    with pytest.raises(FootnoteError, match="does not exist"):
        find_games(tmp_path / "gone")


def test_one_line_says_why_the_engine_is_not_there(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "textworld", None)
    for platform, reason in (("linux", r"footnote-agent\[alfworld\]"), ("win32", "does not run on Windows")):
        with monkeypatch.context() as patch, pytest.raises(FootnoteError, match=reason):
            patch.setattr(sys, "platform", platform)
            episode_request("alfworld", tmp_path)


def test_task_sentences():
    assert parse_chore("put a cool pan in fridge.") == Chore("cool", "pan", "fridge")
    assert parse_chore("find two cd and put them in safe.") == Chore("pick-two", "cd", "safe")
    assert parse_chore("examine the pen with the desklamp.") == Chore("look", "pen", "desklamp")
    assert parse_chore("water the plants.") is None


def test_short_observations():
    feedback = "You arrive at loc 3. On the desk 1, you see a pencil 10, a pen 1, a cd 1, and a pencil 2."
    assert (
        shorten(feedback, "put a pen in safe.")
        == "On the desk 1, you see cd 1, pencil 2/10. The pen 1 is here."
    )
    assert (
        shorten(feedback, "put two pen in desk.", "pen 2")
        == "You are at the desk 1. You hold the pen 2. The pen 1 is here."
    )
    again = "You arrive at loc 4. The safe 1 is open. In it, you see nothing."
    assert shorten(again, "", "pen 2") == "You are at the safe 1. You hold the pen 2."
    opened = "You open the safe 1. The safe 1 is open. In it, you see a cd 1."
    assert shorten(opened, "") == "You open the safe 1. In it, you see cd 1."
    assert describe_room(["drawer 2", "drawer 1", "safe 1"]) == "safe 1, drawer 1-2"


@pytest.mark.parametrize("name", TYPES)
def test_each_type_has_an_example_of_that_type(name):
    (example,) = load_prompt(task._PROMPTS, name, "react").examples
    sentence = example.goal.removeprefix("New task: ")
    assert (parse_chore(sentence).type, parse_chore(sentence).sentence) == (name, sentence)
