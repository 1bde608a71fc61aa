from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.standin import WRITE, GitHubStandIn
from tests.standin.server import Server
from tests.standin.wire import Response

from .support import AFTER, BEFORE, BOT, client_for, jwt_for


@pytest.fixture
def hub(tmp_path, request):
    with GitHubStandIn(tmp_path, enterprise=getattr(request, "param", "") == "enterprise") as hub:
        yield hub


@pytest.fixture
def repo(hub):
    repo = hub.create_repo("acme/shop", {"a.py": BEFORE, "lib/b.py": "b = 1\n"})
    repo.grant("maya", "write")
    return repo


@pytest.fixture
def pull(repo):
    repo.commit("feature", {"a.py": AFTER})
    return repo.open_pull("feature")


@pytest.fixture
def connect(hub):
    with ExitStack() as clients:
        yield lambda token: clients.enter_context(client_for(hub, token))


@pytest.fixture
def bot(hub, connect):
    return connect(hub.token(BOT, WRITE))


@pytest.fixture
def maya(hub, pull):
    """The pull request as a maintainer sees it through PyGithub."""
    return hub.maintainer("maya").get_repo("acme/shop").get_pull(pull.number)


@pytest.fixture
def app(hub):
    return hub.create_app()


@pytest.fixture
def installation(app, repo):
    return app.install(repo)


@pytest.fixture
def as_app(app, connect):
    return connect(jwt_for(app))


@pytest.fixture
def installed(installation, connect):
    return connect(installation.mint().value)


@pytest.fixture
def receiver(app):
    """The App's webhook endpoint. It keeps what it `got`, and replies with `answer()`."""
    state = SimpleNamespace(got=[], answer=lambda: Response(status=202))
    server = Server(lambda request: state.got.append(request) or state.answer())
    app.webhook_url = f"{server.url}/webhook"
    yield state
    server.stop()
