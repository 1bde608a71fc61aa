import pytest

from .support import REPO

RUNS = f"{REPO}/check-runs"
NOTE = {
    "path": "a.py",
    "start_line": 1,
    "end_line": 2,
    "annotation_level": "notice",
    "message": "?",
}


def output(**fields):
    return {"output": {"title": "Title", "summary": "Summary", **fields}}


def create(client, pull, **fields):
    return client.post(RUNS, json={"name": "Nitless", "head_sha": pull.head_sha, **fields})


def test_updates_append_annotations_and_a_conclusion_is_final(repo, pull, installed):
    url = create(installed, pull, external_id="1", **output(annotations=[NOTE])).json()["url"]
    installed.patch(url, json={"conclusion": "neutral", **output(annotations=[NOTE])})
    assert installed.patch(url, json={"status": "in_progress"}).json()["completed_at"]
    (run,) = repo.check_runs(pull.head_sha)
    assert (run.external_id, run.summary, len(run.annotations)) == ("1", "Summary", 2)
    assert run.history == [("queued", None), ("completed", "neutral"), ("completed", "neutral")]


def test_documented_limits(repo, pull, installed):
    action = {"label": "Fix", "description": "Fix it", "identifier": "fix"}
    flaws = [
        {"head_sha": "0" * 40},
        {"head_sha": "feature"},
        {"status": "completed"},
        {"conclusion": "stale"},
        {"started_at": "yesterday"},
        {"external_id": 1},
        {"output": {"summary": "No title"}},
        {"actions": [action] * 4},
        {"actions": [action | {"label": "x" * 21}]},
        output(summary="x" * 65_536),
        output(text="x" * 65_536),
        output(annotations=[NOTE] * 51),
        output(annotations=[NOTE | {"title": "x" * 256}]),
        output(annotations=[NOTE | {"message": "é" * 33_000}]),
        output(annotations=[NOTE | {"start_column": 1}]),
    ]
    assert [create(installed, pull, **flaw).status_code for flaw in flaws] == [422] * len(flaws)
    assert repo.check_runs() == []
    largest = output(summary="x" * 65_535, annotations=[NOTE] * 50)
    assert create(installed, pull, actions=[action] * 3, **largest).status_code == 201


def test_runs_are_listed_by_name_and_belong_to_their_app(
    hub, app, repo, pull, installed, bot, connect
):
    rival = connect(hub.create_app("rival").install(repo).mint().value)
    old, new, theirs = (create(c, pull).json()["id"] for c in (installed, installed, rival))
    lint = create(installed, pull, name="Lint", conclusion="success").json()["id"]

    def listed(ref=pull.head_sha, **query):
        answer = installed.get(f"{REPO}/commits/{ref}/check-runs", params=query).json()
        return [run["id"] for run in answer["check_runs"]]

    assert listed() == [lint, theirs, new]
    assert listed(check_name="Nitless", app_id=app.id, filter="all") == [new, old]
    assert (listed(status="completed"), listed("main")) == ([lint], [])
    assert rival.patch(f"{RUNS}/{new}", json={"conclusion": "failure"}).status_code == 403
    assert create(bot, pull).status_code == 403


@pytest.mark.parametrize(("fork", "numbers"), [(False, [1]), (True, [])])
def test_rerun_events_name_no_pull_from_a_fork(app, repo, installation, installed, fork, numbers):
    repo.commit("feature", {"c.py": ""})
    pull = repo.open_pull("feature", fork=fork)
    create(installed, pull, conclusion="success")
    (run,) = repo.check_runs()
    for name, event in (("check_run", run.rerequested()), ("check_suite", run.suite.rerequested())):
        payload = app.prepare(*event).payload
        assert (event.name, payload["action"]) == (name, "rerequested")
        assert (payload["installation"]["id"], payload[name]["app"]["id"]) == (
            installation.id,
            app.id,
        )
        assert (payload[name]["head_sha"], payload[name]["conclusion"]) == (
            pull.head_sha,
            "success",
        )
        assert [each["number"] for each in payload[name]["pull_requests"]] == numbers
