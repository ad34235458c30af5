"""Python runs this first in every process that has its folder on PYTHONPATH. See tests/test_privacy.py."""

import os
import sys
from pathlib import Path

LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def record(line):
    with Path(os.environ["NETWORK_LOG"]).open("a", encoding="utf-8") as log:
        log.write(f"{line}\n")


def refuse_network(event, arguments):
    # An internet address is a tuple. A local socket's is a path, or None.
    if event in LOOK_UPS or (event in SENDS and isinstance(arguments[1], tuple)):
        record(f"{event} {arguments}")  # first, since a dependency may swallow the error
        raise OSError("The privacy test forbids the network.")


record("started")
sys.addaudithook(refuse_network)
