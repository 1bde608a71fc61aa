"""The operator's caps on the model's tokens."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from nitless.store.spending import Caps, Meter
from tests.app.service import on_both_databases, propose
from tests.busy.team import GREEN, NEUTRAL, only_the_action
from tests.github.samples import FIXABLE
from tests.standin.model import completion

pytestmark = pytest.mark.slow

CAP = 20_000


@pytest.fixture
def cap(team, model, tmp_path):
    """Sets one that a single reply uses up. The Action gets a runner that keeps its home."""

    def reply(_):
        usage = {"prompt_tokens": CAP - 200, "completion_tokens": 100}
        return completion(json.dumps({"defects": [], "resolved": []}), usage=usage)

    def cap(per, tokens=CAP):
        team.operate(**model.environment, **{f"NITLESS_TOKENS_PER_{per}": str(tokens)})
        if not team.is_app:
            team.operate(NITLESS_HOME=str(tmp_path / "kept"))

    model.replies["defects"] = reply
    return cap


def faulty(name):
    """ruff has a fix for it, so the model is asked for none."""
    return {f"{name}.py": FIXABLE}


def calls(model):
    return len(model.requests)


def test_a_pull_requests_cap_covers_its_reviews_and_answers_and_no_other(team, model, cap):
    cap("PULL")
    pull, check = team.open(faulty("a"))
    assert (check.state, calls(model)) == (GREEN, 1)

    check = team.push(pull, faulty("b"))
    assert (check.state, calls(model), len(team.threads(pull))) == (NEUTRAL, 1, 2)
    assert all("cap for a pull request" in text for text in (check.text, team.summary(pull)))
    team.say(pull, "maya", "/nitless Why?", team.threads(pull)[0])
    [reply] = team.replies(pull)
    assert (calls(model), "cap for a pull request" in reply) == (1, True)
    assert team.is_app or team.outcome.code == 0

    assert (team.open(faulty("c"))[1].state, calls(model)) == (GREEN, 2)


@only_the_action
def test_on_a_hosted_runner_the_summary_carries_the_pull_requests_count(team, model, cap):
    team.operate(**model.environment, NITLESS_TOKENS_PER_PULL=str(CAP))
    pull, _ = team.open(faulty("a"))

    assert (team.push(pull, faulty("b")).state, calls(model)) == (NEUTRAL, 1)


def test_an_outsiders_cap_follows_the_person_and_spares_collaborators(team, model, cap):
    cap("OUTSIDER")
    theirs, check = team.open(faulty("a"), author="maya")
    assert (check.state, calls(model)) == (GREEN, 1)
    usage = {"prompt_tokens": CAP - 200, "completion_tokens": 100}
    model.replies["answer"] = completion('{"answer": "Because."}', usage=usage)
    team.say(theirs, "sam", "/nitless Why?", team.threads(theirs)[0])
    assert "Because." in team.replies(theirs)[0]

    pull, check = team.open(faulty("b"), author="Sam", fork=True)
    assert (check.state, calls(model), len(team.threads(pull))) == (NEUTRAL, 2, 1)
    assert "cap for an outside author" in check.text

    assert team.open(faulty("c"), author="kim", fork=True)[1].state == GREEN
    assert (team.push(theirs, faulty("d")).state, calls(model)) == (GREEN, 4)


def test_with_an_outsiders_cap_of_0_they_get_a_whole_review_by_the_analyzers(team, model, cap):
    cap("OUTSIDER", 0)

    pull, check = team.open(fork=True)
    team.say(pull, "dana", "/nitless Why?", team.threads(pull)[0])

    assert (check.state, model.requests) == (GREEN, [])
    assert all("outside authors" in text for text in (check.text, *team.replies(pull)))
    assert "undefined-name" in team.replies(pull)[0]


@pytest.mark.parametrize(
    ("team", "database"),
    [("action", "sqlite"), ("app", "sqlite"), ("app", "postgres")],
    indirect=True,
)
def test_two_reviews_at_once_share_the_days_cap(team, database, model, cap):
    cap("DAY")
    other, meanwhile = propose(team.repo, faulty("b")), []

    def review_the_other(_):
        model.intercept = lambda _: None
        meanwhile.append(team.announce(other, "opened"))

    model.intercept = review_the_other
    _, first = team.open(faulty("a"))

    [second] = meanwhile
    assert (first.state, second.state, calls(model)) == (GREEN, NEUTRAL, 1)
    assert ("cap for a day" in second.text, len(team.threads(other))) == (True, 1)


@on_both_databases
def test_a_race_for_a_cap_never_passes_it_and_what_is_unspent_comes_back(database, monkeypatch):
    meters = [Meter(database.engine, f"repository {n}", 1, "") for n in range(6)]
    start, caps = Barrier(len(meters)), Caps(day=250)

    def reserve(meter):
        start.wait()
        return meter.reserve(100, caps, 0)[0]

    with ThreadPoolExecutor(len(meters)) as pool:
        granted = list(pool.map(reserve, meters))
    assert sorted(granted) == [0, 0, 0, 50, 100, 100]

    def left():
        meter = Meter(database.engine, "another", 1, "")
        tokens, _ = meter.reserve(1000, caps, 0)
        meter.settle(0)
        return tokens

    meters[granted.index(100)].settle(30)
    assert left() == 70
    now = time.time()
    # The other two were killed.
    monkeypatch.setattr(time, "time", lambda: now + 3600)
    assert left() == 220
    monkeypatch.setattr(time, "time", lambda: now + 86_401)
    assert left() == 250
