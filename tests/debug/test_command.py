"""`nitless debug` at a terminal."""

import json
import subprocess
import sys

import pytest

from tests.agents.support import error
from tests.debug.support import MEAN, MENDED, RENAME
from tests.project import PROGRAMS

pytestmark = pytest.mark.slow


def test_steps_go_to_stderr_and_the_diff_and_report_hold_the_result(desk):
    desk.write("mean.py", MEAN)
    desk.offers(("len(value)", "len("), RENAME)

    done = desk.nitless("mean.py", "--report", "report.json")

    assert done.returncode == 0
    assert "+    return sum(values) / len(values)" in done.stdout
    assert "Fixed: mean.py, in 1 round. A name is misspelt." in done.stdout
    assert "* 2.  60  len(values). It runs. (parses 10, small 20, runs 30)" in done.stderr
    report = json.loads((desk.folder / "report.json").read_text())
    assert (report["status"], report["fixed_code"]) == ("fixed", MENDED)
    assert report["confidence_scores"] == [0, 60]


def test_no_cache_asks_again_and_replaces_the_cached_fix(desk):
    desk.write("mean.py", MEAN)
    desk.offers(("len(value)", "max(values)"))
    desk.debug("mean.py", dry_run=True)
    desk.offers(RENAME)

    assert "len(values)" in desk.nitless("mean.py", "--dry-run", "--no-cache").stdout
    assert desk.debug("mean.py")["fixed_code"] == MENDED


def test_exit_codes_tell_a_failed_repair_from_a_failed_model(desk):
    desk.write("mean.py", MEAN)
    desk.model.intercept = lambda _: error(401, "Wrong key")

    assert desk.nitless("mean.py").returncode == 3
    assert desk.nitless("mean.py", NITLESS_MODEL="").returncode == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.py"], "Cannot read absent.py"),
        (["mean.py", "--report", "mean.py"], "would overwrite"),
        (["mean.py", "--report", "no/report.json"], "Cannot write no/report.json"),
        (["mean.py", "--input", "absent.txt"], "check --input"),
    ],
)
def test_bad_input_is_refused_before_any_work(desk, arguments, cause):
    path = desk.write("mean.py", MEAN)

    done = desk.nitless(*arguments)

    assert (done.returncode, path.read_text(), desk.model.requests) == (2, MEAN, [])
    assert cause in done.stderr


def test_with_no_sandbox_nothing_runs_unless_the_user_says_so(desk, tmp_path):
    proof, programs = tmp_path / "ran", tmp_path / "programs"
    desk.write("touch.py", f"open({str(proof)!r}, 'w')\n")
    programs.mkdir()
    (programs / "python3").symlink_to(sys.executable)

    refused = desk.nitless("touch.py", PATH=str(programs))

    assert (refused.returncode, proof.exists()) == (2, False)
    assert "bubblewrap" in refused.stderr
    assert desk.nitless("touch.py", "--no-sandbox").returncode == 0
    assert proof.exists()


def test_a_programs_output_stays_text(desk):
    desk.write("loud.py", "raise SystemExit('\\n::error::planted \\x1b]0;title\\x07 [red]x')\n")

    done = desk.nitless("loud.py", NITLESS_MODEL="")

    assert "[red]x" in done.stderr
    assert "\x1b" not in done.stderr
    assert not any(line.lstrip().startswith("::") for line in done.stderr.split("\n"))


def test_chat_answers_each_question_knowing_the_fix_and_the_talk_so_far(desk):
    desk.write("mean.py", MEAN)
    desk.offers(RENAME)
    answers = iter(["It was a typo.", "It divides by zero."])
    desk.model.replies["answer"] = lambda _: {"answer": next(answers)}

    command = [PROGRAMS / "nitless", "debug", "mean.py", "--chat"]
    said = subprocess.check_output(command, input="Why?\nAnd if empty?\n", text=True)

    assert said.endswith("It was a typo.\nIt divides by zero.\n")
    last = desk.model.prompts("answer")[-1]
    assert all(part in last for part in ("len(values)", "Why?", "It was a typo.", "And if empty?"))
