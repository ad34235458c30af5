"""Python runs this first in every process that has its folder on PYTHONPATH. See tests/test_privacy.py."""

import os
import sys
from pathlib import Path

LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def record(line):
    with Path(os.environ["NETWORK_LOG"]).open("a", encoding="utf-8") as log:
        log.write(f"{line}\n")


def is_own(event, arguments):
    """A test's client may reach the server that it started. On Windows, an event loop connects to itself."""
    address = arguments[1] if event == "socket.connect" else arguments[:2]
    is_pair = sys._getframe(2).f_code.co_name.endswith("socketpair")
    return is_pair or os.environ.get("OWN_SERVER") == f"http://{':'.join(map(str, address))}/v1"


def refuse_network(event, arguments):
    # An internet address is a tuple. A local socket's is a path, or None.
    is_network = event in LOOK_UPS or (event in SENDS and isinstance(arguments[1], tuple))
    if is_network and not is_own(event, arguments):
        record(f"{event} {arguments}")  # first, since a dependency may swallow the error
        raise OSError("The privacy test forbids the network.")


record("started")
sys.addaudithook(refuse_network)
