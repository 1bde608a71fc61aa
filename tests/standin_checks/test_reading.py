from urllib.parse import quote

import pytest

from tests.standin import git

from .support import AFTER, BEFORE, PULL, REPO, numbered, on, post_review

DIFF = {"Accept": "application/vnd.github.diff"}
TOO_LARGE = [{"resource": "PullRequest", "field": "diff", "code": "too_large"}]


def test_files_carry_status_and_bare_hunks(repo, maya):
    changes = {"lib/b.py": None, "c.py": "b = 1\n", "logo.png": b"\0", "big.py": numbered(2081)}
    repo.commit("feature", changes)
    files = {file.filename: file for file in maya.get_files()}
    assert files["a.py"].patch.startswith("@@ -7,7 +7,7 @@")
    assert (files["a.py"].additions, files["a.py"].deletions) == (2, 2)
    assert (files["c.py"].status, files["c.py"].previous_filename) == ("renamed", "lib/b.py")
    assert (files["logo.png"].patch, files["big.py"].patch) == (None, None)


def test_awkward_paths_work_everywhere(repo, pull, bot):
    paths = ["a b.py", 'q"uote.py', "t\tab.py", "é.py", "x b/y.py", "c#d.py", "back\\slash.py"]
    repo.commit("feature", {path: f"diff --git {path}\r\x0c\n" for path in paths})
    patches = {file["filename"]: file["patch"] for file in bot.get(f"{PULL}/files").json()}
    for path in paths:
        assert patches[path] == f"@@ -0,0 +1 @@\n+diff --git {path}\r\x0c"
        assert bot.get(f"{REPO}/contents/{quote(path)}?ref=feature").json()["path"] == path
    assert post_review(bot, *(on(1, path=path) for path in paths)).status_code == 200


def test_file_turned_into_a_symlink_is_one_entry(repo, pull, bot):
    stream = (
        "commit refs/heads/link\ncommitter a <a@example.com> 1 +0000\ndata 0\n"
        f"from {pull.head_sha}\nM 120000 inline a.py\ndata 4\nz.py\n"
        "M 100644 inline z.py\ndata 2\nz\n\n"
    )
    repo.git.run("fast-import", "--quiet", stdin=stream.encode())
    repo.set_branch("feature", "link")
    link, other = bot.get(f"{PULL}/files").json()
    assert (link["status"], other["patch"]) == ("changed", "@@ -0,0 +1 @@\n+z")
    assert bot.get(f"{REPO}/contents/a.py?ref=feature").json()["target"] == "z.py"


def test_many_files_are_paged_and_capped_from_one_diff(repo, pull, bot, monkeypatch):
    repo.commit("feature", {f"many/{n}.py": "x\n" for n in range(3010)})
    assert bot.get(PULL).json()["changed_files"] == 3011
    assert len(bot.get(f"{REPO}/compare/main...feature").json()["files"]) == 300
    assert len(bot.get(f"{REPO}/commits/feature").json()["files"]) == 300

    monkeypatch.setattr(git, "run_git", None)  # Paging must not need git again.
    assert len(bot.get(f"{PULL}/files").json()) == 30
    pages = [bot.get(f"{PULL}/files?per_page=500")]
    while "next" in pages[-1].links:
        pages.append(bot.get(pages[-1].links["next"]["url"]))
    assert [len(page.json()) for page in pages] == [100] * 30
    assert len({file["filename"] for page in pages for file in page.json()}) == 3000
    assert set(pages[-1].links) == {"prev", "first"}


@pytest.mark.parametrize(
    "files",
    [{f"{n}.py": "x\n" for n in range(300)}, {"big.py": numbered(20_000)}, {"wide": "x" * 2**20}],
    ids=["files", "lines", "bytes"],
)
def test_diff_media_type_gives_up_on_large_changes(repo, pull, bot, files):
    assert bot.get(PULL, headers=DIFF).text.startswith("diff --git a/a.py b/a.py\n")
    repo.commit("feature", files)
    answer = bot.get(PULL, headers=DIFF)
    assert (answer.status_code, answer.json()["errors"]) == (406, TOO_LARGE)


def test_base_sha_lags_until_the_next_push(repo, pull, bot):
    old, new = repo.sha("main"), repo.commit("main", {"c.py": "c\n"})
    assert bot.get(PULL).json()["base"]["sha"] == old
    pushed = repo.commit("feature", {"d.py": "d\n"})
    seen = bot.get(PULL).json()
    assert (seen["base"]["sha"], seen["head"]["sha"], seen["changed_files"]) == (new, pushed, 2)


def test_compare_reports_direction_and_merge_base(repo, pull, bot):
    def compare(basehead):
        return bot.get(f"{REPO}/compare/{basehead}").json()

    fork_point = repo.sha("main")
    ranges = ("main...feature", "feature...main", "main...main")
    assert [compare(each)["status"] for each in ranges] == ["ahead", "behind", "identical"]
    repo.commit("main", {"c.py": "c\n"})
    latest = repo.commit("feature", {"d.py": "d\n"})
    diverged = compare("main...feature")
    assert (diverged["status"], diverged["ahead_by"], diverged["behind_by"]) == ("diverged", 2, 1)
    assert diverged["merge_base_commit"]["sha"] == fork_point
    assert [file["filename"] for file in diverged["files"]] == ["a.py", "d.py"]
    second = compare("main...feature?per_page=1&page=2")
    assert ([commit["sha"] for commit in second["commits"]], second["files"]) == ([latest], [])
    assert compare("main...missing")["status"] == "404"


def test_contents(hub, repo, pull, bot):
    repo.commit("feature", {"large.txt": "x" * (2**20 + 1)})
    seen = hub.maintainer("maya").get_repo("acme/shop")
    assert seen.get_contents("a.py").decoded_content == BEFORE.encode()
    assert seen.get_contents("a.py", ref=pull.head_sha).decoded_content == AFTER.encode()
    assert [entry.path for entry in seen.get_contents("")] == ["a.py", "lib"]
    large = f"{REPO}/contents/large.txt?ref=feature"
    assert bot.get(large).json()["content"] == ""
    assert len(bot.get(large, headers={"Accept": "application/vnd.github.raw"}).text) == 2**20 + 1
    assert bot.get(f"{REPO}/contents/large.txt").status_code == 404


def test_pulls_are_edited_and_listed_by_state(repo, pull, maya, bot):
    repo.commit("other", {"c.py": ""})
    repo.open_pull("other", draft=True)
    maya.edit(title="Renamed", state="closed")

    def numbers(query):
        return [each["number"] for each in bot.get(f"{REPO}/pulls?{query}").json()]

    assert (pull.title, maya.merged) == ("Renamed", False)
    assert (numbers(""), numbers("state=closed"), numbers("state=all")) == ([2], [1], [2, 1])
    assert numbers("state=all&sort=updated&direction=desc") == [1, 2]
    assert numbers("state=all&head=acme:feature") == [1]
