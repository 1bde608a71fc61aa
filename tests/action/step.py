"""The runner's side of one `nitless-action` step."""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock
from urllib.parse import unquote

import pytest

import nitless_action
from tests.project import run_program

_COMMAND = re.compile(r"\s*::([\w-]+) ?(.*?)::(.*)")


@dataclass
class Outcome:
    code: int
    log: str
    outputs: dict[str, str]
    summary: str

    @property
    def annotations(self):
        """Every command that the runner would obey, as `level`, `message` and its properties."""
        commands = filter(None, map(_COMMAND.fullmatch, self.log.splitlines()))
        return [
            {"level": command[1], "message": unquote(command[3])}
            | {name: unquote(value) for name, value in re.findall(r"(\w+)=([^,]*)", command[2])}
            for command in commands
        ]


class Step:
    def __init__(self, bot, directory, capsys=None):
        self._bot, self._directory, self._capsys = bot, directory, capsys

    def run(self, pull, comment=None, **variables):
        """In this process, for a push or a `comment`."""
        return self.handle(*_event(pull, comment), **variables)

    def handle(self, event, payload, **variables):
        variables = self._variables(event, payload) | variables
        with (
            mock.patch.dict(os.environ, variables),
            mock.patch("sys.argv", ["nitless-action"]),
            pytest.raises(SystemExit) as caught,
        ):
            nitless_action.main()
        return _outcome(caught.value.code, "".join(self._capsys.readouterr()), variables)

    def run_program(self, event, payload, **variables):
        variables = self._variables(event, payload) | variables
        done = run_program("nitless-action", cwd=variables["RUNNER_TEMP"], **variables)
        return _outcome(done.returncode, done.stdout + done.stderr, variables)

    def _variables(self, event, payload):
        temp = Path(tempfile.mkdtemp(dir=self._directory))
        files = {"EVENT_PATH": json.dumps(payload), "OUTPUT": "", "STEP_SUMMARY": ""}
        for name, content in files.items():
            (temp / name).write_text(content, encoding="utf-8")
        return (
            self._bot.environment
            | {f"GITHUB_{name}": str(temp / name) for name in files}
            | {"GITHUB_EVENT_NAME": event, "RUNNER_TEMP": str(temp), "NITLESS_HOME": str(temp)}
        )


def _event(pull, comment=None):
    return pull.comment_event(comment) if comment else ("pull_request", pull.event("opened"))


def _outcome(code, log, variables):
    outputs, summary = (
        Path(variables[name]).read_text(encoding="utf-8")
        for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
    )
    return Outcome(code, log, dict(line.split("=", 1) for line in outputs.splitlines()), summary)
