from contextlib import ExitStack

import pytest

from tests.standin import WRITE, GitHubStandIn

from .support import AFTER, BEFORE, BOT, client_for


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
