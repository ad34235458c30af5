"""What the commands that run the agent share: their options, Ctrl-C, and printing and saving a run."""

import json
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import click

from app.agent.events import Advanced, Event, Finished, Observed, Proposed, Started
from app.agent.registry import KINDS, check_request
from app.agent.run_json import run_to_json
from app.agent.runs import Request, Run
from app.cli.consent import terminal_approver
from app.cli.report_view import ReportPrinter
from app.cli.review_view import ReviewPrinter
from app.cli.run_view import StepPrinter, print_footer, print_result
from app.cli.terminal import (
    Decorator,
    confirmer,
    json_option,
    note,
    note_unavailable,
    print_json,
    progress_display,
    stacked,
    yes_option,
)
from app.errors import explain
from app.evaluation.items import LIBRARY_TASKS
from app.research.documents import exact_titles
from app.tools.registered import registered_tools
from knowledge_base.text import storable

document_option = click.option(
    "--document", "documents", multiple=True, metavar="TITLE", help="Read only this document; repeatable."
)
model_option = click.option(
    "--model", default="", metavar="NAME|FILE", help="A model's name, or a GGUF file."
)
private_option = click.option("--private", is_flag=True, help="Save nothing in the history.")


def run_options(*tasks: str) -> Decorator:
    """Gives a command `model`, `method`, `max_steps`, `as_json` and `yes`, for these kinds of task."""
    methods = list(dict.fromkeys(method for task in tasks for method in KINDS[task].methods))
    return stacked(
        model_option,
        click.option(
            "--method",
            default="react",
            metavar="M",
            help=f"One of {', '.join(methods)}. Default: react.",
            shell_complete=lambda context, option, typed: [m for m in methods if m.startswith(typed)],
        ),
        click.option(
            "--max-steps",
            type=click.IntRange(1),
            callback=lambda context, option, value: value or 0,
            metavar="N",
            help="Take at most N steps.",
        ),
        json_option,
        yes_option,
    )


_KEYWORDS_ONLY = "Searching by titles and keywords only."


class Interrupted(click.exceptions.Exit):
    """Ctrl-C ended a run, which is already shown and saved."""

    def __init__(self, run: Run) -> None:
        super().__init__(130)
        self.run = run


class Session:
    """A researcher at the terminal, whose runs form one conversation.

    Where a run could not be saved it is still shown, and the command ends with exit status 1.
    """

    def __init__(
        self,
        *,
        as_json: bool = False,
        yes: bool = False,
        private: bool = False,
        chat: bool = False,
        step: bool = False,
        kept_calls: Path | None = None,
    ) -> None:
        """A `chat` reads replies from a pipe too, and puts JSON on one line. `step` waits at actions."""
        from app.researcher import Researcher

        self._as_json, self._private, self._chat, self._step = as_json, private, chat, step
        self._confirm = confirmer(yes)
        self._conversation: str | None = None
        self._caveat = ""  # said once, beside the first result
        self._stopping = self._interrupted = self._save_failed = False
        self._resources = ExitStack()
        self.report = self._resources.enter_context(progress_display())
        self.researcher = Researcher(
            self._confirm,
            self.report,
            note,
            lambda: self._stopping,
            self._ask,
            approve=terminal_approver(self._read),
            kept_calls=kept_calls,
        )
        self._resources.callback(self.researcher.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._resources.close()
        if self._save_failed and error_type is None:
            raise click.exceptions.Exit(1)

    def prepare(self, request: Request) -> Request:
        """Check a request, then fetch what it needs if the user agrees. The result names its model."""
        from app import libraries
        from app.model_setup import language_models, small_models

        check_request(request)
        named = [libraries.library_info(name) for name in request.libraries]
        if request.documents:
            with libraries.open_collection(request.libraries) as collection:
                request = replace(request, documents=tuple(exact_titles(collection, request.documents)))
        model = language_models.resolve_model(request.model, self._confirm, self.report, note)
        if request.task in LIBRARY_TASKS:
            infos = named or libraries.list_libraries()
            if not named:
                note_unavailable(infos)
            for language in dict.fromkeys(info.language or "en" for info in infos):
                with _never_fatal(_KEYWORDS_ONLY):
                    if not libraries.fetch_search_models(self._confirm, self.report, language):
                        self._caveat = f"The search models are not installed. {_KEYWORDS_ONLY}"
            with _never_fatal("Replies will be unchecked."):
                small_models.fetch_checker(self._confirm, self.report)
        return replace(request, model=model.name)

    def follow(self, events: Iterator[Event], printer: StepPrinter | ReportPrinter | ReviewPrinter) -> Run:
        """Show a run's steps as they come, and save it as it grows."""
        from app.history.locking import is_locked_now

        self.researcher.tools = registered_tools()  # only here, so that evaluations and tuning get none
        if not self._private and is_locked_now():  # it may be unlocked before the first step is saved
            self._go_private()
        for event in self.stoppable(events):
            if isinstance(event, Advanced) and isinstance(printer, StepPrinter):
                printer = ReportPrinter()  # a question has turned out to ask for a summary
            printer.show(event)
            if isinstance(event, Started | Observed | Advanced | Finished):
                run = event.run
            # A branch waits for its end, since its edit may yet be refused.
            if isinstance(event, Advanced) or (
                isinstance(event, Observed) and not (run.parent or run.outline.parts)
            ):
                self._save(run)
            if isinstance(event, Proposed) and self._step:
                reply = self._read("Enter carries it out, anything else stops the run: ")
                self._stopping = reply != ""
        return run

    def drive(self, events: Iterator[Event], printer: ReportPrinter | ReviewPrinter | None = None) -> Run:
        """Follow a run, then show its result and save it. Raises Interrupted after Ctrl-C."""
        run = self.follow(events, printer or StepPrinter(err=self._as_json))
        problem = self._save(run)
        is_saved = not (self._private or problem)
        was_interrupted = self._interrupted and run.result.outcome == "stopped"
        if self._as_json:
            self._print_json(run)
        elif not was_interrupted or run.result.citations or run.result.statements:
            print_result(run)
            print_footer(run, is_saved)
        if self._caveat and not was_interrupted:
            note(self._caveat)
            self._caveat = ""
        if problem:
            self._save_failed = True
            note(f"The run was not saved. {problem}")
        command = "report" if run.is_report else run.request.task
        if is_saved and command in ("report", "review") and run.result.outcome == "stopped":
            note(f"Stopped. `footnote {command} --resume {run.id}` goes on from here.")
        elif was_interrupted:
            note("Stopped." + f" `footnote history show {run.id}` has the steps so far." * is_saved)
        if was_interrupted:
            raise Interrupted(run)
        return run

    def stoppable(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events, during which Ctrl-C ends the run as stopped. A second Ctrl-C does not wait for that.

        An exception would not do: it is lost when it is raised inside a callback from llama.cpp.
        """
        self._stopping = self._interrupted = False
        yield next(events)  # a download may come first, and that does need the exception
        with _on_interrupt(self._interrupt):
            yield from events

    def _interrupt(self, *_: object) -> None:
        if self._interrupted:
            raise KeyboardInterrupt
        self._stopping = self._interrupted = True

    def _ask(self, question: str) -> str:
        """The question is on the screen already, as the step's action. With no reply the agent goes on."""
        return (self._read("Your reply: ") or "") if self._chat or sys.stdin.isatty() else ""

    def _read(self, prompt: str) -> str | None:
        try:
            with _on_interrupt(signal.default_int_handler):
                return None if self._stopping else read_line(prompt)
        except KeyboardInterrupt:
            self._stopping = self._interrupted = True
            return None

    def _save(self, run: Run) -> str | None:
        """What kept it from being saved, if anything."""
        if self._private:
            return None
        from app.history import History, HistoryLocked

        try:
            with History() as history:
                self._conversation = history.save(run, self._conversation)
        except HistoryLocked:
            self._go_private()
        except Exception as error:
            if problem := explain(error):
                return problem
            raise
        return None

    def _go_private(self) -> None:
        self._private = True  # for the rest of a chat too, whose later turns repeat this one
        note("The history is locked, so nothing is saved. `footnote history unlock` opens it.")

    def _print_json(self, run: Run) -> None:
        if self._chat:
            click.echo(json.dumps(run_to_json(run), ensure_ascii=False).encode(errors="replace"))
        else:
            print_json(run_to_json(run))


def read_line(prompt: str) -> str | None:
    """A line from the user or a pipe, or None at the end of the input. Only a terminal gets the prompt."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` line editing)
        try:
            return storable(input(prompt)).strip()
        except EOFError:
            click.echo()
            return None
    if sys.stdin.isatty():
        click.echo(prompt, nl=False, err=True)
    from knowledge_base.readers.encoding import decode

    line = sys.stdin.buffer.readline()
    return decode(line).strip() if line else None


@contextmanager
def _on_interrupt(handler: Callable[..., object]) -> Iterator[None]:
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _never_fatal(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not (problem := explain(error)):
            raise
        note(f"{problem} {consequence}")
