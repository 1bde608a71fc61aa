"""Comments stay on GitHub for good, so every version's markers must be read."""

import json

import pytest

from tests.cli.support import nitless
from tests.github.fixtures import BOT, summary_of, threads
from tests.life.shop import CART, PROPOSAL
from tests.promises.comparing import load, lost
from tests.promises.sampling import MARKERS


@pytest.fixture
def comments(samples):
    return load(samples / "comments.json")


@pytest.mark.parametrize("kind", MARKERS)
def test_a_marker_comes_out_whole_and_survives_an_edit(comments, kind):
    kept = [each for each in comments if each["kind"] == kind]

    markers = [MARKERS[kind].read(each["body"]) for each in kept]

    assert kept
    today = [marker and marker.model_dump(mode="json") for marker in markers]
    assert lost([each["values"] for each in kept], today) == []
    assert [MARKERS[kind].read(str(marker)) for marker in markers] == markers


def test_an_open_pull_request_is_carried_on_and_scored(samples, comments, bot, open_pull, tmp_path):
    """Today's review supplies the anchors and the commits, and the sample all else."""
    kept = {c["values"].get("fingerprint"): c for c in comments if c["when"] == "opened"}
    files = {path: text for path, text in PROPOSAL.items() if path != "export.py"}
    bot.review(pull := open_pull(files, {"cart.py": CART}))
    for thread in threads(pull):
        old = kept[MARKERS["thread"].read(thread.body).fingerprint]
        thread.body = old["body"].replace(old["values"]["base"], pull.base_sha)
    [summary], old = pull.issue_comments, kept[None]
    summary.body = old["body"].replace(old["values"]["head"], pull.head_sha)

    pull.apply_suggestions([thread for thread in threads(pull) if thread.path == "orders.py"])
    bot.review(pull)
    [cache] = (thread for thread in threads(pull) if thread.path == "rates.py")
    bot.on_comment(pull, "maya", "/nitless ignore It is a cache.", cache)
    pull.merge()
    done = nitless(tmp_path, "score", pull.html_url, "--format", "json", **bot.environment)

    assert (len(threads(pull)), [c.user for c in pull.issue_comments]) == (3, [BOT])
    assert summary_of(pull).startswith("**Nitless: 1 open, 1 fixed**")
    score = load(samples / "score.json")
    score["comments"] = [each for each in score["comments"] if each["path"] in files]
    # In the sample, a rebase moved a line.
    varying = ("id", "url", "commit", "base", "created_at", "addressed_at", "why", "line")
    assert lost(score, json.loads(done.stdout), varying) == []
