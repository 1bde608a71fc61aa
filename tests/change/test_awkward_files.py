"""One real review of a change in which every file is awkward."""

import pytest

from tests.change.support import FAULT, reasons
from tests.project import Project, spots

pytestmark = pytest.mark.xdist_group("awkward-files")

# Each gains the fault as its last line, which has this number.
TEXTS = {
    "crlf.py": (b"a = 1\r\nb = 2\r\n", 3),
    "mixed_endings.py": (b"a = 1\r\nb = 2\n", 3),
    "lone_cr.py": (b"a = 1\rb = 2\rc = 3\n", 2),
    "bom.py": (b"\xef\xbb\xbfa = 1\n", 2),
    "latin.py": (b"# -*- coding: latin-1 -*-\nname = 'caf\xe9'\n", 3),
    "latin_above.py": (b"# Ren\xe9\n# coding: latin-1\n", 3),
    "japanese.py": ("#!/usr/bin/python\n# coding=shift_jis\na = '表'\n".encode("shift_jis"), 4),
    "form_feed.py": (b"a = 1\n\x0c\nb = '\x0c\x0b\x1c'\n", 4),
    "separators.py": ("a = '\u2028\x85'\n".encode(), 2),
    "like_a_patch.py": (b"'''\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n\\ No newline\n'''\n", 7),
    "was_empty.py": (b"", 1),
    "script": (b"#!/usr/bin/env python3\n", 2),
}
PATHS = [
    "with space.py",
    "-rf.py",
    "--help/a.py",
    "@arguments.py",
    'quo"te\\d.py',
    "tab\tand\nnewline.py",
    ":(glob)*[a].py",
    "日本語/données.py",
    ".hidden/.a.py",
    "CVS/a.py",
    "build/dist/a.py",
    "folder.py/a.py",
    "SHOUT.PY",
    "run-me.py",
    "/".join(["deep" * 10] * 8) + "/a.py",
    "x" * 250 + ".py",
]
UNREADABLE = {
    "not_utf8.py": (b"a = 1\nb = 2\nc = '\xe9'\n", 3),
    "not_utf8_early.py": (b"# A comment\nc = '\xe9'\n", 2),
    "unknown_encoding.py": (b"# coding: klingon\n", 1),
    "nul.py": (b"a = 1\nb = 2\0\n", 2),
    "second_bom.py": (b"\xef\xbb\xbfa = 1\n\xef\xbb\xbfb = 2\n", 2),
    "utf16.py": ("a = 1\n".encode("utf-16"), 1),
}
OLD_FAULT = "def load(text):\n    return eval(text)\n"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("awkward") / 'a "clone": é')
    project.change(
        {path: text for path, (text, _) in TEXTS.items()}
        | {
            "unended.py": b"a = 1",
            "converted.py": OLD_FAULT,
            "executable.py": OLD_FAULT + "a = 1\n",
            "deleted.py": "import os\n\nos.system(input())\n",
            "emptied.py": "unused = 1\n",
            "logo.png": b"\x89PNG\0a",
        },
        {path: text + FAULT.encode() for path, (text, _) in TEXTS.items()}
        | {path: text for path, (text, _) in UNREADABLE.items()}
        | dict.fromkeys(PATHS, FAULT)
        | {
            "run-me": "#!/usr/bin/python\n\n" + FAULT,
            "unended.py": b"a = 1\n" + FAULT.strip().encode(),
            "converted.py": OLD_FAULT.replace("\n", "\r\n").encode(),
            "deleted.py": None,
            "emptied.py": b"",
            "logo.png": b"\x89PNG\0b",
            "notes.txt": b"caf\xe9\n",
        },
    )
    (project.directory / "executable.py").chmod(0o755)
    (project.directory / "link.py").symlink_to("crlf.py")
    (project.directory / "dangling.py").symlink_to("nowhere")
    project.git("add", "--all")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library.py")
    project.git("commit", "--quiet", "--message", "Add links and a submodule")
    return project.review()


def found_in(report, path):
    return [(family, line) for family, where, line in spots(report.standing) if where == path]


def test_no_grader_trips(report):
    assert report.failures == ()


@pytest.mark.parametrize("path", TEXTS)
def test_a_fault_is_on_the_line_that_git_counts(report, path):
    assert found_in(report, path) == [("code-injection", TEXTS[path][1])]


def test_a_last_line_without_a_newline_is_reviewed(report):
    assert found_in(report, "unended.py") == [("code-injection", 2)]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: ascii(path[:24]))
def test_any_path_is_reviewed_under_its_own_name(report, path):
    assert found_in(report, path) == [("code-injection", 1)]


def test_a_script_is_not_confused_with_the_module_of_the_same_name(report):
    assert found_in(report, "run-me") == [("code-injection", 3)]


@pytest.mark.parametrize("path", UNREADABLE)
def test_bytes_that_python_refuses_are_a_syntax_error(report, path):
    assert found_in(report, path) == [("syntax-error", UNREADABLE[path][1])]


@pytest.mark.parametrize("path", ["converted.py", "executable.py", "deleted.py", "emptied.py"])
def test_new_endings_a_new_mode_or_a_deletion_bring_no_finding(report, path):
    assert path in report.change.by_old_path
    assert found_in(report, path) == []


def test_what_is_not_text_is_skipped_and_named(report):
    assert reasons(report) == {
        "logo.png": "binary",
        "link.py": "symbolic link",
        "dangling.py": "symbolic link",
        "library.py": "submodule",
    }
