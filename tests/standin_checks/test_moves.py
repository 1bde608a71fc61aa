import pytest

from tests.standin.spec import check_requests

from .support import PULL, REPO, git_status, post_review


@pytest.mark.parametrize("hub", ["dotcom", "enterprise"], indirect=True)
def test_old_name_redirects(hub, repo, pull, installed):
    old_clone_url = repo.clone_url
    event = repo.rename("store")
    assert event.payload["changes"] == {"repository": {"name": {"from": "shop"}}}
    moved = installed.get(f"{PULL}/files?per_page=1")
    target = f"{hub.api_url}/repositories/{repo.id}/pulls/1/files?per_page=1"
    assert (moved.status_code, moved.headers["location"]) == (301, target)
    assert (post_review(installed).status_code, pull.reviews) == (307, [])
    installed.follow_redirects = True
    assert installed.get(PULL).json()["url"].endswith("/repos/acme/store/pulls/1")
    assert (post_review(installed).status_code, len(pull.reviews)) == (200, 1)
    assert git_status(installed, old_clone_url) == 200
    check_requests(hub.requests)


def test_new_repository_takes_over_an_old_name(hub, repo, bot, connect):
    repo.rename("store")
    assert connect(None).get(REPO).status_code == 404
    newcomer = hub.create_repo("acme/shop", {"new": ""})
    assert bot.get(REPO).json()["id"] == newcomer.id
    assert list(newcomer.git.tree(newcomer.sha("main"))) == ["new"]
    with pytest.raises(ValueError, match="already exists"):
        repo.rename("shop")


def test_transfer_changes_the_installation(app, repo, installed, connect):
    theirs = app.install_all("rival")
    message = app.prepare(*repo.transfer("rival"))
    assert message.payload["installation"]["id"] == theirs.id
    assert message.payload["changes"]["owner"]["from"]["user"]["login"] == "acme"
    assert [installed.get(url).status_code for url in (REPO, repo.url)] == [404, 404]
    assert connect(theirs.mint().value).get(repo.url).json()["full_name"] == "rival/shop"
