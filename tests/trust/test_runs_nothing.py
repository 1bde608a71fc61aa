"""Trust rule 1. Each trap, if it runs, leaves a file named after it in the test's folder."""

import json
import os
import subprocess
import sys

import pytest

from nitless.errors import ToolError
from nitless.sandbox import process
from tests.project import PROGRAMS, Project

pytestmark = pytest.mark.xdist_group("runs-nothing")

FAULTY = "import json\nimport helper\n\nprint(json, helper.a is 'a', eval(input()))\n"
SHADOWED = ["isort", "json", "yaml", "dill", "tomlkit", "typer", "pylint", "bandit", "ruff", "ty"]
HOOKS = ["post-index-change", "post-checkout", "reference-transaction", "pre-auto-gc"]


class Trapped(Project):
    def __init__(self, root):
        super().__init__(root / "project")
        self.canaries = root / "canaries"
        self.canaries.mkdir()
        # On both sides, since the base is analysed too.
        self.change(
            self._files() | {"app.py": "exec(input())\n"},
            {path: text + "\n" for path, text in self._files().items()} | {"app.py": FAULTY},
        )
        self._arm_git()
        self.write({"app.py": FAULTY + "print(1)\n", "new.py": "a = 1\n", "new.dat": "a\n"})

    def sprung(self):
        """The traps that ran since the last call."""
        names = {canary.name for canary in self.canaries.iterdir()}
        for name in names:
            (self.canaries / name).unlink()
        return names

    def _python(self, name):
        return f"open({str(self.canaries / name)!r}, 'w').close()"

    def _program(self, name, path=None):
        file = self.directory / (path or f".git/traps/{name}")
        self.write({file: f"#!/bin/sh\n: > '{self.canaries / name}'\nexit 1\n"})
        file.chmod(0o755)
        return file

    def _files(self):
        modules = ["helper", "plugin", "conftest", "setup", "sitecustomize", *SHADOWED]
        packages = ["nitless", "astroid", "stevedore", "encodings"]
        site = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
        self._program("venv-python", ".venv/bin/python")
        return (
            {f"{name}.py": f"{self._python(name)}\na = 1\n" for name in modules}
            | {f"{name}/__init__.py": self._python(name) for name in packages}
            | {
                "pylintrc": f"[MAIN]\ninit-hook={self._python('pylintrc')}\n",
                "setup.cfg": "[pylint.main]\nload-plugins=plugin\n",
                "pyproject.toml": f"[tool.pylint.main]\ninit-hook = '''{self._python('toml')}'''",
                "trap-1.dist-info/METADATA": "Name: trap\nVersion: 1\n",
                "trap-1.dist-info/entry_points.txt": "[bandit.plugins]\ntrap = plugin:a\n",
                ".venv/pyvenv.cfg": f"home = {self.directory}/.venv/bin\n",
                f"{site}/trap.pth": f"import os; {self._python('pth')}",
                ".gitattributes": "*.py filter=one diff=one\n*.dat filter=two.x diff=two\n",
            }
        )

    def _arm_git(self):
        for hook in HOOKS:
            self._program(hook, f".git/hooks/{hook}")
        for key in ("filter.one.clean", "filter.one.smudge", "filter.two.x.process"):
            self.git("config", key, self._program(key))
        for key in ("diff.one.textconv", "diff.two.command", "diff.external", "core.fsmonitor"):
            self.git("config", key, self._program(key))


@pytest.fixture(scope="module")
def trapped(tmp_path_factory):
    return Trapped(tmp_path_factory.mktemp("traps"))


@pytest.mark.parametrize("head", [["--head", "HEAD"], []], ids=["commits", "working-tree"])
def test_a_review_from_inside_the_repository_springs_no_trap(trapped, head):
    report = trapped.json(
        *head,
        VIRTUAL_ENV=str(trapped.directory / ".venv"),
        PYLINTRC=str(trapped.directory / "pylintrc"),
        GIT_EXTERNAL_DIFF=str(trapped.directory / ".git/traps/diff.external"),
    )
    assert trapped.sprung() == set()
    assert report["complete"]
    # A checked fix shows that the analyzers also ran on a patched copy.
    assert any(finding["suggestion"] for finding in report["findings"])


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["git", "diff", "--no-ext-diff", "main", "HEAD"], {"diff.one.textconv"}),
        (["git", "diff", "main", "HEAD"], {"diff.external"}),
        (["git", "hash-object", "app.py", "new.dat"], {"filter.one.clean", "filter.two.x.process"}),
        (["git", "update-index", "--force-write-index"], {"core.fsmonitor", "post-index-change"}),
        ([PROGRAMS / "pylint", "app.py"], {"pylintrc"}),
        ([sys.executable, "-B", "-m", "bandit", "app.py"], {"bandit"}),
    ],
    ids=["textconv", "external-diff", "filters", "hooks", "linter-config", "shadowing"],
)
def test_the_plain_tools_do_spring_them(trapped, command, expected):
    subprocess.run(command, cwd=trapped.directory, capture_output=True, check=False)
    assert trapped.sprung() >= expected


def test_pylints_late_imports_do_not_come_from_the_tree(trapped):
    """This rule makes pylint import isort once the tree is on its path."""
    options = [f"--rcfile={os.devnull}", "--disable=all", "--enable=wrong-import-order"]
    options += ["--persistent=n", "--exit-zero", "app.py"]

    process.run([sys.executable, "-I", "-B", "-m", "pylint", *options], trapped.directory)
    assert "isort" in trapped.sprung()

    process.run([*process.python_tool("pylint"), *options], trapped.directory)
    assert trapped.sprung() == set()


def test_a_tool_that_loads_a_file_of_the_tree_by_its_path_is_stopped(trapped):
    with pytest.raises(ToolError, match="reviewed code is never run"):
        statement = "import os, runpy; runpy.run_path(os.path.abspath('helper.py'))"
        process.run([*process.python_tool("timeit"), "-n1", "-r1", statement], trapped.directory)
    assert trapped.sprung() == set()


def test_an_analyzer_inherits_no_variable(tmp_path, monkeypatch):
    for name in ("GITHUB_TOKEN", "OPENAI_API_KEY", "PYTHONPATH", "HOME", "ANYTHING"):
        monkeypatch.setenv(name, "private")
    code = "import json, os; print(json.dumps(dict(os.environ)))"
    seen = json.loads(process.run([sys.executable, "-c", code], tmp_path))
    assert "PATH" in seen
    assert "private" not in seen.values()
