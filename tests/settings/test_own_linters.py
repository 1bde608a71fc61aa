"""What the repository's linters do to a review."""

import pytest

from nitless.finding import Reason
from tests.project import Project
from tests.settings.support import OURS, reviewed

pytestmark = pytest.mark.xdist_group("own-linters")
FAULTS = """
    import json


    def total(prices, tax):
        return prices is 1, discount, eval(tax)
"""
GRAVE = {"undefined-name": None, "code-injection": None}
ENFORCING, IGNORING = "lint.select = ['ALL']", "lint.ignore = ['F401', 'F632', 'F821', 'S307']"
BASE = {
    "enforced/ruff.toml": ENFORCING,
    "enforced/inner/ruff.toml": "lint.select = ['E']",
    "ignored/ruff.toml": IGNORING,
    "group/ruff.toml": "lint.ignore = ['ALL']",
    "flake8/.flake8": "[flake8]",
    "pylint/.pylintrc": "[MAIN]\ndisable = unused-import, R0123, undefined-variable, eval-used",
    "both/ruff.toml": IGNORING,
    "both/.flake8": "[flake8]",
    "pinned/ruff.toml": IGNORING,
    "raised/ruff.toml": IGNORING,
    "broken/ruff.toml": "[lint",
    "edited/ruff.toml": "lint.select = ['E']",
    OURS: """
        [[paths]]
        match = "pinned/"
        enable = ["unused-import", "ruff/F632"]

        [[paths]]
        match = "raised/"
        severity = { is-literal = "high" }
    """,
}
HEAD = {"added/ruff.toml": IGNORING, "edited/ruff.toml": ENFORCING}
# Why the lint, and the medium bug, are withheld.
EXPECTED = {
    "none": (None, None),
    "enforced": (Reason.COVERED_BY_CI, None),
    "enforced/deep/down": (Reason.COVERED_BY_CI, None),
    "enforced/inner": (None, None),
    "ignored": (Reason.MUTED, Reason.MUTED),
    "group": (Reason.MUTED, None),
    "flake8": (Reason.COVERED_BY_CI, None),
    "pylint": (Reason.MUTED, Reason.MUTED),
    "both": (Reason.COVERED_BY_CI, None),
    "pinned": (None, None),
    "raised": (Reason.MUTED, None),
    "broken": (None, None),
    "added": (None, None),
    "edited": (None, None),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    head = HEAD | {f"{folder}/a.py": FAULTS for folder in EXPECTED}
    return reviewed(Project(tmp_path_factory.mktemp("linters")).change(BASE, head))


@pytest.mark.parametrize("folder", EXPECTED)
def test_lint_and_lesser_bugs_follow_the_base_and_grave_faults_never_do(report, folder):
    reasons = dict.fromkeys(report.standing) | {
        each.finding: each.reason for each in report.withheld if each.reason != Reason.OVER_CAP
    }
    here = {f.family: why for f, why in reasons.items() if f.path == f"{folder}/a.py"}
    lint, bug = EXPECTED[folder]
    assert here == {"unused-import": lint, "is-literal": bug, **GRAVE}
