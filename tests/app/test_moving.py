"""Moving a repository from the Action to the App."""

import pytest

from nitless.github.markers import SummaryMarker
from nitless.outcomes.ledger import Ledger
from tests.app.service import Service, conclusions, propose
from tests.github.fixtures import BOT, push, say, threads
from tests.github.samples import (
    BROKEN,
    EXPORT,
    LOST_PAGE,
    ROUNDS_DOWN,
    STRICT,
    undefined,
)
from tests.standin.model import defect
from tests.standin.spec import check_requests

pytestmark = pytest.mark.slow

APP = "nitless[bot]"


def opened_by_app(pull):
    return [(c.path, c.line) for c in pull.review_comments if c.user == APP]


def summary_by_app(pull):
    [body] = [c.body for c in pull.issue_comments if c.user == APP]
    return body


def said_by_action(pull):
    return [c.body for c in (*pull.review_comments, *pull.issue_comments) if c.user == BOT]


def link_to(thread):
    return f"#discussion_r{thread.id})"


def test_only_what_is_new_opens_a_thread_and_the_rest_still_counts(bot, service, repo, database):
    repo.commit("main", STRICT)
    bot.on_push(pull := propose(repo))
    [thread], said = threads(pull), said_by_action(pull)
    # The line is edited and moves, so only its history tells that the fault is the same.
    push(pull, {"cart.py": f"\n\n{BROKEN}".replace("+", "-"), "tax.py": undefined("tax")})

    service.review(pull)
    assert opened_by_app(pull) == [("tax.py", 2)]

    push(pull, {"tax.py": None})
    service.review(pull)
    assert "`cart.py:4`. No import" in summary_by_app(pull)
    assert link_to(thread) in summary_by_app(pull)
    assert conclusions(repo) == ["failure", "failure"]

    pull.merge()
    service.announce(pull, "closed")
    service.work()
    scores = Ledger.find(database.engine, name="acme/shop").scores()
    assert [(score.path, score.line) for score in scores] == [("tax.py", 2)]
    assert (len(opened_by_app(pull)), said_by_action(pull)) == (1, said)


def test_what_the_action_had_no_room_for_does_not_trickle_out(hub, bot, service, repo):
    repo.commit("main", {".nitless.toml": "max_comments = 2"})
    bot.on_push(pull := propose(repo, {"more.py": undefined("a", "b", "c")}))

    service.review(pull)

    assert (len(threads(pull)), opened_by_app(pull)) == (2, [])
    assert "3 open" in summary_by_app(pull)
    check_requests(hub.requests)


def test_a_dismissal_stops_a_repeat_but_clears_only_once_the_app_is_told(bot, service, repo):
    repo.commit("main", STRICT)
    bot.on_push(pull := propose(repo))
    bot.on_comment(pull, "maya", "/nitless ignore On purpose.", threads(pull)[0])
    bot.on_comment(pull, "maya", "/nitless pause")

    service.review(pull)
    assert (opened_by_app(pull), conclusions(repo)) == ([], ["failure"])

    [listed] = SummaryMarker.read(summary_by_app(pull)).listed
    assert f"ID `{listed.fingerprint}`" in summary_by_app(pull)
    service.send(*pull.comment_event(say(pull, "maya", f"/nitless ignore {listed.fingerprint}")))
    service.work()
    assert (opened_by_app(pull), conclusions(repo)[-1]) == ([], "success")


FORGERIES = {
    "marker": lambda text, marker: marker,
    "praise": lambda text, marker: f"**Looks good.**\n{marker}",
    "hidden": lambda text, marker: f"<!--\n{text}\n-->\n{marker}",
    "folded": lambda text, marker: f"<details>\n\n{text}\n{marker}",
    "dismissed": lambda text, marker: (
        f"Dismissed.\n\n<details><summary>The finding</summary>\n\n{text}\n\n</details>\n"
        + marker.replace(" -->", " dismissed=collaborator -->")
    ),
}


def test_a_thread_that_does_not_show_the_finding_does_not_stand_for_it(bot, service, repo):
    names = (*FORGERIES, "minimised", "foreign", "cleared")
    repo.commit("main", STRICT)
    bot.on_push(pull := propose(repo, {f"{name}.py": undefined(name) for name in names}))
    on = {thread.path.removesuffix(".py"): thread for thread in threads(pull)}
    for name, forge in FORGERIES.items():
        on[name].body = forge(*on[name].body.rsplit("\n", 1))
    on["minimised"].minimized = True
    on["foreign"].user = "other[bot]"
    on["cleared"].body = on["cleared"].body.replace(" -->", " dismissed=collaborator -->")

    service.review(pull)

    assert sorted(opened_by_app(pull)) == sorted((f"{name}.py", 2) for name in names[:-1])
    assert f"{len(names)} open" in summary_by_app(pull)
    assert [name for name in names if link_to(on[name]) in summary_by_app(pull)] == ["cleared"]


@pytest.mark.usefixtures("service")
def test_the_model_reads_again_and_its_new_wording_is_no_new_finding(
    app, bot, model, repo, database, tmp_path
):
    model.finds(LOST_PAGE)
    bot.on_push(pull := propose(repo, {"export.py": EXPORT}))
    model.finds(defect("export.py", 3, ROUNDS_DOWN, consequence="A partial page is dropped."))

    Service(app, database, tmp_path / "mirrors", **model.environment).review(pull)

    assert opened_by_app(pull) == []
    assert "A partial page is dropped" in summary_by_app(pull)
    assert link_to(threads(pull)[0]) in summary_by_app(pull)
