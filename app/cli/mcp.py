"""`footnote mcp`."""

import sys
from contextlib import closing

import click

from app.cli.serve import server_options
from app.cli.terminal import note


@click.command("mcp")
@click.option(
    "--library",
    "libraries",
    multiple=True,
    metavar="NAME",
    help="Serve this library; repeatable. Default: only public encyclopedias.",
)
@server_options
def mcp_command(libraries: tuple[str, ...], model: str, private: bool, queue: int) -> None:
    """Serve search, read, ask and check to an MCP client, on standard input and output.

    A client that uses a cloud model sends on whatever it reads here. So your documents are served only
    if --library names them.
    """
    from app.serving.answering import Answerer
    from app.serving.exposed import NONE_PUBLIC, Exposed
    from app.serving.looking_up import Lookups
    from app.serving.mcp_server import mcp_server

    exposed = Exposed(libraries, only_public=True)
    if not exposed.infos():
        note(NONE_PUBLIC)
    if sys.stdin.isatty():
        note("Waiting for an MCP client, which normally starts this command itself. Ctrl-D ends it.")
    with closing(Answerer(exposed, model, private, queue)) as answerer, closing(Lookups(exposed)) as lookups:
        mcp_server(answerer, lookups).run()
