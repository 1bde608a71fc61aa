"""A killed client leaves half a request behind, or never reads its answer."""

import gzip
import socket
import struct
import threading

import httpx
import pytest

from .support import BOT, PULL, REPO

PACKED = gzip.compress(b'{"event": "COMMENT", "body": "Hello"}')
FRAMINGS = {
    "length": b"Content-Length: %d\r\n\r\n%s" % (len(PACKED), PACKED),
    "chunks": b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(PACKED), PACKED),
}


def review_request(hub, framing):
    head = f"POST {PULL}/reviews HTTP/1.1\r\nAuthorization: token {hub.token(BOT)}\r\n"
    return head.encode() + b"Content-Encoding: gzip\r\n" + FRAMINGS[framing]


def open_link(hub):
    return socket.create_connection(("127.0.0.1", httpx.URL(hub.server_url).port), 30)


@pytest.mark.parametrize("framing", FRAMINGS)
def test_only_a_whole_request_is_served(hub, pull, framing):
    request, answered = review_request(hub, framing), []
    for length in range(len(request) + 1):
        with open_link(hub) as link:
            link.sendall(request[:length])
            link.shutdown(socket.SHUT_WR)
            if link.recv(1):
                answered.append(length)
    assert (answered, len(pull.reviews)) == ([len(request)], 1)


def test_write_stands_when_the_client_is_gone(hub, pull, bot):
    arrived, gone = threading.Event(), threading.Event()
    hub.before("POST", "/reviews$", lambda: (arrived.set(), gone.wait(30)))
    with open_link(hub) as link:
        # Closing then resets the connection.
        link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        link.sendall(review_request(hub, "length"))
        assert arrived.wait(30)
    gone.set()
    assert any(bot.get(f"{PULL}/reviews").json() for _ in range(1000))
    assert bot.get(REPO).status_code == 200
