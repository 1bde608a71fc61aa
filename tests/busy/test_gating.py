"""When the check fails."""

from tests.busy.team import GREEN, NEUTRAL, RED
from tests.github.samples import CLEAN, crashing, undefined


def test_fail_on_counts_earlier_and_over_cap_findings_also_in_a_draft_that_is_reviewed(team):
    team.configure('fail_on = "high"\nmax_comments = 1\ndrafts = true')
    pull, check = team.open(
        {"a.py": undefined("a"), "b.py": undefined("b"), "c.py": "import os\n"}, draft=True
    )
    [thread] = team.threads(pull)
    assert (check.state, team.rerun(pull).state) == (RED, RED)

    assert team.push(pull, {thread.path: CLEAN}).state == RED
    check = team.push(pull, {"a.py": CLEAN, "b.py": CLEAN})
    assert (check.state, team.threads(pull)) == (GREEN, [thread])
    assert "1 open" in team.summary(pull)


def test_a_partial_review_fails_only_with_fail_on_incomplete_and_no_skip_hides_it(team, graders):
    graders.append(crashing("pylint"))
    pull, check = team.open({"a.py": CLEAN})
    assert (check.state, "pylint" in check.text) == (NEUTRAL, True)

    team.configure("fail_on_incomplete = true")
    assert team.rerun(pull).state == RED
    pull.draft = True
    assert team.rerun(pull).state == RED

    graders.pop()
    pull.draft = False
    assert team.announce(pull, "ready_for_review").state == GREEN
