"""A visit to both servers, as a program: each is started, and asked QUESTION by its official client."""

import asyncio
import json
import os
import subprocess
import sys

FOOTNOTE = [sys.executable, "-m", "app"]


async def visit_mcp(question, options):
    from mcp import Client, StdioServerParameters

    started = StdioServerParameters(
        command=FOOTNOTE[0], args=[*FOOTNOTE[1:], "mcp", *options], env=dict(os.environ)
    )
    async with Client(started) as client:
        found = (await client.call_tool("search", {"query": question})).structured_content["results"]
        assert (await client.call_tool("read", {"title": question})).is_error
        assert not (await client.call_tool("read", {"title": found[0]["title"]})).is_error
        assert (await client.call_tool("ask", {"question": question})).structured_content["id"]


def visit_chat(question, options):
    from openai import OpenAI

    command = [*FOOTNOTE, "serve", "--port", "0", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            shown = json.loads(server.stdout.readline())
            os.environ["OWN_SERVER"] = shown["url"]  # for this process alone: the server has started
            print(shown["url"], shown["key"])
            client = OpenAI(base_url=shown["url"], api_key=shown["key"])
            messages = [{"role": "user", "content": question}]
            assert client.chat.completions.create(model="footnote", messages=messages).usage.completion_tokens
        finally:
            server.terminate()
        print(server.stdout.read())


if __name__ == "__main__":
    asyncio.run(visit_mcp(sys.argv[1], sys.argv[2:]))
    visit_chat(sys.argv[1], sys.argv[2:])
