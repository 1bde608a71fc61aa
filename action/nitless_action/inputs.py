"""What the runner hands the Action: the event and the inputs."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from nitless.agents.endpoint import Endpoint
from nitless.config import Override, Settings
from nitless.errors import InputError
from nitless.graders.imported.results import Run
from nitless.proofs.environment import VARIABLE, Environment

_SETTINGS = ("fail_on", "fail_on_incomplete", "max_comments", "min_severity", "mode")
_MODEL_VARIABLES = {
    "INPUT_MODEL": "NITLESS_MODEL",
    "INPUT_BASE_URL": "OPENAI_BASE_URL",
    "INPUT_API_KEY": "OPENAI_API_KEY",
    "INPUT_TOKEN_BUDGET": "NITLESS_TOKEN_BUDGET",
}
_ORIGIN = "The Action's inputs"


def read_event(environment: Mapping[str, str]) -> tuple[str, dict[str, object]]:
    name, path = environment.get("GITHUB_EVENT_NAME"), environment.get("GITHUB_EVENT_PATH")
    if not name or not path:
        raise InputError(
            "GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set; run this in GitHub Actions, or use"
            " `nitless review`."
        )
    try:
        return name, json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the event ({error}); check GITHUB_EVENT_PATH.") from error


def read_override(environment: Mapping[str, str]) -> Override:
    """Inputs outrank the repository's settings. An empty one is no input."""
    values = {name: _value(environment.get(f"INPUT_{name.upper()}", "")) for name in _SETTINGS}

    def override(settings: Settings) -> Settings:
        return settings.overridden(_ORIGIN, **values)

    # A wrong input is refused before any work is done.
    for name, value in values.items():
        try:
            Settings().overridden(_ORIGIN, **{name: value})
        except InputError as error:
            # A workflow spells it with hyphens.
            raise InputError(str(error).replace(name, name.replace("_", "-"), 1)) from error
    return override


def read_endpoint(environment: Mapping[str, str]) -> Endpoint | None:
    """An input outranks the job's variable. An empty one, as from a missing secret, does not."""
    given = {
        variable: value
        for name, variable in _MODEL_VARIABLES.items()
        if (value := environment.get(name, "").strip())
    }
    return Endpoint.from_environment({**environment, **given})


def naming_inputs(problem: str) -> str:
    """The engine names variables, but a workflow sets them through inputs."""
    for name, variable in (_MODEL_VARIABLES | {"INPUT_GITHUB_TOKEN": "GITHUB_TOKEN"}).items():
        spelt = name.removeprefix("INPUT_").lower().replace("_", "-")
        if f"`{spelt}`" not in problem:
            problem = re.sub(
                rf"\b{variable}\b", f"{variable} (the `{spelt}` input)", problem, count=1
            )
    return problem


def read_proof_env(environment: Mapping[str, str]) -> Environment | None:
    """It is looked at only when code is to run: a job for a fork should not have prepared it."""
    workspace = environment.get("GITHUB_WORKSPACE", "")
    named = Environment.named(environment.get("INPUT_PROOF_ENV"), "proof-env", workspace)
    named = named or Environment.named(environment.get(VARIABLE), start=workspace)
    return named and replace(named, checkout=Path(workspace))


def read_imported(
    environment: Mapping[str, str], event: Mapping[str, object]
) -> dict[str, list[Run]]:
    """Other tools' results, under the commit that started the job. A later one has other lines."""
    names = list(filter(None, map(str.strip, environment.get("INPUT_SARIF", "").splitlines())))
    match event:
        case {"pull_request": {"head": {"sha": str(head)}}} if names:
            from nitless.graders.imported.reading import read_sarif

            workspace = Path(environment.get("GITHUB_WORKSPACE", ""))
            return {head: [run for name in names for run in read_sarif(workspace / name)]}
    return {}


def read_defer_review(environment: Mapping[str, str]) -> bool:
    value = _value(environment.get("INPUT_DEFER_REVIEW", ""))
    if not isinstance(value, bool | None):
        raise InputError(f"{_ORIGIN}: defer-review cannot be {value!r}; write true or false.")
    return bool(value)


def _value(text: str) -> object:
    text = text.strip().lower()
    is_number = text.isdecimal() and len(text) < 20
    return int(text) if is_number else {"": None, "true": True, "false": False}.get(text, text)
