"""Merge queues, stacks, other bases, and pull requests that come back."""

import pytest

from nitless.github.markers import ThreadMarker
from tests.app.service import propose
from tests.busy.team import GREEN, RED, only_the_app
from tests.github.samples import BROKEN, EXPORT, LOST_PAGE, ROUNDS_DOWN, undefined

pytestmark = pytest.mark.slow


@only_the_app
def test_each_group_in_a_full_queue_gets_one_check_even_after_a_lost_answer(team, hub):
    groups = [propose(team.repo, {f"{name}.py": "x = 1\n"}).enqueue() for name in "abc"]
    hub.drop("POST", "/check-runs", after_write=True)

    for group in (*groups, groups[0]):
        team.service.send(*group)
    team.service.settle()

    runs = sorted((run.head_sha, run.name, run.conclusion) for run in team.repo.check_runs())
    assert runs == sorted((g.payload["merge_group"]["head_sha"], "Nitless", GREEN) for g in groups)


def test_a_stack_is_reviewed_against_its_own_base_wherever_that_moves(team, model):
    team.configure('fail_on = "high"')
    team.operate(**model.environment)
    model.replies["defects"] = lambda prompt: {
        "defects": [LOST_PAGE] if ROUNDS_DOWN in prompt else [],
        "resolved": [],
    }
    team.repo.commit("lower", {"cart.py": BROKEN, "export.py": EXPORT})
    team.repo.commit("upper", {"cart.py": f"{BROKEN}\n\n{undefined('fee')}"}, parent="lower")
    pull = team.repo.open_pull("upper", base="lower")

    assert (team.announce(pull, "opened").state, team.places(pull)) == (RED, [("cart.py", 6)])

    places = [("cart.py", 2), ("cart.py", 6), ("export.py", 3)]
    assert (team.send(*pull.retarget("main")).state, team.places(pull)) == (RED, places)
    own, *inherited = team.threads(pull)
    team.say(pull, "maya", "/nitless ignore It is injected.", own)

    assert (team.send(*pull.retarget("lower")).state, team.places(pull)) == (GREEN, places)
    assert [each.body[:29] for each in inherited] == ["No longer part of this change"] * 2
    assert [ThreadMarker.read(each.body).outcome for each in inherited] == [None, None]
    assert not any("Fixed in" in text or " fixed**" in text for text in team.said(pull))

    assert (team.send(*pull.retarget("main")).state, team.places(pull)) == (RED, places)
    assert all(each.body.startswith("**") for each in inherited)


def test_merging_the_base_in_brings_no_comment_on_other_peoples_code(team):
    team.configure('fail_on = "high"')
    middle = "".join(f"X{n} = {n}\n" for n in range(9))
    team.repo.commit("main", {"shared.py": middle})
    pull, _ = team.open({"shared.py": f"{middle}MINE = 1\n"})
    theirs = {"shared.py": undefined("tax") + middle, "cart.py": BROKEN}
    team.repo.commit("main", theirs, author="kim")

    pull.merge_base_in()

    assert (team.announce(pull).state, team.said(pull)) == (GREEN, [])


def test_a_reopened_pull_request_carries_on_where_it_was(team):
    team.configure('fail_on = "high"')
    pull, _ = team.open()
    [thread] = team.threads(pull)
    pull.close()
    team.announce(pull, "closed")
    assert ThreadMarker.read(thread.body).outcome == "abandoned"

    pull.reopen()

    assert (team.announce(pull, "reopened").state, team.threads(pull)) == (RED, [thread])
    assert ThreadMarker.read(thread.body).outcome in ("open", None)
    assert (len(pull.reviews), "1 open" in team.summary(pull)) == (1, True)
