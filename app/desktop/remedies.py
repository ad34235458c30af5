"""A message that was worded for the terminal, as the window says it: with a button in place of a command."""

import re
from dataclasses import dataclass

# What a phrase becomes. The rest of its sentence still holds in the window.
_PHRASES = {
    r"(page|sidebar),? or with `footnote [^`]*`": r"\1",
    r"Add --yes to download it \([^)]*\), get it on the window's": "Get it on the",
    r"(in the window or )?(use|with) `footnote library add`": r"\2 “Add files…” on the Libraries page",
    r"bring your own with `footnote model add FILE`": "use “Add a file…” there",
    r"then run `footnote model get \w+`": "then download it on the Models page",
    r"then run `footnote library index`": "then download the search models on the Libraries page",
    r"then run `footnote doctor`": "then start Footnote again",
    r"move the data folder \(Settings, or FOOTNOTE_HOME\)": "change the data folder on the Settings page",
    r"the offline setting(, in the window or in settings\.json)?": "“Offline” on the Settings page",
    r"([Rr]aise|Lower) (that setting|the context)": r"\1 “Context” on the Settings page",
    r", or (set HF_TOKEN|raise the limit \(ulimit -n\))": "",
}
# What a sentence that still holds this becomes. The first match counts.
_SENTENCES = {
    "`footnote model get": "Get it on the Models page. If it is listed there, remove it first.",
    "`footnote model add": "Choose “Add a file…” on the Models page, and give it a GGUF file.",
    "`footnote model": "Choose another on the Models page.",
    "`footnote library index`": "Download it on the Libraries page.",
    "`footnote library index": "Choose “Mend its index” in that library's menu on the Libraries page.",
    "`footnote library remove": "Remove it on the Libraries page, and add it again.",
    "`footnote library documents": "“Documents” on the Libraries page lists what each library holds.",
    "`footnote history list": "It may have been deleted.",
    "--name": "Rename the file or folder, or remove the other library on the Libraries page.",
}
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
    for phrase, text in _PHRASES.items():
        sentence = re.sub(phrase, text, sentence)
    return next((text for command, text in _SENTENCES.items() if command in sentence), sentence)
