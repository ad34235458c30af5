"""The official client against the MCP server."""

import asyncio
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from app import libraries
from app.history import History
from app.serving.answering import Answerer
from app.serving.exposed import Exposed
from app.serving.looking_up import Lookups
from app.serving.mcp_server import mcp_server


def visit(scenario, server, **options):
    async def connected():
        async with Client(server, **options) as client:
            await scenario(client)

    asyncio.run(connected())


@pytest.fixture
def server(model, two_libraries):
    exposed = Exposed(["island"])
    with closing(Answerer(exposed, private=True)) as answerer, closing(Lookups(exposed)) as lookups:
        yield mcp_server(answerer, lookups)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_searching_and_reading_need_no_model_and_keep_to_the_library(two_libraries, mode):
    async def scenario(client):
        assert [tool.name for tool in (await client.list_tools()).tools] == ["search", "read", "ask", "check"]
        found = await client.call_tool("search", {"query": "key of the lighthouse"})
        assert [hit["library"] for hit in found.structured_content["results"]] == ["island"]
        parts, offset = [], 0
        while offset is not None:
            part = (
                await client.call_tool("read", {"title": "island notes", "offset": offset})
            ).structured_content
            parts, offset = [*parts, part["text"]], part["next_offset"]
        with libraries.open_collection() as collection:
            assert len(parts) == 2 and "".join(parts) == collection.read("island notes").text
        for name, arguments, said in [
            ("read", {"title": "diary notes"}, "No article"),
            ("read", {"title": "diary notes", "library": "diary"}, "Choose from: island."),
            ("search", {"query": " "}, "empty"),
            ("search", {"query": "key", "limit": 0}, "limit"),
            ("ask", {"question": "Who?"}, "No model is installed"),
        ]:
            refused = await client.call_tool(name, arguments)
            assert refused.is_error and said in refused.content[0].text

    command = ["-m", "app", "mcp", "--library", "island"]
    environment = {"FOOTNOTE_HOME": os.environ["FOOTNOTE_HOME"]}
    started = StdioServerParameters(
        command=sys.executable, args=command, env=environment, cwd=Path(__file__).parents[3]
    )
    visit(scenario, started, mode=mode)


def test_asking_and_checking_report_progress_and_cite(server, model):
    lines = []

    async def hear(done, total, line):
        lines.append(line)

    async def scenario(client):
        reply = await client.call_tool("ask", {"question": "Who keeps it?"}, progress_callback=hear)
        assert "[1] Keeper (island)" in reply.content[0].text
        assert reply.structured_content["citations"][0]["title"] == "Keeper"
        await client.call_tool("check", {"claim": "Ilse keeps it.", "documents": ["island notes"]})

    visit(scenario, server)
    assert lines == ["Search: keeper"]
    assert [(one.task, one.libraries, one.documents) for one in model.requests] == [
        ("question", ("island",), ()),
        ("claim", ("island",), ("island notes",)),
    ]
    with History() as history:
        assert not history.conversations()


def test_a_question_holds_up_no_search_and_stops_when_it_is_cancelled(server, model):
    async def scenario(client):
        asking = asyncio.ensure_future(client.call_tool("ask", {"question": "A slow one"}))
        await asyncio.to_thread(model.began.wait)
        assert not (await client.call_tool("search", {"query": "lighthouse"})).is_error
        assert "busy" in (await client.call_tool("ask", {"question": "Who?"})).content[0].text
        asking.cancel()
        await asyncio.to_thread(model.stopped.wait)

    visit(scenario, server)
