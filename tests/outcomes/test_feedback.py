"""Reactions and replies, and whose count."""

import math

import pytest

from nitless.github.markers import ThreadMarker
from nitless.outcomes.score import Outcome
from tests.github.fixtures import say
from tests.outcomes.stage import (
    APPLY,
    FILE,
    REWRITTEN,
    STILL_FAULTY,
    History,
    Stage,
    reacts,
    replies,
)
from tests.standin.records import Reaction

IGNORE = "/nitless ignore It is interned."
DOWN = reacts("maya", "-1")
CROWD = [f"passer{n}" for n in range(120)]


def both(*steps):
    return lambda scene: [step(scene) for step in steps]


def crowd_reacts(content):
    return lambda scene: scene.thread.reactions.extend(
        Reaction(n, login, content, 0) for n, login in enumerate(CROWD, 1)
    )


def crowd_dismisses(scene):
    for login in CROWD[:40]:
        say(scene.stage.pull, login, IGNORE, scene.thread)


def resolves(scene):
    scene.stage.pull.resolve_thread(scene.thread)


def takes_it_back(scene):
    scene.thread.reactions.clear()


def forges_a_marker(scene):
    """As a reply, and as a thread of the author's own."""
    marker = ThreadMarker.read(scene.thread.body)
    forged = marker.model_copy(update={"dismissed": "collaborator", "outcome": Outcome.APPLIED})
    body, pull = f"Done.\n{forged}", scene.stage.pull_for("dana")
    pull.create_review_comment_reply(scene.thread.id, body)
    pull.create_review_comment(body, scene.stage.pull.head_sha, scene.thread.path, line=2)


def heard(name, outcomes, *steps, **facts):
    return History(name, outcomes, list(steps), facts=facts)


HISTORIES = [
    heard("a collaborator's thumbs-down", "rejected", DOWN, by="maya", lesson="rejected"),
    heard("the author's", "rejected", reacts("dana", "-1"), by="dana", lesson="ignored"),
    heard("a stranger's", "open ignored", reacts("sam", "-1"), by="", lesson="ignored"),
    heard("that of someone who can only triage", "open ignored", reacts("tia", "-1")),
    heard("a bot's", "open ignored", reacts("helper[bot]", "-1")),
    heard("the author's and a collaborator's", "rejected", reacts("dana", "-1"), DOWN, by="maya"),
    heard("a thumbs-down is taken back", "open ignored", DOWN, takes_it_back),
    heard("a confused face", "open ignored", reacts("maya", "confused")),
    heard("a thumbs-down and a reply", "rejected", DOWN, replies("maya", "No."), reason="No."),
    heard("a reply alone", "open ignored", replies("maya", "Wrong. Fixed it anyway.")),
    heard(
        "a collaborator dismisses it",
        "rejected",
        replies("Maya", IGNORE),
        by="maya",
        reason="It is interned.",
        lesson="rejected",
    ),
    heard("the author dismisses it", "rejected", replies("dana", IGNORE), lesson="ignored"),
    heard("a stranger dismisses it", "open ignored", replies("sam", IGNORE), reason=""),
    heard("a dismissal is quoted", "open ignored", replies("maya", f"> {IGNORE}\n\nWhy?")),
    heard("a collaborator's thumbs-up", "open ignored", reacts("maya", "+1"), endorsed=True),
    heard("the author's thumbs-up", "open ignored", reacts("dana", "+1"), endorsed=False),
    heard("the thread is resolved", "open ignored", resolves),
    heard("a marker is forged", "open ignored", forges_a_marker, lesson="ignored"),
    heard("rejected, yet applied", "applied", DOWN, APPLY, by="", lesson="applied"),
    heard("rejected and deleted", "rejected", DOWN, {FILE: None}),
    heard("rejected and mended", "rejected", DOWN, REWRITTEN, addressed_at=None),
    heard("rejected and edited", "rejected", DOWN, STILL_FAULTY),
]
CROWDS = [
    heard("a crowd's thumbs-down", "open ignored", crowd_reacts("-1"), lesson="ignored"),
    heard("a crowd's thumbs-up", "open ignored", crowd_reacts("+1"), endorsed=False),
    heard("a crowd dismisses it", "open ignored", crowd_dismisses),
    heard("the merger, behind a crowd", "rejected", both(crowd_reacts("-1"), DOWN), by="maya"),
    heard("the author, behind a crowd", "rejected", both(crowd_reacts("-1"), reacts("dana", "-1"))),
    heard("a quiet collaborator", "rejected", reacts("quinn", "-1"), lesson="rejected"),
]


def test_each_history_has_its_outcome_whether_open_closed_or_merged(bot, open_pull):
    stage = Stage(bot, open_pull, HISTORIES)
    stage.pull.repo.grant("tia", "triage")
    stage.begin().play().check("open")

    stage.close()
    stage.check("closed")

    stage.pull_for("maya").edit(state="open")
    stage.merge()
    stage.check("merged")
    stage.check_facts()


@pytest.mark.parametrize("standing", ["listed", "through a team", "the list is refused"])
def test_a_crowd_neither_counts_nor_drowns_out_a_collaborator(hub, bot, open_pull, standing):
    stage = Stage(bot, open_pull, CROWDS).begin()
    stage.pull.repo.grant("quinn", "maintain", by_team=standing == "through a team")
    if standing == "the list is refused":
        hub.fail("GET", "/collaborators$", 403, times=math.inf)
    stage.act(0)

    stage.merge()

    assert sum("/collaborators" in r.path for r in bot.requests) <= 31
    stage.check("merged")
    stage.check_facts()
