"""The operator's settings for the model. Nothing here opens a connection to one that is wrong."""

import pytest

from nitless.agents import endpoint
from nitless.errors import InputError
from tests.agents.support import FAULTY_JS, SOUND_JS, endpoint_of
from tests.cli.support import nitless


@pytest.mark.parametrize("name", [{}, {"NITLESS_MODEL": ""}, {"NITLESS_MODEL": " \n"}])
def test_nothing_is_sent_unless_a_model_is_named(project, model, tmp_path, name):
    project.change({"pages.js": SOUND_JS}, {"pages.js": FAULTY_JS})
    variables = {"OPENAI_BASE_URL": model.environment["OPENAI_BASE_URL"], "OPENAI_API_KEY": "key"}
    done = nitless(project.directory, "review", **variables, **name)
    assert (done.returncode, model.requests) == (0, [])
    assert not (tmp_path / "home/nitless.db").exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_BASE_URL", "127.0.0.1:8080/v1"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:port/v1"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:99999/v1"),
        ("OPENAI_BASE_URL", "http://[::1/v1"),
        ("OPENAI_API_KEY", "two words"),
        ("NITLESS_TOKEN_BUDGET", "plenty"),
        ("NITLESS_CONTEXT_TOKENS", "100"),
        ("NITLESS_MODEL_TIMEOUT", "nan"),
        ("NITLESS_MODEL_CONCURRENCY", "-1"),
        ("NITLESS_RETRIEVAL", "magic"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not_repeated(model, name, value):
    with pytest.raises(InputError, match=f"^{name} is not valid") as refusal:
        endpoint_of(model, **{name: value})
    assert value not in str(refusal.value)


def test_vectors_without_their_extra_say_what_to_install(model, monkeypatch):
    monkeypatch.setattr(endpoint, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"nitless\[embeddings\]"):
        endpoint_of(model, NITLESS_RETRIEVAL="vectors")


def test_a_pasted_key_loses_its_line_break_and_stays_out_of_tracebacks(model):
    settings = endpoint_of(model, OPENAI_API_KEY="plainword\n")
    assert settings.key == "plainword"
    assert "plainword" not in repr(settings)
