"""Nothing is said twice, and what was said is kept true."""

from nitless.github import markers
from nitless.graders import ruff
from tests.github.fixtures import BOT, as_maintainer, push, summary_of
from tests.github.samples import BROKEN, CLEAN, FIXABLE, crashing, undefined

PREAMBLE = '"""Totals."""\n\nLIMIT = 1\n\n\n'


def said_before(bot, pull):
    """Review again, and assert that only the summary changes: to name the new head."""
    result = bot.review(pull)
    assert [(r.method, r.path.split("/")[-3]) for r in bot.writes] == [("PATCH", "issues")]
    assert summary_of(pull).startswith(f"**Nitless: 1 open** at `{pull.head_sha[:7]}`")
    assert pull.review_comments[0].body.startswith("**")
    assert result.publication.new == []


def test_a_rerun_posts_nothing_even_for_a_resolved_thread(bot, open_pull):
    pull = open_pull({"cart.py": BROKEN, "spare.py": "import os\n"})
    bot.review(pull)
    pull.resolve_thread(pull.review_comments[0])

    result = bot.review(pull)

    assert (bot.writes, result.publication.new) == ([], [])
    assert len(bot.requests) <= 10


def test_a_fault_is_known_again_after_a_shift_a_rename_and_an_edit(bot, open_pull):
    # Git sees a rename only while half of the file is as it was when the comment was made.
    code = FIXABLE + "".join(f"RATE_{n} = {n}\n" for n in range(20))
    pull = open_pull({"cart.py": code})
    bot.review(pull)

    push(pull, {"cart.py": PREAMBLE + code})
    said_before(bot, pull)
    push(pull, {"cart.py": None, "shop/basket.py": PREAMBLE + code})
    said_before(bot, pull)
    # A new function name and new code change the fingerprint, so only its place identifies it.
    edited = code.replace("paid", "sent")
    push(pull, {"shop/basket.py": PREAMBLE + edited})
    said_before(bot, pull)

    assert "`shop/basket.py:7`" in summary_of(pull)


def test_a_fault_is_known_again_after_a_rebase_and_a_force_push(bot, open_pull):
    pull = open_pull({"cart.py": BROKEN}, {"cart.py": CLEAN})
    bot.review(pull)

    pull.repo.commit("main", {"cart.py": PREAMBLE + CLEAN})
    push(pull, {"cart.py": PREAMBLE + BROKEN}, parent="main")
    said_before(bot, pull)

    push(pull, {"cart.py": f"{PREAMBLE}RATE = 2\n\n\n{BROKEN}"}, parent="main")
    # GitHub drops commits that nothing refers to.
    pull.repo.git.run("prune")
    assert not pull.repo.git.resolve(pull.reviews[0].commit_id)
    said_before(bot, pull)


def test_a_push_gets_one_review_of_only_its_new_faults(bot, open_pull):
    pull = open_pull({"cart.py": undefined("tax")})
    bot.review(pull)
    first, [summary] = pull.head_sha, pull.issue_comments

    push(pull, {"cart.py": undefined("fee", "tax", "tip")})
    bot.review(pull)

    assert [review.commit_id for review in pull.reviews] == [first, pull.head_sha]
    assert [comment.line for comment in pull.review_comments] == [6, 2, 10]
    assert pull.issue_comments == [summary]
    assert summary.body.startswith("**Nitless: 3 open**")


def test_a_fixed_comment_says_so_until_the_fix_is_reverted(bot, open_pull):
    pull = open_pull({"paid.py": FIXABLE})
    bot.review(pull)
    [comment] = pull.review_comments
    headline = comment.body.splitlines()[0]

    fix = push(pull, {"paid.py": FIXABLE.replace(" is ", " == ")})
    bot.review(pull)
    push(pull, {"README.md": "A better shop.\n"})
    bot.review(pull)

    assert comment.body.startswith(f"Fixed in `{fix[:7]}`.\n\n<details>")
    assert headline in comment.body
    assert "```suggestion" not in comment.body
    assert summary_of(pull).startswith("**Nitless: 0 open, 1 fixed**")
    assert f"- Fixed in `{fix[:7]}`: [Comparing" in summary_of(pull)

    push(pull, {"paid.py": FIXABLE})
    bot.review(pull)

    assert comment.body.startswith(headline)
    assert summary_of(pull).startswith("**Nitless: 1 open** at")
    assert (len(pull.reviews), pull.review_comments) == (1, [comment])


def test_a_fault_that_could_not_be_looked_for_is_neither_fixed_nor_new(bot, open_pull, graders):
    pull = open_pull({"cart.py": BROKEN, "spare.py": "import os\n"})
    bot.review(pull)

    graders[:] = [crashing("ruff")]
    bot.review(pull)
    assert not pull.review_comments[0].body.startswith("Fixed")

    graders[:] = [ruff.GRADER]
    assert bot.review(pull).publication.new == []


def test_applying_every_suggestion_in_one_batch_brings_no_new_comment(hub, bot, open_pull):
    code = "import os\nimport sys\n\n\ndef check(a, b):\n    unused = a is 1000\n"
    code += "    if a is 'x':\n        return '\\d'\n    return b is not 'y'\n"
    files = {"checks.py": code, "windows.py": FIXABLE.replace("\n", "\r\n").removesuffix("\r\n")}
    pull = open_pull(files, {".nitless.toml": 'min_severity = "low"\n'})
    bot.review(pull)
    comments = list(as_maintainer(hub, pull).get_review_comments())
    fixable = [comment for comment in comments if "```suggestion" in comment.body]

    pull.apply_suggestions(fixable)
    result = bot.review(pull)

    assert len(fixable) >= 5
    assert (result.publication.new, len(pull.reviews)) == ([], 1)
    fixed = {comment.id for comment in pull.review_comments if comment.body.startswith("Fixed")}
    assert fixed >= {comment.id for comment in fixable}


def test_findings_over_the_cap_stand_in_the_summary_and_never_trickle_out(bot, open_pull):
    names = [f"name{n}" for n in range(12)]
    pull = open_pull({"cart.py": undefined(*names)})
    bot.review(pull)

    assert len(pull.review_comments) == 10
    assert summary_of(pull).count("- High: ") == 12

    push(pull, {"cart.py": undefined(*names[5:])})
    bot.review(pull)

    assert len(pull.reviews) == 1
    assert summary_of(pull).startswith("**Nitless: 7 open, 5 fixed**")

    # The five threads that are still open leave room for five more.
    push(pull, {"more.py": undefined(*(f"other{n}" for n in range(6)))})
    bot.review(pull)

    assert [comment.path for comment in pull.review_comments[10:]] == ["more.py"] * 5


def test_findings_that_the_marker_has_no_room_for_do_not_trickle_out(bot, open_pull, monkeypatch):
    monkeypatch.setattr(markers, "_LONGEST_LIST", 100)
    names = [f"name{n}" for n in range(8)]
    pull = open_pull({"cart.py": undefined(*names)}, {".nitless.toml": "max_comments = 2\n"})
    bot.review(pull)
    assert markers.SummaryMarker.read(summary_of(pull)).overflow

    push(pull, {"cart.py": undefined(*names[2:]), "more.py": undefined("tax")})
    bot.review(pull)

    assert [comment.path for comment in pull.review_comments[2:]] == ["more.py"]


def test_our_comments_are_found_behind_pages_of_other_peoples(hub, bot, open_pull):
    pull = open_pull({"cart.py": BROKEN})
    remark = as_maintainer(hub, pull).create_review_comment("Hm.", pull.head_sha, "cart.py", line=1)
    anchor = pull.review_comments[0].anchor
    for _ in range(100):
        review = pull.add_review("maya", "", "COMMENTED", pull.head_sha)
        pull.add_review_comment(review, "Yes.", anchor, remark.id)
        pull.add_issue_comment("maya", "Ping.")
    pull.add_review(BOT, "", "PENDING", pull.head_sha)

    bot.review(pull)
    bot.review(pull)

    assert [comment.line for comment in pull.review_comments if comment.user == BOT] == [2]
    assert bot.writes == []
