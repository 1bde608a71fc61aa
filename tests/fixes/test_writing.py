"""`nitless review --fix`."""

import json
from types import SimpleNamespace

import pytest

from nitless.finding import Skipped, Suggestion
from nitless.fixes.writing import write_fixes
from tests.change.support import FAULT, read
from tests.cli.support import nitless
from tests.project import Project
from tests.reports.support import a_finding

pytestmark = pytest.mark.xdist_group("fix-writing")

COMPARES = b"print(input() is 'a')"
ENCODED = {
    "crlf.py": b"a = 1\r\n" + COMPARES + b"\r\n",
    "bom.py": b"\xef\xbb\xbf" + COMPARES + b"\n",
    "latin.py": b"# coding: latin-1\nname = 'caf\xe9'\n" + COMPARES + b"\n",
    "unended.py": b"a = 1\n\x0c\n" + COMPARES,
    "wide.py": "print('😀é',\t".encode() + COMPARES + b")\n",
    "converted.py": b"a = 1\r\n" + COMPARES + b"\r\n",
}
SEVERAL = b"""\
import json


def collect(item, into=[]):
\tinto.append(item is "a")
\treturn into
"""


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fix"))
    project.commit({"old.py": COMPARES + b"\n", ".gitattributes": "converted.py text eol=crlf\n"})
    project.write(
        ENCODED | {"several.py": SEVERAL, "old.py": COMPARES + b"\n" + FAULT.encode()},
    )
    (project.directory / "crlf.py").chmod(0o755)
    done = nitless(project.directory, "review", "--fix", "--format=json")
    return SimpleNamespace(directory=project.directory, done=done)


@pytest.mark.parametrize("path", ENCODED)
def test_a_fix_changes_no_other_byte(fixed, path):
    assert (fixed.directory / path).read_bytes() == ENCODED[path].replace(b" is ", b" == ")


def test_a_fixed_file_keeps_its_mode(fixed):
    assert (fixed.directory / "crlf.py").stat().st_mode & 0o777 == 0o755


def test_several_fixes_in_one_file_give_working_code(fixed):
    module = {}
    exec((fixed.directory / "several.py").read_text(), module)
    assert (module["collect"]("a"), module["collect"]("b")) == ([True], [False])
    assert "json" not in module


def test_a_fault_from_before_the_change_is_left_alone(fixed):
    assert (fixed.directory / "old.py").read_bytes().startswith(COMPARES)


def test_the_review_afterwards_holds_only_what_had_no_fix(fixed):
    findings = json.loads(fixed.done.stdout)["findings"]
    assert [(each["path"], each["family"]) for each in findings] == [("old.py", "code-injection")]


def test_each_fix_is_named_on_stderr(fixed):
    assert fixed.done.stderr.count("Fixed ") == len(ENCODED) + 3
    assert "Fixed crlf.py:2: " in fixed.done.stderr


def test_a_file_that_changed_or_went_during_the_review_is_left_alone(project):
    paths = ["edited.py", "gone.py", "linked.py"]
    project.change({"target.py": "a = 1\n"}, dict.fromkeys(paths, "a = 1\n"))
    change = read(project.directory, head=None)
    project.write({"edited.py": "mine = 1\n", "gone.py": None, "linked.py": None})
    (project.directory / "linked.py").symlink_to("target.py")
    findings = [a_finding(path=path, suggestion=Suggestion(1, 1, "a = 2\n")) for path in paths]

    written, left = write_fixes(change, findings)

    assert (written, [each.what for each in left]) == ([], paths)
    assert left[0] == Skipped("edited.py", "it changed during the review")
    assert (project.directory / "edited.py").read_text() == "mine = 1\n"
    assert (project.directory / "linked.py").read_text() == "a = 1\n"
