"""A scripted player that writes training trajectories. It is never behind a reported score.

It reads the task sentence and the player's notes and nothing else, so it has to search as an agent must.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace

from app.agent.events import Event
from app.agent.messages import Model
from app.agent.runs import Step
from app.agent.task import Offer, Task
from app.errors import FootnoteError
from app.games.alfworld.chores import Chore
from app.games.alfworld.notes import CHANGES, Notes
from app.games.alfworld.task import DO, Household
from app.games.alfworld.wording import Command, kind, parse_command
from grammars.actions import Action, Choice
from grammars.syntax import Move

_APPLIANCES = {"clean": "sinkbasin", "heat": "microwave", "cool": "fridge"}

# Where things tend to lie in the `valid_train` games: first by the kind of thing, then in general.
_USUAL_PLACES = {
    "apple bread egg lettuce potato tomato": "countertop diningtable fridge sinkbasin garbagecan microwave",
    "bowl cup plate": "countertop diningtable desk fridge sinkbasin microwave shelf cabinet",
    "mug": "countertop diningtable desk coffeemachine sidetable fridge sinkbasin microwave shelf cabinet",
    "kettle pan pot": "stoveburner countertop diningtable fridge sinkbasin cabinet",
    "butterknife fork knife ladle spatula spoon": "countertop diningtable sidetable sinkbasin drawer",
    "book cellphone laptop pillow teddybear": "bed sofa desk armchair",
    "cd creditcard keychain pen pencil watch": "desk diningtable dresser coffeetable sidetable shelf",
    "cloth handtowel towel": "countertop handtowelholder towelholder bathtubbasin",
    "toiletpaper": "toilet countertop toiletpaperhanger",
}
_ANY_PLACE = """countertop diningtable desk toilet dresser coffeetable sidetable tvstand cart sofa armchair
    shelf bed bathtubbasin sinkbasin garbagecan ottoman cabinet drawer safe fridge microwave"""


class Expert:
    """A Policy for Household tasks. It chooses only among the commands that a model would be offered."""

    model: Model  # never asked

    def prepare(self, task: Task) -> Generator[Event, None, None]:
        yield from ()

    def decide(
        self, task: Task, steps: Sequence[Step], offer: Offer, thought: str = ""
    ) -> Generator[Event, None, Move]:
        yield from ()
        move = self.draft(task, steps, offer.actions)
        if offer.thought_length and not thought:
            thought = offer.thought_opening + _plan(task).thought(parse_command(move.argument))
        return replace(move, thought=thought)

    def draft(self, task: Task, steps: Sequence[Step], actions: Sequence[Action]) -> Move:
        plan, form = _plan(task), actions[0].argument
        return Move("", DO, plan.choose(form.options) if isinstance(form, Choice) else plan.aim(), 1.0)


def _plan(task: Task) -> "_Plan":
    if not isinstance(task, Household) or not task.chore:
        raise FootnoteError("The expert knows only ALFWorld's six types of task. Give it such a game.")
    return _Plan(task.chore, task.notes)


class _Plan:
    def __init__(self, chore: Chore, notes: Notes) -> None:
        self._chore, self._notes = chore, notes
        self._placed = [command for command in notes.history if command.verb == "put"]
        self._appliance = _APPLIANCES.get(chore.type, "")
        self._untreated = bool(self._appliance) and all(done.verb != chore.type for done in notes.history)

    def choose(self, options: Sequence[str]) -> str:
        offered = {parse_command(option): option for option in options}
        visits = (command for command in offered if command.verb == "go")
        return next((offered[c] for c in (*self._wishes(), *visits) if c in offered), options[0])

    def aim(self) -> str:
        """What it would take, or where it would put what it holds, wherever that is."""
        held = self._notes.held
        return f"put {held} in/on {self._chore.target} 1" if held else f"take {self._chore.thing} 1"

    def thought(self, coming: Command) -> str:
        """What follows the words with which the task opens a thought."""
        chore, thing = self._chore, self._chore.thing
        if not self._notes.history:
            return f"{thing}, {self._outline()}. {self._whereabouts(thing)}"
        if self._notes.history[-1].verb not in CHANGES:
            return f"{coming.verb} it." if coming.verb in ("take", "use") else "go on."
        if not self._notes.held:
            return f"take a second {thing}. {self._whereabouts(thing)}"
        if chore.type == "look":
            return f"use the {chore.target}. {self._whereabouts(chore.target)}"
        if self._untreated:
            return f"{chore.type} it with the {self._appliance}."
        return f"put it in/on the {self._placed[0].place if self._placed else chore.target}."

    def _outline(self) -> str:
        chore = self._chore
        if chore.type == "look":
            return f"then find and use a {chore.target}"
        treatment = f"{chore.type} it with the {self._appliance}, " if self._appliance else ""
        again = f", then do the same with a second {chore.thing}" if chore.type == "pick-two" else ""
        return f"{treatment}then put it in/on the {chore.target}{again}"

    def _whereabouts(self, wanted: str) -> str:
        if sightings := self._sightings(wanted):
            return f"I saw one in/on the {sightings[0].place}."
        likely = list(dict.fromkeys(map(kind, self._unseen(wanted))))[:4]
        return f"Likely places: {', '.join(likely)}."

    def _wishes(self) -> list[Command]:
        """What it would like to do, best first."""
        chore, notes = self._chore, self._notes
        if not notes.held:
            sightings = self._sightings(chore.thing)
            return [*sightings, *self._search(chore.thing)]
        if chore.type == "look":
            lamps = [Command("use", lamp.thing) for lamp in self._sightings(chore.target)]
            return [*lamps, *self._search(chore.target)]
        if self._untreated:
            places = [place for place in notes.places if kind(place) == self._appliance]
            return [Command(chore.type, notes.held, notes.place)] * (notes.place in places) + _visits(places)
        places = self._destinations()
        here = [Command("put", notes.held, notes.place), Command("open", place=notes.place)]
        return here * (notes.place in places) + _visits(places)

    def _search(self, wanted: str) -> list[Command]:
        known = [sighting.place for sighting in self._sightings(wanted)]
        unseen = self._unseen(wanted)
        look_inside = [Command("open", place=self._notes.place)] * (self._notes.place in unseen)
        return _visits(known) + look_inside + _visits(unseen)

    def _sightings(self, wanted: str) -> list[Command]:
        """A command to take each such thing that it has seen, apart from those that are in place."""
        delivered = {command.place for command in self._placed}
        return [
            Command("take", thing, place)
            for place, things in self._notes.contents.items()
            for thing in things
            if kind(thing) == wanted and place not in delivered
        ]

    def _unseen(self, wanted: str) -> list[str]:
        usual = next((places for things, places in _USUAL_PLACES.items() if wanted in things.split()), "")
        order = f"{usual} {_ANY_PLACE}".split()
        unseen = [place for place in self._notes.places if place not in self._notes.contents]
        return sorted(unseen, key=lambda at: order.index(kind(at)) if kind(at) in order else len(order))

    def _destinations(self) -> list[str]:
        if self._placed:
            return [self._placed[0].place]
        return [place for place in self._notes.places if kind(place) == self._chore.target]


def _visits(places: list[str]) -> list[Command]:
    return [Command("go", place=place) for place in places]
