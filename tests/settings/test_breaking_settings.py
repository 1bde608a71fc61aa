"""A change that breaks the settings is told so, on the line at fault."""

import pytest

from nitless.config import Settings
from nitless.review.settings_check import broken_settings
from tests.cli.support import nitless
from tests.project import spots
from tests.settings.support import OURS, PROJECT, change_of, reviewed

VALID = "drafts = true\n"
TABLE = "[[paths]]\nmatch = 'a'\n"
# The line at fault is marked.
BROKEN = {
    "value": "# Was fail_on = 'hihg'\nmax_comments = 3\nfail_on = 'Hihg' #!\nlearn = true\n",
    "key": "learn = true\nfailon = 'high' #!\nmode = 'shadow'\n",
    "rule": "disable = [\n  'is-literal',\n  'is-literals', #!\n]\n",
    "toml": "learn = true\nfail_on = high #!\nmode = 'shadow'\n",
    "second-table": f"{TABLE}fail_on = 'low'\n{TABLE}fail_on = 'lo' #!\n",
    "same-key-above": f"mode = 'shadow'\n{TABLE}mode = 'shadow' #!\n",
    "missing-key": f"{TABLE}fail_on = 'low'\n[[paths]] #!\nexclude = true\n",
    "number": f"max_comments = 3\n{TABLE}max_comments = 30 #!\n",
}


def found(project):
    with change_of(project) as change:
        return spots(entry.finding for entry in broken_settings(change, Settings()))


@pytest.mark.parametrize("text", BROKEN.values(), ids=BROKEN)
def test_the_finding_is_on_the_line_at_fault(project, text):
    line = (VALID + text).partition("#!")[0].count("\n") + 1
    project.change({OURS: VALID}, {OURS: (VALID + text).replace("\n", "\r\n").encode()})
    assert found(project) == [("invalid-settings", OURS, line)]


def test_a_review_opens_a_thread_with_the_remedy(project):
    before = "[project]\nname = 'hihg'\n[tool.nitless]\n"
    project.change({}, {PROJECT: f"{before}fail_on = 'hihg'\n"})
    (finding,) = reviewed(project).findings
    assert (finding.path, finding.line, finding.inline) == (PROJECT, 4, True)
    assert "did you mean 'high'?" in finding.explanation


@pytest.mark.parametrize(
    "head",
    [
        {OURS: "drafts = false"},
        {OURS: None},
        {PROJECT: "[tool.nitless]\nunread = true"},
        {f"docs/{OURS}": "unread"},
    ],
    ids=["valid", "deleted", "outranked", "elsewhere"],
)
def test_a_change_that_breaks_nothing_gets_no_finding(project, head):
    assert found(project.change({OURS: VALID}, head)) == []


def test_deleting_the_file_that_hid_broken_settings_is_reported(project):
    project.change({OURS: VALID, PROJECT: "[tool.nitless]\ndraft = true"}, {OURS: None})
    assert [path for _, path, _ in found(project)] == [PROJECT]


def test_a_link_is_reported(project):
    project.change({"shared.toml": VALID}, {})
    (project.directory / OURS).symlink_to("shared.toml")
    project.commit()
    assert found(project) == [("invalid-settings", OURS, 1)]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "markdown"])
def test_a_file_saved_as_utf_16_is_reported_though_it_has_no_lines(project, form):
    project.change({}, {OURS: VALID.encode("utf-16")})
    done = nitless(project.directory, "review", "--fail-on=high", f"--format={form}")
    assert (done.returncode, "every Nitless review fails" in done.stdout) == (1, True), done.stderr
