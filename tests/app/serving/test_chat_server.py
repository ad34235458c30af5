"""The official client against the real server, on a loopback port of the test's own."""

import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import islice

import openai
import pytest
from markdown_it import MarkdownIt

from app.export import UNCONFIRMED
from app.history import History, locking
from app.serving import answering
from app.serving.answering import Answerer
from app.serving.chat_server import LARGEST_REQUEST, chat_app, http_server, listen
from app.serving.exposed import Exposed
from app.serving.replies import inert_markdown
from tests.app.cli.scripted import invoke

KEY, QUEUE, FRIEND = "open-sesame", 3, "http://localhost:3000"


@pytest.fixture
def answerer(model):
    with closing(Answerer(Exposed(), queue=QUEUE)) as answerer:
        yield answerer


@pytest.fixture
def port(answerer):
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"
        server = http_server(chat_app(answerer, KEY, [FRIEND], ["Container.invalid"]), answerer.stop)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


@pytest.fixture
def client(port):
    direct = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=f"http://127.0.0.1:{port}/v1", api_key=KEY, max_retries=0, http_client=direct
    ) as one:
        yield one


def said(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


def ask(client, *texts, model="footnote", **options):
    return client.chat.completions.create(model=model, messages=said(*texts), **options)


def send(port, body, method="POST", path="/v1/chat/completions", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    body = json.dumps(body) if isinstance(body, dict) else body
    connection.request(method, path, body, {"Authorization": f"Bearer {KEY}", **headers})
    return connection


def until(condition):
    while not condition():
        time.sleep(0.01)


def test_citations_come_in_the_text_and_as_data_streamed_or_not(client):
    whole = ask(client, "Who keeps it?", temperature=0.7)
    text = whole.choices[0].message.content
    assert text.startswith("Ilse\n\nIlse keeps it. [1]\n\nSources:\n\n[1] Keeper (island): “Ilse keeps it.")
    assert (whole.model, whole.footnote["checked"]) == ("tiny", True)
    assert whole.footnote["citations"][0]["quote"].endswith("<img src=x>")
    *chunks, usage = ask(client, "Who keeps it?", stream=True, stream_options={"include_usage": True})
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == text
    assert chunks[-1].footnote["citations"] == whole.footnote["citations"]
    assert chunks[-1].choices[0].finish_reason == "stop" and usage.usage
    assert "Search: keeper" in str(chunks) and "unchecked" not in str(chunks)
    assert [one.id for one in client.models.list()] == [client.models.retrieve("footnote").id]


@pytest.mark.parametrize(
    "text", ["![a](b)", r"\![a](b)", r"!\[a](b)", r"\<img src=a>", r"[a]\(b)", "<http://a>"]
)
def test_a_quote_stays_text_in_a_client_that_draws_markdown(text):
    [_, inline, _] = MarkdownIt().parse(inert_markdown(text))
    assert [(child.type, child.content) for child in inline.children] == [("text", text)]


def test_an_unconfirmed_statement_is_never_the_answer(client):
    reply = ask(client, "In doubt?")
    text = reply.choices[0].message.content
    assert text.startswith("Not found") and f"{UNCONFIRMED}:\n\n- Ilse is 40." in text
    assert (reply.footnote["answer"], len(reply.footnote["closest"])) == (None, 1)


def test_earlier_messages_are_the_conversation(client, model):
    reply = ask(client, "Who keeps it?").choices[0].message.content
    parts = [{"type": "text", "text": "Shorter"}]
    messages = [{"role": "system", "content": "Be brief."}, *said("Who keeps it?", reply, parts)]
    client.chat.completions.create(model="footnote", messages=messages)
    assert (model.requests[-1].text, model.requests[-1].earlier[0].citations[0].title) == (
        "Shorter",
        "Keeper",
    )
    with History() as history:
        assert [len(history.runs(one.id)) for one in history.conversations()] == [2]
    ask(client, "Who wrote it?", "Mary\n\nMary did. [1]\n\nSources:\n\n[1] A book", "When?")
    assert [(turn.answer, turn.reply) for turn in model.requests[-1].earlier] == [("Mary", "Mary did. [1]")]


def test_a_client_never_names_a_file_as_its_model(client, model):
    assert ask(client, "Who?", model="../other.gguf").model == model.requests[0].model == "tiny"


def test_the_history_can_be_locked_under_a_server_which_then_says_so(client):
    ask(client, "Who?")
    locking.lock("word")
    assert "nothing is saved" in ask(client, "Who?").choices[0].message.content


def test_what_was_asked_of_a_locked_history_is_never_saved(client, model, monkeypatch):
    monkeypatch.setattr(answering, "is_locked_now", lambda: not model.began.is_set())
    texts = []
    for question in ("A secret?", "Who?", "When?", "Where?"):
        texts += [question, ask(client, *texts[-2:], question).choices[0].message.content]
        assert "nothing is saved" in texts[-1]
    ask(client, "Another matter?")
    with History() as history:
        assert [one.title for one in history.conversations()] == ["Another matter?"]


def test_a_client_is_not_told_where_a_file_lies(client):
    reply = ask(client, "Who keeps it?").footnote
    assert [one["url"] for one in reply["citations"]] == ["", "https://example.invalid/Tide"]
    assert "file:" not in str(ask(client, "In doubt?").footnote)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wröng"}, 401),
        ({"Host": "localhost.example.invalid"}, 403),
        ({"Origin": "http://example.invalid"}, 403),
        ({"Origin": "http://localhost:3001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": FRIEND, "Host": "localhost"}, 200),
        ({"Origin": FRIEND, "Host": "container.invalid:8411"}, 200),
        ({"Authorization": "", "Host": "container.invalid"}, 401),
        ({"Host": "container.invalid.example.invalid"}, 403),
    ],
)
def test_strangers_are_refused(port, model, headers, status):
    for route in (("POST", "/v1/chat/completions"), ("GET", "/v1/models")):
        with closing(send(port, {"messages": said("Who?")}, *route, **headers)) as connection:
            response = connection.getresponse()
            assert (response.status, "error" in json.load(response)) == (status, status != 200)
            assert response.getheader("Access-Control-Allow-Origin") == (FRIEND if status == 200 else None)
    assert len(model.requests) == (status == 200)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"\xff{", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ("[]", "the body"),
        ({"messages": []}, "messages"),
        ({"messages": said("Who?"), "n": 2}, "at n"),
        ({"messages": said("Who?", "Ilse")}, "not the user's"),
        ({"messages": said(None)}, "empty"),
        ({"messages": said("word " * 400), "stream": True}, "limit"),
        ({"messages": said([{"type": "image_url"}])}, "text alone"),
    ],
)
def test_a_bad_request_gets_its_cause(port, body, cause):
    with closing(send(port, body)) as connection:
        response = connection.getresponse()
        assert response.status == 400 and cause in json.load(response)["error"]["message"]


def test_a_request_has_a_limit_whether_or_not_it_gives_its_size(port):
    announced = {"Content-Length": str(LARGEST_REQUEST + 1)}
    for body, headers in ((None, announced), (iter([bytes(LARGEST_REQUEST + 1)]), {})):
        with closing(send(port, body, **headers)) as connection:
            assert connection.getresponse().status == 413


@pytest.mark.parametrize("stream", [False, True])
def test_a_failure_is_an_error_and_the_server_goes_on(client, stream):
    with pytest.raises(openai.APIError, match="The model is damaged"):
        list(ask(client, "Please fail", stream=stream))
    assert ask(client, "Who?").footnote["answer"] == "Ilse"


def test_twenty_clients_get_an_answer_or_busy(client, model):
    with ThreadPoolExecutor(20) as pool:
        ending = as_completed([pool.submit(ask, client, "A slow one") for _ in range(20)])
        refused = [one.exception() for one in islice(ending, 20 - QUEUE - 1)]
        model.go.set()
        assert [one.result().footnote["answer"] for one in ending] == ["Ilse"] * (QUEUE + 1)
    assert {(error.status_code, error.code) for error in refused} == {(429, "busy")}


@pytest.mark.parametrize("stream", [False, True])
def test_hanging_up_stops_the_computation_or_frees_the_place(port, client, model, answerer, stream):
    running = send(port, {"messages": said("A slow one"), "stream": stream})
    model.began.wait()
    waiting = send(port, {"messages": said("Never run"), "stream": stream})
    until(lambda: answerer._admitted == 2)
    waiting.close()
    until(lambda: answerer._admitted == 1)
    running.close()
    model.stopped.wait()
    ask(client, "Who?")
    assert [request.text for request in model.requests] == ["A slow one", "Who?"]


def test_what_keeps_it_from_starting_is_said(port):
    assert "Choose another with --port" in invoke("serve", "--port", port, status=1).stderr
    assert "no library named" in invoke("serve", "--library", "lost", status=1).stderr
    assert "not an origin" in invoke("serve", "--allow-origin", "*", status=1).stderr
    assert "not a host's name" in invoke("serve", "--allow-host", "http://a", status=1).stderr
    assert "not an IPv4 address" in invoke("serve", "--listen", "docker", status=1).stderr
    assert "footnote model get" in invoke("serve", "--model", "smollm2-135m", status=1).stderr
