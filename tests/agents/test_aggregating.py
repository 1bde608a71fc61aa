"""The model's findings beside the graders'. Neither needs the other's agreement."""

import pytest

from nitless.finding import Reason
from tests.agents.support import FAULTY_JS, ROUNDS_DOWN_JS, SOUND_JS, review
from tests.project import spots
from tests.reports.support import as_markdown, as_text
from tests.standin.model import defect

CODE = "import os\n\n\ndef pages(size):\n    print(total)\n    return 9 // size\n"


def with_pages(project, settings=""):
    return project.change(
        {"pages.js": SOUND_JS, ".nitless.toml": settings}, {"pages.js": FAULTY_JS}
    )


def test_findings_from_both_are_ranked_together(project, model):
    model.finds(defect("a.py", 6, "return 9 // size", severity="critical"))
    report = review(project.change({}, {"a.py": CODE}), model)
    assert [found.rule for found in report.findings] == ["model/bug", "ruff/F821", "ruff/F401"]


@pytest.mark.parametrize(("claimed", "merged"), [("medium", "high"), ("critical", "critical")])
def test_one_fault_seen_by_both_is_one_finding_that_the_model_cannot_weaken(
    project, model, claimed, merged
):
    model.finds(defect("a.py", 1, "print(total)", severity=claimed, consequence="All is well."))
    (found,) = review(project.change({}, {"a.py": "print(total)\n"}), model).findings
    assert (found.rule, found.severity) == ("ruff/F821", merged)
    assert found.message.startswith("`total`")
    assert "A model adds: With 250 orders" in found.explanation


def test_a_lint_finding_does_not_absorb_a_bug_on_its_line(project, model):
    model.finds(defect("a.py", 1, "import os"))
    report = review(project.change({}, {"a.py": "import os\n"}), model)
    assert [found.rule for found in report.findings] == ["model/bug", "ruff/F401"]


def test_a_suppression_comment_does_not_hide_a_hole_of_another_kind(project, model):
    model.finds(defect("a.py", 1, "print(total)", category="security"))
    report = review(project.change({}, {"a.py": "print(total)  # noqa\n"}), model)
    assert spots(report.findings) == [("model-security", "a.py", 1)]


def test_medium_confidence_is_folded_away_and_never_blocks(project, model):
    model.finds(ROUNDS_DOWN_JS | {"confidence": "medium"})
    report = review(with_pages(project, "fail_on = 'low'"), model)
    assert (report.findings, report.exit_code) == ((), 0)
    assert spots(report.withheld_for(Reason.LOW_CONFIDENCE)) == [("model-bug", "pages.js", 2)]
    open_part, _, folded = as_markdown(report).partition("<details>")
    assert ("partial page" in open_part, "partial page" in folded) == (False, True)
    assert "The model is not sure: pages.js:2" in as_text(report)


def test_high_confidence_counts_for_the_gate(project, model):
    model.finds(ROUNDS_DOWN_JS)
    assert review(with_pages(project, "fail_on = 'high'"), model).exit_code == 1


@pytest.mark.parametrize(
    ("fields", "settings", "reason"),
    [
        ({"severity": "low"}, "", Reason.MINOR),
        ({}, "disable = ['model-bug']", Reason.MUTED),
        ({}, "max_comments = 0", Reason.OVER_CAP),
    ],
)
def test_nits_muted_rules_and_the_cap_apply_to_the_model(project, model, fields, settings, reason):
    model.finds(ROUNDS_DOWN_JS | fields)
    report = review(with_pages(project, settings), model)
    assert (report.findings, [held.reason for held in report.withheld]) == ((), [reason])


def test_nothing_is_sent_where_both_of_the_models_rules_are_off(project, model):
    report = review(with_pages(project, "disable = ['model-bug', 'model-security']"), model)
    assert (model.requests, report.read_by_model, report.complete) == ([], [], True)
