"""A run as JSON: what `ask --json` prints, the history stores and an export holds."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from typing import Any, TypeVar

from app.agent.runs import (
    Branch,
    Citation,
    Listed,
    Outline,
    Request,
    Result,
    Run,
    Statement,
    Step,
    TableQuery,
    Turn,
    Usage,
)
from app.errors import FootnoteError

# A new field with a default needs no new version. Any other change does.
FORMAT_VERSION = 1


def run_to_json(run: Run) -> dict[str, Any]:
    """The result's fields stand at the top level, where scripts look for them."""
    data = asdict(run)
    return {"format_version": FORMAT_VERSION, "id": data.pop("id"), **data.pop("result"), **data}


def run_from_json(data: Mapping[str, Any]) -> Run:
    try:
        if data["format_version"] > FORMAT_VERSION:
            raise FootnoteError("That run was written by a newer Footnote. Update Footnote to read it.")
        return _build(
            Run,
            data,
            request=_request(data["request"]),
            steps=tuple(_build(Step, step) for step in data["steps"]),
            result=_build(
                Result,
                data,
                citations=_cited(data["citations"]),
                closest=_cited(data.get("closest", ())),
                statements=tuple(_build(Statement, one) for one in data.get("statements", ())),
                listed=tuple(_build(Listed, one) for one in data.get("listed", ())),
                queries=tuple(_build(TableQuery, one) for one in data.get("queries", ())),
            ),
            branches=tuple(
                _build(Branch, one, steps=tuple(_build(Step, step) for step in one["steps"]))
                for one in data.get("branches", ())
            ),
            outline=_build(Outline, data.get("outline", {})),
            usage=_build(Usage, data["usage"]),
        )
    except (KeyError, TypeError) as error:
        raise FootnoteError("That run is damaged, or was not written by Footnote. Ask again.") from error


def _request(data: Mapping[str, Any]) -> Request:
    return _build(
        Request,
        data,
        earlier=tuple(
            _build(Turn, turn, citations=_cited(turn.get("citations", ()))) for turn in data["earlier"]
        ),
        rejected=tuple(_build(Step, step) for step in data["rejected"]),
    )


def _cited(citations: Iterable[Mapping[str, Any]]) -> tuple[Citation, ...]:
    return tuple(_build(Citation, citation) for citation in citations)


_Record = TypeVar(
    "_Record",
    Branch,
    Citation,
    Listed,
    Outline,
    Request,
    Result,
    Run,
    Statement,
    Step,
    TableQuery,
    Turn,
    Usage,
)


def _build(kind: type[_Record], data: Mapping[str, Any], **built: Any) -> _Record:
    given = {field.name: data[field.name] for field in fields(kind) if field.name in data}
    frozen = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    values: dict[str, Any] = frozen | built
    return kind(**values)
