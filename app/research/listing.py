"""The documents that fit a topic, a kind of file and a period, as a reply. No model writes any of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from app.agent.runs import Listed, Result
from app.libraries.holdings import Holdings, holdings_of, kinds_in_words
from app.research.dates import in_words
from app.research.periods import Period
from app.system.progress import counted
from grammars.actions import one_line
from knowledge_base.storage.catalogue import Entry

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_MOST_SHOWN = 25  # under one sentence
_MOST_MENTIONS = 10  # where others have the topic in their name
_NEAREST = 3
_SEARCHED = 20

_Group = tuple[str, Sequence[Entry]]  # a sentence, and the documents below it


@dataclass(frozen=True)
class Wanted:
    topic: str = ""
    kind: str = ""
    period: Period | None = None


def list_documents(collection: "Collection", wanted: Wanted, chosen: Sequence[str] = ()) -> Result:
    """With `chosen` titles, no other document counts."""
    holdings, titles = holdings_of(collection.folders), set(chosen)
    of_kind = [
        one
        for one in holdings.entries
        if wanted.kind in ("", one.kind) and (not titles or one.title in titles)
    ]
    fitting = [one for one in of_kind if wanted.period is None or wanted.period.holds(one.date)]
    if not holdings.libraries:
        groups: list[_Group] = [("You have added no documents of your own.", ())]
    elif wanted.topic and fitting:
        groups = _about(wanted, fitting, holdings, collection)
    else:
        groups = _without_topic(wanted, fitting, of_kind, holdings, bool(chosen))
    shown = [entry for _, entries in groups for entry in entries]
    has_several = len(holdings.libraries) > 1
    listed = {entry: _listed(entry, has_several) for entry in shown}
    lines = []
    for sentence, entries in groups:
        lines += [sentence, *(f"- {listed[entry].line}" for entry in entries)]
    lines += filter(None, [" ".join(_remarks(wanted, shown, of_kind, holdings))])
    return Result("answered", explanation="\n".join(lines), listed=tuple(listed.values()))


def _without_topic(
    wanted: Wanted, fitting: list[Entry], of_kind: list[Entry], holdings: Holdings, is_confined: bool
) -> list[_Group]:
    names = " and ".join(f"“{library.name}”" for library in holdings.libraries)
    where = "among the chosen documents" if is_confined else f"in {names}"
    sentence = (
        f"There {'are' if len(fitting) > 1 else 'is'} {_so_many(len(fitting), wanted, holdings)} {where}"
    )
    if fitting:
        kinds = "" if wanted.kind or len(fitting) == 1 else kinds_in_words(fitting)
        return [_cut(f"{sentence}: {kinds}." if kinds else f"{sentence}.", fitting, _MOST_SHOWN)]
    if newest := [one for one in of_kind if one.date][:_NEAREST]:
        return [(f"{sentence}.", ()), ("The newest:", newest)]
    return [(f"{sentence}.", ())]


def _about(
    wanted: Wanted, fitting: list[Entry], holdings: Holdings, collection: "Collection"
) -> list[_Group]:
    in_name, in_text = holdings.about(wanted.topic)
    named = [one for one in fitting if one in in_name]
    mentioning = [one for one in fitting if one in in_text]
    topic, groups = f"“{wanted.topic}”", []
    if named:
        holds = "has {} in its" if len(named) == 1 else "have {} in their"
        sentence = f"{_so_many(len(named), wanted, holdings)} {holds.format(topic)} title or folder."
        groups.append(_cut(sentence, named, _MOST_SHOWN))
    if mentioning:
        subject = f"{len(mentioning):,} more" if named else _so_many(len(mentioning), wanted, holdings)
        sentence = f"{subject} {'mentions' if len(mentioning) == 1 else 'mention'} {topic} in the text."
        groups.append(_cut(sentence, mentioning, _MOST_MENTIONS if named else _MOST_SHOWN))
    if groups:
        return groups
    groups = [(f"There is {_so_many(0, wanted, holdings)} that mentions {topic}.", ())]
    places = {(one.title, one.library): one for one in fitting}
    hits = [(hit.title, hit.library) for hit in collection.search(wanted.topic, _SEARCHED)]
    if nearest := [places[hit] for hit in hits if hit in places][:_NEAREST]:
        groups.append(("These come nearest in a search, and may be about something else:", nearest))
    return groups


def _so_many(count: int, wanted: Wanted, holdings: Holdings) -> str:
    noun = wanted.kind or holdings.libraries[0].noun
    return (counted(count, noun) if count else f"no {noun}") + f" dated {wanted.period}" * bool(wanted.period)


def _cut(sentence: str, entries: list[Entry], most: int) -> _Group:
    if len(entries) > most:
        which = "newest" if entries[0].date else "first"
        sentence += f" Only the {which} {most} are listed; ask for a topic, a type of file or a period."
    return sentence, entries[:most]


def _listed(entry: Entry, names_library: bool) -> Listed:
    when = entry.date
    with suppress(ValueError):  # a year or a month stands as it is
        when = in_words(date.fromisoformat(entry.date))
    place = "/".join(filter(None, [entry.library * names_library, entry.folder]))
    facts = [place, entry.kind, f"file changed {when}" if entry.is_file_date else when]
    return Listed(entry.title, entry.library, one_line(" · ".join(filter(None, facts))))


def _remarks(wanted: Wanted, shown: list[Entry], of_kind: list[Entry], holdings: Holdings) -> list[str]:
    """Which date is meant, and what the list cannot hold."""
    remarks = []
    if wanted.period or any(one.date for one in shown):
        remarks.append(
            "A date is the document's own, such as when a mail was sent or the date in a file's name. "
            "Without one, it is the day on which the file last changed."
        )
    if wanted.period and (undated := sum(not one.date for one in of_kind)):
        remarks.append(f"Left out for lack of a date: {undated:,}.")
    for library in holdings.libraries:
        if not library.complete:
            remarks.append(f"“{library.name}” is only partly imported.")
        if library.skipped_count:
            remarks.append(
                f"Files or pages of “{library.name}” that were skipped: {library.skipped_count:,}."
            )
    remarks += [
        f"Not listed: “{one.name}”, with {counted(one.articles, one.noun)}." for one in holdings.others
    ]
    return remarks
