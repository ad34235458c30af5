"""A game of ALFWorld as a task for the loop."""

from collections.abc import Sequence
from pathlib import Path

from app.agent import methods
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.task import Attempt, Observation, Offer, Situation
from app.errors import FootnoteError
from app.games.alfworld.chores import find_sentence, parse_chore
from app.games.alfworld.notes import CHANGES, Notes
from app.games.alfworld.wording import (
    Command,
    describe_room,
    is_named,
    kind,
    listed,
    names,
    parse_command,
    shorten,
    usual_wording,
)
from app.games.episode_task import Episode, episode_path, load_prompt, scored
from app.games.episodes import check_available
from grammars.actions import Action, Choice, Pattern
from grammars.syntax import Move

DO = "Do"

_PROMPTS = Path(__file__).with_name("prompts.toml")
_THOUGHT_LENGTH = 220
_PROGRESS = {
    "take": "I have the {}",
    "put": "I have put down one {}",
    "clean": "The {} is clean",
    "heat": "The {} is hot",
    "cool": "The {} is cool",
}
_MONOLOGUE_EVERY = 3  # steps


def solve_request(agent: Agent, resources: Resources) -> methods.Solving:
    path = episode_path(agent.run.request)
    return methods.solve(agent, lambda attempt: Household(path, attempt))


class Household(Episode):
    max_steps = 51  # the opening, and 50 commands

    def __init__(self, path: Path, attempt: Attempt) -> None:
        check_available("alfworld")
        from app.games.alfworld.game import Game

        self._game = Game(path)
        sentence = find_sentence(self._game.opening)
        self.chore = parse_chore(sentence)
        self.sentence = self.chore.sentence if self.chore else sentence
        self.notes = Notes(listed(self._game.opening) or [])
        if not self.sentence or len(self.notes.places) < 2:
            raise FootnoteError(f"{path} has no task or no room to play in. Give a game of ALFWorld.")
        super().__init__(attempt, f"New task: {self.sentence}")
        self.prompt = load_prompt(_PROMPTS, self.chore.type if self.chore else "pick", attempt.style)
        self.opening = f"Places: {describe_room(self.notes.places)}.\nYour task is to: {self.sentence}"
        self._monologue = attempt.style == "react-im"
        self._steps_since_thought = 0

    def possible(self, last: bool) -> Sequence[Action]:
        return _doing(list(self._commands()))

    def consider(self, situation: Situation) -> Offer | Move:
        commands = self._worthwhile()
        if opening := self._thought_opening([parse_command(command) for command in commands]):
            # Where a thing was just found, a draft made before the thought can drop the right take.
            offered = _meant(commands, situation) if self._after_change() else commands
            return Offer(_doing(offered), _THOUGHT_LENGTH, thought_opening=opening)
        move = situation.draft(_doing(commands))
        if not _moves_a_thing(parse_command(move.argument)):
            return move
        meant = _meant(commands, situation)
        return move if move.argument in meant else situation.draft(_doing(meant))

    def carry_out(self, move: Move) -> Observation:
        if (command := self._commands().get(move.argument)) is None:
            raise FootnoteError(f"{move.argument} is not possible now. The game file may have changed.")
        feedback = self._game.step(command)
        self.notes.record(parse_command(move.argument), feedback)
        self._steps_since_thought = 1 if move.thought else self._steps_since_thought + 1
        text = shorten(feedback, self.sentence, self.notes.held)
        if self._game.won:
            return Observation(text, scored(1, "The task is done."))
        # The goal is restated only where the plan must move on, as that costs tokens.
        return Observation(f"{text}\nYour task is to: {self.sentence}" if self._after_change() else text)

    def _commands(self) -> dict[str, str]:
        """Each possible command, as the agent writes it and as the engine takes it."""
        commands = {usual_wording(command): command for command in self._game.commands}
        for place in self.notes.places:
            # The engine refuses to go to a place on the spot where the player stands, but will examine it.
            if place != self.notes.place and f"examine {place}" in commands:
                commands.setdefault(f"go to {place}", f"examine {place}")
        return commands

    def _worthwhile(self) -> list[str]:
        near = [command for command in self._commands() if self.notes.at_hand(parse_command(command))]
        if not any(command.startswith("go ") for command in self._fresh(near)):
            self.notes.start_over()
        return self._fresh(near) or near or list(self._commands())

    def _fresh(self, commands: list[str]) -> list[str]:
        return [command for command in commands if not self.notes.is_repeat(parse_command(command))]

    def _after_change(self) -> bool:
        return any(last.verb in CHANGES for last in self.notes.history[-1:])

    def _thought_opening(self, commands: list[Command]) -> str:
        """Empty where no thought is due. It restates what just happened; the model says what follows."""
        if self._monologue:
            is_checked = any(map(_moves_a_thing, commands))
            is_overdue = self._steps_since_thought >= _MONOLOGUE_EVERY and not is_checked
            return "I need to " if is_overdue or self._news(commands) else ""
        return self._news(commands) if self.thinks else ""

    def _news(self, commands: list[Command]) -> str:
        if not self.notes.history:
            return "I need to find and take a "
        if self._after_change():
            last = self.notes.history[-1]
            return f"{_PROGRESS[last.verb].format(kind(last.thing))}. Next I need to "
        verb, hands = ("use", "") if self.notes.held else ("take", " and my hands are empty")
        found = (c.thing for c in commands if c.verb == verb and is_named(c.thing, self.sentence))
        return next((f"I have found the {thing}{hands}, so I " for thing in found), "")


def _doing(commands: list[str]) -> list[Action]:
    return [Action(DO, Choice(tuple(commands)))]


def _moves_a_thing(command: Command) -> bool:
    return command.verb in ("take", "put")


def _meant(commands: list[str], situation: Situation) -> list[str]:
    """Without takes and puts whose kind of thing or place the model does not name when it may name any.

    One that sets out to take a mug where there is none would be forced by the grammar to name something else.
    """
    moving = {text: command for text in commands if _moves_a_thing(command := parse_command(text))}
    if not moving:
        return commands
    first = next(iter(moving.values()))  # with full hands all are puts, and otherwise all are takes
    opening = "take" if first.verb == "take" else f"put {first.thing} in/on"
    free = situation.draft([Action(DO, Pattern(rf"{opening} [a-z]{{2,20}} [0-9]"))])
    wanted = kind(names(free.argument)[-1])
    unmeant = [text for text, c in moving.items() if kind(c.thing if c.verb == "take" else c.place) != wanted]
    return [text for text in commands if text not in unmeant] or commands
