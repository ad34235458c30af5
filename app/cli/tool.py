"""`footnote tool`."""

import shlex
from dataclasses import asdict
from typing import Any

import click

from app.cli.terminal import json_option, note, plain, print_json, print_table
from app.errors import FootnoteError
from app.tools import registered
from app.tools.registered import Server
from app.tools.tool import DEFAULT_TIMEOUT, LONGEST_DESCRIPTION
from grammars.actions import one_line


@click.group("tool")
def tool_command() -> None:
    """Add, list and remove the MCP servers whose tools the agent may call."""


@tool_command.command("add")
@click.argument("name")
@click.argument("command", nargs=-1, required=True)
@click.option("--only", multiple=True, metavar="TOOL", help="Take this tool; repeatable. Default: all.")
@click.option("--allow", multiple=True, metavar="TOOL", help="Call this tool without asking; repeatable.")
@click.option("--env", multiple=True, metavar="NAME=VALUE", help="Set a variable for the server; repeatable.")
@click.option(
    "--timeout",
    type=click.FloatRange(1, 3600),
    default=DEFAULT_TIMEOUT,
    metavar="SECONDS",
    help=f"Give up on a call after this long ({DEFAULT_TIMEOUT:g}).",
)
@json_option
def add(
    name: str,
    command: tuple[str, ...],
    only: tuple[str, ...],
    allow: tuple[str, ...],
    env: tuple[str, ...],
    timeout: float,
    as_json: bool,
) -> None:
    """Register a local MCP server, which is started once to list its tools.

    \b
    For example: footnote tool add shop -- python shop_server.py
    """
    if wrong := next((one for one in env if one.find("=") < 1), None):
        raise FootnoteError(f"--env {wrong} sets nothing. Write it as NAME=VALUE.")
    environment = dict(one.split("=", 1) for one in env)
    server, skipped = registered.add_server(name, command, environment, timeout, only, allow)
    for tool, reason in skipped.items():
        note(f"Left out {tool}: {reason}.")
    if as_json:
        print_json({**_as_json(server), "skipped": skipped})
    else:
        _print(server)


@tool_command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the servers and their tools. None is started."""
    servers = registered.list_servers()
    if as_json:
        print_json([_as_json(server) for server in servers])
    elif not servers:
        click.echo("No tools. Add an MCP server with: footnote tool add NAME -- COMMAND")
    else:
        for server in servers:
            _print(server)


@tool_command.command("allow")
@click.argument("name", metavar="SERVER.TOOL")
@click.option("--revoke", is_flag=True, help="Ask before each call again.")
@json_option
def allow_(name: str, revoke: bool, as_json: bool) -> None:
    """Let the agent call a tool without asking."""
    registered.set_allowed(name, not revoke)
    if as_json:
        print_json({"name": name, "is_allowed": not revoke})
    else:
        click.echo(f"{name} is called {'only when you agree' if revoke else 'without asking'}.")


@tool_command.command("remove")
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Forget a server, and what you allowed it. Its own files stay."""
    registered.remove_server(name)
    if as_json:
        print_json({"removed": name})
    else:
        click.echo(f"Removed {name}.")


def _as_json(server: Server) -> dict[str, Any]:
    """Without the variables' values, which are often keys."""
    return {**asdict(server), "environment": list(server.environment)}


def _print(server: Server) -> None:
    click.echo(plain(f"{server.name}: {shlex.join(server.command)}"))
    rows = [
        [
            f"{server.name}.{tool.name}",
            "allowed" if tool.is_allowed else "asks first",
            one_line(tool.description)[:LONGEST_DESCRIPTION],
        ]
        for tool in server.tools
    ]
    print_table(["Tool", "Consent", "Description"], rows)
    click.echo()
