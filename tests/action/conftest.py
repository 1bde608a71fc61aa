import pytest

from nitless.github.client import Client
from nitless_action import job
from tests.action.step import Step
from tests.github.fixtures import *  # noqa: F403


@pytest.fixture
def step(bot, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(job, "Client", lambda host: Client(host, bot.waits.append))
    monkeypatch.setattr("nitless_action.unwind_on_termination", lambda: None)
    return Step(bot, tmp_path, capsys)
