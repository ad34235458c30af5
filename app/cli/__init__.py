"""The `footnote` command."""

import importlib
import multiprocessing
import os
import sys

import click

from app import __version__
from app.errors import explain
from app.system.allocator import give_back_large_blocks

# Command name to module. Each is imported only when it is used, which keeps start-up quick.
_COMMANDS = {
    "ask": "ask",
    "check": "ask",
    "chat": "ask",
    "summarise": "summarise",
    "report": "report",
    "review": "review",
    "search": "search",
    "read": "search",
    "table": "table",
    "library": "library",
    "model": "model",
    "history": "history",
    "tool": "tool",
    "mcp": "mcp",
    "serve": "serve",
    "play": "play",
    "eval": "eval",
    "tune": "tune",
    "doctor": "doctor",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"app.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, click.Abort):
            click.echo("Interrupted. Nothing is lost: run the command again to go on.", err=True)
            raise click.exceptions.Exit(130) from None
        except BrokenPipeError:
            raise
        except Exception as error:
            if (message := explain(error)) is None:
                raise
            raise click.ClickException(message) from error


@click.group(
    cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="footnote", message="%(prog)s %(version)s")
@click.pass_context
def footnote(context: click.Context) -> None:
    """An offline research agent that backs every answer with a checked quote.

    Without a command it opens the window. FOOTNOTE_HOME moves all stored data.
    """
    if context.invoked_subcommand is None:
        from app.desktop.main import open_window

        context.exit(open_window())


def main() -> None:
    multiprocessing.freeze_support()
    give_back_large_blocks()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    for stream in (sys.stdout, sys.stderr):
        # A legacy console must not turn a foreign name into a crash.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    footnote(prog_name="footnote")
