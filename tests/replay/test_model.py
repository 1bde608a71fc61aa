import io
import sys

import pytest

from tests.agents.support import FAULTY_JS, ROUNDS_DOWN_JS, SOUND_JS, error
from tests.cli.support import refusal
from tests.replay.support import fates
from tests.standin.model import ModelStandIn


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(scope="module")
def standin():
    with ModelStandIn() as standin:
        yield standin


@pytest.fixture
def model(standin, monkeypatch):
    standin.requests.clear()
    standin.intercept = lambda body: None
    standin.finds(ROUNDS_DOWN_JS)
    for name, value in standin.environment.items():
        monkeypatch.setenv(name, value)
    return standin


@pytest.fixture
def fault(history):
    history.commit({"pages.js": SOUND_JS})
    return history.commit({"pages.js": FAULTY_JS})


def test_a_configured_model_is_not_used_unasked(history, fault, model):
    history.with_fault()
    assert [score["rule"] for score in history.scores("--yes")] == ["ruff/F821"]
    assert model.requests == []


def test_the_flag_needs_a_model(history, fault):
    assert "set NITLESS_MODEL" in refusal(history.replay("--model"))


@pytest.mark.parametrize(
    ("stream", "typed"), [(io.StringIO, "y\n"), (Terminal, "n\n"), (Terminal, "\n"), (Terminal, "")]
)
def test_nothing_is_sent_unless_a_person_accepts(history, fault, model, monkeypatch, stream, typed):
    monkeypatch.setattr(sys, "stdin", stream(typed))

    done = history.replay("--model")
    assert (done.returncode, model.requests) == (2, [])
    assert "tokens of 1 change" in done.stderr and "Nothing was sent" in done.stderr


def test_an_accepted_estimate_is_spent_once(history, fault, model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Terminal("y\n"))
    assert fates(history.scores("--model")) == [(fault, "ignored", fault)]
    assert model.requests
    model.requests.clear()

    done = history.replay("--model")
    assert (done.returncode, done.stderr, model.requests) == (0, "", [])


def test_an_edit_to_a_models_finding_is_not_called_a_fix(history, fault, model):
    history.commit({"notes.txt": "Meanwhile.\n"})
    edit = history.commit({"pages.js": SOUND_JS})
    assert fates(history.scores("--model", "--yes"))[0] == (fault, "edited", edit)


def test_a_wrong_key_ends_the_replay(history, fault, model):
    model.intercept = lambda body: error(401, "Incorrect API key")

    done = history.replay("--model", "--yes")
    assert done.returncode == 3 and "nitless: The model" in done.stderr
    assert not history.report.exists()
