"""What the player knows from its own commands and their replies. It knows nothing of the goal."""

from app.games.alfworld.wording import Command, listed

TREATMENTS = ("clean", "heat", "cool")
# After these the player has other business, so a place that it has seen may be worth another visit.
CHANGES = ("take", "put", *TREATMENTS)


class Notes:
    def __init__(self, places: list[str]) -> None:
        self.places = places
        self.place = ""
        self.held = ""
        self.contents: dict[str, list[str]] = {}  # of the places that it has seen into
        self.history: list[Command] = []
        self._since_change: list[Command] = []

    def record(self, command: Command, feedback: str) -> None:
        self.history.append(command)
        if command.verb in CHANGES:
            self._since_change = [Command("go", place=self.place)]
        self._since_change.append(command)
        match command.verb:
            case "go" | "open" | "examine" if command.place in self.places:
                self.place = command.place
                if (things := listed(feedback)) is not None:
                    self.contents[command.place] = things
            case "take":
                self.held = command.thing
                if command.thing in self.contents.get(command.place, []):
                    self.contents[command.place].remove(command.thing)
            case "put":
                self.held = ""
                self.contents.setdefault(command.place, []).append(command.thing)

    def at_hand(self, command: Command) -> bool:
        """Whether it concerns what the player faces. The engine also admits what lies unseen beside that."""
        match command.verb:
            case "go":
                return True
            case "use":
                return command.thing in self.contents.get(self.place, [])
            case "open" | "take" | "put" | "clean" | "heat" | "cool":
                return command.place == self.place
        return False

    def is_repeat(self, command: Command) -> bool:
        """Whether it would show nothing new, or only undo the last change."""
        if command in self._since_change:
            return True
        match command.verb:
            case "go":
                return not self.held and self.contents.get(command.place) == []
            case "take":
                return self.history[-1:] == [Command("put", command.thing, command.place)]
            case "put":
                return Command("take", command.thing, command.place) in self._since_change
        return False

    def start_over(self) -> None:
        """Everything has been tried, so let it be tried again."""
        self._since_change = [Command("go", place=self.place)]
