"""For `bench.limits`: each case builds its input, at a limit or past it, and yields the attempt."""

import hashlib
import hmac
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from bench.corpus import NITLESS
from bench.env import served_environment
from tests.app.deployment import Deployment
from tests.languages.sarif import log, result
from tests.project import Project
from tests.standin import GitHubStandIn

Attempt = Callable[[], object]
Prepared = Iterator[Attempt]
CASES: dict[str, tuple[Callable, tuple[object, object]]] = {}
_MIB = 2**20
_LOGIN = {"username": "ada", "password": "correct horse battery"}


def case(at: object, past: object) -> Callable:
    """With the answers that it should get."""

    def register(prepare: Callable[[Path, bool], Prepared]) -> None:
        CASES[prepare.__name__] = contextmanager(prepare), (at, past)

    return register


def _functions(size: int) -> str:
    one = "def add_{0:06}(left, right):\n    return left + right + {0:<6}\n\n\n"
    return "".join(map(one.format, range(size // len(one.format(0))))).ljust(size, "\n")


def _nitless(folder: Path, *arguments: object) -> subprocess.CompletedProcess:
    variables = os.environ | {"NITLESS_HOME": str(folder / "home"), "NITLESS_MODEL": ""}
    command = [NITLESS, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


def _exit(folder: Path, *arguments: object) -> Attempt:
    return lambda: f"exit {_nitless(folder, *arguments).returncode}"


def _review(folder: Path, base: dict, head: dict, *options: object) -> Attempt:
    Project(folder / "repo").change(base, head)

    def attempt() -> str:
        done = _nitless(folder, "review", "--repo", "repo", "--format", "json", *options)
        return "skipped" if "larger than" in done.stdout else f"exit {done.returncode}"

    return attempt


@case("exit 0", "skipped")
def file(folder: Path, past: bool) -> Prepared:
    yield _review(folder, {}, {"a.py": _functions(1_000_000 + past).encode()})


@case("exit 0", "exit 2")
def changed_files(folder: Path, past: bool) -> Prepared:
    files = {f"p{n // 100}/m{n}.py": f"SIZE = {n}\n" for n in range(10_000 + past)}
    yield _review(folder, {}, files)


@case("exit 0", "exit 2")
def changed_bytes(folder: Path, past: bool) -> Prepared:
    """Text, which is only searched for secrets. So much Python would meet an analyzer's limit."""
    line = "{:03} of many lines in a long text file.\n"
    files = {f"{n}.txt": (line.format(n) * 30_000)[:1_000_000].encode() for n in range(100 + past)}
    yield _review(folder, {}, files)


@case("exit 0", "exit 2")
def settings_file(folder: Path, past: bool) -> Prepared:
    patterns = "".join(f'"folder{n:06}/**",\n' for n in range(50_000))
    text = f"exclude = [\n{patterns}]\n".ljust(1_000_000 + past)
    yield _review(folder, {".nitless.toml": text.encode()}, {"a.py": "A = 1\n"})


@case("exit 0", "exit 2")
def sarif_file(folder: Path, past: bool) -> Prepared:
    results = (result(f"m{n % 500}.py", n // 500 + 1) for n in range(285_000))
    (folder / "a.sarif").write_text(log(*results).ljust(50_000_000 + past))
    yield _review(folder, {}, {"m1.py": "A = 1\n" * 600}, "--sarif", "a.sarif")


@case("exit 0", "exit 2")
def debug_input(folder: Path, past: bool) -> Prepared:
    (folder / "a.py").write_text("import sys\n\nprint(len(sys.stdin.read()))\n")
    (folder / ".input").write_text("a" * (10_000_000 + past))
    yield _exit(folder, "debug", "a.py", "--input", ".input")


def _task(name: object, size: int) -> str:
    issue = {"line": 2, "issue_type": "bug", "description": "It adds too much"}
    task = {"task_id": str(name), "code_input": _functions(size), "expected_issues": [issue]}
    return json.dumps(task) + "\n"


@case("exit 0", "exit 2")
def task_file(folder: Path, past: bool) -> Prepared:
    tasks = "".join(_task(n, 2000) for n in range(45_000))
    (folder / "a.jsonl").write_text(tasks.ljust(100 * _MIB + past))
    yield _exit(folder, "env", "run", "--data", "a.jsonl", "--task-id", "7")


@case("exit 0", "exit 2")
def task_code(folder: Path, past: bool) -> Prepared:
    (folder / "a.jsonl").write_text(_task("long", 200_000 + past))
    yield _exit(folder, "env", "run", "--data", "a.jsonl")


def _step(body: str) -> Prepared:
    with served_environment() as client:
        client.post("/reset?task=bug-detect&seed=1").raise_for_status()
        yield lambda: client.post("/step", content=body).status_code


@case(200, 422)
def issues(_: Path, past: bool) -> Prepared:
    issue = {"issue_type": "bug", "description": "Off by one. " * 80}
    every = [issue | {"line": n % 100 + 1, "suggestion": f"x = {n}"} for n in range(1000 + past)]
    yield from _step(json.dumps({"issues": every}))


@case(200, 413)
def step_body(_: Path, past: bool) -> Prepared:
    yield from _step('{"issues": []}'.ljust(2 * _MIB + past))


@contextmanager
def _server(folder: Path, variables: dict[str, str]) -> Iterator[httpx.Client]:
    with Deployment(folder, variables) as deployment:
        command = [Path(NITLESS).with_name("nitless-server"), "user", "add", _LOGIN["username"]]
        options = {"env": deployment.environment, "text": True, "capture_output": True}
        subprocess.run(command, input=_LOGIN["password"], check=True, **options)
        headers = {"Content-Type": "application/json"}
        with httpx.Client(base_url=deployment.url, headers=headers, trust_env=False) as client:
            token = client.post("/api/auth/login", json=_LOGIN).json()["access_token"]
            client.headers["Authorization"] = f"Bearer {token}"
            yield client


@case(202, 413)
def delivery(folder: Path, past: bool) -> Prepared:
    body = json.dumps({"commits": [{"id": n} for n in range(1_500_000)]}).ljust(25 * _MIB + past)
    with (
        GitHubStandIn(folder) as github,
        _server(folder, own := github.create_app().environment) as client,
    ):
        secret = own["NITLESS_WEBHOOK_SECRET"].encode()
        signature = hmac.new(secret, body.encode(), hashlib.sha256).hexdigest()
        headers = {"X-GitHub-Event": "push", "X-GitHub-Delivery": "1"}
        headers["X-Hub-Signature-256"] = f"sha256={signature}"
        yield (
            lambda: client.post("/webhook", content=body, headers=headers, timeout=300).status_code
        )


@case(200, 413)
def login_body(folder: Path, past: bool) -> Prepared:
    body = json.dumps(_LOGIN).ljust(2**14 + past)
    with _server(folder, {}) as client:
        yield lambda: client.post("/api/auth/login", content=body).status_code


def _analysis(folder: Path, sent: dict[str, str], size: int = 0) -> Prepared:
    def attempt() -> object:
        answer = client.post("/api/analyze", content=json.dumps(sent).ljust(size), timeout=300)
        if answer.status_code != 202:
            return answer.status_code
        while (job := client.get(answer.headers["Location"]).json())["status"] != "done":
            if job["status"] == "failed":
                break
            time.sleep(0.5)
        return job["status"]

    with _server(folder, {}) as client:
        yield attempt


@case("done", 413)
def api_body(folder: Path, past: bool) -> Prepared:
    yield from _analysis(folder, {"code": "A = 1\n"}, 2 * _MIB + past)


@case("done", 422)
def pasted_code(folder: Path, past: bool) -> Prepared:
    yield from _analysis(folder, {"code": _functions(1_000_000 + past)})


@case("done", 422)
def diff_lines(folder: Path, past: bool) -> Prepared:
    hunks = "".join(f"@@ -{n * 9} +{n * 9} @@\n-a=1\n+a=2\n" for n in range(1, 30_001))
    rest = 100_000 - 90_000 - 3 + past
    diff = f"--- a/a.py\n+++ b/a.py\n{hunks}@@ -299999,0 +300000,{rest} @@\n" + "+b=1\n" * rest
    yield from _analysis(folder, {"diff": diff})


@case("done", 422)
def diff_files(folder: Path, past: bool) -> Prepared:
    one = "--- a/m{0}.py\n+++ b/m{0}.py\n@@ -2400 +2400 @@\n-a = 1\n+a = 2\n"
    yield from _analysis(folder, {"diff": "".join(map(one.format, range(200 + past)))})
