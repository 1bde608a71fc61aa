import subprocess
import sys

import pytest

from tests.github.fixtures import *  # noqa: F403
from tests.proofs.support import Bench


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NITLESS_HOME", str(tmp_path / "home"))


@pytest.fixture
def new_env(sandbox):
    """Makes an environment with nothing installed, and gives its site-packages."""

    def new_env(folder):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        return next(folder.glob("lib/*/site-packages"))

    return new_env


@pytest.fixture
def env(new_env, tmp_path):
    new_env(tmp_path / "env")
    return tmp_path / "env"


@pytest.fixture
def bench(project, model, env):
    return Bench(project, model, env)
