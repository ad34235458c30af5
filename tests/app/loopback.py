"""A file server on the loopback interface that misbehaves on request."""

import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.redirects = {}
        self.faults = []  # one for each request in turn: a status, "hang up", "drop" or "stall"
        self.fault_headers = {}
        self.refuses_tokens = False
        self.honours_range = True
        self.requests = []
        self.ended = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ended.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    @property
    def ranges(self):
        return [headers.get("Range") for _, headers in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Keep the test output clean."""

    def do_GET(self):
        server, path = self.server, urlsplit(self.path).path
        server.requests.append((self.path, self.headers))
        fault = server.faults.pop(0) if server.faults else None
        if server.refuses_tokens and "Authorization" in self.headers:
            fault = 401
        if fault == "hang up":
            return
        if path in server.redirects:
            self._begin(302, {"Location": server.redirects[path]})
            return
        if isinstance(fault, int) or path not in server.files:
            self._begin(fault or 404, {"Content-Length": 0} | server.fault_headers)
            return
        data = server.files[path]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.honours_range else 0
        if start and start >= len(data):
            self._begin(416, {"Content-Range": f"bytes */{len(data)}", "Content-Length": 0})
            return
        headers = {"Content-Length": len(data) - start, "ETag": f'"{zlib.crc32(data)}"'}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        self._begin(206 if start else 200, headers)
        self.wfile.write(data[start : start + len(data) // 10] if fault else data[start:])
        if fault == "stall":
            server.ended.wait(30)

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
