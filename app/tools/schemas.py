"""A tool's JSON schema: whether it can be used, how a model reads it, and whether arguments meet it."""

import json
from collections.abc import Mapping
from typing import Any

from app.tools.tool import NotCalled

_DEEPEST_SHOWN = 3
_MOST_CHOICES_SHOWN = 12
_LONGEST_HINT = 60
# Told only "date", a model begins with the day, and the grammar then makes a year of it.
_SPELLINGS = {"date": '"YYYY-MM-DD"', "time": '"HH:MM:SSZ"', "date-time": '"YYYY-MM-DDTHH:MM:SSZ"'}


def schema_problem(schema: Mapping[str, Any]) -> str:
    """Why no grammar can hold a model to it; empty where one can."""
    from jsonschema import SchemaError
    from jsonschema.validators import validator_for

    from grammars.json_arguments import compiles

    if schema.get("type") != "object":
        return "its arguments have no names"
    try:
        validator_for(schema).check_schema(dict(schema))
    except SchemaError:
        return "its JSON schema is not valid"
    return "" if compiles(schema) else "its JSON schema cannot be met, or refers to another file"


def checked_arguments(schema: Mapping[str, Any], written: str) -> dict[str, Any]:
    """The grammar passes over a few keywords, such as uniqueItems, and a user's edit is under no grammar."""
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from referencing import Registry

    try:
        arguments: dict[str, Any] = json.loads(written)
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise NotCalled("got arguments that are too long, or are not JSON") from None
    # Without a registry of its own, jsonschema would fetch the addresses that a schema names.
    validator = validator_for(schema)(dict(schema), registry=Registry())
    if error := best_match(validator.iter_errors(arguments)):
        raise NotCalled(f"cannot take those arguments: {error.message}")
    return arguments


def signature(schema: Mapping[str, Any]) -> str:
    """Such as {"city": string, "days": optional integer}, in a fraction of the schema's tokens."""
    return _shape(schema, schema, 0)


def _shape(part: Any, root: Mapping[str, Any], depth: int) -> str:
    if not isinstance(part, Mapping) or depth > _DEEPEST_SHOWN:
        return "value"
    if "$ref" in part:
        target = root.get("$defs", root.get("definitions", {})).get(part["$ref"].rpartition("/")[2])
        return _shape(target, root, depth + 1)
    if choices := [part["const"]] if "const" in part else part.get("enum"):
        return " or ".join(json.dumps(one, ensure_ascii=False) for one in choices[:_MOST_CHOICES_SHOWN])
    if options := part.get("anyOf") or part.get("oneOf"):
        return " or ".join(_shape(option, root, depth) for option in options)
    kind = part.get("type", "value")
    if kind == "array":
        return f"list of {_shape(part.get('items'), root, depth + 1)}"
    if kind != "object":
        name = str(part.get("format") or (" or ".join(kind) if isinstance(kind, list) else kind))
        return _SPELLINGS.get(name, name)
    fields = (
        f"{json.dumps(name, ensure_ascii=False)}: {'optional ' * (name not in part.get('required', ()))}"
        f"{_shape(field, root, depth + 1)}{_hint(field)}"
        for name, field in part.get("properties", {}).items()
    )
    return "{" + ", ".join(fields) + "}"


def _hint(field: Any) -> str:
    description = field.get("description") if isinstance(field, Mapping) else None
    return f" ({description[:_LONGEST_HINT]})" if description else ""
