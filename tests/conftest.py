import gc
import os

import pytest

from tests.project import Project
from tests.toolchains import sandbox, search_path

__all__ = ["sandbox"]

_OURS = ("NITLESS_", "GITHUB_", "OPENAI_", "INPUT_", "GIT_", "RUNNER_")


def _is_quick_run(config):
    is_chosen = config.args_source == pytest.Config.ArgsSource.ARGS or config.option.markexpr
    return not (os.environ.get("CI") or is_chosen)


def pytest_collection_modifyitems(config, items):
    if _is_quick_run(config):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    # Every library is now loaded, and the collector need not walk them again and again.
    gc.freeze()


def pytest_terminal_summary(terminalreporter, config):
    if _is_quick_run(config):
        terminalreporter.line("The slow tests were left out; `scripts/test -m slow` runs them.")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test may depend on, or use, the developer's tokens and git settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_OURS) and name not in ("NITLESS_CORPUS", "GITHUB_SPECS_DIR"):
                patch.delenv(name)
        patch.setenv("NITLESS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PATH", search_path())
        yield


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
