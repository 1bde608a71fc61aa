"""Rounds, the model's tests, and the fix cache."""

import pytest

import nitless
from nitless.debug.failure import steady
from tests.agents.support import error
from tests.debug.support import MEAN, MENDED, RENAME, diagnosis, unit_test, verdicts

pytestmark = pytest.mark.slow


def test_a_sound_program_is_clean_and_is_tested_again_without_the_model(desk):
    desk.write("mean.py", MENDED)
    desk.writes_tests(unit_test("program.mean([1, 3]) == 2"))

    first, second = desk.debug("mean.py"), desk.debug("mean.py")

    for result in (first, second):
        assert (result["status"], result["iteration"], result["fixed_code"]) == ("clean", 0, None)
        assert result["tests"]["passed"] == ["test_0"]
    assert len(desk.model.requests) == 1
    assert desk.names() == ["mean.py"]


def test_a_candidate_that_hides_the_error_does_not_win(desk):
    desk.write("mean.py", MEAN)
    desk.offers(("print(mean([2, 4]))", "pass"), ("sum(values) / len(value)", "3.0"), RENAME)

    result = desk.debug("mean.py")

    assert verdicts(result) == [*["It deletes the failing code."] * 2, "It runs."]
    assert result["fixed_code"] == MENDED


def test_a_candidate_that_leaves_the_program_mute_does_not_win(desk):
    desk.write("mean.py", MEAN.replace("print(", "if __name__ == '__main__':\n    print("))
    desk.offers(("__main__", "__never__"), RENAME)

    assert verdicts(desk.debug("mean.py")) == ["It leaves out the output.", "It runs."]


@pytest.mark.parametrize("has_rival", [False, True])
def test_failing_tests_can_vouch_for_a_doubtful_fix_but_a_plain_one_goes_first(desk, has_rival):
    desk.write("size.py", "def size(n):\n    if n < 1: raise ValueError(n)\n    return n\n")
    desk.offers(("raise ValueError(n)", "return 0"), *[("n < 1", "n < 0")] * has_rival)

    result = desk.debug("size.py", test="python3 -c 'import size; assert size.size(0) == 0'")

    assert result["status"] == "fixed"
    assert ("raise" in result["fixed_code"]) == has_rival


def test_a_fix_for_the_tests_own_input_loses_to_a_general_one(desk):
    desk.write("a.py", "def double(x):\n    return x * 3\n")
    desk.offers(("x * 3", "4 if x == 2 else x * 3"), ("x * 3", "x * 2"))

    result = desk.debug("a.py", test="python3 -c 'import a; assert a.double(2) == 4'")

    assert "x * 2" in result["fixed_code"]


def test_an_edit_that_only_crashes_sooner_is_no_progress(desk):
    desk.write("a.py", "n = 2\nprint(4 / n)\nprint([1][n])\n")
    desk.offers(("n = 2", "n = 0"))

    (only,) = desk.debug("a.py", 1)["rounds"][0]["candidates"]

    assert not only["applied"]


def test_a_fix_is_not_written_if_the_model_fails_before_testing_it(desk):
    path = desk.write("mean.py", MEAN)
    desk.offers(RENAME)
    desk.model.replies["code"] = error(400, "No.")

    result = desk.debug("mean.py")

    assert (result["status"], result["complete"], path.read_text()) == ("failed", False, MEAN)


def test_cached_tests_do_not_outlive_the_data(desk):
    desk.write("main.py", "from rates import RATE\nprint(100 + RATE)\n")
    for rate in (10, 20):
        desk.write("rates.py", f"RATE = {rate}\n")
        desk.writes_tests("", prints=[str(100 + rate)])

        assert desk.debug("main.py")["status"] == "clean"


def test_what_it_must_print_still_judges_where_the_test_code_cannot_run(desk):
    desk.write("a.py", "print(2 * 3)\n")
    desk.writes_tests("import nothing_of_the_kind\n", prints=["4"])
    desk.offers(("3", "2"))

    assert desk.debug("a.py")["fixed_code"] == "print(2 * 2)\n"


def test_two_faults_take_two_rounds(desk):
    desk.write("mean.py", f"{MEAN}print(maen([1]))\n")
    desk.offers_in_turn([RENAME], [("maen", "mean")])

    result = desk.debug("mean.py")

    assert (result["status"], result["iteration"]) == ("fixed", 2)
    assert result["fixed_code"] == f"{MENDED}print(mean([1]))\n"
    assert "'value' is not defined" in result["error_output"]


def test_a_fix_that_runs_but_fails_the_new_tests_goes_round_again(desk):
    desk.write("mean.py", MEAN)
    desk.offers_in_turn([("len(value)", "max(values)")], [("max(values)", "len(values)")])
    desk.writes_tests(unit_test("program.mean([1, 3]) == 2"))

    result = desk.debug("mean.py")

    assert (result["iteration"], result["fixed_code"]) == (2, MENDED)
    assert [each["candidates"][0]["score"] for each in result["rounds"]] == [60, 100]


def test_when_the_rounds_run_out_nothing_is_written(desk):
    faulty = f"{MEAN}print(maen([1]))\n"
    path = desk.write("mean.py", faulty)
    desk.offers_in_turn([RENAME], [("maen", "mien")], [("maen", "moan")])

    result = desk.debug("mean.py", 3)

    assert (result["status"], result["iteration"], result["fixed_code"]) == ("failed", 3, None)
    assert "mien" in desk.model.prompts("cause")[-1]
    assert (path.read_text(), desk.names()) == (faulty, ["mean.py"])


def test_a_right_program_is_not_bent_to_a_wrong_test(desk):
    desk.write("mean.py", MENDED)
    tests = iter(["program.mean([1, 3]) == 5", "program.mean([1, 3]) == 2"])
    desk.model.replies["code"] = lambda _: {"code": unit_test(next(tests)), "prints": []}
    desk.model.replies["cause"] = lambda prompt: diagnosis(prompt, [], tests_are_wrong=True)

    result = desk.debug("mean.py")

    assert (result["status"], result["error_output"]) == ("clean", "")
    assert "== 2" in result["tests"]["code"]


def test_tests_that_cannot_run_are_left_out(desk):
    desk.write("mean.py", MENDED)
    desk.writes_tests("import nothing_of_the_kind\n")

    result = desk.debug("mean.py")

    assert (result["status"], result["tests"]) == ("clean", None)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("not in the file", "x", "It quotes lines that are not in the file."),
        ("len(value)", "len(value)", "It changes nothing."),
        ("len(value)", "len([MASKED])", "It rewrites text that the model was not shown."),
    ],
)
def test_an_edit_that_does_not_fit_scores_nothing(desk, old, new, verdict):
    desk.write("mean.py", MEAN)
    desk.offers((old, new))

    result = desk.debug("mean.py", 1)

    assert (verdicts(result), result["confidence_scores"]) == ([verdict], [0])


def test_a_failing_model_makes_the_result_incomplete(desk):
    path = desk.write("mean.py", MEAN)
    desk.model.intercept = lambda _: error(401, "Wrong key")

    result = desk.debug("mean.py")

    assert (result["status"], result["complete"]) == ("failed", False)
    assert path.read_text() == MEAN


def test_the_cache_repairs_the_same_fault_elsewhere_with_no_model(desk, monkeypatch):
    desk.write("mean.py", MEAN)
    desk.offers(RENAME)
    desk.debug("mean.py")
    monkeypatch.delenv("NITLESS_MODEL")
    desk.write("other/average.py", MEAN)

    result = desk.debug("other/average.py")

    assert (result["cache_hit"], result["fixed_code"]) == (True, MENDED)
    assert result["explanation"] == "A name is misspelt."


def test_the_same_error_in_other_code_shares_no_fix(desk, monkeypatch):
    path = desk.write("mean.py", MEAN)
    desk.offers(RENAME)
    first = desk.debug("mean.py")
    monkeypatch.delenv("NITLESS_MODEL")
    path.write_text(f"{MEAN}print('more')\n")

    second = desk.debug("mean.py")

    assert second["error_output"] == first["error_output"]
    assert (second["status"], second["cache_hit"]) == ("failed", False)
    assert "NITLESS_MODEL" in second["explanation"]


def test_a_cached_fix_that_no_longer_works_is_not_used(desk):
    desk.write("sizes.py", "WIDTH = 2\n")
    desk.write("main.py", "import sizes\nprint(sizes.WIDE)\n")
    desk.offers(("WIDE", "WIDTH"))
    desk.debug("main.py", dry_run=True)
    desk.write("sizes.py", "BREADTH = 2\n")
    desk.offers(("WIDE", "BREADTH"))

    result = desk.debug("main.py")

    assert (result["status"], result["cache_hit"]) == ("fixed", False)
    assert "sizes.BREADTH" in result["fixed_code"]


@pytest.mark.parametrize(
    "options",
    [{"max_iterations": 0}, {"timeout": 0}, {"test": " "}, {"arguments": "a.csv"}, {"stdin": "x"}],
)
def test_a_senseless_option_is_refused(desk, options):
    desk.write("mean.py", MEAN)

    with pytest.raises(nitless.NitlessError, match=r"rounds|timeout|--test is empty|must be"):
        desk.debug("mean.py", **options)


@pytest.mark.parametrize(
    "template",
    [
        "goroutine {0} [running]:\nmain.f(0xc0000{0}a0)\n\tlast.go:6 +0x{0}d",
        "thread 'main' ({0}) panicked at last.rs:2:5:",
        "FileNotFoundError: '/tmp/tmpab{0}_xyz/out'",
        "1 failed in 0.{0}s",
    ],
)
def test_what_differs_between_two_runs_of_a_fault_is_no_part_of_its_error(template):
    assert steady(template.format(17).encode()) == steady(template.format(42).encode())
