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
        return ChatMarkup(pieces[0], pieces[1], pieces[4], pieces[3])
    # Without a system role, the instructions open the first user message.
    if pieces := _render(template, turns, begin, end):
        return ChatMarkup(pieces[0], "\n\n", pieces[3], pieces[2])
    return ChatMarkup(problem="its chat template cannot be used")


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
