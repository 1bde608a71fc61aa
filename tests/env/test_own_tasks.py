import pytest

from nitless.env import own_tasks
from nitless.env.own_tasks import own_task
from nitless.env.patching import patched
from nitless.env.reward import grade
from nitless.env.task import Checking, Patch
from nitless.errors import InputError, ToolError
from nitless.review.issue import Issue

CODE = """\
    def total(self, text, rows):
        limit = eval(text)
        return sum(rows[i] for i in range(1, limit))
"""
EVAL = Issue(line=2, issue_type="security", description="`eval` runs whatever the caller sends.")
SKIP = Issue(
    line=3,
    issue_type="bug",
    description="The sum starts at index 1 and skips the first row.",
    suggestion="return sum(rows[i] for i in range(limit))",
)


def task(code=CODE, issues=(EVAL, SKIP), **more):
    return own_task(task_id="total", code=code, issues=issues, **more)


def but(issue, **changes):
    return issue.model_copy(update=changes)


@pytest.mark.parametrize(
    ("description", "fits"),
    [
        ("First row is skipped", True),
        ("range() should start from index 0, or else the total leaves one row out", True),
        ("x", False),
        ("This line has a bug and should be fixed.", False),
        ("return sum(rows[i] for i in range(1, limit))", False),
        ("The weather is fine at first light.", False),
        ("skips first row, unused import, missing docstring, bad naming, line too long", False),
    ],
)
def test_a_description_fits_by_what_it_shares_with_the_expected_one(description, fits):
    assert grade(task(), [but(SKIP, description=description)]).described == fits


def test_the_known_fix_counts_in_any_formatting():
    result = grade(
        task(), [but(SKIP, suggestion="return sum(\n  rows[i] for i in range( limit )\n)")]
    )
    assert (result.fixed, result.fixes_checked) == (1, Checking.STATIC)


def test_another_fix_must_silence_the_graders_and_lose_nothing():
    verdicts = {
        "limit = int(text)": True,
        "limit = ast.literal_eval(text)": True,
        "limit = eval(text.strip())": False,
        "limit = integer(text)": False,
        "limit = pickle.loads(text)": False,
        "limit = 5": False,
        "limit = None; print(text)": False,
        "pass": False,
        "": False,
    }
    own = task()
    patches = [Patch(own.faults[0], patched(own, but(EVAL, suggestion=fix))) for fix in verdicts]
    patches.append(Patch(own.faults[1], patched(own, but(SKIP, suggestion="return sum(rows)"))))
    assert own.check_fixes(own, patches).passed == (*verdicts.values(), False)


def test_a_lint_fix_may_remove_no_more_than_the_known_one():
    unused = Issue(line=2, issue_type="lint", description="Unused", suggestion="job.run()")
    own = task("def start(job):\n    done = job.run()\n    return job\n", [unused])
    fixes = ("_ = job.run()", "pass", "")
    patches = [Patch(own.faults[0], patched(own, but(unused, suggestion=fix))) for fix in fixes]
    assert own.check_fixes(own, patches).passed == (True, False, False)


def test_a_fix_that_breaks_a_grader_fails_alone():
    own = task()
    fixes = (f"limit = int(text){' + 1' * 900}", f"limit = eval(text) + 0x{'f' * 5000}")
    codes = [patched(own, but(EVAL, suggestion=fix)) for fix in (*fixes, "limit = int(text)")]
    checked = own.check_fixes(own, [Patch(own.faults[0], code) for code in codes])
    assert checked.passed == (False, False, True)


def test_graders_that_fail_by_themselves_are_not_blamed_on_the_fix(monkeypatch):
    def broken(_programs):
        raise ToolError("out of order")

    monkeypatch.setattr(own_tasks, "regrade", broken)
    with pytest.raises(ToolError):
        grade(task(), [but(EVAL, suggestion="limit = int(text)")])


def test_another_language_has_only_its_known_fix():
    issue = Issue(line=1, issue_type="bug", description="Assigns", suggestion="if (a === 1) go();")
    own = task("if (a = 1) go();", [issue], language="javascript")
    assert grade(own, [but(issue, suggestion="if(a===1) go();")]).total == 1
    assert grade(own, [but(issue, suggestion="go();")]).total == 0.7


def test_code_is_the_same_however_it_was_saved():
    assert task("\ufeff" + CODE.replace("\n", "\r\n")) == task()


def test_a_fault_may_be_reported_on_its_other_lines():
    assert grade(task(issues=[SKIP], other_lines=[[2]]), [but(SKIP, line=2)]).matched == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"code": " \n"}, "code has 1 to"),
        ({"issues": []}, "expects 1 to"),
        ({"issues": [but(SKIP, line=4)]}, "line 4"),
        ({"issues": [but(SKIP, description=" ")]}, "no description"),
    ],
)
def test_a_task_that_cannot_be_played_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        task(**changes)
