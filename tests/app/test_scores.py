"""Scores in the App: keeping them, polling for reactions, learning, and forgetting."""

import json
import time
from types import SimpleNamespace

import pytest

from nitless.outcomes.ledger import Ledger
from nitless.store.app_tables import JobKind, Watch
from nitless.store.score_tables import Project, Review, ScoreRow
from nitless_webhook.worker import scorekeeping, upkeep
from tests.app.service import Service, on_both_databases, propose, rows
from tests.cli.support import nitless
from tests.github.samples import CLEAN, FIXABLE
from tests.learning.support import several
from tests.learning.team import UNWANTED, USEFUL, Team, react, threads

pytestmark = pytest.mark.slow

DAY = 86_400
BOTH = {UNWANTED, USEFUL}


def outcomes(database, name="acme/shop"):
    scores = Ledger.find(database.engine, name=name).scores()
    return [(score.outcome, score.lesson) for score in scores]


def team_of(service, repo):
    def deliver(pull, action):
        service.announce(pull, action)
        service.work()

    return Team(repo, deliver)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock of polls and expiry on, and lets a service do what is then due."""
    clock = SimpleNamespace(ahead=0, monotonic=time.monotonic)
    clock.time = lambda: time.time() + clock.ahead
    for module in (scorekeeping, upkeep):
        monkeypatch.setattr(module, "time", clock)

    def wait(service, seconds):
        clock.ahead += seconds
        service.sweep()
        service.work()

    return wait


@on_both_databases
def test_a_push_and_the_close_are_scored_and_stats_reads_that(service, database, repo, tmp_path):
    pull = service.review(propose(repo, {"paid.py": FIXABLE}))
    assert outcomes(database) == [("open", None)]
    pull.apply_suggestions(pull.review_comments)
    service.review(pull)
    assert outcomes(database) == [("applied", None)]
    pull.merge()
    for _ in range(2):
        service.announce(pull, "closed")
        service.work()
    assert outcomes(database) == [("applied", "applied")]

    url = database.engine.url.render_as_string(hide_password=False)
    arguments = ("stats", "acme/shop", "--from=store", "--format=json")
    done = nitless(tmp_path, *arguments, NITLESS_DATABASE_URL=url)
    assert json.loads(done.stdout)["total"]["applied"]["count"] == 1


@on_both_databases
def test_a_poll_scores_only_when_feedback_has_changed(hub, service, database, repo, wait):
    pull = service.review(propose(repo))
    thread = threads(pull)[USEFUL]
    react(pull, thread, "-1", "maya")
    wait(service, 1000)
    assert outcomes(database) == [("rejected", "rejected")]

    asked, fetched = len(hub.requests), len(hub.git_requests)
    wait(service, 2000)
    assert service.jobs[-1].note == "No reaction or reply is new."
    assert (len(hub.requests) - asked <= 3, len(hub.git_requests)) == (True, fetched)


@on_both_databases
def test_a_reaction_that_only_a_push_saw_can_be_taken_back(service, database, repo, wait):
    pull = service.review(propose(repo))
    react(pull, thread := threads(pull)[USEFUL], "-1", "maya")
    repo.commit(pull.branch, {"NEWS": "More.\n"})
    service.review(pull)
    assert outcomes(database) == [("rejected", "rejected")]
    thread.reactions.clear()
    wait(service, 1000)
    assert outcomes(database) == [("open", None)]


@on_both_databases
def test_polls_thin_out_and_end_without_ever_scoring_in_vain(service, database, repo, wait):
    service.review(propose(repo))
    service.review(propose(repo, {"clean.py": CLEAN}))
    # The last poll can come on day 14, and the watch ends at twice that.
    for _ in range(29):
        wait(service, DAY)
    polls = [job.note for job in service.jobs if job.kind == JobKind.POLL]
    assert set(polls) == {"No reaction or reply is new."}
    assert (len(polls) <= 5, rows(database, Watch)) == (True, [])


def test_a_rejected_rule_goes_quiet_and_returns_when_the_team_changes_its_mind(hub, service, repo):
    team = team_of(service, repo)
    assert team.reject_until_quiet() == [BOTH] * 4 + [{USEFUL}]
    assert team.change_its_mind() == [BOTH, BOTH]
    assert not any(request.path.endswith("/shop/pulls/comments") for request in hub.requests)


def test_strangers_teach_nothing(service, database, repo, wait):
    pull = team_of(service, repo).propose(author="mallory", fork=True)
    for thread in threads(pull).values():
        react(pull, thread, "-1", "mallory", *(f"stranger{n}" for n in range(100)))
    wait(service, 1000)
    assert outcomes(database) == [("rejected", None)] * 2
    assert Ledger.find(database.engine, name="acme/shop").lessons() == []


@on_both_databases
def test_repositories_share_no_scores_and_an_uninstall_deletes_only_its_own(
    hub, app, service, database, installation, repo
):
    installation.add(blog := hub.create_repo("acme/blog", {"cart.py": CLEAN}))
    theirs = app.install(rival := hub.create_repo("rival/shop", {"cart.py": CLEAN}))
    service.review(propose(repo))
    ledger = Ledger.find(database.engine, name="acme/shop")
    ledger.record("99", several(5), ledger.settings)

    said = [set(threads(team_of(service, each).propose())) for each in (repo, blog, rival)]
    assert said == [{USEFUL}, BOTH, BOTH]

    service.send(*installation.uninstall())
    service.sweep()
    [project] = rows(database, Project)
    assert (project.name, len(outcomes(database, "rival/shop"))) == ("rival/shop", 2)
    for table in (ScoreRow, Review):
        assert {row.project_id for row in rows(database, table)} == {project.id}
    assert [watch.installation_id for watch in rows(database, Watch)] == [theirs.id]


@on_both_databases
def test_scores_are_kept_for_score_days_after_the_last_review(app, service, database, repo, wait):
    service = Service(app, database, service.mirror_root, NITLESS_SCORE_DAYS="30")
    _, active = service.review(propose(repo)), service.review(propose(repo))
    wait(service, 29 * DAY)
    assert len(rows(database, ScoreRow)) == 2
    with database.transaction() as session:
        session.query(Review).filter_by(subject=str(active.number)).update(
            {"created_at": time.time() + 29 * DAY}
        )
    wait(service, 2 * DAY)
    for table in (ScoreRow, Review):
        assert [row.subject for row in rows(database, table)] == [str(active.number)]
