"""An argument that is a JSON object under a schema, as a rule of llguidance's Lark dialect."""

import json
from collections.abc import Mapping
from typing import Any

JSON_RULE = "%json"

# One line, spaced as models write it. `lenient` passes over the keywords that no grammar can hold.
_LAYOUT = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    "coerce_one_of": True,
    "lenient": True,
}
_OPEN_ENDED = {"additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"}


def json_rule(schema: Mapping[str, Any]) -> str:
    """A schema admits keys that it does not name, unless it says otherwise. A model would invent some."""
    names_all = _OPEN_ENDED.isdisjoint(schema) and {*schema.get("required", ())} <= {
        *schema.get("properties", ())
    }
    closed = {"additionalProperties": False} if names_all else {}
    return f"{JSON_RULE} {json.dumps({**schema, **closed, 'x-guidance': _LAYOUT})}"


def compiles(schema: Mapping[str, Any]) -> bool:
    from llguidance import LLMatcher

    is_error, _ = LLMatcher.validate_grammar_with_warnings(f"start: {json_rule(schema)}")
    return not is_error
