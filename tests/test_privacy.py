"""Footnote opens no connection, looks up no name, and leaves the user's words nowhere but in its stores.

Two guards watch every process. An audit hook sees Python's sockets, on all systems. On Linux, strace also
sees what native libraries do, such as ONNX Runtime's telemetry.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from app.system.settings import change_settings
from installer.trial_data import write_zim
from tests.app.tools.scripted_model import SHOP
from tests.search_models import install_search_models
from tests.tiny_models import write_tiny_model

HELPERS = Path(__file__).with_name("privacy")
STRACE = shutil.which("strace") if sys.platform == "linux" else None
# A name look-up goes to a name server, or to one of these local services.
NETWORK_CALL = re.compile(r"sa_family=AF_INET|io\.systemd\.Resolve|avahi-daemon")
# No opt-out of the developer's may hide what a user's machine would do.
INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "FOOTNOTE_HOME")
QUESTION = "Who keeps the lighthouse, asks Quillomar?"
DOCUMENT = "Ilse Marrow keeps the lighthouse. Her boat is called Zephandrel."


class Watched:
    """Runs Python programs under the guards, with a home and a temporary folder of their own."""

    def __init__(self, folder):
        self.outside = folder / "outside"
        self.outside.mkdir()
        self._log, self._trace = folder / "network.log", folder / "network.trace"
        self._environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self._environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(self.outside))
        self._environment |= {
            "PYTHONPATH": os.pathsep.join(map(str, [HELPERS, HELPERS.parents[1]])),
            "PYTHONUTF8": "1",
            "NETWORK_LOG": str(self._log),
            "QT_QPA_PLATFORM": "offscreen",
            "FOOTNOTE_THREADS": "1",
        }

    def python(self, *arguments, input=""):
        calls = "trace=connect,sendto,sendmsg,sendmmsg"
        tracer = [STRACE, "-f", "--seccomp-bpf", "-qq", "-e", calls, "-Ao", self._trace] if STRACE else []
        done = subprocess.run(
            [*tracer, sys.executable, *arguments],
            env=self._environment,
            cwd=self.outside,
            input=input,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return done

    def footnote(self, *arguments, input=""):
        return self.python("-m", "app", *arguments, input=input).stdout

    @property
    def processes(self):
        return self._log.read_text().splitlines().count("started")

    @property
    def attempts(self):
        traced = self._trace.read_text().splitlines() if STRACE else []
        logged = self._log.read_text().splitlines()
        return [line for line in logged if line != "started"] + list(filter(NETWORK_CALL.search, traced))


@pytest.fixture
def watched(tmp_path):
    return Watched(tmp_path)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


@pytest.fixture
def documents(tmp_path):
    folder = tmp_path / "documents"
    folder.mkdir()
    (folder / "keeper.txt").write_text(DOCUMENT)
    (folder / "ferry.html").write_text("<p>The ferry leaves at nine.</p>")
    return folder


@pytest.fixture
def equipped(tiny_model):
    """With a model and the search models, so that all native libraries get loaded."""
    install_search_models()
    change_settings(max_steps=2)


def holders(word, *folders):
    """The names of the files that hold a word. A library's search index holds it in lower case."""
    files = (
        Path(place, name)
        for folder in folders
        for place, _, names in os.walk(folder, followlinks=True)
        for name in names
    )
    return {
        file.name.partition("-")[0] for file in files if word.lower().encode() in file.read_bytes().lower()
    }


@pytest.mark.slow
def test_the_command_line_stays_offline_and_discreet(watched, equipped, documents, footnote_home, tmp_path):
    write_zim(tmp_path / "island.zim")
    watched.footnote("--version")
    for source in (documents, tmp_path / "island.zim"):
        assert json.loads(watched.footnote("library", "add", source, "--json"))["indexed"] == 1
    watched.footnote("ask", QUESTION, "--private")
    assert not holders("Quillomar", footnote_home, watched.outside)
    run = json.loads(watched.footnote("ask", QUESTION, "--json"))
    assert run["usage"]["generated_tokens"]
    assert "Quillomar" in watched.footnote("history", "export", run["id"], "--format", "html")
    watched.footnote("library", "export", "documents", tmp_path / "documents.footnote")
    report = watched.footnote("doctor")

    assert watched.attempts == []
    assert watched.processes > 8  # more than were started here, so children were watched
    assert "Quillomar" not in report
    assert holders("Quillomar", footnote_home, watched.outside) == {"history.db"}
    assert holders("Zephandrel", footnote_home, watched.outside) <= {"history.db", "library.db"}
    assert not [path for path in watched.outside.rglob("*") if path.is_file()]
    watched.footnote("history", "delete", run["id"], "--yes")
    watched.footnote("library", "remove", "documents", "--yes")
    assert not holders("Quillomar", footnote_home) | holders("Zephandrel", footnote_home)


@pytest.mark.slow
def test_the_window_stays_offline_and_discreet(watched, equipped, documents, footnote_home, tmp_path):
    done = watched.python(HELPERS / "window_visit.py", documents, QUESTION, tmp_path / "answer.html")

    assert "Quillomar" in (tmp_path / "answer.html").read_text(encoding="utf-8")
    assert watched.attempts == []
    assert watched.processes >= 4  # the window, its records, the import and the model
    assert holders("Quillomar", footnote_home, watched.outside) == {"history.db"}
    assert holders("Zephandrel", footnote_home, watched.outside) <= {"history.db", "library.db"}
    # A desktop keeps what a program prints in its own log.
    assert not re.search("Quillomar|Zephandrel", done.stdout + done.stderr)


@pytest.mark.slow
def test_the_servers_connect_to_nothing_and_log_nothing(watched, equipped, documents, footnote_home):
    watched.footnote("library", "add", documents)
    done = watched.python(HELPERS / "clients.py", QUESTION, "--library", documents.name)

    url, key = done.stdout.split()
    own = re.compile(rf'connect\(.*htons\({urlsplit(url).port}\), sin_addr=inet_addr\("127\.0\.0\.1"\)')
    # The one connection is that of the test's client to the server that it started.
    assert [bool(own.search(attempt)) for attempt in watched.attempts] == [True] * bool(STRACE)
    assert not re.search("Quillomar|Zephandrel", done.stdout + done.stderr)
    assert holders("Quillomar", footnote_home, watched.outside) == {"history.db"}
    assert not holders(key, footnote_home, watched.outside)


def test_a_tool_runs_only_once_it_is_allowed_and_leaves_no_trace(watched, footnote_home):
    ask = ["-m", "tests.app.tools.scripted_model", "ask", "How many brass hinges are in stock?", "--json"]
    watched.footnote("tool", "add", "shop", "--", sys.executable, SHOP)
    before = watched.processes
    refused = watched.python(*ask, "--private", input="y\n")
    assert json.loads(refused.stdout)["outcome"] == "not_found"
    assert watched.processes == before + 1  # the server was not even started
    watched.footnote("tool", "allow", "shop.stock")
    assert json.loads(watched.python(*ask, "--private").stdout)["answer"] == "42"

    assert watched.attempts == []
    assert not holders("brass hinge", footnote_home, watched.outside)


@pytest.mark.slow
def test_a_locked_history_leaves_no_plain_copy(watched, tiny_model, footnote_home):
    change_settings(max_steps=2)
    watched.footnote("ask", QUESTION)
    watched.footnote("history", "lock", input="Wendrathil\n")
    watched.footnote("ask", QUESTION)
    assert not holders("Quillomar", footnote_home, watched.outside)
    watched.footnote("history", "unlock", input="Wendrathil\n")

    assert watched.attempts == []
    assert holders("Quillomar", footnote_home, watched.outside) == {"history.db"}
    assert not holders("Wendrathil", footnote_home, watched.outside)


def test_finding_models_asks_no_program_and_changes_none_of_their_files(watched):
    file = watched.outside / ".lmstudio" / "models" / "maker" / "tiny" / "tiny.gguf"
    write_tiny_model(file)
    before = file.read_bytes()
    assert str(file) in [model["path"] for model in json.loads(watched.footnote("model", "find", "--json"))]

    assert watched.attempts == []
    assert [path.read_bytes() for path in watched.outside.rglob("*") if path.is_file()] == [before]


def test_no_server_library_is_loaded_unasked(watched):
    modules = "app.cli.ask, app.cli.mcp, app.cli.tool, app.desktop.window, app.researcher"
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = set(watched.python("-c", program).stdout.split())
    assert not loaded & {"mcp", "starlette", "uvicorn", "opentelemetry", "jsonschema", "pydantic"}


def test_nothing_is_fetched_on_a_first_run_that_lacks_every_model(watched, documents):
    watched.footnote("library", "add", documents)
    assert "Ilse Marrow" in watched.footnote("search", "lighthouse")
    watched.footnote("model", "list")
    assert watched.attempts == []


@pytest.mark.parametrize("call", ["socket().connect({address})", "getaddrinfo(*{address})"])
def test_the_guard_catches_a_child_that_hides_its_failure(watched, listener, call):
    child = f"import socket\ntry: socket.{call.format(address=listener.getsockname())}\nexcept OSError: pass"
    watched.python("-c", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])")
    assert len(watched.attempts) == 1
    assert str(listener.getsockname()[1]) in watched.attempts[0]


@pytest.mark.skipif(not STRACE, reason="native code is watched by strace, on Linux")
def test_the_guard_catches_native_code(watched, listener):
    host, port = listener.getsockname()
    address = socket.AF_INET.to_bytes(2, sys.byteorder) + port.to_bytes(2) + socket.inet_aton(host) + bytes(8)
    child = f"import ctypes; c = ctypes.CDLL(None); c.connect(c.socket(2, 1, 0), {address!r}, 16)"
    watched.python("-c", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])")
    assert [f"htons({port})" in attempt for attempt in watched.attempts] == [True]
