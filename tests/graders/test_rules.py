"""Each family's documented example, through a real review."""

import csv
from pathlib import Path

import pytest

import bench
from bench.tool_rules import tool_rules
from nitless.finding import Severity
from nitless.graders.catalog import MODEL_RULES, full_catalog, why_unused
from tests.project import Project

pytestmark = pytest.mark.xdist_group("rules")
FAMILIES = [
    family
    for family in full_catalog().families
    if family.seen_by[0] not in MODEL_RULES and family.language == "python"
]


def path_of(family, side):
    return f"shop/{family.name.replace('-', '_')}_{side}.py"


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    off = [family.name for family in FAMILIES if family.off_because]
    base = {
        ".nitless.toml": f"enable = {off}",
        "pyproject.toml": '[project]\nrequires-python = ">=3.11"\n',
        "shop/__init__.py": "",
        "shop/pricing.py": "total = sum\n",
    }
    head = {path_of(f, side): getattr(f, side) for f in FAMILIES for side in ("before", "after")}
    base |= {path_of(f, s): f.at_base for f in FAMILIES if f.at_base for s in ("before", "after")}
    report = Project(tmp_path_factory.mktemp("rules")).change(base, head).review()
    assert report.complete
    return {path: [f for f in report.standing if f.path == path] for path in head}


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_before_gets_one_comment_and_after_none(found, family):
    names = [finding.family for finding in found[path_of(family, "before")]]
    assert names.count(family.name) == 1
    assert found[path_of(family, "after")] == []


@pytest.mark.parametrize("name", ["undefined-name", "is-literal", "syntax-error", "code-injection"])
def test_the_plainest_faults_open_a_thread(found, name):
    (finding,) = found[path_of(full_catalog().find(name), "before")]
    assert finding.severity.reaches(Severity.MEDIUM)


def test_no_message_has_a_gap(found):
    messages = [finding.message for findings in found.values() for finding in findings]
    assert not [message for message in messages if "{" in message or "``" in message]


def test_a_family_gives_way_only_to_one_that_exists():
    families = full_catalog().families
    louder = {name for family in families for name in family.gives_way_to}
    assert louder and louder <= {family.name for family in families}


def test_every_rule_of_every_tool_is_used_or_has_a_reason():
    catalog = full_catalog()
    assert [r for r in tool_rules() if not catalog.for_rule(r) and not why_unused(r)] == []


def test_no_rule_that_fired_is_said_never_to_have():
    with (Path(bench.__file__).parent / "rules.csv").open() as table:
        unused = [row["rule"] for row in csv.DictReader(table)]
    unused = [rule for rule in unused if not full_catalog().for_rule(rule)]
    assert unused
    assert [rule for rule in unused if "never fired" in why_unused(rule)] == []


def test_every_rule_that_we_use_exists_and_has_one_family():
    used = [rule for family in FAMILIES for rule in family.seen_by]
    assert len(used) == len(set(used))
    theirs = {rule for rule in used if rule.startswith(("ruff/", "ty/", "pylint/", "bandit/"))}
    assert theirs - set(tool_rules()) <= {"ruff/invalid-syntax", "ruff/too-new-syntax"}
