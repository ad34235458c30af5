"""`footnote serve`."""

import json
import os
import re
import secrets
from contextlib import closing, suppress
from ipaddress import IPv4Address

import click

from app.cli.terminal import json_option, library_option, note, stacked
from app.errors import FootnoteError

LOOPBACK = "127.0.0.1"

_KEY = re.compile(r"[!-~]+")
_HOST = re.compile(r"[a-z0-9_.-]+", re.IGNORECASE)
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/*\s]*")

server_options = stacked(
    click.option("--model", default="", metavar="NAME|FILE", help="A model's name, or a GGUF file."),
    click.option("--private", is_flag=True, help="Save nothing in the history."),
    click.option(
        "--queue",
        type=click.IntRange(0, 100),
        default=8,
        metavar="N",
        help="Let N requests wait for the model (8).",
    ),
)


@click.command("serve")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8411, metavar="N", help="Default: 8411. 0: any."
)
@library_option
@server_options
@click.option(
    "--allow-host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="Admit a client that calls this machine NAME, such as host.docker.internal; repeatable.",
)
@click.option(
    "--listen",
    "address",
    default=LOOPBACK,
    metavar="ADDRESS",
    help=f"Listen on this IPv4 address, such as Docker's bridge. Default: {LOOPBACK}.",
)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    help="Admit a client that runs in a browser, such as http://localhost:3000; repeatable.",
)
@json_option
def serve_command(
    port: int,
    libraries: tuple[str, ...],
    model: str,
    private: bool,
    queue: int,
    hosts: tuple[str, ...],
    address: str,
    origins: tuple[str, ...],
    as_json: bool,
) -> None:
    """Answer chat clients on this machine, as an OpenAI-compatible server.

    Its key is FOOTNOTE_API_KEY, or is made and shown. --json prints that and the address on one line.
    """
    from app.serving.answering import Answerer
    from app.serving.chat_server import chat_app, http_server, listen
    from app.serving.exposed import Exposed

    given = os.environ.get("FOOTNOTE_API_KEY", "").strip()
    if not _KEY.fullmatch(key := given or f"fn-{secrets.token_urlsafe(24)}"):
        raise FootnoteError("FOOTNOTE_API_KEY cannot be sent in a header. Use ASCII without spaces.")
    origins = tuple(
        origin.lower().removesuffix("/") if origin.count("/") > 2 else origin.lower() for origin in origins
    )
    if wrong := [origin for origin in origins if not _ORIGIN.fullmatch(origin)]:
        raise FootnoteError(f"{wrong[0]!r} is not an origin. Write it like http://localhost:3000.")
    if wrong := [host for host in hosts if not _HOST.fullmatch(host)]:
        raise FootnoteError(f"{wrong[0]!r} is not a host's name. Write it like host.docker.internal.")
    try:
        is_local = IPv4Address(address).is_loopback
    except ValueError:
        raise FootnoteError(f"{address!r} is not an IPv4 address. Write it like 172.17.0.1.") from None
    with closing(Answerer(Exposed(libraries), model, private, queue)) as answerer:
        model, names = answerer.model(), [info.name for info in answerer.exposed.infos()]
        with listen(port, address) as listener:
            url = f"http://{address}:{listener.getsockname()[1]}/v1"
            if as_json:
                click.echo(
                    json.dumps(
                        {"url": url, "key": None if given else key, "model": model, "libraries": names}
                    )
                )
            else:
                click.echo(f"Address: {url}\nKey: {'the value of FOOTNOTE_API_KEY' if given else key}")
                note(f"Answering with {model}, from: {', '.join(names)}. Ctrl-C stops the server.")
            if not is_local:
                note(f"Whoever can reach {address} and has the key is served, and nothing is encrypted.")
            with suppress(KeyboardInterrupt):
                http_server(chat_app(answerer, key, origins, [address, *hosts]), answerer.stop).run(
                    [listener]
                )
