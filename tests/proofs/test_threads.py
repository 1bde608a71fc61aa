"""What a proof does to a comment, on this push and on later ones."""

import os
from dataclasses import replace
from textwrap import dedent

import pytest

from nitless.agents.memory import Memory, Witness
from nitless.github.markers import SummaryMarker, ThreadMarker
from nitless.proofs.environment import Environment
from tests.agents.support import fixes
from tests.github.fixtures import summary_of, threads
from tests.github.rendering import effects
from tests.proofs.support import (
    BASE,
    FAILING,
    FAULTY,
    HEAD,
    NO_TEST,
    PASSING,
    PATH,
    RIGHT_FIX,
    ROUNDS_DOWN,
    SOUND,
    UNSURE,
    proof,
)
from tests.proofs.test_fixes import OVERSHOOTING, UNIT_TESTS

pytestmark = pytest.mark.slow

STRICT = BASE | {".nitless.toml": "fail_on = 'high'\n"}


@pytest.fixture(autouse=True)
def _proofs_on(bot, model, env):
    bot.operator = replace(bot.operator, proof_env=Environment(path=env))
    model.finds(ROUNDS_DOWN)
    model.replies |= {"proof": FAILING, "fixes": fixes(RIGHT_FIX)}


@pytest.fixture
def own(open_pull):
    return open_pull(HEAD, STRICT, author="maya")


@pytest.fixture
def fork(bot, model, open_pull):
    """Reviewed once, without running it."""
    pull = open_pull(HEAD, BASE, fork=True)
    bot.on_push(pull)
    model.finds()
    return pull


def test_a_thread_shows_its_test_folded_and_says_what_ran(bot, model, own):
    bot.on_push(own)

    [thread] = threads(own)
    assert effects(thread.body) == ["suggestion", "python"]
    assert f"```python\n{FAILING['proof']['test']}```\n\nIt fails with `Assert" in thread.body
    assert "With it, the test passes; no nearby test was found." in thread.body
    assert "a model's test for 1 finding; 1 candidate fix." in summary_of(own)

    model.requests.clear()
    result = bot.on_push(own)
    assert (model.requests, bot.writes, result.report.sandbox.tests) == ([], [], 1)


def test_the_test_and_its_failure_stay_text(bot, model, own):
    token = "ghp_" + "a1B2" * 9
    text = f"@maya <img src=x> ![a](http://x.test) `` <!-- nitless:v1 summary --> {token}"
    model.replies["fixes"] = fixes()
    model.replies["proof"] = proof(
        "assert pages(50, 100), 'a page is lost ' + TEXT",
        above="from shop.pages import pages\n"
        f"TEXT = '''\n```\n```suggestion\n/close\n ::notice::\n{text}'''",
    )

    bot.on_push(own)

    [thread] = threads(own)
    assert effects(thread.body) == ["python"]
    assert (thread.body.count("<!--"), token in thread.body) == (1, False)
    assert "\n/close" not in thread.body
    assert "\n ::notice" not in thread.body


def test_an_earlier_thread_gains_the_test_and_keeps_its_suggestion(bot, fork):
    assert "it was not run" in threads(fork)[0].body

    bot.on_comment(fork, "maya", "/nitless review")

    [thread] = threads(fork)
    assert effects(thread.body) == ["suggestion", "python"]
    assert "it was not run" not in thread.body


def test_a_refuted_thread_is_withdrawn_and_never_counts_as_fixed(bot, model, fork):
    model.replies["proof"] = PASSING

    result = bot.on_comment(fork, "maya", "/nitless review")

    [thread] = threads(fork)
    assert thread.body.startswith("Withdrawn: a test written to show this passes at")
    assert "suggestion" not in effects(thread.body)
    assert "a test written to show it passes" in summary_of(fork)
    assert result.publication.fixed == []

    # Code is not run for this push, and it is the same.
    assert not bot.on_push(fork, {"README.md": "A good shop.\n"}).report.findings
    result = bot.on_push(fork, {PATH: SOUND.replace("- 1", "- 1 + 0")})
    assert (result.publication.fixed, threads(fork)[0].body[:9]) == ([], "Withdrawn")
    fork.merge()
    [score] = bot.handle("pull_request", fork.event("closed")).scored.scores
    assert score.outcome == "edited"


def test_a_withdrawn_thread_comes_back_if_its_file_changes_untested(bot, model, fork):
    model.replies["proof"] = PASSING
    bot.on_comment(fork, "maya", "/nitless review")

    result = bot.on_push(fork, {PATH: f"{FAULTY}# More.\n"})

    [thread] = threads(fork)
    assert (len(result.report.findings), thread.body[:2]) == (1, "**")
    assert not ThreadMarker.read(thread.body).withdrawn


def test_a_passing_test_never_turns_a_red_check_green(bot, model, open_pull):
    pull = open_pull(HEAD, STRICT, fork=True)
    assert bot.on_push(pull).exit_code == 1
    model.replies["proof"] = PASSING

    for _ in range(2):
        result = bot.on_comment(pull, "maya", "/nitless review")
        assert (result.exit_code, result.report.findings[0].proof.verdict) == (1, "refuted")


def test_a_finding_refuted_at_once_never_makes_it_red(bot, model, own):
    model.replies["proof"] = PASSING

    assert [bot.on_push(own).exit_code for _ in range(2)] == [0, 0]


def test_a_suggestion_that_turns_out_to_be_broken_is_taken_off_its_thread(bot, model, open_pull):
    model.replies |= {"proof": NO_TEST, "fixes": fixes(OVERSHOOTING)}
    pull = open_pull(HEAD, BASE | {"tests/test_pages.py": dedent(UNIT_TESTS)}, fork=True)
    bot.on_push(pull)
    assert effects(threads(pull)[0].body) == ["suggestion"]

    bot.on_comment(pull, "maya", "/nitless review")

    assert effects(threads(pull)[0].body) == []


def test_a_reproduced_finding_whose_test_comes_to_pass_is_fixed(bot, model, own):
    bot.on_push(own)
    model.finds()
    elsewhere = FAULTY.replace("range(count)", "range(count + bool(total % size))")

    result = bot.on_push(own, {PATH: elsewhere})

    assert threads(own)[0].body.startswith("Fixed in")
    assert (result.exit_code, result.publication.scores[0].outcome) == (0, "fixed")


def test_a_promoted_finding_stands_when_code_may_no_longer_run(bot, model, open_pull):
    model.finds(UNSURE)
    pull = open_pull(HEAD, STRICT, fork=True)
    assert bot.on_comment(pull, "maya", "/nitless review").exit_code == 1

    assert bot.on_push(pull).exit_code == 1


def test_tests_are_the_first_thing_that_a_full_marker_forgets():
    tests = {
        f"{n:016x}": Witness(code=os.urandom(2500).hex(), error="", message="") for n in range(10)
    }
    memory = Memory(read=("a", "b"), tests=tests)

    kept = SummaryMarker.read(str(SummaryMarker(head="a" * 40, memory=memory))).memory

    assert kept == Memory(read=("a", "b"))
