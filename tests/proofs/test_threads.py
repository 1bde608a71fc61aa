"""What a proof does to a comment, on this push and on later ones."""

import os
from dataclasses import replace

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
    PASSING,
    PATH,
    RIGHT_FIX,
    ROUNDS_DOWN,
    SOUND,
    UNSURE,
    proof,
)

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
    pull = open_pull(HEAD, STRICT, fork=True)
    assert bot.on_push(pull).exit_code == 1
    model.finds()
    return pull


def test_a_thread_shows_its_test_folded_and_says_what_ran(bot, model, own):
    bot.on_push(own)

    [thread] = threads(own)
    assert effects(thread.body) == ["suggestion", "python"]
    assert f"```python\n{FAILING['proof']['test']}```\n\nIt fails with `Assert" in thread.body
    assert "With it, the test passes; no nearby test was found that passes." in thread.body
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
        above=f"from shop.pages import pages\nTEXT = '''\n```\n```suggestion\n/close\n{text}'''",
    )

    bot.on_push(own)

    [thread] = threads(own)
    assert effects(thread.body) == ["python"]
    assert (thread.body.count("<!--"), token in thread.body) == (1, False)
    assert "\n/close" not in thread.body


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
    assert (result.exit_code, result.publication.fixed) == (0, [])
    assert not SummaryMarker.read(summary_of(fork)).failed

    # Code is not run for this push, and the flagged file is the same.
    assert bot.on_push(fork, {"README.md": "A good shop.\n"}).exit_code == 0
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
    assert (result.exit_code, thread.body[:2]) == (1, "**")
    assert not ThreadMarker.read(thread.body).withdrawn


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
