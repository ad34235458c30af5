"""Builds the grammar of one step, in llguidance's Lark dialect.

A step is a single terminal. Split into several, the greedy lexer would take the closing bracket
for part of an argument that holds brackets itself.
"""

import json
import re
import unicodedata
from collections.abc import Sequence

from grammars.actions import Action, Argument, Choice, Pattern, Span, Text, one_line
from grammars.syntax import ACTION_LABEL, THOUGHT_LABEL

_NOT_IN_A_LINE = r"\x00-\x1f\x7f"
_IDEOGRAPH = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# A number with its separators, a word, or any one character. Scripts without spaces go by the character.
_CHUNK = re.compile(rf"\d+(?:[.,:]\d+)+|[^\W{_IDEOGRAPH}]+|.")


def step_grammar(
    actions: Sequence[Action],
    thought_length: int = 0,
    thought_optional: bool = False,
    thought_opening: str = "",
) -> str:
    """A thought of up to `thought_length` characters, if that is not 0, and then one of the actions."""
    if not actions:
        raise ValueError("A step needs at least one possible action.")
    rules: list[str] = []
    calls = " | ".join(_call(action, rules) for action in actions)
    repeat = "?" if thought_optional else ""
    thought = f"({_thought(thought_length, thought_opening)}){repeat} " if thought_length else ""
    return "\n".join(["start: STEP", f"STEP: {thought}{_literal(ACTION_LABEL + ' ')} ({calls})", *rules])


def _thought(length: int, opening: str) -> str:
    line = rf"/[^\s{_NOT_IN_A_LINE}][^{_NOT_IN_A_LINE}]{{0,{length - 1}}}/"
    return f'{_literal(THOUGHT_LABEL + " " + opening)} {line} "\\n"'


def _call(action: Action, rules: list[str]) -> str:
    argument = "" if action.argument is None else f" ({_argument(action.argument, rules)})"
    return f'{_literal(action.name + "[")}{argument} "]"'


def _argument(argument: Argument, rules: list[str]) -> str:
    match argument:
        case Choice(options):
            return _one_of(options)
        case Pattern(regex):
            return "/" + regex.replace("/", r"\x2f") + "/"
        case Text(max_length, excluded):
            inside, edge = rf"[^\[\]{_NOT_IN_A_LINE}]", rf"[^\s\[\]{_NOT_IN_A_LINE}]"
            return _without(f"/{edge}({inside}{{0,{max_length - 2}}}{edge})?/", excluded)
        case Span(texts, options, excluded, max_length):
            sources = [_substrings(text, rules) for text in map(one_line, texts) if text]
            # A span begins like a word, and stops before the punctuation that follows it.
            shape = rf"/[\p{{L}}\p{{N}}\p{{Sc}}\x22(\[−-](.{{0,{max_length - 2}}}[^\s,;:(\[-])?/"
            spans = [f"(({' | '.join(sources)}) & {shape} & /.*[\\p{{L}}\\p{{N}}].*/)"] if sources else []
            return _without(" | ".join(spans + ([_one_of(options)] if options else [])), excluded)


def _substrings(text: str, rules: list[str]) -> str:
    chunks: list[str] = []
    for chunk in _CHUNK.findall(text):
        if chunks and unicodedata.category(chunk[0]).startswith("M"):
            chunks[-1] += chunk
        else:
            chunks.append(chunk)
    name = f"TEXT_{len(rules)}"
    rules.append(f"{name}: %regex {json.dumps({'substring_chunks': chunks}, ensure_ascii=False)}")
    return name


def _without(expression: str, excluded: Sequence[str]) -> str:
    if not excluded:
        return expression
    escaped = ("".join(rf"\x{{{ord(character):x}}}" for character in one_line(text)) for text in excluded)
    return f"({expression}) & ~/(?i:{'|'.join(escaped)})/"


def _one_of(options: Sequence[str]) -> str:
    return " | ".join(_literal(one_line(option)) for option in options)


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
