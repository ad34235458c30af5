import re
from dataclasses import dataclass

_NAMED = re.compile(r"([^=\[<]*)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Call:
    """One use of a template, with the templates inside it already turned into text."""

    name: str  # lower case
    values: list[str]
    named: dict[str, str]
    language: str

    def __getitem__(self, key: int | str) -> str:
        """An argument by position (from 0) or by name; empty where it is absent."""
        if isinstance(key, str):
            return self.named.get(key, "")
        return self.values[key] if -len(self.values) <= key < len(self.values) else ""

    def first(self, *keys: int | str) -> str:
        return next(filter(None, (self[key] for key in keys)), "")


def split_arguments(source: str) -> list[str]:
    """Split at the bars that are outside links."""
    pieces = source.split("|")
    if "[[" not in source:
        return pieces
    arguments: list[str] = []
    open_links = 0
    for piece in pieces:
        if open_links > 0:
            arguments[-1] += f"|{piece}"
        else:
            arguments.append(piece)
        open_links = max(0, open_links + piece.count("[[") - piece.count("]]"))
    return arguments


def parse_call(name: str, source: str, language: str) -> Call:
    values, named = [], {}
    for argument in split_arguments(source) if source else ():
        if "=" not in argument or not (match := _NAMED.match(argument)):
            values.append(argument.strip())
        elif (key := match[1].strip()).isdecimal() and len(key) < 3 and int(key) > 0:
            values += [""] * (int(key) - len(values))
            values[int(key) - 1] = match[2].strip()
        else:
            named[key] = match[2].strip()
    return Call(name, values, named, language)
