import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
# The interpreter behind the tests' own environment: it has none of our packages.
BASE_PYTHON = Path(sys.executable).resolve()


def outside_variables() -> dict[str, str]:
    """The environment of someone who has neither this checkout nor a CI runner around them."""
    ours = ("PYTHON", "PYTEST", "VIRTUAL_ENV", "NITLESS_", "GITHUB_", "RUNNER_", "INPUT_")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "nitless").exists()]
    return variables | {"PATH": os.pathsep.join(folders)}


def run(*command, cwd=None, env=None, check=True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        command,
        cwd=cwd,
        env=outside_variables() | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert not check or done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done


def copy_checkout(target: Path) -> Path:
    """What a clone would hold if everything were committed now."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.stdout.split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)
    return target


def write(path: Path, text: str, executable: bool = False) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    if executable:
        path.chmod(0o755)
    return path


def linter(name: str, folder: str = "linters") -> str:
    if found := shutil.which(name) or shutil.which(name, path=ROOT / f".tools/{folder}/bin"):
        return found
    reason = f"{name} is not installed; .ci/run installs it"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
