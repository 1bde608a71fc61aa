"""The programs that run reviewed code: bubblewrap, and each language's toolchain."""

import os
import shutil
from pathlib import Path
from typing import NoReturn

import pytest

from nitless.sandbox.bubblewrap import NoSandboxError, Sandbox

_TOOLS = Path(__file__).resolve().parents[1] / ".tools"
_FOLDERS = ("languages/bin", "rust/bin", "linters/bin", "npm/node_modules/.bin")


def search_path() -> str:
    """PATH, after what .ci/run has installed: the system's Node may be too old for TypeScript."""
    installed = [str(_TOOLS / name) for name in _FOLDERS if (_TOOLS / name).is_dir()]
    return os.pathsep.join(dict.fromkeys([*installed, *os.get_exec_path()]))


def needs(*programs: str) -> None:
    """Skip the test if a program is not installed. In CI that is a failure."""
    if missing := [name for name in programs if not shutil.which(name)]:
        _stop(f"needs {', '.join(missing)} on PATH; see .ci/run")


@pytest.fixture(scope="session")
def sandbox(_own_environment: None) -> Sandbox:
    try:
        return Sandbox.open([Path(os.environ["NITLESS_HOME"])])
    except NoSandboxError as error:
        _stop(str(error))


def _stop(reason: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
