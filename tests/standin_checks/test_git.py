import base64
import gzip

import pytest

from tests.standin import READ_ONLY
from tests.standin.git import GitError, run_git

from .support import AFTER, BOT


def basic(token, user="x-access-token"):
    return "Basic " + base64.b64encode(f"{user}:{token}".encode()).decode()


@pytest.fixture
def git(hub, tmp_path):
    run_git("init", tmp_path / "clone")
    header = f"http.extraHeader=Authorization: {basic(hub.token(BOT, READ_ONLY))}"
    return lambda *args: run_git("-C", tmp_path / "clone", "-c", header, *args).decode()


@pytest.mark.parametrize("hub", ["dotcom", "enterprise"], indirect=True)
def test_pull_head_is_fetched_over_protocol_two(hub, repo, pull, git):
    git("fetch", "--depth=1", repo.clone_url, "refs/pull/1/head")
    assert git("show", "FETCH_HEAD:a.py") == AFTER
    assert b"version 2" in hub.git_requests[0].response.body
    assert hub.requests == []


def test_force_pushed_commit_is_fetched_by_id_without_blobs(repo, pull, git):
    lost = pull.head_sha
    repo.commit("feature", {"c.py": ""}, parent="main")
    git("remote", "add", "origin", repo.clone_url)
    git("fetch", "--filter=blob:none", "origin", lost)
    assert git("rev-list", "--objects", "--missing=print", lost).count("?") == 3


def test_unknown_commit_is_refused_in_gits_words(repo, git):
    with pytest.raises(GitError, match="not our ref"):
        git("fetch", repo.clone_url, "1" * 40)


def test_private_repository_needs_the_token_as_password(hub, repo, connect):
    public = hub.create_repo("acme/open", {"a.py": ""}, private=False)
    token, anonymous = hub.token(BOT), connect(None)

    def status(target, authorization=None):
        url = f"{target.clone_url}/info/refs?service=git-upload-pack"
        headers = {"Authorization": authorization} if authorization else {}
        return anonymous.get(url, headers=headers).status_code

    assert (status(repo, basic(token)), status(public)) == (200, 200)
    refused = [None, basic("wrong"), basic(token, user="dana"), f"Bearer {token}"]
    assert {status(repo, authorization) for authorization in refused} == {401}


def test_request_body_may_be_gzipped_and_chunked(hub, repo, connect):
    packed = gzip.compress(b"0014command=ls-refs\n0000")
    headers = {
        "Authorization": basic(hub.token(BOT)),
        "Content-Type": "application/x-git-upload-pack-request",
        "Content-Encoding": "gzip",
        "Git-Protocol": "version=2",
    }
    chunks = iter([packed[:9], packed[9:]])
    answer = connect(None).post(
        f"{repo.clone_url}/git-upload-pack", content=chunks, headers=headers
    )
    assert f"{repo.sha('main')} refs/heads/main" in answer.text


def test_fork_is_reachable_only_through_the_pull_ref(repo, git):
    repo.commit("feature", {"a.py": AFTER})
    head = repo.open_pull("feature", fork=True).event("opened")["pull_request"]["head"]
    assert (head["repo"]["full_name"], head["repo"]["fork"]) == ("dana/shop", True)
    refs = git("ls-remote", repo.clone_url).split()[1::2]
    assert refs == ["HEAD", "refs/heads/main", "refs/pull/1/head"]
    with pytest.raises(GitError, match="not found"):
        git("ls-remote", head["repo"]["clone_url"])


def test_pushing_is_refused(repo, git):
    git("fetch", repo.clone_url, "main")
    with pytest.raises(GitError, match="403"):
        git("push", repo.clone_url, "FETCH_HEAD:refs/heads/other")


def test_commits_add_delete_and_rewrite(repo):
    first = repo.commit("topic", {"data.bin": b"\0\xff", "lib/b.py": None})
    repo.commit("topic", {"c.py": "c\n"})
    assert repo.sha("topic~1") == first
    assert repo.read("topic", "data.bin") == b"\0\xff"
    assert list(repo.git.tree(first)) == ["a.py", "data.bin"]
    repo.commit("topic", {"d.py": ""}, parent="main")
    assert repo.sha("topic~1") == repo.sha("main")


def test_users_git_configuration_is_ignored(hub, tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text("[broken")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    assert hub.create_repo("acme/other", {"a": "1"}).read("main", "a") == b"1"


def test_import_keeps_tags_and_sets_main(hub, repo):
    old, new = repo.sha("main"), repo.commit("main", {"a.py": AFTER})
    repo.git.run("tag", "base", old)
    repo.git.run("tag", "head", new)
    copy = hub.import_repo("acme/copy", repo.git_dir, default_ref="base")
    copy.set_branch("feature", "head")
    pull = copy.open_pull("feature")
    assert (copy.sha("HEAD"), pull.base_sha, pull.head_sha) == (old, old, new)


@pytest.mark.parametrize(("method", "parents"), [("merge", 2), ("squash", 1)])
def test_merge_joins_both_sides_and_freezes_the_pull(repo, pull, maya, method, parents):
    repo.commit("main", {"c.py": "c\n"})
    head, merged = pull.head_sha, pull.merge(method=method)
    repo.commit("feature", {"late.py": ""})
    maya.update()
    assert (maya.merged, maya.state, maya.head.sha) == (True, "closed", head)
    assert maya.merge_commit_sha == merged == repo.sha("main")
    assert [file.filename for file in maya.get_files()] == ["a.py"]
    assert len(repo.git.commit(merged).parents) == parents
    assert (repo.read("main", "a.py"), repo.read("main", "c.py")) == (AFTER.encode(), b"c\n")
