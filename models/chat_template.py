"""A model's chat template, reduced to the markup that goes between messages.

Some templates rewrite earlier turns as a conversation grows, which would void the cache. Rendering the
template once, around placeholders, gives pieces that are only ever appended.
"""

import re
from dataclasses import dataclass
from typing import NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

_PLACEHOLDER = "FOOTNOTE{}MESSAGE"
_OPEN_THOUGHT = re.compile(r"<((?:\w+:)?think\w*)>\s*$")


@dataclass(frozen=True)
class ChatMarkup:
    opening: str = ""  # before the instructions
    after_instructions: str = "\n\n"  # up to the first user message
    after_user: str = "\n"  # up to the assistant's reply
    after_assistant: str = "\n\n"  # up to the next user message
    problem: str = ""  # why the model gets plain line breaks in place of its own markup


def chat_markup(template: str | None, begin: str, end: str) -> ChatMarkup:
    """The template's markup, or plain line breaks for a model without a usable template."""
    if not template:
        return ChatMarkup(problem="it has no chat template")
    turns = ["user", "assistant", "user"]
    if pieces := _render(template, ["system", *turns], begin, end):
        return ChatMarkup(pieces[0], pieces[1], _before_reply(pieces[4], pieces[2]), pieces[3])
    # Without a system role, the instructions open the first user message.
    if pieces := _render(template, turns, begin, end):
        return ChatMarkup(pieces[0], "\n\n", _before_reply(pieces[3], pieces[1]), pieces[2])
    return ChatMarkup(problem="its chat template cannot be used")


def _before_reply(prompted: str, finished: str) -> str:
    """Some templates stop short of the reply, and leave it to the model to think or to finish a header.

    `prompted` is how the template asks for a reply, and `finished` how it introduces an earlier one.
    """
    if thought := _OPEN_THOUGHT.search(prompted):
        return f"{prompted}</{thought[1]}>\n\n"
    rest = finished.removeprefix(prompted)
    return finished if finished.startswith(prompted) and rest.strip() else prompted


def _render(template: str, roles: list[str], begin: str, end: str) -> list[str] | None:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    try:
        # Transformers' generation tag only marks text for training.
        text = environment.from_string(re.sub(r"{%-?\s*(end)?generation\s*-?%}", "", template)).render(
            messages=[{"role": role, "content": _PLACEHOLDER.format(at)} for at, role in enumerate(roles)],
            add_generation_prompt=True,
            enable_thinking=False,
            bos_token=begin,
            eos_token=end,
            raise_exception=_refuse,
            # The true date would void the saved prefix every day.
            strftime_now=lambda format: "unknown",
        )
    except (jinja2.TemplateError, TypeError, ValueError):
        return None
    pieces = re.split(_PLACEHOLDER.format(r"(\d)"), text)
    # Some templates move the system text into the last turn.
    return pieces[::2] if pieces[1::2] == [str(at) for at in range(len(roles))] else None


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
