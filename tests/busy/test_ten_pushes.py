"""One pull request's whole life."""

import pytest

from tests.busy.team import GREEN, RED, SKIPPED
from tests.github.samples import BROKEN, CLEAN, FIXABLE, undefined

pytestmark = pytest.mark.slow


def test_no_finding_is_posted_twice_and_the_check_is_right_at_every_step(team):
    team.configure('fail_on = "high"')
    repo, expected = team.repo, []

    def expect(check, state, *new):
        expected.extend(new)
        assert check.state == state, check.text
        assert sorted(thread.path for thread in team.threads(pull)) == sorted(expected)
        assert len(pull.issue_comments) == (1 if expected else 0)

    def thread_on(path):
        return next(thread for thread in team.threads(pull) if thread.path == path)

    # 1 and 2: a draft.
    pull, check = team.open({"cart.py": BROKEN}, draft=True)
    expect(check, SKIPPED)
    assert "draft" in check.text
    expect(team.push(pull, {"paid.py": FIXABLE, "fee.py": undefined("fee")}), SKIPPED)
    pull.draft = False
    expect(team.announce(pull, "ready_for_review"), RED, "cart.py", "fee.py", "paid.py")

    # 3 and 4: a suggestion and a fix.
    pull.apply_suggestions([thread_on("paid.py")])
    expect(team.announce(pull), RED)
    expect(team.push(pull, {"cart.py": f"shipping = 5\n\n\n{BROKEN}"}), RED)
    assert "1 open, 2 fixed" in team.summary(pull)

    # 5: the author's rebuttal stops a repeat, and a collaborator's clears the finding.
    team.say(pull, "dana", "/nitless ignore The framework injects it.", thread_on("fee.py"))
    expect(team.push(pull, {"fee.py": "RATE = 2\n\n\n" + undefined("fee")}), RED)
    team.say(pull, "maya", "/nitless ignore It does.", thread_on("fee.py"))
    expect(team.after_command(pull), GREEN)

    # 6: the base is merged in, with someone else's fault.
    repo.commit("main", {"theirs.py": undefined("theirs")}, author="kim")
    pull.merge_base_in()
    expect(team.announce(pull), GREEN)

    # 7 and 8: a new fault, and a rebase.
    expect(team.push(pull, {"tax.py": undefined("tax")}), RED, "tax.py")
    repo.commit("main", {"more.py": undefined("more")}, author="kim")
    files = {path: repo.read(pull.head_sha, path) for path in expected}
    expect(team.push(pull, files, parent="main"), RED)

    # 9: another base, and a push that moves the fault.
    repo.commit("release", {"VERSION": "2\n"}, parent="main")
    expect(team.send(*pull.retarget("release")), RED)
    expect(team.push(pull, {"tax.py": f"{CLEAN}\n\n{undefined('tax')}"}), RED)

    # 10: the last fix, and the merge queue.
    expect(team.push(pull, {"tax.py": f"tax = 1\n{CLEAN}\n\n{undefined('tax')}"}), GREEN)
    said = team.said(pull)
    check = team.send(*pull.enqueue())
    assert (check.passes, "merge queue" in check.text, team.said(pull)) == (True, True, said)
    assert "0 open, 3 fixed" in team.summary(pull)
    assert sum(review.user == team.login for review in pull.reviews) == 2
