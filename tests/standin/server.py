"""The HTTP layer: sockets in, `Request` values out."""

import contextlib
import gzip
import socket
import socketserver
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import BinaryIO

from .wire import Request, Response

# Returning None closes the connection with no answer.
Application = Callable[[Request], Response | None]


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 128

    def __init__(self, application: Application) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.application = application
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.crashes: list[BaseException] = []
        self._connections: set[socket.socket] = set()
        self._thread = threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.shutdown()
        # Idle keep-alive connections would otherwise hold their threads, and keep answering.
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def process_request(self, request, client_address) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request, client_address) -> None:
        error = sys.exception()
        if not isinstance(error, ConnectionError):
            self.crashes.append(error)


class _WholeReader:
    """Takes input that ends early for a lost client, so that half a request is never served."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.close = stream.close

    def read(self, size: int) -> bytes:
        content = self._stream.read(size)
        if len(content) < size:
            raise ConnectionAbortedError
        return content

    def readline(self, limit: int = -1) -> bytes:
        line = self._stream.readline(limit)
        if not line.endswith(b"\n") and len(line) != limit:
            raise ConnectionAbortedError
        return line


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self) -> None:
        super().setup()
        self.rfile = _WholeReader(self.rfile)

    def _exchange(self) -> None:
        request = Request.received(self.command, self.path, self.headers, self._read_body())
        response = self.server.application(request)
        if response is None:
            self.close_connection = True
            return
        content = response.encoded()
        self.send_response(response.status)
        headers = {"content-type": "application/json; charset=utf-8", **response.headers}
        for name, value in {**headers, "content-length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _exchange

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") == "chunked":
            content = self._read_chunks()
        else:
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(content) if self.headers["Content-Encoding"] == "gzip" else content

    def _read_chunks(self) -> bytes:
        chunks = []
        while size := int(self.rfile.readline().split(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_: object) -> None:
        """Stay out of the output that tests capture."""
