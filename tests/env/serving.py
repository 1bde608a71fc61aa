"""The environment's real server, on loopback, in a thread of this process."""

import threading
from contextlib import contextmanager

import httpx
import pytest

from nitless.cli.listening import address_of, listen
from nitless.env.files.written import written_exercise
from nitless.env.library import Library
from nitless.env.serving.app import create_server
from nitless.env.serving.sessions import Sessions
from tests.env.own import BY_LINE, FREE_TEXT


def own_library():
    return Library([written_exercise(task) for task in (BY_LINE, FREE_TEXT[0])])


@contextmanager
def serving(sessions):
    """A client of it. Its `url` is the server's."""
    server = create_server(sessions)
    with listen("127.0.0.1", 0) as listener:
        url = address_of("127.0.0.1", listener)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                client.url = url
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def server():
    with serving(Sessions(own_library())) as client:
        yield client
