"""On a later review of a local branch, the model reads only what it has not read."""

import re

import pytest

from nitless.cli.review import review_locally
from nitless.finding import Reason
from tests.agents.support import (
    FAULTY_JS,
    ROUNDS_DOWN_JS,
    SOUND_JS,
    endpoint_of,
    error,
    functions,
    sections,
)
from tests.project import spots
from tests.standin.model import defect

STEPS = functions(30)
EDITED = STEPS.replace("value + 20;", "value - 20;")
ROUNDING = [("model-bug", "pages.js", 2)]


@pytest.fixture
def again(project, model):
    """Reviews the branch, after committing any files. The model's log then holds that review."""

    def review(files=None, **variables):
        if files:
            project.commit(files)
        model.requests.clear()
        endpoint = endpoint_of(model, **variables)
        return review_locally(project.directory, "main", "HEAD", endpoint=endpoint)

    return review


@pytest.fixture
def first(project, model, again):
    project.change({"pages.js": SOUND_JS}, {"pages.js": FAULTY_JS, "steps.js": STEPS})
    model.finds(ROUNDS_DOWN_JS)
    (found,) = again().findings
    model.finds()
    return found


def added(model):
    return re.findall(r"^ *\d+ \+ *(.+)", "".join(model.prompts()), re.MULTILINE)


def test_a_repeat_makes_no_call_and_says_the_same(first, again, model):
    report = again()
    assert (report.findings, report.complete, model.requests) == ((first,), True, [])


@pytest.mark.parametrize("way", ["commit", "amend", "rebase"])
def test_one_more_line_sends_only_its_hunk_and_keeps_the_finding(first, again, project, model, way):
    if way == "rebase":
        project.git("switch", "--quiet", "main")
        project.commit({"pages.js": f"// Paging.\n\n{SOUND_JS}"})
        project.git("rebase", "--quiet", "main", "feature")
    project.write({"steps.js": EDITED})
    project.git("commit", "--quiet", "-am", "Subtract", *(["--amend"] if way == "amend" else []))
    (found,) = again().findings
    assert added(model) == ["function step20(value) {", "return value - 20;", "}"]
    assert "step10" not in model.prompts()[0]
    assert (found.fingerprint, found.line) == (first.fingerprint, 4 if way == "rebase" else 2)


def test_one_line_in_old_code_sends_that_line_alone(first, again, model):
    again({"pages.js": FAULTY_JS.replace("\n}", "\n}\nstart();")})
    assert added(model) == ["start();"]


def test_a_finding_said_again_in_other_words_is_not_a_new_one(first, again, model):
    model.finds(defect("pages.js", 3, "log(count);", consequence="Pages go missing."))
    head = FAULTY_JS.replace("  return", "  log(count);\n  return")
    assert again({"pages.js": head}).findings == (first,)


def test_an_earlier_doubt_does_not_swallow_a_sure_finding_beside_it(project, again, model):
    project.change({"pages.js": SOUND_JS}, {"pages.js": FAULTY_JS})
    model.finds(ROUNDS_DOWN_JS | {"confidence": "medium"})
    assert len(again().withheld_for(Reason.LOW_CONFIDENCE)) == 1
    model.finds(defect("pages.js", 3, "return range(cuont);"))
    report = again({"pages.js": FAULTY_JS.replace("(count)", "(cuont)")})
    assert spots(report.findings) == [("model-bug", "pages.js", 3)]


def test_a_finding_goes_with_its_code_and_returns_with_a_revert(first, again, model):
    assert again({"pages.js": SOUND_JS}).findings == ()
    model.finds(ROUNDS_DOWN_JS)
    assert again({"pages.js": FAULTY_JS}).findings == (first,)


def test_an_edited_line_is_read_again_with_what_was_said_of_it(first, again, model):
    report = again({"pages.js": FAULTY_JS.replace("(total /", "((total + size - 1) /")})
    assert "(its line has changed)" in sections(*model.prompts(), "earlier_findings")[""]
    assert report.findings == ()


def test_a_finding_mended_elsewhere_is_resolved_until_that_is_reverted(first, again, model):
    model.finds(resolved=[first.fingerprint])
    assert again({"steps.js": f"{STEPS}pages(roundedUp(total), size);\n"}).findings == ()
    model.finds(ROUNDS_DOWN_JS)
    assert again({"steps.js": STEPS}).findings == (first,)


def test_a_finding_follows_a_renamed_file(first, again):
    report = again({"pages.js": None, "paging.js": FAULTY_JS})
    assert [(f.path, f.fingerprint) for f in report.findings] == [("paging.js", first.fingerprint)]


def test_an_outage_keeps_the_finding_and_the_hunk_is_read_next_time(first, again, model):
    model.intercept = lambda _: error(503, "Down")
    report = again({"steps.js": EDITED})
    assert (spots(report.findings), report.exit_code) == (ROUNDING, 3)
    model.intercept = lambda _: None
    assert (again().exit_code, "return value - 20;" in added(model)) == (0, True)


def test_another_model_reads_everything(first, again, model):
    assert again(NITLESS_MODEL="another").findings == (first,)
    assert set(sections(*model.prompts(), "changed")) == {"pages.js", "steps.js"}


def test_reviewing_again_goes_on_where_the_budget_ended(project, again, model):
    project.change({}, {"steps.js": functions(200)})
    assert not again(NITLESS_TOKEN_BUDGET="9000").complete
    begun = added(model)
    assert again().complete
    assert len(begun + added(model)) == 600
    assert 0 < len(begun) < 600
