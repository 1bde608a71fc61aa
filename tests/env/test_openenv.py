"""The OpenEnv protocol, with its makers' own validator and client."""

import json
from pathlib import Path

import pytest
import yaml
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from nitless import __version__
from nitless.env.catalog import CATALOG, generate
from nitless.env.serving import sockets
from tests.env.own import ISSUE, VAGUE
from tests.env.serving import server  # noqa: F401
from tests.packaging.support import ROOT, copy_checkout, linter, run

pytestmark = pytest.mark.slow

PLAY = """
import json, sys
from openenv import GenericEnvClient

with GenericEnvClient(base_url=sys.argv[1]).sync() as env:
    results = [env.reset(task="security-audit", seed=2, episode_id="ours")]
    results += [env.step({"issues": issues}) for issues in ([], json.loads(sys.argv[2]))]
    print(json.dumps([[vars(result) for result in results], env.state()]))
"""


@pytest.fixture
def openenv():
    return Path(linter("openenv", "openenv"))


def socket_to(client, path="/openenv/ws"):
    return connect(client.url.replace("http", "ws") + path, proxy=None)


def ask(socket, kind, **data):
    socket.send(json.dumps({"type": kind, "data": data}))
    return json.loads(socket.recv(60))["data"]


def test_the_validator_passes_the_manifest(openenv, tmp_path):
    # It refuses a folder that holds a link, as .tools does.
    done = run(openenv, "validate", copy_checkout(tmp_path / "clone"), "--level", "static")

    assert "Verdict: PASS" in done.stdout


def test_the_manifest_describes_this_version_and_its_tasks():
    manifest = yaml.safe_load((ROOT / "openenv.yaml").read_text())

    assert manifest["version"] == __version__
    assert manifest["tasks"] == [{"id": n, "difficulty": e.difficulty} for n, e in CATALOG.items()]


def test_the_validator_passes_the_running_server(openenv, server):  # noqa: F811
    url = f"{server.url}/openenv"

    done = run(openenv, "validate", "--json", "--url", url, env={"no_proxy": "127.0.0.1"})

    report = json.loads(done.stdout)
    assert (report["passed"], report["standard_profile"]) == (True, "openenv-http/1.x")


def test_the_official_client_plays_an_episode(openenv, server):  # noqa: F811
    task = generate("security-audit", 2)
    answer = json.dumps([issue.model_dump() for issue in task.answer])

    done = run(openenv.with_name("python"), "-c", PLAY, f"{server.url}/openenv", answer)

    results, state = json.loads(done.stdout)
    assert [(r["reward"], r["done"]) for r in results] == [(None, False), (0, False), (1, True)]
    assert results[0]["observation"]["code"] == task.code
    assert results[2]["metadata"]["breakdown"]["recall"] == 1
    assert (state["episode_id"], state["step_count"]) == ("ours", 2)


def test_an_episode_lasts_across_http_requests(server):  # noqa: F811
    server.post("/openenv/reset", json={"task": "sum", "episode_id": "a"})
    bodies = [{"action": {"issues": [issue]}, "episode_id": "a"} for issue in (VAGUE, ISSUE)]

    results = [server.post("/openenv/step", json=body).json() for body in bodies]

    assert [(each["reward"], each["done"]) for each in results] == [(0.4, False), (0.6, True)]
    assert server.get("/openenv/state?episode_id=a").json()["step_count"] == 2


def test_each_socket_has_its_own_episode_which_a_bad_message_leaves_alone(server):  # noqa: F811
    with socket_to(server) as one, socket_to(server, "/ws") as other:
        assert "reset first" in ask(one, "step", issues=[])["message"]
        for socket in (one, other):
            ask(socket, "reset", task="sum", episode_id="same")
        ask(one, "step", issues=[VAGUE])

        for frame in ("{", "[" * 100_000, b"\xff", '{"type": "\\ud800"}'):
            one.send(frame)
            assert json.loads(one.recv(60))["data"]["code"] == "INVALID_JSON"
        assert ask(one, "dance")["code"] == "UNKNOWN_TYPE"
        assert ask(one, "step", issues=[{"line": float("nan")}])["code"] == "VALIDATION_ERROR"
        assert "no task" in ask(one, "reset", task="nope")["message"]

        assert [ask(socket, "state")["cumulative_reward"] for socket in (one, other)] == [0.4, 0]
        with pytest.raises(ConnectionClosed):
            ask(one, "close")


def test_a_socket_past_the_limit_is_told_so(server, monkeypatch):  # noqa: F811
    with socket_to(server) as first:
        ask(first, "state")
        monkeypatch.setattr(sockets, "MOST_SOCKETS", 1)

        with socket_to(server) as second:
            assert json.loads(second.recv(60))["data"]["code"] == "CAPACITY_REACHED"
        assert ask(first, "state")["step_count"] == 0
