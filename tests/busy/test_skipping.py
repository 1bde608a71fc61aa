"""Which pull requests are reviewed, and what the check says of the others."""

import pytest

from tests.busy.team import GREEN, RED, SKIPPED
from tests.github.samples import BROKEN, CLEAN

pytestmark = pytest.mark.slow


def assert_skipped(team, pull, check, reason):
    assert (check.state, team.said(pull)) == (SKIPPED, [])
    assert reason in check.text


def test_authors_bots_and_base_branches_are_skipped_with_the_reason(team):
    team.configure('skip_authors = "@Release-*"\nskip_bots = true\nbase_branches = ["main", "v*"]')
    for branch in ("v2", "docs"):
        team.repo.set_branch(branch, "main")

    assert_skipped(team, *team.open(author="release-team"), "skip_authors")
    assert_skipped(team, *team.open(author="formatter[bot]"), "skip_bots")
    pull, check = team.open(base="docs", author="prerelease-fan")
    assert_skipped(team, pull, check, "base_branches")

    assert (team.send(*pull.retarget("v2")).state, len(team.threads(pull))) == (GREEN, 1)


def test_labels_and_a_title_mark_skip_until_they_change(team):
    team.configure('require_labels = "review"\nskip_labels = "On Hold"\nskip_titles = "WIP"')

    pull, check = team.open(title="wip: swipe to pay")
    assert_skipped(team, pull, check, "require_labels")
    pull.labels += ["Review", "on hold"]
    assert_skipped(team, pull, team.announce(pull, "labeled"), "On Hold")
    pull.labels.remove("on hold")
    assert_skipped(team, pull, team.announce(pull, "unlabeled"), "WIP")

    check = team.send(*pull.retitle("Swipe to pay"))
    assert (check.state, len(team.threads(pull))) == (GREEN, 1)


def test_on_request_only_a_collaborator_gets_a_review_and_it_gates(team):
    team.configure('on_request = true\nfail_on = "high"')
    pull, check = team.open()
    assert_skipped(team, pull, check, "/nitless review")

    team.say(pull, "dana", "/nitless review")
    assert team.threads(pull) == []
    team.say(pull, "maya", "/nitless review")
    assert (team.after_command(pull).state, len(team.threads(pull))) == (RED, 1)

    team.say(pull, "maya", "/nitless ignore It is injected.", team.threads(pull)[0])
    assert team.after_command(pull).passes


def test_no_skip_turns_red_into_green(team):
    team.configure('fail_on = "high"\nskip_titles = "WIP"')
    pull, check = team.open()
    assert check.state == RED

    assert team.send(*pull.retitle("WIP")).state == RED
    pull.title, pull.draft = "Pay", True
    check = team.push(pull, {"notes.md": "Later.\n"})
    assert (check.state, "draft" in check.text, "failed" in check.text) == (RED, True, True)
    pull.draft = False
    team.say(pull, "maya", "/nitless pause")
    assert team.rerun(pull).state == RED

    team.repo.commit(pull.branch, {"cart.py": CLEAN})
    team.say(pull, "maya", "/nitless resume")
    assert team.after_command(pull).state == GREEN


def test_a_dependency_bot_gets_the_graders_and_no_model_unless_someone_asks(team, model):
    team.operate(**model.environment)

    pull, check = team.open({"cart.py": BROKEN, "pay.js": "go();\n"}, author="dependabot[bot]")
    assert (check.state, team.places(pull)) == (GREEN, [("cart.py", 2)])
    assert "dependency bot" in check.text
    team.say(pull, "maya", "/nitless ignore It is injected.", team.threads(pull)[0])
    assert model.requests == []

    team.say(pull, "maya", "/nitless review")
    assert "go();" in model.prompts("defects")[0]
