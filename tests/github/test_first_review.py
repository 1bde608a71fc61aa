"""What a pull request gets the first time that it is reviewed."""

import pytest

from nitless.graders import ruff
from tests.cli.support import nitless
from tests.github.fixtures import BOT, as_maintainer, push, summary_of
from tests.github.samples import BROKEN, CLEAN, FIXABLE, crashing, undefined
from tests.project import Project
from tests.standin.spec import check_requests


@pytest.mark.usefixtures("all_graders")
def test_ten_files_get_one_review_and_one_summary_in_few_requests(hub, bot, open_pull):
    base = {f"shop/part{n}.py": CLEAN for n in range(8)}
    head = dict.fromkeys(base, f"{CLEAN}\n\nLIMIT = 1\n")
    head |= {"shop/part0.py": BROKEN, "shop/paid.py": FIXABLE, "shop/spare.py": "import os\n"}
    pull = open_pull(head, base)

    bot.review(pull)

    # The promise is 15. The rest is room for later features.
    assert len(bot.requests) <= 13
    seen = as_maintainer(hub, pull)
    [review] = seen.get_reviews()
    assert (review.user.login, review.state, review.commit_id) == (BOT, "COMMENTED", pull.head_sha)
    assert review.body.startswith("2 new findings.\n")
    broken, fixable = seen.get_review_comments()
    assert [(c.path, c.line) for c in (broken, fixable)] == [
        ("shop/part0.py", 2),
        ("shop/paid.py", 2),
    ]
    assert "`shipping`" in broken.body.splitlines()[0]
    assert '```suggestion\n    return status == "paid"\n```' in fixable.body
    [summary] = seen.get_issue_comments()
    assert summary.body.startswith(f"**Nitless: 3 open** at `{pull.head_sha[:7]}`")
    assert f"]({broken.html_url}), `shop/part0.py:2`" in summary.body
    assert "- Low: " in summary.body
    assert "Checked: 10 files" in summary.body


def test_a_clean_pull_request_gets_no_comment(bot, open_pull):
    pull = open_pull({"cart.py": f"{BROKEN}\n\nLIMIT = 1\n"}, {"cart.py": BROKEN})

    result = bot.review(pull)

    assert result.report.checked == ("cart.py",)
    assert bot.writes == []


def test_a_partial_review_does_not_look_clean(bot, open_pull, graders):
    graders[:] = [crashing("ruff")]
    pull = open_pull({"cart.py": CLEAN})

    assert bot.review(pull).exit_code == 3

    assert "**Incomplete:** ruff failed on `cart.py`" in summary_of(pull)
    graders[:] = [ruff.GRADER]
    bot.review(pull)
    assert summary_of(pull).startswith("**Nitless:** No findings in 1 file")


def test_what_the_base_branch_gained_since_is_not_blamed_on_the_change(bot, open_pull):
    pull = open_pull({"paid.py": FIXABLE}, {"cart.py": BROKEN})
    pull.repo.commit("main", {"cart.py": CLEAN})
    pull.synchronize()

    bot.review(pull)

    assert [comment.path for comment in pull.review_comments] == ["paid.py"]


def test_320_files_are_reviewed_whole(bot, open_pull):
    files = {f"part{n:03}.py": f"LIMIT = {n}\n" for n in range(320)}
    pull = open_pull(files | {"part000.py": BROKEN, "part319.py": FIXABLE})

    result = bot.review(pull)

    assert len(result.report.checked) == 320
    assert [comment.path for comment in pull.review_comments] == ["part000.py", "part319.py"]
    assert len(bot.requests) <= 16


def test_a_finding_in_a_file_whose_diff_github_withholds_goes_in_the_summary(bot, open_pull):
    pull = open_pull({"big.py": BROKEN + "\n" * 2_100, "paid.py": FIXABLE})

    bot.review(pull)

    assert [comment.path for comment in pull.review_comments] == ["paid.py"]
    assert "`big.py:2`. No import" in summary_of(pull)


def test_hundreds_of_findings_fit_the_summary_and_are_not_repeated(bot, open_pull):
    folder = "/".join(["a_long_name_" * 15] * 3)
    pull = open_pull({f"{folder}/cart.py": undefined(*(f"name{n}" for n in range(150)))})

    bot.review(pull)
    bot.review(pull)

    assert summary_of(pull).startswith("**Nitless: 150 open**")
    assert "- … and " in summary_of(pull)
    assert (len(pull.review_comments), bot.writes) == (10, [])


@pytest.mark.parametrize("hub", ["enterprise"], indirect=True)
def test_an_enterprise_server_needs_only_its_address(bot, open_pull):
    pull = open_pull({"cart.py": BROKEN})

    for _ in range(2):
        bot.review(pull, GITHUB_API_URL="", GITHUB_GRAPHQL_URL="")

    assert (len(pull.review_comments), len(pull.issue_comments)) == (1, 1)
    assert "/api/graphql" in [request.path for request in bot.requests]


def test_every_kind_of_request_conforms_to_githubs_descriptions(hub, bot, open_pull):
    spanning = "def check(paid):\n    assert (paid,\n            'Not paid')\n"
    pull = open_pull({"cart.py": BROKEN, "paid.py": spanning})
    pull.add_review(BOT, "", "PENDING", pull.head_sha)
    bot.review(pull)
    push(pull, {"cart.py": CLEAN})
    bot.review(pull)

    assert {request.method for request in hub.requests} == {"GET", "POST", "PATCH", "DELETE"}
    assert pull.review_comments[1].start_line == 2
    check_requests(hub.requests)


def test_a_sha256_repository_is_reviewed(hub, bot, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    source = Project(tmp_path / "source")
    source.commit({".nitless.toml": "max_comments = 7\n"})
    repo = hub.import_repo("acme/shop", source.directory)
    repo.commit("feature", {"cart.py": BROKEN})

    bot.review(pull := repo.open_pull("feature"))

    assert [len(comment.original_commit_id) for comment in pull.review_comments] == [64]
    shown = nitless(tmp_path, "config", "show", "acme/shop", **bot.environment)
    assert "max_comments = 7" in shown.stdout


def test_a_new_thread_is_scored_on_its_own_line(bot, open_pull):
    [score] = bot.review(open_pull({"cart.py": BROKEN})).publication.scores

    assert (score.start_line, score.line) == (2, 2)
