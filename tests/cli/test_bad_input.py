"""Each mistake gets exit code 2, and one line with the cause and then the remedy."""

import re

import pytest

from nitless.change import limits
from nitless.review import pipeline
from tests.cli.support import nitless, refusal
from tests.project import Project

pytestmark = pytest.mark.xdist_group("bad-input")


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("bad-input"))
    project.commit({"utf16.env": "A=1".encode("utf-16")})
    project.git("switch", "--quiet", "--orphan", "unrelated")
    project.commit(message="Start again")
    project.git("switch", "--quiet", "--create", "feature", "main")
    project.commit({"a.txt": "a\n"})
    return project.directory


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("review --base nope", "--base 'nope' names no commit.*git fetch"),
        ("review --head nope", "--head 'nope' names no commit.*git fetch"),
        ("review --head=", "--head '' names no commit"),
        ("review --base=--output=x", "names no commit"),
        ("review --base main..feature", "names no commit"),
        ("review --base ^main", "names no commit"),
        ("review --head HEAD:a.txt", "names no commit"),
        ("review --base unrelated", "share no history; name another --base"),
        ("review --repo missing", "missing is not a directory; .*--repo"),
        ("review --repo a.txt", "a.txt is not a directory; .*--repo"),
        ("review --format xml", "'xml' is not one of 'text'.*--help"),
        ("review --fail-on severe", "'severe' is not one of 'never'.*--help"),
        ("review --base", "requires an argument.*--help"),
        ("review --fixx", "No such option.*--help"),
        ("reveiw", "No such command.*--help"),
        ("review --fix --head HEAD", "working tree; drop --head"),
        ("review .", "not a pull request's URL; .*--repo DIR"),
        ("stats shop", "no owner; .*for a replay, --repo DIR"),
        ("review --post", "needs a pull request; give its URL"),
        ("review pull/7", "not a pull request's URL; give one like"),
        ("review pull/7 --base main", "for a local change; drop them"),
        ("review --env-file missing", "Cannot read missing.*check --env-file"),
        ("review --env-file utf16.env", "not UTF-8 text; save it as UTF-8"),
        ("init --action nitless", "not an Action's address; write OWNER/REPO@REF"),
    ],
)
def test_a_bad_argument_is_named_with_its_remedy(directory, arguments, expected):
    assert re.search(expected, refusal(nitless(directory, *arguments.split())))


def test_an_argument_cannot_break_the_line(directory):
    assert r"a\nb\x1b" in refusal(nitless(directory, "review", "--repo", "a\nb\x1b"))


@pytest.mark.parametrize("command", ["review", "init"])
def test_no_repository(tmp_path, command):
    assert "not a git repository; name one with --repo" in refusal(nitless(tmp_path, command))


def test_no_commit(project):
    assert "no commit to compare with; commit" in refusal(nitless(project.directory, "review"))


def test_no_git(directory, tmp_path):
    done = nitless(directory, "review", PATH=str(tmp_path))
    assert "git is not installed; install it" in refusal(done)


def test_a_change_past_the_size_limit(directory, monkeypatch):
    monkeypatch.setattr(limits, "CHANGED_BYTES", 1)
    assert "past the limit of 1; split the change" in refusal(nitless(directory, "review"))


def test_a_damaged_repository_is_not_taken_for_a_clean_change(project):
    project.change({}, {"a.py": "a = 1\n"})
    blob = project.git("rev-parse", "HEAD:a.py")
    (project.directory / ".git/objects" / blob[:2] / blob[2:]).unlink()
    done = nitless(project.directory, "review", "--head=HEAD")
    assert (done.returncode, done.stdout) == (3, "")
    assert re.fullmatch("nitless: .* is missing; run `git fsck`.*\n", done.stderr)


def test_a_fault_of_ours_gives_3_and_a_traceback_only_on_request(directory, monkeypatch):
    monkeypatch.setattr(pipeline, "review", lambda *_: 1 / 0)
    done = nitless(directory, "review")
    assert done.returncode == 3
    assert re.fullmatch(r"nitless: Internal error \(ZeroDivision.*NITLESS_DEBUG.*\n", done.stderr)
    with pytest.raises(ZeroDivisionError):
        nitless(directory, "review", NITLESS_DEBUG="1")
