"""The official client against the MCP server."""

import asyncio
import os
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters

from app import libraries
from app.history import History
from app.serving import patient
from app.serving.answering import Answerer
from app.serving.exposed import Exposed
from app.serving.looking_up import Lookups
from app.serving.mcp_server import mcp_server
from tests.knowledge_base.shelves import write_zim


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
        assert {hit["library"] for hit in found.structured_content["results"]} == {"island"}
        parts, offset = [], 0
        while offset is not None:
            part = (
                await client.call_tool("read", {"title": "island notes", "offset": offset})
            ).structured_content
            parts, offset = [*parts, part["text"]], part["next_offset"]
        with libraries.open_collection() as collection:
            assert len(parts) == 2 and "".join(parts) == collection.read("island notes").text
        for name, arguments, said in [
            ("read", {"title": "diary notes"}, "No document"),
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


async def give_up_on(client, model, question):
    """As a client does when its time is up."""
    asking = asyncio.ensure_future(client.call_tool("ask", {"question": question}))
    await asyncio.to_thread(model.began.wait)
    asking.cancel()
    await asyncio.wait([asking])


async def wait_for_the_queue(client):
    while (await client.call_tool("ask", {"question": "Who?"})).is_error:
        await asyncio.sleep(0.01)


def test_a_question_holds_up_no_search_and_a_second_call_joins_it(server, model, monkeypatch):
    monkeypatch.setattr(patient, "HEARTBEAT_SECONDS", 0.01)

    async def hear(done, total, line):
        if line == "Still working.":
            model.go.set()

    async def scenario(client):
        await give_up_on(client, model, "A slow one")
        assert not (await client.call_tool("search", {"query": "lighthouse"})).is_error
        assert "busy" in (await client.call_tool("ask", {"question": "Who?"})).content[0].text
        reply = await client.call_tool("ask", {"question": "A slow one"}, progress_callback=hear)
        assert reply.structured_content["answer"] == "Ilse"

    visit(scenario, server)
    assert len(model.requests) == 1 and not model.stopped.is_set()


@pytest.mark.parametrize("is_erased", [False, True])
def test_an_answer_waits_to_be_collected_unless_its_source_is_erased(server, model, tmp_path, is_erased):
    async def scenario(client):
        await give_up_on(client, model, "A slow one")
        model.go.set()
        await wait_for_the_queue(client)
        if is_erased:
            libraries.forget_documents("island", [tmp_path / "island" / "Keeper.txt"])
        assert not (await client.call_tool("ask", {"question": "A slow one"})).is_error

    visit(scenario, server)
    assert [one.text for one in model.requests].count("A slow one") == 1 + is_erased


def test_the_work_ends_with_the_server(model, two_libraries):
    exposed = Exposed(["island"])
    with closing(Answerer(exposed)) as answerer, closing(Lookups(exposed)) as lookups:
        visit(lambda client: give_up_on(client, model, "A slow one"), mcp_server(answerer, lookups))
    assert model.stopped.is_set()


def test_by_default_only_public_encyclopedias_are_served(model, two_libraries, tmp_path):
    async def scenario(client):
        assert "diary" not in client.instructions
        for name, arguments in [("search", {"query": "lighthouse"}), ("ask", {"question": "Who?"})]:
            refused = await client.call_tool(name, arguments)
            assert refused.is_error and "--library NAME" in refused.content[0].text
        libraries.add_library(write_zim(tmp_path / "wiki.zim", {"Lighthouse": "<p>A lighthouse shines.</p>"}))
        libraries.add_library(tmp_path / "diary", "later")
        found = await client.call_tool("search", {"query": "key of the lighthouse"})
        assert [hit["library"] for hit in found.structured_content["results"]] == ["wiki"]
        assert (await client.call_tool("read", {"title": "diary notes", "library": "later"})).is_error
        await client.call_tool("ask", {"question": "Who?"})

    exposed = Exposed(only_public=True)
    with closing(Answerer(exposed, private=True)) as answerer, closing(Lookups(exposed)) as lookups:
        visit(scenario, mcp_server(answerer, lookups))
    assert [one.libraries for one in model.requests] == [("wiki",)]


def test_a_library_is_not_held_open_and_its_erased_text_is_not_served(server, tmp_path, footnote_home):
    async def scenario(client):
        assert "Ilse Marrow" in (await client.call_tool("read", {"title": "island notes"})).content[0].text
        assert not [one for one in psutil.Process().open_files() if str(footnote_home) in one.path]
        libraries.remove_library("island")
        assert (await client.call_tool("search", {"query": "lighthouse"})).is_error
        libraries.add_library(tmp_path / "diary", "island")
        found = await client.call_tool("search", {"query": "lighthouse"})
        assert [hit["title"] for hit in found.structured_content["results"]] == ["diary notes"]

    visit(scenario, server)
