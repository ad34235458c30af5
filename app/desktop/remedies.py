"""A message that was worded for the terminal, as the window says it: with a button in place of a command."""

import re
from dataclasses import dataclass

# What a sentence that holds this becomes. The first match counts.
_SENTENCES = {
    "`footnote model get": "Get it on the Models page. If it is listed there, remove it first.",
    "`footnote model add": "Choose “Add a file…” on the Models page, and give it a GGUF file.",
    "`footnote model": "Choose another on the Models page.",
    "`footnote library index": "Choose “Index” on the Libraries page.",
    "`footnote library remove": "Remove it on the Libraries page, and add it again.",
    "`footnote library documents": "“Documents” on the Libraries page lists what each library holds.",
    "`footnote library": "Choose “Add files…” on the Libraries page.",
    "`footnote history list": "It may have been deleted.",
    "`footnote report": "Choose “Edit the plan”.",
    "--name": "Rename the file or folder, or remove the other library on the Libraries page.",
    "FOOTNOTE_HOME)": "Free some space, or change the data folder on the Settings page.",
}
_ALTERNATIVE = re.compile(r",? or (?:with|use) `footnote [^`]*`")
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`“])")
_PAGE = re.compile(r"\b(Models|Libraries|Settings) page\b")


@dataclass(frozen=True)
class Advice:
    text: str
    page: str  # where the remedy lies, or empty


def advise(message: str) -> Advice:
    """The first sentence gives the cause, and stays. So does a command that no button stands for."""
    cause, *remedies = _SENTENCE_END.split(message)
    text = " ".join([cause, *map(_reworded, remedies)])
    return Advice(text, found[1].lower() if (found := _PAGE.search(text)) else "")


def _reworded(sentence: str) -> str:
    shorter = _ALTERNATIVE.sub("", sentence)
    if shorter != sentence and (_PAGE.search(shorter) or "sidebar" in shorter):
        return shorter
    return next((text for command, text in _SENTENCES.items() if command in sentence), sentence)
