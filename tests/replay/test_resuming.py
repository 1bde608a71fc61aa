import os
import signal
import subprocess
import threading
from dataclasses import replace

from nitless.errors import ToolError
from nitless.graders import ruff
from nitless.replay import running
from nitless.replay.hindsight import Hindsight
from tests.project import PROGRAMS
from tests.replay.support import FAULTY, MENDED, fates
from tests.standin.model import ModelStandIn


def raising(error):
    def fail(*_):
        raise error

    return fail


def test_only_new_commits_are_reviewed_and_old_findings_are_judged_again(history, reviewed):
    fault = history.with_fault()
    assert fates(history.scores()) == [(fault, "ignored", fault)]
    fix = history.commit({"shop.py": MENDED})

    assert fates(history.scores()) == [(fault, "fixed", fix)]
    assert reviewed == [fault, fix]


def test_a_second_run_does_no_work_and_writes_the_same_report(history, reviewed, monkeypatch):
    fault = history.with_fault()
    first, page = history.replay(), history.report.read_text()
    monkeypatch.setattr(Hindsight, "scores", raising(AssertionError("judged again")))

    second = history.replay()
    assert (second.returncode, second.stdout) == (0, first.stdout)
    assert (history.report.read_text(), reviewed) == (page, [fault])


def test_new_settings_bring_a_new_review(history):
    history.with_fault()
    assert len(history.scores()) == 1
    history.commit({".nitless.toml": 'disable = ["undefined-name"]\n'})
    assert history.scores() == []


def test_a_review_outlives_an_interruption_of_its_judging(history, reviewed, monkeypatch):
    fault = history.with_fault()
    with monkeypatch.context() as patch:
        patch.setattr(Hindsight, "scores", raising(KeyboardInterrupt()))
        assert history.replay().returncode == 130

    assert fates(history.scores()) == [(fault, "ignored", fault)]
    assert reviewed == [fault]


def test_an_outcome_is_not_kept_if_its_grader_failed(history, monkeypatch):
    fault = history.with_fault()
    history.replay()
    fix = history.commit({"shop.py": MENDED})
    with monkeypatch.context() as patch:
        broken = replace(ruff.GRADER, grade=raising(ToolError("ended by a signal")))
        patch.setattr(running, "GRADERS", (broken,))
        done = history.replay()
    assert done.returncode == 3
    assert f"{fault[:7]} was not replayed in full: ruff failed" in done.stderr
    assert f"{fix[:7]} was not replayed in full: ruff failed" in done.stderr

    assert fates(history.scores()) == [(fault, "fixed", fix)]


def test_an_internal_error_costs_one_change(history, monkeypatch):
    fault = history.with_fault()
    history.commit({"notes.txt": "Nothing to find.\n"})
    monkeypatch.setattr(Hindsight, "scores", raising(KeyError("surprise")))

    done = history.replay()
    assert done.returncode == 3
    assert f"{fault[:7]} was not replayed in full: Internal error" in done.stderr
    assert "0 findings in 2 changes; 1 had none." in done.stdout


def test_ctrl_c_stops_cleanly_and_the_same_command_resumes(history, tmp_path):
    """The model holds the command at a known point, which no grader could."""
    history.commit()
    for number in range(12):
        history.commit({f"{number}.js": f"let total = {number};\n"})
    scratch, reached, interrupted = tmp_path / "scratch", threading.Event(), threading.Event()
    scratch.mkdir()

    def hold(_body):
        if len(model.requests) > 4:
            reached.set()
            interrupted.wait(60)

    with ModelStandIn() as model:
        model.intercept = hold
        with subprocess.Popen(
            [PROGRAMS / "nitless", "replay", "--model", "--yes", "--output", history.report],
            cwd=history.directory,
            env=os.environ | model.environment | {"TMPDIR": str(scratch)},
            stderr=subprocess.PIPE,
            text=True,
            # A test run in the background would hand down an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert reached.wait(60)
            process.send_signal(signal.SIGINT)
            interrupted.set()
            stderr = process.communicate(timeout=60)[1]
        assert process.returncode == 130
        assert "the same command resumes" in stderr and "Traceback" not in stderr
        assert not history.report.exists() and not list(scratch.iterdir())
        assert len(model.requests) < 12

        assert (
            "0 findings in 12 changes"
            in history.replay("--model", "--yes", **model.environment).stdout
        )
        assert len(model.requests) == 12


def test_rewritten_history_leaves_no_scores_behind(history):
    history.with_fault()
    history.replay()
    history.write({"shop.py": FAULTY.replace("2", "3")})
    history.git("commit", "--quiet", "--all", "--amend", "--no-edit")

    assert [score["commit"] for score in history.scores()] == [history.git("rev-parse", "HEAD")]
