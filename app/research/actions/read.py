"""The Read action: a section or an article, from its start."""

from collections import Counter
from collections.abc import Sequence

from app.research.evidence import Evidence, inert
from app.research.excerpts import Excerpt
from app.research.shelf import Shelf
from grammars.actions import Action, Choice

_MOST_PLACES = 60
_LONGEST_NAME = 120


def places(evidence: Evidence) -> dict[str, list[Excerpt]]:
    """What can be opened, with its unread excerpts: each article that was shown, and its sections."""
    found: dict[str, list[Excerpt]] = {}
    for key in dict.fromkeys(one.first.article for one in evidence.excerpts):
        for excerpt in evidence.shelf.excerpts(*key):
            title, heading = (inert(one)[:_LONGEST_NAME] for one in (key[0], excerpt.first.heading))
            if excerpt not in evidence.excerpts:
                for name in dict.fromkeys([title, f"{title}: {heading}".removesuffix(": ")]):
                    found.setdefault(name, []).append(excerpt)
    return found


def read_actions(evidence: Evidence, done: Sequence[str]) -> list[Action]:
    names = [name for name in places(evidence) if name not in done][:_MOST_PLACES]
    return [Action("Read", Choice(tuple(names)))] if names else []


def overview(shelf: Shelf, title: str, library: str) -> list[Excerpt]:
    """What tells most of an article: an encyclopedia's lead, or the start of a document's sections."""
    excerpts = shelf.excerpts(title, library)
    if not shelf.is_document(library):
        return [one for one in excerpts if one.first.section == 0 and not one.first.is_row]
    before, depths = Counter[int](), []
    for excerpt in excerpts:
        depths.append(before[excerpt.first.section])
        before[excerpt.first.section] += 1
    return [excerpts[at] for at in sorted(range(len(excerpts)), key=depths.__getitem__)]
