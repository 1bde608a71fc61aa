"""`nitless doctor` shows the model's settings, and makes one real call."""

import pytest

from nitless.cli import doctor
from tests.agents.support import error
from tests.cli.support import nitless
from tests.reports.support import a_report
from tests.standin.model import ModelStandIn, completion

KEY = "plain-test-key"


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(doctor, "review_demo", a_report)
    with ModelStandIn() as standin:
        yield standin


def examine(directory, model, **variables):
    """The exit code, and the line about the model."""
    done = nitless(directory, "doctor", **model.environment | {"OPENAI_API_KEY": KEY} | variables)
    assert KEY not in done.stdout + done.stderr
    return done.returncode, done.stdout.splitlines()[-1]


def test_every_run_makes_one_call_and_shows_the_settings(tmp_path, model):
    for calls in (1, 2):
        code, line = examine(tmp_path, model, NITLESS_CONTEXT_TOKENS="8192")
        assert (code, len(model.requests)) == (0, calls)
    assert line.startswith("ok    model: scripted at 127.0.0.1:")
    assert "context of 8,192 tokens, budget of 200,000" in line


def test_a_password_in_the_address_is_not_shown(tmp_path, model):
    address = model.environment["OPENAI_BASE_URL"].replace("//", "//maya:sesame@")
    code, line = examine(tmp_path, model, OPENAI_BASE_URL=address)
    assert (code, "sesame" in line) == (0, False)


@pytest.mark.parametrize(
    ("reply", "expected", "said"),
    [
        (error(401, f"Bad key {KEY}"), 2, "check OPENAI_API_KEY"),
        (error(503, "Down"), 3, "answered 503"),
        (completion("Ready!"), 3, "JSON"),
    ],
)
def test_a_failed_call_is_explained(tmp_path, model, reply, expected, said):
    model.replies["answer"] = reply
    code, line = examine(tmp_path, model)
    assert (code, line.startswith("FAIL  model: scripted"), said in line) == (expected, True, True)


@pytest.mark.parametrize(
    ("name", "value", "expected"), [("NITLESS_MODEL", "", 0), ("NITLESS_TOKEN_BUDGET", "lots", 2)]
)
def test_no_call_is_made_with_no_model_or_a_wrong_setting(tmp_path, model, name, value, expected):
    code, line = examine(tmp_path, model, **{name: value})
    assert (code, name in line, model.requests) == (expected, True, [])
