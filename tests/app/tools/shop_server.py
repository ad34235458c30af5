"""A small MCP server. Each call is logged in the file that SHOP_LOG names."""

import os
import sys
import time
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

STOCK = {"brass hinge": 42, "oak shelf": 7}
server = MCPServer("shop", log_level="ERROR")


def log(line):
    if "SHOP_LOG" in os.environ:
        with Path(os.environ["SHOP_LOG"]).open("a", encoding="utf-8") as file:
            file.write(f"{os.getpid()} {line}\n")


@server.tool()
def stock(item: str) -> dict:
    """How many of an item the shop has in stock."""
    log(item)
    if not (name := next((name for name in STOCK if name in item.lower()), None)):
        raise ToolError(f"The shop sells no {item}.")
    return {"item": name, "in stock": STOCK[name]}


@server.tool()
def misbehave(how: str) -> str:
    """Hang, crash or flood."""
    log(how)
    if how == "hang":
        time.sleep(600)
    if how == "crash":
        print("out of luck", file=sys.stderr, flush=True)
        os._exit(3)
    return "Far too much. " * (10**6 if how == "flood" else 10**3)


if __name__ == "__main__":
    print("The shop is open.", flush=True)
    server.run()
