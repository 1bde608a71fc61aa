"""Each family's documented example, through a real review."""

import pytest

from nitless.fixes.applying import apply_suggestions
from nitless.graders.catalog import full_catalog
from tests.project import Project

pytestmark = pytest.mark.xdist_group("language-rules")
PATHS = {
    "oxlint": "web/{}.js",
    "shellcheck": "bin/{}",
    "zizmor": ".github/workflows/{}.yml",
    "secrets": "deploy/{}.yml",
}
FAMILIES = {f.name: f for f in full_catalog().families if f.seen_by[0].split("/")[0] in PATHS}


def path_of(family, side):
    if family.name.startswith("action-"):
        return f"{family.name}-{side}/action.yml"
    return PATHS[family.seen_by[0].split("/")[0]].format(f"{family.name}-{side}")


@pytest.fixture(scope="module")
def report(tmp_path_factory, tools):
    sides = ("before", "after")
    head = {path_of(f, s): getattr(f, s).encode() for f in FAMILIES.values() for s in sides}
    report = Project(tmp_path_factory.mktemp("rules")).change({}, head).review()
    assert (report.failures, report.skipped) == ((), ())
    return report


def found(report, name, side):
    return [f for f in report.standing if f.path == path_of(FAMILIES[name], side)]


@pytest.mark.parametrize("name", FAMILIES)
def test_before_gets_one_comment_and_after_none(report, name):
    assert [finding.family for finding in found(report, name, "before")] == [name]
    assert found(report, name, "after") == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("js-misread-operator", '!("price" in item)'),
        ("js-missing-throw", "  throw new Error"),
        ("js-constant-comparison", "isNaN(price)"),
        ("shell-unchecked-cd", "cd build || exit\nrm"),
        ("shell-unquoted-removal", 'rm -r "$1"\n'),
        ("workflow-constant-condition", "if: |-\n"),
    ],
)
def test_a_tools_own_fix_is_offered_once_checked(report, name, text):
    (finding,) = found(report, name, "before")
    assert finding.suggestion.checks == ("parses", "regraded")
    source = report.change.by_path[finding.path].new
    assert text in apply_suggestions(source, [finding.suggestion]).decode()
