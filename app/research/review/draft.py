"""The text under review: read from a file or pasted, and carried in a request."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from textwrap import shorten

from app.agent.registry import MAX_TEXT_LENGTH
from app.agent.runs import Request
from app.errors import FootnoteError
from knowledge_base.articles import Article
from knowledge_base.text import split_sentences, storable

_LONGEST_NAME = 60


@dataclass(frozen=True)
class UserDraft:
    name: str
    text: str  # one paragraph, heading, list item or table row a line
    headings: tuple[int, ...] = ()  # their lines, from 0
    url: str = ""  # of its file
    unread: tuple[str, ...] = ()  # a sentence on each page or attachment that could not be read


def read_draft(path: Path) -> UserDraft:
    from knowledge_base.readers import Skipped, open_source
    from knowledge_base.readers.errors import UnreadableFile

    if path.is_dir():
        raise FootnoteError(f"{path} is a folder. Give the one file that is to be reviewed.")
    try:
        with open_source(path) as source:
            items = [item for part in source.parts() for batch in source.read(part) for item in batch.items]
    except UnreadableFile as error:
        raise FootnoteError(
            f"Cannot read {storable(path.name)}: {error.reason}. "
            "Check it in its own program, and save it as PDF, Word or plain text."
        ) from error
    lines = [line for item in items if isinstance(item, Article) for line in _lines(item, path.stem)]
    if not lines:
        raise FootnoteError(f"{storable(path.name)} has no text to review. Choose another file.")
    return UserDraft(
        storable(path.name),
        "\n".join(text for text, _ in lines),
        tuple(at for at, (_, is_heading) in enumerate(lines) if is_heading),
        path.resolve().as_uri(),
        tuple(
            storable(f"Not reviewed: {item.name}, as {item.reason}.")
            for item in items
            if isinstance(item, Skipped)
        ),
    )


def pasted_draft(text: str) -> UserDraft:
    """It is named by its first words. Lines that were broken only to fit a page are joined."""
    from knowledge_base.readers.documents.wrapping import unwrap

    text = unwrap(storable(text))
    if not any(map(str.isalnum, text)):
        raise FootnoteError("The draft is empty. Give it some text, and try again.")
    opening = shorten(text[: 4 * _LONGEST_NAME], _LONGEST_NAME, placeholder="…")
    return UserDraft(opening if any(map(str.isalnum, opening)) else "Pasted text", text)


def is_a_draft(text: str) -> bool:
    """Whether it is more than the one claim that a check takes."""
    return len(text) > MAX_TEXT_LENGTH or len(split_sentences(text)) > 1


def review_request(draft: UserDraft, choices: Request) -> Request:
    """With the model, libraries and documents of `choices`. Its text is the name that the history shows."""
    options = {**choices.options, "draft": asdict(draft)}
    text = f"Review of “{draft.name}”"
    return replace(
        choices, text=text, task="review", method="react", earlier=(), can_ask=False, options=options
    )


def draft_of(request: Request) -> UserDraft:
    if not (saved := request.options.get("draft")):
        return pasted_draft(request.text)
    return UserDraft(
        saved["name"], saved["text"], tuple(saved["headings"]), saved["url"], tuple(saved["unread"])
    )


def _lines(article: Article, file_name: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a heading."""
    from knowledge_base.readers.text import tidy

    if article.title != tidy(file_name) and article.title not in article.text.partition("\n")[0]:
        yield article.title, True
    shown: list[str] = []
    for section in article.sections:
        # A reader repeats a heading on each page, and names the headings above it too, as in "Costs: Rent".
        if section.heading and [section.heading] != shown[-1:]:
            above = [one for one in shown if section.heading.startswith(f"{one}: ")]
            yield section.heading.removeprefix(f"{max(above, key=len)}: " if above else ""), True
            shown = [*above, section.heading]
        yield from ((line, False) for line in section.text.splitlines() if line.strip())
