"""An MCP server without the SDK, which has the bad habits that its arguments name."""

import json
import os
import subprocess
import sys
from pathlib import Path

TOOLS = [{"name": "path", "inputSchema": {"type": "object"}}]

for number, line in enumerate(sys.stdin):
    message = json.loads(line)
    reply = {"error": {"code": -32601, "message": "Unknown."}}
    match message["method"]:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "plain", "version": "1"}}
            reply = {"result": about | {"protocolVersion": message["params"]["protocolVersion"]}}
        case _ if number == 0 and "strict" in sys.argv:
            sys.exit("expected initialize")
        case "tools/list":
            reply = {"result": {"tools": TOOLS}}
        case "tools/call" if "crash" in sys.argv:
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(900)"], **quiet)
            Path(sys.argv[-1]).write_text(str(child.pid))
            os._exit(3)
        case "tools/call":
            reply = {"result": {"content": [{"type": "text", "text": os.environ["PATH"]}]}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
