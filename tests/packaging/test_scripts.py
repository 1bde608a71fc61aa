"""scripts/run's set-up, with real venv and pip, on a project that is quick to install."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from .support import BASE_PYTHON, ROOT, outside_variables, run, write

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("scripts")]

PYPROJECT = """\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
# Builds an editable wheel by hand, so that nothing is downloaded.
BACKEND = """\
import os, signal, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    if os.environ.get("KILL_THE_SET_UP"):
        os.killpg(0, signal.SIGKILL)
    name, info = "nitless-1-py3-none-any.whl", "nitless-1.dist-info"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        wheel.writestr("nitless.pth", os.getcwd())
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: nitless\\nVersion: 1\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{info}/entry_points.txt", "[console_scripts]\\nnitless = command:main\\n")
        wheel.writestr(f"{info}/RECORD", "")
    return name
"""
COMMAND = """\
import json, os, sys

def main():
    print(json.dumps({"arguments": sys.argv[1:], "cwd": os.getcwd(), "file": __file__}))
    return 1 if "--fail-on" in sys.argv else 0
"""


def make_checkout(root: Path) -> Path:
    shutil.copytree(ROOT / "scripts", root / "scripts")
    write(root / "pyproject.toml", PYPROJECT)
    write(root / "backend.py", BACKEND)
    write(root / "command.py", COMMAND)
    write(root / "requirements/runtime.txt", "")
    return root


def start(checkout: Path, **variables: str) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [checkout / "scripts/run"],
        env=outside_variables() | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def path_with(folder: Path, programs: dict[str, str]) -> dict[str, str]:
    """A PATH that holds no Python other than the given scripts."""
    for name, script in programs.items():
        write(folder / name, f"#!/bin/sh\n{script}\n", executable=True)
    folder.mkdir(exist_ok=True)
    for name in ("cat", "cksum", "dirname"):
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder)}


@pytest.fixture(scope="module")
def first_runs(tmp_path_factory):
    """Two runs at once in a fresh checkout."""
    checkout = make_checkout(tmp_path_factory.mktemp("scripts").resolve() / "my checkout")
    runs = [start(checkout, PIP_TARGET=str(checkout / "elsewhere")) for _ in range(2)]
    return checkout, [(*process.communicate(), process.returncode) for process in runs]


@pytest.fixture
def checkout(first_runs):
    run(first_runs[0] / "scripts/run")
    return first_runs[0]


def test_simultaneous_first_runs_set_up_once_and_keep_stdout_clean(first_runs):
    checkout, runs = first_runs

    assert [status for _, _, status in runs] == [0, 0], runs
    assert {json.loads(stdout)["file"] for stdout, _, _ in runs} == {str(checkout / "command.py")}
    assert sum("Setting up" in stderr for _, stderr, _ in runs) == 1


def test_arguments_directory_and_status_pass_through(checkout, tmp_path):
    write(tmp_path / "command.py", "raise SystemExit('the reviewed project was imported')")
    script = os.path.relpath(checkout / "scripts/run", tmp_path)
    arguments = ["--fail-on", "two words", "", "*"]

    done = run(script, *arguments, cwd=tmp_path, env={"PYTHONPATH": "."}, check=False)

    assert (done.returncode, done.stderr) == (1, "")
    assert json.loads(done.stdout)["arguments"] == arguments
    assert tmp_path.samefile(json.loads(done.stdout)["cwd"])


def test_an_up_to_date_checkout_looks_for_no_python(checkout, tmp_path):
    done = run(checkout / "scripts/run", env=path_with(tmp_path, {}), check=False)

    assert (done.returncode, done.stderr) == (0, "")


def test_a_changed_pyproject_is_installed_by_whichever_python_suits(checkout, tmp_path):
    write(checkout / "pyproject.toml", PYPROJECT + "# changed\n")
    kept = write(checkout / ".venv/kept", "")
    pythons = {"python3": "exit 1", "python3.12": f'exec "{BASE_PYTHON}" "$@"'}

    done = run(checkout / "scripts/run", env=path_with(tmp_path, pythons))

    assert "Setting up" in done.stderr
    assert kept.exists()


def test_a_lock_that_cannot_be_installed_fails_each_time_until_it_is_mended(checkout):
    write(checkout / "requirements/runtime.txt", "no-hash-given==1\n")
    failures = [
        run(checkout / "scripts/run", env={"PIP_NO_INDEX": "1"}, check=False) for _ in range(2)
    ]
    write(checkout / "requirements/runtime.txt", "")

    for done in failures:
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.splitlines()[-1].startswith("nitless: pip could not install")
    assert json.loads(run(checkout / "scripts/run").stdout)["arguments"] == []


def test_an_interrupted_set_up_starts_afresh(checkout):
    write(checkout / "requirements/runtime.txt", "# changed\n")
    killed = start(checkout, KILL_THE_SET_UP="1")
    killed.communicate()
    debris = write(checkout / ".venv/half-a-package", "")

    done = run(checkout / "scripts/run")

    assert killed.returncode == -signal.SIGKILL
    assert json.loads(done.stdout)["arguments"] == []
    assert not debris.exists()


def test_a_copied_checkout_runs_its_own_code(checkout, tmp_path):
    copy = shutil.copytree(checkout, tmp_path.resolve() / "copy", symlinks=True)

    assert json.loads(run(copy / "scripts/run").stdout)["file"] == str(copy / "command.py")


@pytest.mark.parametrize(
    ("pythons", "complaint"),
    [
        ({}, "Python 3.11 or newer was not found"),
        ({"python3": "exit 1"}, "Python 3.11 or newer was not found"),
        (
            {"python3": f'case "$*" in *ensurepip*) exit 1;; esac; exec "{sys.executable}" "$@"'},
            "python3 lacks venv or ensurepip",
        ),
    ],
    ids=["none", "too old", "no ensurepip"],
)
def test_an_unsuitable_python_gets_one_line(tmp_path, pythons, complaint):
    checkout = make_checkout(tmp_path / "checkout")

    done = run(checkout / "scripts/run", env=path_with(tmp_path / "bin", pythons), check=False)

    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert complaint in line
