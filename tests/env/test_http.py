"""The plain HTTP routes."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from nitless.env.catalog import CATALOG, generate
from nitless.env.library import Library
from nitless.env.serving import sessions
from nitless.env.serving.sessions import Sessions
from nitless.errors import ToolError
from tests.env.own import BY_LINE, FREE_TEXT, ISSUE, VAGUE
from tests.env.serving import own_library, server, serving  # noqa: F401

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def step(client, *issues, **query):
    return client.post("/step", params=query, json={"issues": issues})


def checked_by(check_fixes):
    """The task `sum`, with another way to check its fixes."""
    own = own_library().own["sum"]
    check = own.by_line.check_fixes
    task = replace(own.by_line, check_fixes=lambda *given: check_fixes() or check(*given))
    return Sessions(Library([replace(own, by_line=task)]))


def test_an_episode_as_curl_plays_it():
    with serving(Sessions(Library())) as client:
        assert client.get("/health").json() == {"status": "ok"}
        assert client.get("/tasks").json() == {"tasks": list(CATALOG)}
        assert "openapi.json" in client.get("/", follow_redirects=True).text
        assert (step(client).status_code, client.get("/state").json()["task_id"]) == (409, None)
        task = generate("bug-detect", 5)
        body = json.dumps({"issues": [issue.model_dump() for issue in task.answer]})

        seen = client.post("/reset?task=bug-detect&seed=5").json()
        stepped = client.post("/step", content=body, headers=FORM).json()
        late, state = client.post("/step", content=body), client.get("/state").json()
        unseeded = [client.post("/reset?task=&seed=").json() for _ in range(2)]

    assert list(seen) == [
        *("task_id", "code", "language", "task_description", "step_count", "previous_feedback")
    ]
    assert (seen["task_id"], seen["code"]) == ("bug-detect", task.code)
    assert (stepped["done"], stepped["info"]) == (True, {"cumulative_reward": 1})
    assert stepped["reward"]["score"] == stepped["reward"]["breakdown"]["total"] == 1
    assert stepped["observation"]["previous_feedback"] == stepped["reward"]["feedback"]
    assert (late.status_code, "reset" in late.json()["detail"]) == (409, True)
    assert state == {
        **{"episode_id": None, "task_id": "bug-detect", "step_count": 1},
        **{"cumulative_reward": 1, "done": True},
    }
    assert unseeded[0]["task_id"] == "lint-fix" and unseeded[0]["code"] != unseeded[1]["code"]


def an_issue(**fields):
    return json.dumps({"issues": [ISSUE | fields]})


REFUSED = {
    "no body": ("/step", "", 422, "body"),
    "not JSON": ("/step", "issues=1", 400, "not JSON"),
    "not UTF-8": ("/step", b'{"issues": "\xff"}', 400, "UTF-8"),
    "no issues": ("/step", "{}", 422, "issues: Field required"),
    "a list": ("/step", "[]", 422, "JSON object"),
    "NaN": ("/step", an_issue(line=float("nan")), 422, "issues[0].line"),
    "true": ("/step", an_issue(line=True), 422, "issues[0].line"),
    "huge number": ("/step", an_issue(line=-1).replace("-1", "9" * 5000), 400, "number"),
    "surrogate": ("/step", an_issue(description="\ud800"), 422, "issues[0].description"),
    "surrogate key": ("/step", an_issue(**{"\ud800": 1}), 422, "issues[0]"),
    "type": ("/step", an_issue(issue_type="style"), 422, "'lint', 'bug' or 'security'"),
    "deep": ("/step", "[" * 100_000, 400, "nested too deeply"),
    "many": ("/step", json.dumps({"issues": [ISSUE] * 1001}), 422, "at most 1000"),
    "huge": ("/step", " " * (2 * 2**20 + 1), 413, "at most 2 MB"),
    "two ids": ("/step?episode_id=a", '{"issues": [], "episode_id": "b"}', 422, "two different"),
    "unknown id": ("/step?episode_id=nobody", an_issue(), 404, "no episode 'nobody'"),
    "unknown task": ("/reset?task=nope", "", 404, "lint-fix"),
    "seed": ("/reset?seed=-1", "", 422, "seed"),
    "misspelt": ("/reset", '{"tsak": "sum"}', 422, "tsak"),
    "wrapped": ("/openenv/step", an_issue(), 422, "action: Field required"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_request_is_told_its_cause_and_changes_nothing(server, case):  # noqa: F811
    path, body, status, said = REFUSED[case]
    server.post("/reset", json={"task": "sum"})
    step(server, VAGUE)
    before = server.get("/state").json()

    reply = server.post(path, content=body)

    assert (reply.status_code, said in reply.json()["detail"]) == (status, True), reply.text
    assert server.get("/state").json() == before
    assert before["cumulative_reward"] == 0.4


def test_a_free_text_task_is_graded_by_its_words(server):  # noqa: F811
    task = FREE_TEXT[0]
    issue = VAGUE | {"description": task["expected_issues"][0]}
    server.post("/reset?task=users")

    replies = [step(server, issue | {"suggestion": fix}) for fix in (None, *task["expected_fixes"])]

    assert [(r.json()["reward"]["score"], r.json()["done"]) for r in replies] == [
        *((0.5, False), (0.5, True))
    ]
    assert step(server).status_code == 409


def test_episodes_at_once_never_mix(server):  # noqa: F811
    def play(number):
        own = {"episode_id": f"player-{number}"}
        server.post("/reset", params=own | {"task": ("sum", "users")[number % 2]})
        codes = {
            step(server, VAGUE, **own).json()["observation"]["code"] for _ in range(number % 7)
        }
        state = server.get("/state", params=own).json()
        return codes, state["step_count"], state["cumulative_reward"]

    def expected(number):
        code, reward = ((BY_LINE["code_input"], 0.4), (FREE_TEXT[0]["code_input"], 0))[number % 2]
        return ({code}, number % 7, reward) if number % 7 else (set(), 0, 0)

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(play, range(32))) == list(map(expected, range(32)))


def test_steps_at_once_on_one_episode_are_paid_once():
    with serving(checked_by(lambda: time.sleep(0.2))) as client, ThreadPoolExecutor(6) as pool:
        client.post("/reset")
        statuses = pool.map(lambda _: step(client, ISSUE).status_code, range(6))

        assert sorted(statuses) == [200, *[409] * 5]


def test_a_step_that_could_not_be_graded_does_not_count():
    def fail():
        raise ToolError("pylint failed.")

    with serving(checked_by(fail)) as client:
        client.post("/reset")

        assert step(client, ISSUE).status_code == 503
        assert client.get("/state").json()["step_count"] == 0


def test_episodes_expire_and_only_a_finished_one_makes_way(monkeypatch):
    monkeypatch.setattr(sessions, "MOST_EPISODES", 2)
    now = [0]

    with serving(Sessions(own_library(), lambda: now[0])) as client:

        def reset(name):
            return client.post("/reset", params={"task": "sum", "episode_id": name}).status_code

        def kept():
            return [n for n in "abc" if client.get(f"/state?episode_id={n}").is_success]

        assert [reset(name) for name in "abcb"] == [200, 200, 429, 200]
        step(client, ISSUE, episode_id="b")
        assert (reset("c"), kept()) == (200, ["a", "c"])
        now[0] += sessions.IDLE_SECONDS - 1
        step(client, episode_id="a")
        now[0] += 1
        assert kept() == ["a"]
