"""What mends a problem. The terminal shows it as a command, and the window as a button."""

from dataclasses import dataclass
from typing import Literal

from knowledge_base.errors import LibraryRemedy
from models.errors import ModelRemedy

RemedyKind = (
    ModelRemedy
    | LibraryRemedy
    | Literal["add_library", "name_library", "list_documents", "unlock_history", "list_history"]
    | Literal["agree_to_model", "go_online", "run_doctor", "try_again", "get_either_checker"]
)

_COMMANDS: dict[RemedyKind, str] = {
    "get_model": "Run `footnote model get{subject}`.",
    "agree_to_model": "Add --yes to agree, or run `footnote model get{subject}`.",
    "add_model": "Run `footnote model add FILE`.",
    "choose_model": "`footnote model list` and `footnote model find` show the models.",
    "change_context": 'It is "context" in the data folder\'s settings.json.',
    "get_checker": "Run `footnote model get{subject}`.",
    "get_either_checker": "Run `footnote model get checker`, or `footnote model get multilingual-checker`.",
    "get_search_models": "Run `footnote library index`.",
    "add_library": "Run `footnote library add PATH`.",
    "name_library": "--name NAME gives the library a name of your own.",
    "index_library": "Run `footnote library index{subject}`.",
    "remove_library": "Run `footnote library remove{subject}`.",
    "list_documents": "`footnote library documents{subject}` lists the documents.",
    "unlock_history": "Run `footnote history unlock`.",
    "list_history": "`footnote history list` shows the IDs.",
    "try_again": "Run `footnote history retry{subject}`.",
    "move_data": "FOOTNOTE_HOME names another data folder.",
    "go_online": 'The setting is "offline" in the data folder\'s settings.json.',
    "run_doctor": "`footnote doctor` checks all that is stored.",
}


@dataclass(frozen=True)
class Remedy:
    kind: RemedyKind
    subject: str = ""  # the model or the library that it is applied to

    @property
    def command(self) -> str:
        """A sentence for the terminal."""
        return _COMMANDS[self.kind].format(subject=f" {quoted(self.subject)}" if self.subject else "")


def quoted(argument: str) -> str:
    """For a suggested command. Double quotes work in every system's shell."""
    return f'"{argument}"' if " " in argument else argument
