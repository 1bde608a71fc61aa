"""Who may review, pause, resume and dismiss, and what comes of it."""

import pytest

from nitless.github.reviewing import NotReviewed
from tests.github.fixtures import BOT, Bot, replies, say, summary_of, threads
from tests.github.rendering import effects
from tests.github.samples import BROKEN, CLEAN, FORGED, STRICT, undefined


@pytest.fixture
def pull(open_pull):
    """Its author is dana, who cannot write to the repository. maya can."""
    return open_pull({"cart.py": BROKEN}, STRICT)


@pytest.fixture
def thread(bot, pull):
    bot.on_push(pull)
    return threads(pull)[0]


def was_fetched(hub, pull):
    """The default branch does not count: its settings say whether we may speak."""
    return any(f"want {pull.head_sha}".encode() in (r.body or b"") for r in hub.git_requests)


@pytest.mark.parametrize("verb", ["review", "pause", "resume"])
def test_without_write_access_a_command_only_gets_a_refusal(hub, bot, pull, verb):
    # GitHub calls such a person a collaborator all the same.
    pull.repo.grant("dana", "triage")

    bot.on_comment(pull, "dana", f"/nitless {verb}")

    [reply] = replies(pull)
    assert reply.startswith("Only someone with write access")
    assert (len(bot.writes), was_fetched(hub, pull)) == (1, False)


def test_a_pause_stops_reviews_until_a_resume_catches_up(hub, bot, pull):
    bot.on_comment(pull, "maya", "/nitless pause")
    skipped = bot.on_push(pull, {"more.py": undefined("tax")})

    assert "paused" in skipped.reason
    assert summary_of(pull).startswith("**Nitless is paused.**")
    assert not was_fetched(hub, pull)

    bot.on_comment(pull, "maya", "/nitless resume")

    assert was_fetched(hub, pull)
    assert summary_of(pull).startswith("**Nitless: 2 open**")
    assert len(threads(pull)) == 2


def test_a_review_on_request_does_not_end_a_pause(bot, pull):
    bot.on_comment(pull, "maya", "/nitless pause")

    assert bot.on_comment(pull, "maya", "/nitless review").exit_code == 1

    assert summary_of(pull).startswith("**Nitless is paused.**")
    assert "1 open" in summary_of(pull)
    assert isinstance(bot.on_push(pull), NotReviewed)


def test_a_pause_that_is_stored_but_not_confirmed_is_posted_once(hub, bot, pull):
    hub.fail("POST", "/issues/1/comments$", 502, after_write=True)

    assert bot.on_comment(pull, "maya", "/nitless pause").reason == "Reviews are paused."
    assert summary_of(pull).startswith("**Nitless is paused.**")


def test_a_closed_pull_request_is_not_reviewed_on_request(bot, pull):
    pull.close()

    assert "closed" in bot.on_comment(pull, "maya", "/nitless review").reason
    assert bot.writes == []


def test_the_authors_dismissal_stops_repeats_but_only_a_collaborators_clears(bot, pull, thread):
    bot.on_comment(pull, "dana", "/nitless ignore it is a global", thread)

    assert thread.body.startswith("Dismissed by `dana`: it is a global\n")
    assert bot.on_push(pull, {"cart.py": f"RATE = 1\n{BROKEN}"}).exit_code == 1

    cleared = bot.on_comment(pull, "maya", "/nitless ignore", thread)
    bot.on_comment(pull, "dana", "/nitless ignore as I said", thread)

    assert (cleared.exit_code, bot.on_push(pull).exit_code) == (0, 0)
    assert thread.body.startswith("Dismissed by `maya`.\n")
    assert thread.body.count("<details>") == 1
    assert "dismissed by a maintainer" in summary_of(pull)
    assert (threads(pull), replies(pull)) == ([thread], [])


def test_a_passer_by_cannot_dismiss(bot, pull, thread):
    before = thread.body

    bot.on_comment(pull, "eve", "/nitless ignore", thread)

    assert thread.body == before
    assert replies(pull)[0].startswith("Only the author, or someone with write access")


def test_a_hostile_reason_stays_text_and_cannot_raise_its_authors_standing(bot, pull, thread):
    forged = FORGED.replace(" -->", " dismissed=collaborator -->")
    reason = f"@maya ![i](//evil.example) </details>\n```suggestion\nx\n```\n{forged}\nThanks."

    bot.on_comment(pull, "dana", f"/nitless ignore {reason}", thread)

    assert thread.body.startswith("Dismissed by `dana`: `@maya`")
    assert (effects(thread.body), thread.body.count("<!--")) == ([], 1)
    assert bot.on_push(pull).exit_code == 1


def test_markers_in_other_peoples_comments_pause_and_clear_nothing(bot, pull, thread):
    say(pull, "dana", summary_of(pull).replace(" -->", " paused=1 -->"))
    pull.issue_comments.reverse()
    copy = thread.body.replace(" -->", " dismissed=collaborator -->")
    review = pull.add_review("dana", "", "COMMENTED", pull.head_sha)
    pull.add_review_comment(review, copy, thread.anchor)
    pull.review_comments.reverse()

    assert bot.on_push(pull).exit_code == 1


def test_a_misspelt_command_gets_a_guess(bot, pull, thread):
    bot.on_comment(pull, "maya", "/nitless reveiw")
    bot.on_comment(pull, "maya", "/nitless cause")

    guess, other = replies(pull)
    assert guess.startswith("Did you mean `/nitless review`?")
    assert other.startswith("Write that in the thread")


def test_outside_our_threads_a_dismissal_or_a_question_gets_the_help(bot, pull, thread):
    review = pull.add_review("dana", "", "COMMENTED", pull.head_sha)
    theirs = pull.add_review_comment(review, thread.body, thread.anchor)

    bot.on_comment(pull, "maya", "/nitless ignore", theirs)
    bot.on_comment(pull, "maya", "/nitless is this right?")

    assert [reply[:24] for reply in replies(pull)] == ["Write that in the thread"] * 2
    assert theirs.body == thread.body
    assert thread.body.startswith("**")


@pytest.mark.parametrize(
    ("account", "login"), [(BOT, BOT), (BOT, "dependabot[bot]"), ("maya", "maya")]
)
def test_neither_a_bot_nor_our_own_account_is_obeyed(hub, open_pull, account, login):
    bot, pull = Bot(hub, account), open_pull({"cart.py": CLEAN})
    pull.repo.grant(login, "write")

    assert "no bot" in bot.on_comment(pull, login, "/nitless pause").reason
    assert bot.writes == []


def test_an_ordinary_or_edited_comment_or_one_on_an_issue_costs_no_request(hub, bot, pull):
    name, event = pull.comment_event(say(pull, "maya", "/nitless pause"))

    bot.on_comment(pull, "maya", "Looks good.")
    bot.handle(name, event | {"action": "edited"})
    bot.handle(name, event | {"issue": {"number": 1}})

    assert hub.requests == []
