"""A finding that a review could not check again is neither fixed nor forgotten."""

import pytest

from tests.github.fixtures import BOT, summary_of, threads
from tests.github.samples import (
    BROKEN,
    EXPORT,
    LOST_PAGE,
    ROUNDS_DOWN,
    ROUNDS_UP,
    STILL_WRONG,
    STRICT,
    crashing,
    refusal,
)
from tests.standin import READ_ONLY

pytestmark = pytest.mark.slow

UNPARSABLE = "def oops(:\n"


def reviewed(bot, model, pull):
    model.finds(LOST_PAGE)
    bot.on_push(pull)
    model.finds()
    return pull


@pytest.fixture
def pull(bot, model, open_pull):
    return reviewed(bot, model, open_pull({"export.py": EXPORT}, STRICT))


@pytest.mark.parametrize("setback", ["an outage", "a spent budget", "no model"])
def test_without_the_model_an_edited_line_stays_open_and_red(bot, model, pull, setback):
    [thread] = threads(pull)
    if setback == "an outage":
        model.intercept = lambda _: refusal(503)
    else:
        bot.use(None if setback == "no model" else model, NITLESS_TOKEN_BUDGET="0")

    pushed, rerun = bot.on_push(pull, {"export.py": STILL_WRONG}), bot.on_push(pull)

    assert (pushed.exit_code, rerun.exit_code) == (1, 1)
    assert thread.body.startswith("**")
    assert "incomplete" in summary_of(pull).splitlines()[0]
    assert "- Not checked again: [The last partial page" in summary_of(pull)

    model.intercept = lambda _: None
    bot.use(model)
    mended = bot.on_push(pull, {"export.py": EXPORT.replace(ROUNDS_DOWN, ROUNDS_UP)})

    assert (thread.body[:8], mended.exit_code) == ("Fixed in", 0)


def test_with_no_model_an_untouched_finding_stands_and_nothing_is_forgotten(bot, model, pull):
    calls = len(model.requests)
    bot.use(None)
    assert bot.on_push(pull).exit_code == 1
    assert summary_of(pull).startswith("**Nitless: 1 open**")

    bot.use(model)
    assert (bot.on_push(pull).exit_code, len(model.requests)) == (1, calls)


def test_an_unchecked_finding_stays_red_until_a_collaborator_dismisses_it(hub, bot, pull):
    [thread] = threads(pull)
    bot.use(None)
    bot.on_comment(pull, "dana", "/nitless ignore", thread)

    # As for a fork, whose threads a maintainer's `/nitless review` opened.
    writing, bot.token = bot.token, hub.token(BOT, READ_ONLY)
    assert bot.on_push(pull, {"export.py": STILL_WRONG}).exit_code == 1

    bot.token = writing
    bot.on_comment(pull, "maya", "/nitless ignore", thread)
    assert bot.on_push(pull).exit_code == 0


@pytest.mark.parametrize("cap", [0, 10], ids=["listed in the summary", "with a thread"])
def test_a_crashed_grader_does_not_turn_a_rerun_green(bot, open_pull, graders, cap):
    settings = {".nitless.toml": f'fail_on = "high"\nmax_comments = {cap}\n'}
    pull = open_pull({"cart.py": BROKEN}, settings)
    bot.on_push(pull)

    graders[:] = [crashing("ruff")]

    assert [bot.on_push(pull).exit_code for _ in range(2)] == [1, 1]


def test_a_review_on_request_reads_what_the_budget_left(bot, model, open_pull):
    files = {f"{name}.js": f"// {name * 80}\n" * 60 for name in "ab"}
    pull = open_pull(files)
    bot.use(model, NITLESS_TOKEN_BUDGET="8000")

    partial = bot.on_push(pull)

    [unread] = [each.what for each in partial.report.model.unread]
    visible = summary_of(pull).partition("<details>")[0]
    assert partial.exit_code == 3
    assert "but the review is incomplete" in visible
    assert f"Not read by the model: `{unread}`" in visible

    finished = bot.on_comment(pull, "maya", "/nitless review")

    sent = [[path for path in files if f'<changed path="{path}"' in p] for p in model.prompts()]
    assert sent == [[*files.keys() - {unread}], [unread]]
    assert (finished.exit_code, "ncomplete" in summary_of(pull)) == (0, False)


def test_threads_in_a_file_that_no_longer_parses_are_not_checked_again(bot, model, open_pull):
    code = f"{EXPORT}\n\n{BROKEN}"
    pull = reviewed(bot, model, open_pull({"export.py": code}))
    earlier = threads(pull)

    bot.on_push(pull, {"export.py": UNPARSABLE + code.replace("range(", "range(0, ")})

    assert [thread.body[:2] for thread in earlier] == ["**", "**"]
    assert summary_of(pull).count("- Not checked again: ") == 2


@pytest.mark.usefixtures("all_graders")
def test_a_fault_in_another_file_is_not_fixed_while_that_file_does_not_parse(bot, open_pull):
    caller = "from prices import vat\n\nprint(vat())\n"
    base = {"prices.py": "def vat():\n    return 20\n", "cart.py": caller}
    pull = open_pull({"prices.py": "def vat(country):\n    return len(country)\n"}, base)
    bot.on_push(pull)
    [thread] = threads(pull)

    bot.on_push(pull, {"cart.py": caller + UNPARSABLE})

    assert (thread.path, thread.body[:2]) == ("prices.py", "**")
    assert "- Not checked again: " in summary_of(pull)
