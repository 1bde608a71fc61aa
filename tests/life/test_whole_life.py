"""One pull request, from installing Nitless to training on what came of it."""

import json
import re

import pytest

from tests.github.samples import ROUNDS_UP
from tests.life.shop import ANSWER, CART, MENDED_EXPORT, PROPOSAL
from tests.web.reading import read

pytestmark = pytest.mark.slow

OUTCOMES = {
    "orders.py": "applied",
    "export.py": "fixed",
    "rates.py": "rejected",
    "cart.py": "ignored",
}


def test_a_whole_life(shop, nitless):
    nitless.install()
    dana_opens_a_pull_request(shop, nitless)
    dana_asks_a_question(shop, nitless)
    dana_applies_a_suggestion(shop, nitless)
    maya_rejects_a_comment(shop, nitless)
    dana_rebases_and_mends_the_export(shop, nitless)
    maya_merges(shop, nitless)
    maya_reads_the_score(shop, nitless)
    maya_opens_the_dashboard(nitless)
    maya_plays_the_export(shop, maya_exports(shop, nitless))


def dana_opens_a_pull_request(shop, nitless):
    shop.repo.commit("feature", PROPOSAL)
    shop.pull = shop.repo.open_pull("feature", title="Export orders")
    nitless.hears("pull_request", shop.pull.event("opened"))

    [review], threads = shop.seen_by("maya").get_reviews(), shop.threads
    assert (review.user.login, review.state) == (nitless.login, "COMMENTED")
    lines = {path: thread.line for path, thread in threads.items()}
    assert lines == {"orders.py": 2, "export.py": 3, "rates.py": 1, "cart.py": 6}
    assert threads["export.py"].body.startswith("**The last partial page is no longer exported.**")
    assert '```suggestion\n    return status == "paid"\n```' in threads["orders.py"].body
    assert all(f"]({thread.html_url})" in shop.summary.body for thread in threads.values())
    assert standing(shop, nitless) == ("4 open", "failure")


def dana_asks_a_question(shop, nitless):
    thread = shop.threads["export.py"]
    reply(shop, nitless, "dana", thread, "/nitless Which orders go missing?")

    answer = shop.comments[-1]
    assert (answer.user.login, answer.in_reply_to_id) == (nitless.login, thread.id)
    assert answer.body.startswith(ANSWER)
    [prompt] = shop.model.prompts("answer")
    assert "Which orders go missing?" in prompt


def dana_applies_a_suggestion(shop, nitless):
    commit = shop.pull.apply_suggestions([shop.threads["orders.py"]])
    nitless.hears("pull_request", shop.pull.event("synchronize"))

    assert shop.threads["orders.py"].body.startswith(f"Fixed in `{commit[:7]}`.")
    assert standing(shop, nitless) == ("3 open, 1 fixed", "failure")


def maya_rejects_a_comment(shop, nitless):
    last = reply(shop, nitless, "maya", shop.threads["rates.py"], "/nitless ignore It is a cache.")

    assert shop.threads["rates.py"].body.startswith("Dismissed by `maya`: It is a cache.")
    assert shop.comments[-1].id == last.id
    assert standing(shop, nitless) == ("2 open, 1 fixed", "failure")


def dana_rebases_and_mends_the_export(shop, nitless):
    said, heading = [comment.id for comment in shop.comments], '"""The cart."""\n\n\n'
    shop.repo.commit("main", {"cart.py": heading + CART}, author="maya")
    files = {path: shop.repo.read("feature", path) for path in PROPOSAL}
    files |= {"cart.py": heading + PROPOSAL["cart.py"], "export.py": MENDED_EXPORT}
    commit = shop.repo.commit("feature", files, parent="main")
    nitless.hears("pull_request", shop.pull.event("synchronize"))

    assert [comment.id for comment in shop.comments] == said
    assert shop.threads["export.py"].body.startswith(f"Fixed in `{commit[:7]}`.")
    assert shop.threads["rates.py"].body.startswith("Dismissed by `maya`")
    assert f"]({shop.threads['cart.py'].html_url}), `cart.py:9`" in shop.summary.body
    assert standing(shop, nitless) == ("1 open, 2 fixed", "success")


def maya_merges(shop, nitless):
    before, calls = visible(shop), len(shop.model.requests)
    shop.seen_by("maya").merge(merge_method="squash")
    nitless.hears("pull_request", shop.pull.event("closed"))

    assert (visible(shop), len(shop.model.requests)) == (before, calls)


def maya_reads_the_score(shop, nitless):
    score = json.loads(shop.run("score", shop.pull.html_url, "--format", "json", *nitless.options))
    assert {each["id"]: each["outcome"] for each in score["comments"]} == {
        thread.id: OUTCOMES[path] for path, thread in shop.threads.items()
    }

    stats = shop.run("stats", "acme/shop", *nitless.options, **nitless.store)
    assert re.search("Outcomes +1 applied, 1 rejected, 1 fixed, 1 ignored\n", stats), stats
    assert re.search(r"Addressed +too few to rate \(2 of 4;", stats), stats


def maya_opens_the_dashboard(nitless):
    browser = nitless.dashboard()
    overview = read(browser, "/")
    assert "Too few to tell" in overview

    page = read(browser, next(link for link in overview.links if "/pulls/" in link))
    wanted = ("Export orders", 'return kind != "sale"', *nitless.on_dashboard)
    assert [words for words in wanted if words not in page] == [], page


def maya_exports(shop, nitless):
    export = shop.run("export", "acme/shop", *nitless.options, **nitless.store)

    rows = {row["path"]: row for row in map(json.loads, export.splitlines())}
    assert {path: row["outcome"] for path, row in rows.items()} == OUTCOMES
    assert rows["export.py"]["code"] == PROPOSAL["export.py"]
    assert rows["export.py"]["evidence"]["after"] == f"{ROUNDS_UP}\n"
    rejection = rows["rates.py"]["evidence"]
    assert (rejection["by"], rejection["reason"]) == ("maya", "It is a cache.")
    return export


def maya_plays_the_export(shop, export):
    (shop.directory / "tasks.jsonl").write_text(export, encoding="utf-8")

    played = shop.run("env", "run", "--data", "tasks.jsonl")

    # Each addressed comment is a task. The graders play, and only a model can solve the export's.
    endings = re.findall(r"\[END\] success=(\w+) steps=1 score=(\S+)", played)
    assert sorted(endings) == [("false", "0.00"), ("true", "1.00")]


def reply(shop, nitless, login, thread, body):
    comment = shop.seen_by(login).create_review_comment_reply(thread.id, body)
    nitless.hears(*shop.pull.comment_event(comment))
    return comment


def standing(shop, nitless):
    """The summary's count and the check's conclusion, both of the head."""
    head = shop.pull.head_sha
    heading = re.match(rf"\*\*Nitless: (.*)\*\* at `{head[:7]}`", shop.summary.body)
    return heading and heading[1], nitless.check(head)


def visible(shop):
    return [re.sub("<!--.*-->", "", each.body) for each in (*shop.comments, shop.summary)]
