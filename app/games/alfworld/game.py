"""One game on the real engine. TextWorld's version is pinned, since this uses its private parts."""

import sys
import weakref
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import fast_downward
from textworld import EnvInfos, Environment
from textworld.envs.pddl import PddlEnv
from textworld.envs.pddl.logic import GameLogic

from app.errors import FootnoteError
from app.games.alfworld.files import read_game

# Each live game needs its own 30 MB copy of the planner's library. Unloading one crashes, so they are reused.
_idle_planners: list[Any] = []


class _Engine(PddlEnv):  # type: ignore[misc]
    """Does without `load`, which grounds the whole problem only for `reset` to ground it again."""

    def __init__(self, game: dict[str, str]) -> None:
        Environment.__init__(self, EnvInfos(won=True, admissible_commands=True))
        self.downward_lib = _idle_planners.pop() if _idle_planners else fast_downward.load_lib()
        weakref.finalize(self, _idle_planners.append, self.downward_lib)
        self._game_data = game
        self._logic = GameLogic(domain=game["pddl_domain"], grammar=game["grammar"])

    @cached_property
    def _entity_infos(self) -> dict[str, Any]:
        """Names such as "cabinet 2", numbered as the alfworld package numbers them."""
        infos: dict[str, Any] = self._get_entity_infos()
        by_kind = defaultdict(list)
        for key in sorted(infos, reverse=True):
            if "_bar_" in key:
                by_kind[key.partition("_bar_")[0] + ("basin" if "basin" in key else "")].append(key)
        for kind, keys in by_kind.items():
            for number, key in enumerate(keys, 1):
                infos[key].name = f"{kind} {number}"
        return infos


class Game:
    def __init__(self, path: Path) -> None:
        game = read_game(path)
        arguments = sys.argv  # the planner overwrites them
        try:
            self._engine = _Engine(game)
            self._state = self._engine.reset()
        except (OSError, MemoryError):
            raise
        except (Exception, SystemExit) as error:  # its parsers raise all kinds, and some of them exit
            raise FootnoteError(
                f"The engine cannot load {path} ({type(error).__name__}). Get the game file again."
            ) from error
        finally:
            sys.argv = arguments
        self.opening: str = self._state.feedback

    @property
    def commands(self) -> list[str]:
        """Those that are possible now."""
        return list(self._state["admissible_commands"])

    @property
    def won(self) -> bool:
        return bool(self._state["won"])

    def step(self, command: str) -> str:
        self._state, _, _ = self._engine.step(command)
        return str(self._state.feedback)
