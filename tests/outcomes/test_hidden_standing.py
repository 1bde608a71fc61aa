"""Scoring with a token that GitHub will not tell who is a collaborator."""

import json
import math

import pytest

from nitless.github.markers import SummaryMarker, ThreadMarker
from tests.cli.support import nitless
from tests.github.fixtures import Bot, replies, say, summary_of, threads
from tests.outcomes.stage import PAID, spelled
from tests.standin import READ_ONLY
from tests.standin.records import Reaction

NOTE = "will not tell this token who is a collaborator"


def react(thread, content, *logins):
    thread.reactions += [Reaction(n, login, content, 0) for n, login in enumerate(logins, 1)]


def reviewed(bot, open_pull, *names):
    pull = open_pull({f"{name}.py": spelled(PAID, n) for n, name in enumerate(names)})
    bot.on_push(pull)
    return pull, {thread.path.removesuffix(".py"): thread for thread in threads(pull)}


@pytest.fixture(params=["score", "export"])
def run(request, hub, tmp_path):
    """The command's records by file name, and its stderr."""

    def run(pull, login):
        variables = Bot(hub, login, READ_ONLY).environment | {"NITLESS_HOME": str(tmp_path / "h")}
        is_score = request.param == "score"
        arguments = [pull.html_url, "--format=json"] if is_score else [pull.repo.full_name]
        done = nitless(tmp_path, request.param, *arguments, **variables)
        assert done.returncode == 0, done.stderr
        lines = done.stdout.splitlines()
        records = json.loads(done.stdout)["comments"] if is_score else map(json.loads, lines)
        return {each["path"].removesuffix(".py"): each for each in records}, done.stderr

    return run


def verdicts(records):
    return {name: (each["outcome"], each["endorsed"]) for name, each in records.items()}


def test_a_reader_gets_what_was_noted_and_is_told_so(hub, bot, open_pull, run):
    names = ("down", "up", "dismissed", "author", "strangers", "withdrawn", "late")
    pull, on = reviewed(bot, open_pull, *names)
    react(on["down"], "-1", "sam", "maya")
    say(pull, "sam", "Rubbish.", on["down"])
    say(pull, "maya", "It is interned.", on["down"])
    react(on["up"], "+1", "maya")
    bot.on_comment(pull, "maya", "/nitless ignore On purpose.", on["dismissed"])
    react(on["author"], "-1", "dana")
    for content in ("+1", "-1"):
        react(on["strangers"], content, "sam", "tia")
        react(on["withdrawn"], content, "maya")
    bot.on_push(pull)
    on["withdrawn"].reactions.clear()
    react(on["late"], "-1", "maya")
    earlier = len(hub.requests)

    records, stderr = run(pull, "rita")

    expected = dict.fromkeys(names, ("open", False)) | {"up": ("open", True)}
    expected |= dict.fromkeys(("down", "dismissed", "author"), ("rejected", False))
    assert (verdicts(records), stderr.count(NOTE)) == (expected, 1)
    evidence = [records[name]["evidence"] for name in ("down", "dismissed", "author")]
    assert [(each["by"], each["reason"]) for each in evidence] == [
        ("", "It is interned."),
        ("", "On purpose."),
        ("dana", ""),
    ]
    assert sum("/collaborators" in request.path for request in hub.requests[earlier:]) == 2

    records, stderr = run(pull, "maya")
    assert verdicts(records) == expected | {"late": ("rejected", False)}
    assert NOTE not in stderr


def test_a_refusal_erases_nothing_that_was_noted(hub, bot, open_pull):
    pull, on = reviewed(bot, open_pull, "paid")
    react(on["paid"], "-1", "maya")
    react(on["paid"], "+1", "maya")
    bot.on_push(pull)
    hub.fail("GET", "/collaborators", 403, times=math.inf)
    pull.merge()

    bot.handle("pull_request", pull.event("closed"))

    marker = ThreadMarker.read(on["paid"].body)
    assert (marker.final, marker.lesson, marker.endorsed) == (True, "rejected", True)


def test_a_command_from_someone_of_unknown_standing_is_refused(hub, bot, open_pull):
    pull, on = reviewed(bot, open_pull, "paid")
    hub.fail("GET", "/collaborators", 403, times=math.inf)

    bot.on_comment(pull, "maya", "/nitless pause")
    bot.on_comment(pull, "maya", "/nitless ignore", on["paid"])

    assert "Only someone with write access" in replies(pull)[0]
    assert not SummaryMarker.read(summary_of(pull)).paused
    assert ThreadMarker.read(on["paid"].body).dismissed is None
