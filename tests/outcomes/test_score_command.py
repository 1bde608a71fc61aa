"""`nitless score`."""

import json
import tempfile

import pytest

from tests.cli.support import nitless, refusal
from tests.github.fixtures import Bot, as_maintainer, push, threads, writes
from tests.github.samples import crashing
from tests.outcomes.stage import PAID, REWRITTEN, TOTAL
from tests.standin import READ_ONLY


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """Every folder to which the command might write."""
    (folder := tmp_path / "disk").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def score(hub, graders, disk):
    """As Maya runs it, with a token that cannot write."""
    variables = Bot(hub, "maya", READ_ONLY).environment
    variables |= {"NITLESS_HOME": str(disk / "nitless"), "HOME": str(disk)}
    return lambda url, *options, **more: nitless(disk, "score", url, *options, **variables | more)


def test_json_has_the_evidence_is_the_same_twice_and_only_the_cache_is_written(
    hub, bot, open_pull, score, disk
):
    rates = "A = 1\nB = 2\nC = 3\n"
    pull = open_pull({"paid.py": PAID, "total.py": TOTAL, "rates.py": rates, "NEWS": "New.\n"})
    bot.review(pull)
    ids = {thread.path: thread.id for thread in threads(pull)}
    fix = push(pull, {"paid.py": REWRITTEN, "rates.py": rates.replace("2", "4"), "NEWS": "Old.\n"})
    bot.review(pull)
    head = push(pull, {"README.md": "A better shop.\n"})
    as_maintainer(hub, pull).merge()
    # The base now holds the head, so their merge base no longer shows the change.
    pull.synchronize()
    earlier = len(hub.requests)

    first, second = (score(pull.html_url, "--format", "json") for _ in range(2))

    assert (first.returncode, first.stdout) == (0, second.stdout)
    assert writes(hub.requests[earlier:]) == []
    assert [path.name for path in disk.rglob("*") if path.is_file()] == ["results.db"]
    document = json.loads(first.stdout)
    paid, total = sorted(document["comments"], key=lambda each: each["path"])
    assert document["version"] == 1
    assert [(c["id"], c["rule"], c["path"], c["outcome"]) for c in (paid, total)] == [
        (ids["paid.py"], "ruff/F632", "paid.py", "fixed"),
        (ids["total.py"], "ruff/F821", "total.py", "ignored"),
    ]
    assert any(f"fingerprint={paid['fingerprint']} " in thread.body for thread in threads(pull))
    assert [paid["evidence"][name] for name in ("commit", "before", "after")] == [
        fix,
        '    return status is "paid"\n',
        '    return status in {"paid", "settled"}\n',
    ]
    assert (total["evidence"]["commit"], total["addressed_at"]) == (head, None)
    # One of the five other added lines of Python changed.
    assert paid["churn"] == {"commented": 1, "background": 0.2}
    assert total["churn"] == {"commented": 0, "background": 0.2}


def test_an_apps_comments_are_read_once_it_is_named(disk, hub, open_pull, score, graders):
    pull = open_pull({"paid.py": PAID})
    Bot(hub, "acme-nitless[bot]").review(pull)
    push(pull, {"paid.py": REWRITTEN})

    unnamed = score(pull.html_url, "--format=json")
    assert (unnamed.returncode, json.loads(unnamed.stdout)["comments"]) == (0, [])
    assert "add --app" in unnamed.stderr

    named = score(pull.html_url, "--app", "acme-nitless")
    assert named.stdout.split()[:2] == ["fixed", "paid.py:2"]
    assert "55% like the suggestion" in named.stdout

    graders[:] = [crashing("ruff")]
    unchecked = score(pull.html_url, "--app", "acme-nitless", NITLESS_HOME=str(disk / "afresh"))
    assert (unchecked.returncode, unchecked.stdout.split()[0]) == (3, "edited")
    assert "not every finding was checked again" in unchecked.stderr


def test_bad_input_gets_one_line_with_the_remedy(hub, score, elsewhere):
    url = f"{hub.server_url}/acme/missing/pull/1"

    assert "set GITHUB_TOKEN" in refusal(score(url, GITHUB_TOKEN=""))
    assert "--app takes" in refusal(score(url, "--app", "a b"))
    assert "GITHUB_SERVER_URL" in refusal(score(f"{elsewhere.url}/acme/shop/pull/1"))
    assert (hub.requests, elsewhere.requests) == ([], [])
    assert "check the address" in refusal(score(url))
