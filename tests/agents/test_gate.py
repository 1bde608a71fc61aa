"""Only what the code shows to be wrong is dropped. One change holds every case."""

import pytest

from nitless.finding import Place
from tests.agents.support import review
from tests.project import Project
from tests.standin.model import defect

MOVED = "function legacy(items) {\n  return items[items.length];\n}\n"
SPACE = "".join(f"// {number}\n" for number in range(10))
OLD = f"""\
function old(items) {{
  return items.length - 1;
}}
{SPACE}function pages(total, size) {{
  const count = Math.ceil(total / size);
  return range(count);
}}
{SPACE}function remove(user, file) {{
  if (!user.owns(file)) throw new Denied();
  disk.unlink(file);
}}
"""
NEW = OLD.replace("ceil", "floor").replace("  if (!user.owns(file)) throw new Denied();\n", "")
FLOOR, GUARD = (
    "const count = Math.floor(total / size);",
    "if (!user.owns(file)) throw new Denied();",
)
FLOOR_LINE, UNLINK_LINE = 15, 29

DROPPED = {
    "the quote is absent": defect("a.js", FLOOR_LINE, "const count = total % size;"),
    "the quote is empty": defect("a.js", FLOOR_LINE, " "),
    "the quote is in another file": defect("b.js", 1, FLOOR),
    "a short quote on another line": defect("a.js", 2, "floor"),
    "the line is past the end": defect("a.js", 400, FLOOR),
    "the line is zero": defect("a.js", 0, FLOOR),
    "the file is absent": defect("../a.js", FLOOR_LINE, FLOOR),
    "the fault was there before": defect("a.js", 2, "return items.length - 1;"),
    "the file is untouched": defect("caller.js", 1, "remove(guest, file);"),
    "the removal is invented": defect("a.js", 2, "return items.length - 1;", removed="check(a);"),
    "the code only moved": defect("c.js", 12, "return items[items.length];"),
    "it says nothing": defect("a.js", FLOOR_LINE, FLOOR, consequence=" "),
}
# Each defect, and the line that its comment goes on.
KEPT = {
    "exact": (defect("a.js", FLOOR_LINE, FLOOR), FLOOR_LINE),
    "miscounted": (defect("a.js", 3, FLOOR), FLOOR_LINE),
    "respaced": (defect("./a.js", FLOOR_LINE, "Math.floor( total/size )"), FLOOR_LINE),
    "with its number": (defect("a.js", FLOOR_LINE, f"  15 +  {FLOOR}"), FLOOR_LINE),
    "with context": (defect("a.js", FLOOR_LINE, f"{FLOOR}\nreturn range(count);"), FLOOR_LINE),
    "a removal": (defect("a.js", UNLINK_LINE, "disk.unlink(file);", removed=GUARD), UNLINK_LINE),
    "the removed code": (defect("a.js", UNLINK_LINE, GUARD), UNLINK_LINE),
}


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    base = {"a.js": OLD, "b.js": OLD + MOVED, "c.js": SPACE, "caller.js": "remove(guest, file);\n"}
    head = {"a.js": NEW, "b.js": OLD, "c.js": SPACE + MOVED}
    return Project(tmp_path_factory.mktemp("gate")).change(base, head)


@pytest.mark.parametrize("claim", DROPPED.values(), ids=DROPPED)
def test_a_claim_that_the_code_contradicts_is_dropped_and_counted(changed, model, claim):
    model.finds(claim)
    report = review(changed, model)
    assert (report.findings, report.withheld, report.complete) == ((), (), True)
    assert report.model.usage.dropped_findings == 1


@pytest.mark.parametrize(("claim", "line"), KEPT.values(), ids=KEPT)
def test_a_claim_that_the_code_bears_out_opens_a_thread_on_its_line(changed, model, claim, line):
    model.finds(claim)
    (found,) = review(changed, model).findings
    assert (found.path, found.start_line, found.line, found.inline) == ("a.js", line, line, True)


def test_a_fault_in_an_untouched_file_is_anchored_on_the_removal_that_caused_it(changed, model):
    invented = [{"path": "caller.js", "line": 9}, {"path": "nowhere.js", "line": 1}]
    model.finds(defect("caller.js", 1, "remove(guest, file);", removed=GUARD, affects=invented))
    (found,) = review(changed, model).findings
    assert (found.place, found.related) == (Place("a.js", UNLINK_LINE), (Place("caller.js", 1),))


def test_of_two_claims_on_one_line_the_surer_stands(changed, model):
    unsure = defect("a.js", FLOOR_LINE, FLOOR, confidence="medium", consequence="Perhaps.")
    model.finds(unsure, defect("a.js", FLOOR_LINE, FLOOR, consequence="A page is lost"))
    report = review(changed, model)
    assert ([found.message for found in report.findings], report.withheld) == (
        ["A page is lost."],
        (),
    )


def test_a_fingerprint_does_not_depend_on_wording(changed, model):
    model.finds(defect("a.js", FLOOR_LINE, FLOOR))
    (first,) = review(changed, model).findings
    model.finds(defect("a.js", 14, "Math.floor(total", consequence="Other.", category="security"))
    (second,) = review(changed, model, NITLESS_MODEL="another").findings
    assert (second.message, second.fingerprint) == ("Other.", first.fingerprint)


def test_empty_fields_may_be_left_out_and_levels_may_be_in_any_case(changed, model):
    claim = defect("a.js", FLOOR_LINE, FLOOR, removed=None, severity="HIGH", confidence="High")
    del claim["affects"]
    model.replies["defects"] = {"defects": [claim]}
    assert [found.severity for found in review(changed, model).findings] == ["high"]
