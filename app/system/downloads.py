"""Downloads that the user asked for. Nothing else in Footnote touches the network."""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from app import __version__
from app.errors import NO_ROOM, FootnoteError
from app.system.home import write_atomically
from app.system.progress import Progress, Report, format_size
from app.system.settings import load_settings
from knowledge_base.storage.renaming import rename

if TYPE_CHECKING:
    from requests import Response

USER_AGENT = (
    f"Footnote/{__version__} (footnote-agent, an offline research agent; download started by its user)"
)
CONNECT_SECONDS = 6.0
STALL_SECONDS = 30.0
# Pauses between tries that brought no new byte. They are long enough for Wi-Fi to return after sleep.
RETRY_PAUSES = (0.5, 2.0, 5.0, 10.0, 20.0)
# The hub counts requests over five minutes, so its "too many" is worth waiting out.
LONGEST_WAIT_SECONDS = 330.0
BUSY_PAUSE_SECONDS = 30.0
SPARE_BYTES = 50_000_000
_CHUNK_BYTES = 1 << 18
_MAX_PAGE_BYTES = 32_000_000
_REPORT_SECONDS = 0.1


class DownloadRefused(FootnoteError):
    """The server does not have the file or will not give it, so trying again is of no use."""


class DownloadFailed(FootnoteError):
    """This server could not deliver the file. A later try or a mirror may."""


class WrongFile(DownloadFailed):
    """What the server has is not the file that was pinned."""


class _Interrupted(Exception):
    """A passing fault. The message completes "The download stopped: ..."."""


class _Unreachable(_Interrupted):
    """No answer came at all."""


class _RateLimited(_Interrupted):
    def __init__(self, seconds: float) -> None:
        super().__init__("the hub has had too many requests from this address (HTTP 429)")
        self.seconds = seconds


@dataclass(frozen=True)
class Download:
    url: str
    size: int | None = None
    sha256: str | None = None


def hub_file(
    repository: str, filename: str, revision: str = "main", size: int | None = None, sha256: str | None = None
) -> Download:
    """A file on the Hugging Face Hub, or on the mirror that HF_ENDPOINT names."""
    path = f"{quote(repository)}/resolve/{quote(revision, safe='')}/{quote(filename)}"
    return Download(f"{_hub()}/{path}", size, sha256)


def download(download: Download, destination: Path, report: Report, label: str) -> None:
    """Fetch a file unless it is there. It appears whole and checked or not at all; a next call resumes."""
    if destination.exists():
        return
    require_online()
    destination.parent.mkdir(parents=True, exist_ok=True)
    with _only_instance(destination, report, label):
        if not destination.exists():
            transfer = _Transfer(download, destination, report, label)
            transfer.complete()
            transfer.verify()
            rename(transfer.partial, destination)
            transfer.note.unlink(missing_ok=True)


def fetch(url: str) -> bytes:
    """A small document, such as a catalog."""
    require_online()
    body = bytearray()
    try:
        with _get(url, {}) as response:
            for chunk in response.iter_content(_CHUNK_BYTES):
                body += chunk
                if len(body) > _MAX_PAGE_BYTES:
                    raise _Interrupted("its answer is far too long")
    except _Interrupted as error:
        raise DownloadFailed(
            f"Cannot get an answer from {_host(url)}: {error}. Check the connection and try again."
        ) from error
    return bytes(body)


class _Transfer:
    """One file on its way: the bytes so far, and a note of which version of the file they belong to."""

    def __init__(self, download: Download, destination: Path, report: Report, label: str) -> None:
        self.download, self.report, self.label = download, report, label
        self.partial = destination.with_name(f"{destination.name}.part")
        self.note = destination.with_name(f"{destination.name}.part.json")
        self.total = download.size
        self.version = ""
        self.has_connected = False
        try:
            noted = json.loads(self.note.read_bytes())
            is_same = noted["identity"] == self._identity()
            self.version = str(noted["version"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            is_same = False
        if not is_same:
            self._discard()

    def complete(self) -> None:
        self._require_space()
        failures, waited, furthest = 0, 0.0, self._have()
        while not (self.partial.exists() and self._have() == self.total):
            try:
                self._request_rest()
            except _Interrupted as error:
                if isinstance(error, _Unreachable) and not self.has_connected:
                    raise DownloadFailed(
                        f"Cannot reach {_host(self.download.url)} to download {self.label}: {error}. "
                        "Check the connection and try again, or bring the file from another machine."
                    ) from error
                if self._have() > furthest:
                    failures, waited, furthest = 0, 0.0, self._have()
                if isinstance(error, _RateLimited):
                    if waited >= LONGEST_WAIT_SECONDS:
                        raise DownloadFailed(
                            f"The download of {self.label} stopped: {error}. "
                            "Try again later, or set HF_TOKEN; it goes on where it stopped."
                        ) from error
                    waited += error.seconds
                    self._pause(error.seconds, f"Waiting for the busy hub, to download {self.label}")
                    continue
                if failures == len(RETRY_PAUSES):
                    raise DownloadFailed(
                        f"The download of {self.label} stopped: {error}. "
                        "Check the connection and try again; it goes on where it stopped."
                    ) from error
                self._pause(RETRY_PAUSES[failures], self.label)
                failures += 1
        self._progress()

    def verify(self) -> None:
        if not self.download.sha256:
            return
        digest = hashlib.sha256()
        with self.partial.open("rb") as file:
            while chunk := file.read(1 << 24):
                digest.update(chunk)
                self.report(Progress(f"Checking {self.label}", file.tell(), self.total))
        if digest.hexdigest() != self.download.sha256.lower():
            self._discard()
            raise WrongFile(
                f"The download of {self.label} does not match its checksum and was deleted. Try again."
            )

    def _request_rest(self) -> None:
        start = self._have()
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        self._progress()
        with _get(self.download.url, headers) as response:
            self.has_connected = True
            first, total = _extent(response)
            version = f"{response.headers.get('ETag') or response.headers.get('Last-Modified', '')} {total}"
            if response.status_code == 416 and total == start:
                self.total = total
                return
            if total is not None and self.download.size not in (None, total):
                raise WrongFile(
                    f"{_host(self.download.url)} offers {total:,} bytes for {self.label}, not the expected "
                    f"{self.download.size:,}. Sign in if the network asks for that, or update Footnote."
                )
            # Mirrors tag one file differently; where a checksum is known, it alone decides.
            has_changed = version != self.version and not self.download.sha256
            if response.status_code == 416 or (first and (first != start or has_changed)):
                self._discard()
                raise _Interrupted("the file changed on the server")
            self.total, self.version = self.download.size if total is None else total, version
            self._require_space()
            with self.partial.open("ab" if first else "wb"):
                write_atomically(self.note, json.dumps({"identity": self._identity(), "version": version}))
            self._receive(response)
        if self.total is None:
            self.total = self._have()
        elif self._have() < self.total:
            raise _Interrupted("the connection was closed early")

    def _receive(self, response: "Response") -> None:
        reported = time.monotonic()
        try:
            with self.partial.open("ab") as file:
                # read1 hands over what has come, so a slow line shows progress and a drop loses nothing.
                while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
                    file.write(chunk)
                    if self.total is not None and file.tell() > self.total:
                        break
                    if time.monotonic() - reported >= _REPORT_SECONDS:
                        reported = time.monotonic()
                        self._progress()
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            raise FootnoteError(
                f"The disk filled up while downloading {self.label}. Free some space in "
                f"{self.partial.parent} and try again; it goes on where it stopped."
            ) from error
        if self.total is not None and self._have() > self.total:
            self._discard()
            raise DownloadFailed(f"The server sent more than the size of {self.label}. Try again later.")

    def _require_space(self) -> None:
        needed = (self.total or 0) - self._have()
        free = shutil.disk_usage(self.partial.parent).free
        if needed > 0 and needed + SPARE_BYTES > free:
            raise FootnoteError(
                f"{self.label} needs {format_size(needed + SPARE_BYTES)} of disk space, and "
                f"{self.partial.parent} has {format_size(free)} free. "
                "Free some space, or move the data folder.",
                "move_data",
            )

    def _pause(self, seconds: float, label: str) -> None:
        # Reporting lets the listener cancel meanwhile.
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.report(Progress(label, self._have(), self.total))
            time.sleep(min(_REPORT_SECONDS, seconds))

    def _progress(self) -> None:
        self.report(Progress(self.label, self._have(), self.total))

    def _identity(self) -> str:
        return self.download.sha256 or self.download.url

    def _have(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def _discard(self) -> None:
        self.partial.unlink(missing_ok=True)
        self.note.unlink(missing_ok=True)
        self.total = self.download.size


@contextmanager
def _get(url: str, headers: dict[str, str]) -> Iterator["Response"]:
    import requests
    from urllib3.exceptions import HTTPError

    try:
        with _request(url, headers) as reply:
            status = reply.status_code
            if status == 429 and _is_hub(url):
                raise _RateLimited(_seconds_asked(reply))
            if status in (408, 429) or status >= 500:
                raise _Interrupted(f"the server is busy or failing (HTTP {status})")
            if status not in (200, 206) and not (status == 416 and "Range" in headers):
                raise DownloadRefused(
                    f"{_host(url)} refused {urlsplit(url).path.rpartition('/')[2]} (HTTP {status}). "
                    "Choose another download, or bring the file from another machine."
                )
            yield reply
    except (requests.RequestException, HTTPError, ValueError) as error:
        if fault := _fault(error):
            raise fault from error
        raise


def _fault(error: Exception) -> _Interrupted | None:
    from requests import exceptions
    from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError

    if isinstance(error, exceptions.SSLError):
        return _Unreachable("its certificate is not trusted (REQUESTS_CA_BUNDLE names others)")
    if isinstance(error, exceptions.ReadTimeout | ReadTimeoutError):
        return _Interrupted(f"nothing came for {STALL_SECONDS:.0f} seconds")
    # A proxy's faults come under several classes, and only their wording tells.
    if isinstance(error, exceptions.ProxyError) or re.search(r"SOCKS|[Pp]roxy URL", str(error)):
        return _Unreachable("the proxy does not work (see HTTPS_PROXY, ALL_PROXY and the system's settings)")
    if isinstance(error, exceptions.ConnectionError):
        has_broken = error.args and isinstance(error.args[0], ProtocolError)
        return _Interrupted("the connection broke") if has_broken else _Unreachable("there is no connection")
    if isinstance(error, exceptions.TooManyRedirects | exceptions.InvalidSchema):
        return _Unreachable("its redirects lead nowhere")
    if isinstance(error, exceptions.MissingSchema | exceptions.InvalidURL):
        return _Unreachable("that is not a web address")
    is_network = isinstance(error, exceptions.RequestException | HTTPError)
    return _Interrupted("the connection broke") if is_network else None


def _request(url: str, headers: dict[str, str]) -> "Response":
    import requests

    def send(more: dict[str, str]) -> "Response":
        all_headers = {"User-Agent": USER_AGENT, **headers, **more}
        return requests.get(url, headers=all_headers, stream=True, timeout=(CONNECT_SECONDS, STALL_SECONDS))

    if not (_is_hub(url) and (token := os.environ.get("HF_TOKEN", "").strip())):
        return send({})
    # requests drops the token when a redirect leaves the host.
    if (reply := send({"Authorization": f"Bearer {token}"})).status_code != 401:
        return reply
    reply.close()
    # The hub refuses a stale token even for a public file, which needs none.
    if (reply := send({})).status_code != 401:
        return reply
    reply.close()
    raise DownloadFailed(f"{_host(url)} does not accept the token in HF_TOKEN. Set a new one, and try again.")


def _seconds_asked(reply: "Response") -> float:
    """How long the hub asks to be left alone."""
    said = re.fullmatch(r"(\d+)", reply.headers.get("Retry-After", ""))
    said = said or re.search(r"\bt=(\d+)", reply.headers.get("RateLimit", ""))
    return min(float(said[1]) + 1, LONGEST_WAIT_SECONDS) if said else BUSY_PAUSE_SECONDS


def _extent(response: "Response") -> tuple[int, int | None]:
    """Where in the file the body starts, and the size of the whole file."""
    if response.status_code == 200:
        length = response.headers.get("Content-Length", "")
        is_encoded = response.headers.get("Content-Encoding", "identity") != "identity"
        return 0, int(length) if length.isdecimal() and not is_encoded else None
    match = re.fullmatch(r"bytes (?:(\d+)-\d+|\*)/(?:(\d+)|\*)", response.headers.get("Content-Range", ""))
    return (int(match[1] or 0), int(match[2]) if match[2] else None) if match else (-1, None)


@contextmanager
def _only_instance(destination: Path, report: Report, label: str) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(destination.with_name(f".{destination.name}.lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.25)
        except Timeout:
            report(Progress(f"Waiting for another Footnote that is downloading {label}"))
    try:
        yield
    finally:
        lock.release()


def require_online() -> None:
    if load_settings().offline:
        raise FootnoteError(
            "Downloads are switched off. Turn off the offline setting, or bring the file on a drive.",
            "go_online",
        )


def _hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _is_hub(url: str) -> bool:
    return url.startswith(f"{_hub()}/")


def _host(url: str) -> str:
    return urlsplit(url).hostname or url
