"""Builds the grammar of one step, in llguidance's Lark dialect.

A step is a single terminal. Split into several, the greedy lexer would take the closing bracket
for part of an argument that holds brackets itself. Only an argument in JSON, which no regular
expression can describe, is a rule of its own.
"""

import json
from collections.abc import Sequence

from grammars.actions import Action, Choice, Form, Json, Pattern, Span, Text, one_line
from grammars.json_arguments import json_rule
from grammars.spans import escape, span_regex
from grammars.syntax import ACTION_LABEL, THOUGHT_LABEL

_NOT_IN_A_LINE = r"\x00-\x1f\x7f"


def step_grammar(actions: Sequence[Action], thought_length: int = 0, thought_opening: str = "") -> str:
    """A thought of up to `thought_length` characters, if that is not 0, and then one of the actions."""
    if not actions:
        raise ValueError("A step needs at least one possible action.")
    thought = f"{_thought(thought_length, thought_opening)} " if thought_length else ""
    opening = f"{thought}{_literal(ACTION_LABEL + ' ')}"
    calls, ways, rules = [], [], []
    for at, action in enumerate(actions):
        if isinstance(action.argument, Json):
            ways.append(f'CALL{at} arguments{at} "]"')
            rules.append(f"CALL{at}: {opening} {_literal(action.name + '[')}")
            rules.append(f"arguments{at}: {json_rule(action.argument.schema)}")
        else:
            calls.append(_call(action.name, action.argument))
    if calls:
        ways.append("STEP")
        rules.append(f"STEP: {opening} ({' | '.join(calls)})")
    return "\n".join([f"start: {' | '.join(ways)}", *rules])


def thought_grammar(regex: str) -> str:
    """A thought that matches the expression, up to the label of the action that follows it."""
    closing = _literal(f"\n{ACTION_LABEL}")
    return f"start: STEP\nSTEP: {_literal(THOUGHT_LABEL + ' ')} {_regex(regex)} {closing}"


def reply_grammar(form: Form) -> str:
    """A plain reply, which the model ends itself."""
    return f"start: REPLY\nREPLY: {_argument(form)}"


def _regex(regex: str) -> str:
    return "/" + regex.replace("/", r"\x2f") + "/"


def _thought(length: int, opening: str) -> str:
    line = rf"/[^\s{_NOT_IN_A_LINE}][^{_NOT_IN_A_LINE}]{{0,{length - 1}}}/"
    return f'{_literal(THOUGHT_LABEL + " " + opening)} {line} "\\n"'


def _call(name: str, form: Form | None) -> str:
    argument = "" if form is None else f" ({_argument(form)})"
    return f'{_literal(name + "[")}{argument} "]"'


def _argument(argument: Form) -> str:
    match argument:
        case Choice(options):
            return _one_of(options)
        case Pattern(regex, excluded):
            return _without(_regex(regex), excluded)
        case Text(max_length, excluded):
            inside, edge = rf"[^\[\]{_NOT_IN_A_LINE}]", rf"[^\s\[\]{_NOT_IN_A_LINE}]"
            return _without(f"/{edge}({inside}{{0,{max_length - 2}}}{edge})?/", excluded)
        case Span(texts, options, excluded, max_words):
            texts = tuple(map(one_line, texts))
            # Where all is excluded, or no word is there, the step must still have a way to end.
            spans = (
                span_regex(texts, max_words, excluded)
                or span_regex(texts, max_words)
                or escape(" ".join(texts))
            )
            return " | ".join([f"/{spans}/", *map(_literal, options)])


def _without(expression: str, excluded: Sequence[str]) -> str:
    if not excluded:
        return expression
    return f"({expression}) & ~/(?i:{'|'.join(escape(one_line(text)) for text in excluded)})/"


def _one_of(options: Sequence[str]) -> str:
    return " | ".join(_literal(one_line(option)) for option in options)


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
