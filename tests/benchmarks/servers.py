"""Both servers under their official clients, with a real model and the sample library.

python tests/benchmarks/servers.py MODEL [CLIENTS] [PROGRAM]
"""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import openai
import psutil
from mcp import Client, StdioServerParameters

QUESTION = "Where was Marie Curie born?"
CALLS = [
    ("search", {"query": QUESTION}),
    ("search", {"query": "Mary Shelley's birthplace"}),
    ("read", {"title": "Frankenstein"}),
    ("ask", {"question": QUESTION}),
    ("check", {"claim": "Mary Shelley was born in London."}),
]


@contextmanager
def timed(label):
    began = time.perf_counter()
    yield
    print(f"{label}: {time.perf_counter() - began:.2f} s")


def summary(data):
    return data["answer"], [citation["title"] for citation in data["citations"]]


async def visit_mcp(program, options):
    began, arguments = time.perf_counter(), [*program[1:], "mcp", *options]
    async with Client(
        StdioServerParameters(command=program[0], args=arguments, env=dict(os.environ))
    ) as client:
        print(f"mcp, start: {time.perf_counter() - began:.2f} s")
        for name, arguments in CALLS:
            with timed(f"mcp, {name}"):
                result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            print(f"  {psutil.Process().children()[0].memory_info().rss / 1e6:.0f} MB")
            if name in ("ask", "check"):
                print(" ", *summary(result.structured_content))


def visit_chat(client, server, clients):
    def ask(*texts, **options):
        messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        return client.chat.completions.create(model="footnote", messages=messages, **options)

    def outcome(number):
        try:
            return "cited" if ask(QUESTION).footnote["citations"] else "not cited"
        except openai.RateLimitError as error:
            return error.code

    with timed("serve, whole"):
        reply = ask(QUESTION).choices[0].message.content
    print(reply)
    with timed("serve, a streamed follow-up"):
        print(" ", *summary(list(ask(QUESTION, reply, "Who was her husband?", stream=True))[-1].footnote))
    with timed(f"serve, {clients} clients at once"), ThreadPoolExecutor(clients) as pool:
        print(" ", Counter(pool.map(outcome, range(clients))))
    with ask("Explain who Ada Lovelace was.", stream=True):
        time.sleep(1)
    with timed("serve, from hanging up to idle"):
        while server.cpu_percent(0.05):
            pass


def main(model, clients="20", *program):
    program, options = (
        program or (sys.executable, "-m", "app"),
        ["--model", model, "--library", "sample", "--private"],
    )
    asyncio.run(visit_mcp(program, options))
    with psutil.Popen(
        [*program, "serve", "--port", "0", "--json", *options], stdout=subprocess.PIPE
    ) as server:
        try:
            shown = json.loads(server.stdout.readline())
            direct = openai.DefaultHttpxClient(trust_env=False)
            client = openai.OpenAI(
                base_url=shown["url"], api_key=shown["key"], max_retries=0, http_client=direct
            )
            visit_chat(client, server, int(clients))
        finally:
            server.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
    print("exit status", server.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
