import errno
import hashlib
import random
import socket
import threading
from types import SimpleNamespace

import pytest
from filelock import FileLock

from app.errors import FootnoteError
from app.system import downloads
from app.system.downloads import Download, DownloadFailed, DownloadRefused, download, hub_file
from app.system.progress import ignore
from app.system.settings import change_settings
from tests.app.loopback import Server

DATA = random.Random(1).randbytes(100_000)
SHA256 = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_PAUSES", (0.001, 0.001))
    with Server() as server:
        server.files["/file"] = DATA
        yield server


@pytest.fixture
def target(tmp_path):
    return tmp_path / "döwnloads" / "file.bin"


def get(server, target, report=ignore, **known):
    download(Download(f"{server.url}/file", **known), target, report, "the file")
    return target.read_bytes()


def interrupt(server, target, **known):
    """Leave a tenth of the file behind."""
    server.faults = ["drop", 503, 503]
    with pytest.raises(DownloadFailed, match="goes on where it stopped"):
        get(server, target, **known)
    assert not target.exists()
    server.requests.clear()


def test_downloads_once_with_progress_and_a_user_agent(server, target):
    seen = []
    assert get(server, target, seen.append, size=len(DATA), sha256=SHA256.upper()) == DATA
    assert get(server, target) == DATA
    [(_, headers)] = server.requests
    assert headers["User-Agent"].startswith("Footnote/")
    assert (seen[-1].done, seen[-1].total) == (len(DATA), len(DATA))
    assert not list(target.parent.glob("*.part*"))


def test_a_line_that_keeps_dropping_never_fetches_a_byte_twice(server, target):
    server.faults = ["drop"] * 9
    assert get(server, target, sha256=SHA256) == DATA
    assert server.ranges == [None, *(f"bytes={n}0000-" for n in range(1, 10))]


@pytest.mark.parametrize("fault", ["stall", "hang up", 429, 503])
def test_a_passing_fault_is_retried(server, target, monkeypatch, fault):
    monkeypatch.setattr(downloads, "STALL_SECONDS", 1.0)
    server.faults = [fault]
    assert get(server, target) == DATA


def test_a_restart_resumes(server, target):
    interrupt(server, target)
    assert get(server, target) == DATA
    assert server.ranges == ["bytes=10000-"]


def test_a_complete_part_is_not_fetched_again(server, target):
    interrupt(server, target)
    target.with_name("file.bin.part").write_bytes(DATA)
    assert get(server, target) == DATA
    assert server.ranges == ["bytes=100000-"]


def test_an_ignored_range_starts_over(server, target):
    interrupt(server, target)
    server.honours_range = False
    assert get(server, target) == DATA


def test_retries_end_when_each_starts_over_and_drops(server, target):
    server.honours_range, server.faults = False, ["drop"] * 50
    with pytest.raises(DownloadFailed):
        get(server, target)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "changed", [DATA[::-1], DATA + b"more", b"less"], ids=["same size", "longer", "shorter"]
)
def test_a_changed_file_is_not_spliced(server, target, changed):
    interrupt(server, target)
    server.files["/file"] = changed
    assert get(server, target) == changed


def test_a_wrong_hash_leaves_nothing(server, target):
    with pytest.raises(DownloadFailed, match="checksum"):
        get(server, target, sha256="0" * 64)
    assert not list(target.parent.glob("file*"))


def test_a_sign_in_page_does_not_replace_the_part(server, target):
    interrupt(server, target, size=len(DATA))
    server.files["/file"], server.honours_range = b"<html>Sign in", False
    with pytest.raises(DownloadFailed, match="not the expected"):
        get(server, target, size=len(DATA))
    assert target.with_name("file.bin.part").read_bytes() == DATA[:10_000]


def test_resumes_through_a_redirect(server, target):
    server.files["/moved"], server.redirects["/file"] = DATA, "/moved"
    server.faults = [None, "drop"]
    assert get(server, target) == DATA
    assert server.ranges[-1] == "bytes=10000-"


def test_a_redirect_loop_ends(server, target):
    server.redirects["/file"] = "/file"
    with pytest.raises(DownloadFailed, match="redirects"):
        get(server, target)


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_is_not_retried(server, target, status):
    server.faults = [status]
    with pytest.raises(DownloadRefused, match=str(status)):
        get(server, target)
    assert len(server.requests) == 1


def test_no_network_fails_at_the_first_try(server, target, monkeypatch):
    lookups = []

    def no_network(*arguments):
        lookups.append(arguments)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    with pytest.raises(DownloadFailed, match="Cannot reach"):
        get(server, target)
    assert len(lookups) == 1


def test_offline_forbids_every_request(server, target):
    change_settings(offline=True)
    with pytest.raises(FootnoteError, match="switched off"):
        get(server, target)
    with pytest.raises(FootnoteError, match="switched off"):
        downloads.fetch(f"{server.url}/file")
    assert not server.requests


@pytest.mark.parametrize("size", [None, len(DATA)])
def test_free_space_is_checked_first(server, target, monkeypatch, size):
    monkeypatch.setattr(downloads.shutil, "disk_usage", lambda _: SimpleNamespace(free=5000))
    with pytest.raises(FootnoteError, match="5 kB free"):
        get(server, target, size=size)
    assert not list(target.parent.glob("file*"))


def test_a_full_disk_keeps_what_came(server, target, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(FootnoteError, match="disk filled up"):
        patch.setattr(downloads.os, "fsync", full)
        get(server, target, size=len(DATA))
    assert get(server, target, size=len(DATA)) == DATA
    assert len(server.requests) == 1


def test_a_listener_can_cancel_and_the_next_call_resumes(server, target):
    def cancel(progress):
        if progress.done:
            raise KeyboardInterrupt

    server.faults = ["drop"]
    with pytest.raises(KeyboardInterrupt):
        get(server, target, cancel)
    assert get(server, target) == DATA
    assert server.ranges[-1] is not None


def test_a_second_instance_waits_for_the_first(server, target):
    target.parent.mkdir()
    waiting = threading.Event()
    with FileLock(target.with_name(".file.bin.lock")):
        second = threading.Thread(target=get, args=(server, target, lambda _: waiting.set()))
        second.start()
        assert waiting.wait(20)
        target.write_bytes(DATA)
    second.join()
    assert not server.requests


def test_the_hub_token_goes_to_the_hub_alone(server, target, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{server.url}/")
    monkeypatch.setenv("HF_TOKEN", "made-up")
    with Server() as storage:
        storage.files["/blob"] = DATA
        server.redirects["/a/b/resolve/main/onnx/c%20d.bin"] = f"{storage.url}/blob"
        download(hub_file("a/b", "onnx/c d.bin"), target, ignore, "the file")
    assert target.read_bytes() == DATA
    assert server.requests[0][1]["Authorization"] == "Bearer made-up"
    assert "Authorization" not in storage.requests[0][1]


@pytest.fixture
def hub(server, monkeypatch):
    """The server as the hub. Gives the pauses that were taken, none of which is waited out."""
    pauses = []
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setattr(downloads._Transfer, "_pause", lambda _, seconds, label: pauses.append(seconds))
    return pauses


def test_a_stale_token_does_not_stand_in_the_way_of_a_public_file(server, hub, target, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up\n")
    server.refuses_tokens = True
    assert get(server, target) == DATA


def test_a_stale_token_is_named_where_one_is_needed_and_is_no_refusal(server, hub, target, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    server.faults = [401, 401]
    with pytest.raises(DownloadFailed, match="HF_TOKEN"):
        get(server, target)


@pytest.mark.parametrize("headers", [{"Retry-After": 200}, {"RateLimit": '"resolvers";r=0;t=200'}])
def test_the_hub_is_left_alone_for_as_long_as_it_asks(server, hub, target, headers):
    server.faults, server.fault_headers = [429], headers
    assert get(server, target) == DATA and hub == [201]


def test_the_hubs_five_minutes_are_waited_out_but_no_more(server, hub, target):
    server.faults = [429] * 50
    with pytest.raises(DownloadFailed, match="too many requests"):
        get(server, target)
    assert 300 < sum(hub) < 400


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks", "http", "ftp"])
def test_a_proxy_that_does_not_work_is_named(server, target, monkeypatch, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(DownloadFailed, match="ALL_PROXY"):
            get(server, target)
    assert not server.requests


def test_a_socks_proxy_carries_a_download(server, target, monkeypatch):
    def relay():
        with listener.accept()[0] as client, socket.create_connection(server.server_address) as onward:
            client.recv(16)  # the greeting
            client.sendall(b"\x05\x00")
            client.recv(64)  # the address, which can only be the server's
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            onward.sendall(client.recv(4096))
            relayed.append(onward.makefile("rb").read())
            client.sendall(relayed[0])

    relayed = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert get(server, target) == DATA and relayed[0].endswith(DATA)
