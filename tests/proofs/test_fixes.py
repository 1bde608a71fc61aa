"""Candidate fixes earn their points by running."""

import sys
from pathlib import Path

import pytest

from nitless.agents.prompt import instructions
from nitless.review.wording import how_checked, what_ran
from tests.agents.support import fixes
from tests.proofs.support import (
    BASE,
    FAILING,
    FAULTY,
    NO_TEST,
    PACKAGE,
    PATH,
    RIGHT_FIX,
    ROUNDS_DOWN,
    UNSURE,
    fix,
    only,
    proof,
)

pytestmark = pytest.mark.slow

# It passes the proof's test, but adds a page to an exact multiple.
OVERSHOOTING = fix("total // size + 1")
UNIT_TESTS = """
    import unittest
    from shop.pages import pages

    class Pages(unittest.TestCase):
        def test_exact(self):
            self.assertEqual(len(pages(200, 100)), 2)

        def test_failing_anyway(self):
            self.fail()
"""
PYTEST_TESTS = """
    import os
    import pytest
    from shop import pages

    def test_exact():
        assert len(pages.pages(200, 100)) == 2

    @pytest.mark.parametrize("name", [os.urandom(8).hex()])
    def test_named_anew_each_time(name):
        pass
"""


def offered(bench, *candidates, reply=FAILING, **change):
    bench.model.replies["fixes"] = fixes(*candidates)
    return only(bench.review(reply, **change))[0].suggestion


def test_a_fix_that_fails_the_test_gives_way_to_one_that_passes(bench):
    suggestion = offered(bench, fix("int(total / size)"), RIGHT_FIX)

    assert (suggestion.replacement, suggestion.score) == (RIGHT_FIX["replacement"] + "\n", 100)
    assert suggestion.checks == ("parses", "regraded", "runs", "proof", "no-nearby-tests")
    assert "> def test():" in bench.model.prompts("fixes")[0]


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_a_fix_that_breaks_a_nearby_test_is_not_offered(bench, runner):
    tests = {"tests/test_pages.py": UNIT_TESTS}
    if runner == "pytest":
        bench.env, tests = Path(sys.executable), {"tests/test_export.py": PYTEST_TESTS}

    suggestion = offered(bench, OVERSHOOTING, RIGHT_FIX, base=BASE | tests)

    assert (suggestion.replacement, suggestion.score) == (RIGHT_FIX["replacement"] + "\n", 100)
    assert how_checked(suggestion).endswith(
        "With it, the test passes; the repository's nearby tests are no worse."
    )


def test_nearby_tests_that_do_not_finish_earn_a_fix_nothing(bench):
    bench.model.replies["fixes"] = fixes(RIGHT_FIX)
    ending = {"tests/test_pages.py": "import os\nos._exit(0)\n"}

    report = bench.review(FAILING, base=BASE | ending)

    suggestion = only(report)[0].suggestion
    assert (suggestion.checks[2:], suggestion.score) == (("runs", "proof"), 60)
    assert what_ran(report).endswith("1 candidate fix; 1 of the repository's test files.")


def test_with_no_test_a_fix_earns_only_for_importing(bench):
    suggestion = offered(bench, RIGHT_FIX, reply=NO_TEST)

    assert (suggestion.score, "the file imports" in how_checked(suggestion)) == (60, True)


def test_a_file_that_cannot_be_imported_here_earns_nothing_for_it(bench):
    tail = "\n\n__import__('absent')\n"
    change = {"base": BASE | {PATH: BASE[PATH] + tail}, "head": {PATH: FAULTY + tail}}

    suggestion = offered(bench, RIGHT_FIX, reply=NO_TEST, **change)

    assert suggestion.score == 30
    assert how_checked(suggestion).endswith("it could not be run.")


def test_a_fix_that_stops_the_file_from_importing_is_not_offered(bench):
    tail = "\n\nFIRST = pages(1, 1)\n"
    change = {"base": BASE | {PATH: BASE[PATH] + tail}, "head": {PATH: FAULTY + tail}}

    assert offered(bench, fix("total // (size - 1)"), reply=NO_TEST, **change) is None


@pytest.mark.parametrize(
    ("base", "finds"),
    [(PACKAGE, ROUNDS_DOWN), (PACKAGE | {PATH: "import os\n"}, UNSURE)],
    ids=["a new file", "a new function, in doubt"],
)
def test_new_code_is_reproduced_by_passing_with_the_fix(bench, base, finds):
    bench.model.replies["fixes"] = fixes(RIGHT_FIX)

    finding, reason = only(bench.review(FAILING, base=base, finds=finds))

    assert (reason, finding.proof.verdict, finding.proof.passes) == (None, "reproduced", "fix")
    assert finding.suggestion.score == 100


def test_in_new_code_a_test_that_no_fix_satisfies_proves_nothing(bench):
    bench.model.replies["fixes"] = fixes(RIGHT_FIX)
    hopeless = proof("assert pages(1, 1) is None, 'a page is lost'")

    finding, reason = only(bench.review(hopeless, base=PACKAGE, finds=UNSURE))

    assert (reason, finding.proof.verdict) == ("low-confidence", "inconclusive")


def test_with_proofs_off_nothing_is_run_or_asked_differently(bench):
    bench.env = None

    suggestion = offered(bench, RIGHT_FIX)

    assert (suggestion.checks, suggestion.score) == (("parses", "regraded"), 60)
    assert [agent for agent, _ in bench.model.requests] == ["defects", "fixes"]
    assert bench.model.requests[1][1]["messages"][0]["content"] == instructions("fix")


def test_nearby_tests_that_cannot_run_here_earn_nothing_and_are_not_counted(bench):
    bench.model.replies["fixes"] = fixes(RIGHT_FIX)

    report = bench.review(FAILING, base=BASE | {"tests/test_export.py": PYTEST_TESTS})

    assert (only(report)[0].suggestion.score, report.sandbox.test_files) == (60, 0)
    assert "lack pytest" in report.skipped[0].reason
