"""What a finding says and offers, and what identifies it."""

import pytest

from nitless.graders import false_alarms
from nitless.sandbox import process
from tests.project import Project

pytestmark = pytest.mark.xdist_group("findings")

RECORD = "from dataclasses import dataclass\n@dataclass\nclass Server:\n    port: int\n"
BASE = {
    "src/lib/__init__.py": "",
    "src/lib/core.py": "def old(x):\n    return x\n",
    "src/lib/use.py": "from lib import core\ncore.old(1)\n",
    "src/lib/models.py": "class User: ...\n",
    "record.py": RECORD,
    "serve.py": "from record import Server\nServer(1)\n",
    "gone.py": "def slug(text):\n    return text.lower()\n",
    "page.py": "from gone import slug\nslug('a')\n",
    "post.py": "import gone\ngone.slug('b')\n",
    "last_use.py": "import acme\nacme.go()\n",
}
HEAD = {
    "src/lib/core.py": "def new(x):\n    return x\n",
    "record.py": RECORD + "    host: str\n",
    "gone.py": None,
    "typo.py": "from lib import core\ncore.nwe(1)\n",
    "caught.py": "def f(g):\n    try:\n        g()\n    except OSError as err:\n        pass\n"
    "    return err\n",
    "two.py": 'print "a"\n',
    "shell.py": "import os\nos.system(input())\n",
    "last_use.py": "import acme\n",
    "standard.py": "import json\n",
    "plugin.py": "import pillow_avif\n",
    "env.py": "from lib.models import User\n",
    "together.py": "import json, readline\n",
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    report = Project(tmp_path_factory.mktemp("findings")).change(BASE, HEAD).review()

    def the_one_on(path):
        (finding,) = [each for each in report.standing if each.path == path]
        return finding

    return the_one_on


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("src/lib/core.py", "`old` was removed, but `src/lib/use.py` still uses it."),
        ("page.py", "`gone` was removed by this change, but `page.py` and 1 other file still"),
        ("record.py", "A call to `Server` lacks"),
        ("typo.py", "`lib.core`"),
        ("caught.py", "when its `except` block ends"),
        ("two.py", "`print` is a function and needs parentheses"),
        ("shell.py", "`os.system` hands its command to a shell"),
    ],
)
def test_a_finding_says_what_happened(found, path, words):
    assert words in f"{found(path).message} {found(path).explanation}"


@pytest.mark.parametrize("path", ["last_use.py", "standard.py"])
def test_an_import_that_is_known_to_be_idle_is_deleted(found, path):
    assert found(path).suggestion.replacement == ""


@pytest.mark.parametrize("path", ["plugin.py", "env.py", "together.py"])
def test_an_import_that_may_have_an_effect_is_not_deleted(found, path):
    assert (found(path).family, found(path).suggestion) == ("unused-import", None)


def test_a_fingerprint_outlives_one_mended_place_and_passes_to_no_other_file(project):
    def fingerprints():
        return {finding.path: finding.fingerprint for finding in project.review().findings}

    first, second = "def f():\n    return json\n", "def g():\n    return json\n"
    base = {"m.py": "def old(): ...\n", "x.py": "from m import old\n", "y.py": "import m\nm.old\n"}
    project.change(base, {"m.py": "def new(): ...\n", "a.py": first + second, "b.py": first})
    before = fingerprints()
    project.commit({"x.py": "", "a.py": "", "b.py": second})
    assert fingerprints() == {path: before[path] for path in ("m.py", "b.py")}


def test_a_filter_that_breaks_keeps_its_fault(project, monkeypatch):
    def overflow(_):
        raise RecursionError

    monkeypatch.setattr(false_alarms, "is_harmless", overflow)
    report = project.change({}, {"a.py": "eval(input())\n"}).review()
    assert [finding.family for finding in report.findings] == ["code-injection"]


def test_scripts_that_only_share_a_name_share_a_run_of_each_tool(project, monkeypatch):
    runs, run = [], process.run
    monkeypatch.setattr(process, "run", lambda *a, **k: runs.append(a) or run(*a, **k))
    paths = [f"service{number}/main.py" for number in range(6)]
    project.change(dict.fromkeys(paths, "a = 1\n"), dict.fromkeys(paths, "a = 2\n")).review()
    # bandit has nothing to look for in them.
    assert len(runs) == 3
