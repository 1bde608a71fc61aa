"""Settings from files, the environment and the Action's inputs."""

import json
from contextlib import suppress

import httpx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nitless.agents.endpoint import Endpoint
from nitless.config import PROJECT_FILE, SETTINGS_FILE, Settings, SettingsError
from nitless.errors import InputError
from nitless.graders.enabling import catalog_for
from nitless.review.settings import Layer, OperatorSettings, parse_settings, stacked
from nitless_action import inputs
from nitless_webhook.settings import ServerSettings, Variables
from tests.fuzz.support import (
    NUMBERS,
    damaged,
    fuzzing,
    is_clear,
    is_unicode,
    mutated,
    saved,
    texts,
    values,
)

SAMPLE = {
    "max_comments": 5,
    "fail_on": "high",
    "exclude": ["docs/**", "!docs/conf.py", "*.[ch]"],
    "disable": ["undefined-name"],
    "severity": {"ruff/F401": "low"},
    "instructions": "Mind the money.",
    "token_budget": 1000,
    "skip_authors": "ada",
    "paths": [{"match": ["tests/"], "exclude": True, "enable": ["sarif/vet"]}],
}
VARIABLES = [
    *(field.alias for model in (Endpoint, Variables) for field in model.model_fields.values()),
    *("GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL", "NITLESS_PROOF_ENV"),
    *("NITLESS_SETTINGS_FILE", "INPUT_MAX_COMMENTS", "INPUT_FAIL_ON", "INPUT_DEFER_REVIEW"),
]
WORDS = ("https://", "api.", "a.example", ":99999", "~nobody-at-all", "9" * 5000, "true", "@", "?")


def toml(value):
    if isinstance(value, dict):
        return f"{{{', '.join(f'{toml(key)} = {toml(each)}' for key, each in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return (
        repr(value)
        if isinstance(value, float)
        else json.dumps(value or 0 if value is None else value, ensure_ascii=False)
    )


def document(table):
    pairs = table.items() if isinstance(table, dict) else [("paths", table)]
    return "".join(f"{toml(key)} = {toml(value)}\n" for key, value in pairs)


def read(text, name):
    try:
        return parse_settings(saved(text), name, name)
    except SettingsError as error:
        assert is_clear(error)
        return SettingsError


@fuzzing(150)
@given(
    mutated(SAMPLE, values("[a-", "[z-a]", "[[a]", "**", "low", "ruff/", "sarif/")).map(document)
    | damaged(st.just(document(SAMPLE)), texts("[[paths]]", "1979-05-27", "0x", "'''", most=2))
)
@example(f"max_comments = {'9' * 5000}")
@example(f"max_comments = 0x{'f' * 5000}")
@example(f"token_budget = 0x{'f' * 5000}")
@example(f"exclude = {'[' * 5000}")
@example(f"{'a' * 5000} = 1")
@example(f"disable = '{'a' * 5000}'")
@example(f"mode{'.a' * 2000} = 1")
@pytest.mark.filterwarnings("ignore:Possible .*set:FutureWarning")
def test_a_settings_file_is_refused_clearly_or_can_be_used(text):
    given = read(text, SETTINGS_FILE)
    in_project = read(f"[tool.nitless]\n{text}", PROJECT_FILE)
    if "\n[" not in f"\n{text}".replace(" ", "") and not text.startswith("\ufeff"):
        assert in_project == given
    if given is not SettingsError:
        settings = stacked([Layer("below", given), Layer("above", given)]).settings
        assert Settings.model_validate_json(settings.model_dump_json()).model_dump() == (
            settings.model_dump()
        )
        assert settings.excludes("docs/a\n[é].py") in (True, False)
        assert catalog_for(settings.overridden("A flag", fail_on="low")).families
        with suppress(InputError):
            OperatorSettings.parse(saved(f"[locked]\n{text}"), "own.toml").lock(settings)


@fuzzing(200)
@given(
    st.sampled_from(VARIABLES),
    st.sampled_from([*map(str, NUMBERS)]) | texts(*WORDS, most=4).filter(lambda v: "\0" not in v),
)
@example("INPUT_MAX_COMMENTS", "9" * 5000)
@example("NITLESS_SETTINGS_FILE", "~nobody-at-all")
@example("NITLESS_PROOF_ENV", "~nobody-at-all")
@example("NITLESS_MODEL", "\udcff")
@example("GITHUB_API_URL", "https://a\t.example")
def test_a_variable_is_refused_by_name_or_can_be_used(name, value):
    environment = {"NITLESS_MODEL": "model", name: value.replace("\ud800", "\udc80")}
    try:
        server = ServerSettings.from_environment(environment)
        inputs.read_override(environment)
        inputs.read_defer_review(environment)
    except InputError as error:
        spelt_as_input = name.removeprefix("INPUT_").lower().replace("_", "-")
        assert name in str(error) or spelt_as_input in str(error)
        return
    host, endpoint = server.host, server.endpoint
    assert all(httpx.URL(url).host for url in (host.server_url, host.api_url, host.graphql_url))
    if endpoint:
        assert is_unicode([endpoint.model, endpoint.base_url])
