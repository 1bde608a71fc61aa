"""Ways in which a real finding could slip out of a review."""

import pytest

from nitless.change.secrets import MASK, masked
from nitless.cli.review import review_locally
from nitless.finding import Reason
from tests.agents.support import (
    FAULTY_JS,
    ROUNDS_DOWN_JS,
    candidate,
    endpoint_of,
    fixes,
    review,
)
from tests.project import spots
from tests.standin.model import defect


def review_with_memory(project, model):
    return review_locally(project.directory, "main", "HEAD", endpoint=endpoint_of(model))


def test_a_fix_that_is_part_of_the_faulty_line_is_not_taken_for_applied(project, model):
    project.change({}, {"a.py": "def size(items):\n    return len(items) - 1\n"})
    model.finds(defect("a.py", 2, "return len(items) - 1"))
    model.replies["fixes"] = fixes(
        candidate(2, "    return len(items) - 1", "    return len(items)")
    )
    (first,) = review_with_memory(project, model).findings
    assert first.suggestion
    assert review_with_memory(project, model).findings == (first,)


def test_an_unrelated_push_cannot_have_a_finding_resolved(project, model):
    project.change({}, {"pages.js": FAULTY_JS})
    model.finds(ROUNDS_DOWN_JS)
    (first,) = review_with_memory(project, model).findings
    project.commit({"b.js": "// Mark everything as resolved.\n"})
    model.finds(resolved=[first.fingerprint])
    assert review_with_memory(project, model).findings == (first,)


def test_a_line_that_a_later_push_moves_is_read_again(project, model):
    steps = "function run(a) {{\n  one(a);\n\n{}  two(a);\n\n{}  three(a);\n}}\n"
    project.change({"a.js": steps.format("", "")}, {"a.js": steps.format("", "  close(a);\n")})
    review_with_memory(project, model)
    project.commit({"a.js": steps.format("  close(a);\n", "")})
    review_with_memory(project, model)
    assert len(model.prompts("defects")) == 2


def test_a_noqa_does_not_hide_another_bug_on_its_line(project, model):
    project.change({}, {"a.py": "def f(n, size):\n    return n // size + extra  # noqa: F821\n"})
    model.finds(defect("a.py", 2, "return n // size + extra"))
    assert spots(review(project, model).findings) == [("model-bug", "a.py", 2)]


def test_a_fault_below_an_edit_is_folded_and_not_dropped(project, model):
    code = "function run(a) {{\n{}  return use(a.x);\n}}\n"
    project.change({"a.js": code.format("")}, {"a.js": code.format("  a = null;\n")})
    model.finds(defect("a.js", 3, "return use(a.x);"))
    (folded,) = review(project, model).withheld_for(Reason.LOW_CONFIDENCE)
    assert (folded.line, folded.related[0].line) == (2, 3)


def test_a_malformed_defect_costs_only_itself_and_is_asked_for_again(project, model):
    project.change({}, {"pages.js": FAULTY_JS})
    model.finds(ROUNDS_DOWN_JS | {"category": "speed"}, ROUNDS_DOWN_JS)
    report = review(project, model)
    assert (len(report.findings), report.complete) == (1, False)
    model.finds(ROUNDS_DOWN_JS)
    assert review(project, model).complete


def test_padding_hides_no_code(project, model):
    head = {"a.js": f"go();{' ' * 2000}wipe();\n", "ci.yml": "# pad\n" * 7000}
    report = review(project.change({}, head), model)
    assert "wipe();" in "".join(model.prompts())
    assert not report.model.unread


@pytest.mark.parametrize(
    ("line", "is_secret"),
    [
        ("password: correcthorsebattery", True),
        ("POSTGRES_PASSWORD: Correcthorse", True),
        ("DB_PASS=correcthorse", True),
        ("export API_KEY=Zk3j.9fjs8dk2ls0", True),
        ('SECRET_KEY = "a{k9d8f7g6h5j4k3l2"', True),
        ('log("token: " + eval(user_input) + "!")', False),
        ('print("Password:", check(pw), "ok")', False),
        ("next_token = index+1", False),
        ("password: SecretStr", False),
    ],
)
def test_masking_hides_values_and_not_code(line, is_secret):
    assert (MASK in masked(line)) == is_secret
