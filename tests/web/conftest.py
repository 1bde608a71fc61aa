import pytest
from argon2 import PasswordHasher

from nitless_webhook.access import passwords
from tests.app.conftest import *  # noqa: F403
from tests.browser import chromium, tab  # noqa: F401
from tests.web.analysing import jobs, scripted  # noqa: F401
from tests.web.site import Web


@pytest.fixture
def cheap_hashes(monkeypatch):
    """Still Argon2. The real cost is tested once."""
    monkeypatch.setattr(passwords, "_HASHER", PasswordHasher(1, 8, 1))


@pytest.fixture
def web(database, cheap_hashes):
    return Web(database)
