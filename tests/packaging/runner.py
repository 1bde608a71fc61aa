"""Plays a job that uses action.yml: its shell steps run, and its `uses:` steps are imitated."""

import json
import re
import shutil
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from tests.standin import GitHubStandIn

from .support import ACTION, BASE_PYTHON, run, write

BOT = "github-actions[bot]"
_runs = count(1000)


@dataclass
class Result:
    status: int = 0
    outputs: dict[str, str] = field(default_factory=dict)
    # By step id, for the steps that ran.
    logs: dict[str, str] = field(default_factory=dict)
    variables: dict[str, dict[str, str]] = field(default_factory=dict)
    # What the steps wrote to each of the runner's files, such as GITHUB_PATH.
    files: dict[str, str] = field(default_factory=dict)


class Runner:
    def __init__(self, directory: Path, action_path: Path, hub: GitHubStandIn) -> None:
        self.hub = hub
        self.action_path = action_path
        self.workspace = directory / "workspace"
        self.temp = directory / "runner temp"
        self.cache = directory / "cache"
        self.files = directory / "files"
        self.job_variables: dict[str, str] = {}
        # By cache key. They are moved, between jobs, because copying an environment is slow.
        self._saved: dict[str, Path] = {}
        for folder in (self.workspace, self.temp, self.cache, self.files):
            folder.mkdir()

    def new_job(self) -> None:
        for key, path in self._saved.items():
            if path.exists():
                path.rename(self.cache / key)
        shutil.rmtree(self.temp)
        self.temp.mkdir()

    def use_action(self, pull, inputs=None) -> Result:
        event = "pull_request"
        context = {
            "github.token": self.hub.token(BOT),
            "github.event_name": event,
            "github.run_id": str(next(_runs)),
            "github.run_attempt": "1",
            "runner.temp": str(self.temp),
        }
        for name, spec in ACTION["inputs"].items():
            context[f"inputs.{name}"] = (inputs or {}).get(name, expand(spec["default"], context))
        event_file = write(self.files / "event.json", json.dumps(pull.event("opened")))
        job = self.job_variables | {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(self.action_path),
            "GITHUB_API_URL": self.hub.api_url,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(event_file),
            "GITHUB_GRAPHQL_URL": self.hub.graphql_url,
            "GITHUB_REPOSITORY": pull.repo.full_name,
            "GITHUB_SERVER_URL": self.hub.server_url,
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.temp),
        }
        result = Result()
        for step in ACTION["runs"]["steps"]:
            if result.status == 0 and holds(step.get("if"), context):
                result.variables[step["id"]] = job | expand_all(step.get("env", {}), context)
                play = self._play_shell if "run" in step else self._play_action
                for name, value in play(step, context, result).items():
                    context[f"steps.{step['id']}.outputs.{name}"] = value
        values = {name: spec["value"] for name, spec in ACTION["outputs"].items()}
        result.outputs = expand_all(values, context)
        return result

    def _play_shell(self, step: dict, context: dict, result: Result) -> dict[str, str]:
        names = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH")
        files = {name: write(self.files / name, "") for name in names}
        done = run(
            *{"sh": ("sh", "-e")}[step["shell"]],
            write(self.files / "step.sh", step["run"]),
            cwd=self.workspace / expand(step.get("working-directory", "."), context),
            env=result.variables[step["id"]] | {name: str(path) for name, path in files.items()},
            check=False,
        )
        result.status = done.returncode
        result.logs[step["id"]] = done.stdout + done.stderr
        for name, path in files.items():
            result.files[name] = result.files.get(name, "") + path.read_text(encoding="utf-8")
        return parse_outputs(files["GITHUB_OUTPUT"].read_text(encoding="utf-8"))

    def _play_action(self, step: dict, context: dict, result: Result) -> dict[str, str]:
        given = expand_all(step["with"], context)
        result.logs[step["id"]] = ""
        match step["uses"].partition("@")[0]:
            case "actions/setup-python":
                assert (given["update-environment"], given["token"]) == ("false", "")
                return {"python-path": str(BASE_PYTHON)}
            case "actions/cache/restore":
                prefix = given.get("restore-keys", given["key"])
                if not (found := max(self.cache.glob(f"{prefix}*"), default=None)):
                    return {}
                found.rename(given["path"])
                return {"cache-hit": str(found.name == given["key"]).lower()}
            case "actions/cache/save":
                self._saved[given["key"]] = Path(given["path"])
                return {}
        raise NotImplementedError(step["uses"])


def look_up(name: str, context: dict) -> str:
    """Stricter than GitHub, to which any unknown name is an empty string."""
    if output := re.fullmatch(r"steps\.([\w-]+)\.outputs\.[\w-]+", name):
        assert output[1] in {step["id"] for step in ACTION["runs"]["steps"]}
        return context.get(name, "")
    return context[name]


def expand(value: str | bool, context: dict) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return re.sub(r"\$\{\{ (.+?) \}\}", lambda found: look_up(found[1], context), value)


def expand_all(values: dict, context: dict) -> dict[str, str]:
    return {name: expand(value, context) for name, value in values.items()}


def holds(condition: str | None, context: dict) -> bool:
    for term in condition.split("&&") if condition else []:
        name, operator, text = re.fullmatch(r"(\S+) ([!=]=) '(.*)'", term.strip()).groups()
        if (look_up(name, context) == text) != (operator == "=="):
            return False
    return True


def parse_outputs(text: str) -> dict[str, str]:
    outputs = {}
    lines = iter(text.splitlines())
    for line in lines:
        name, separator, value = re.fullmatch(r"([\w-]+)(=|<<)(.*)", line).groups()
        outputs[name] = value if separator == "=" else "\n".join(iter(lines.__next__, value))
    return outputs
