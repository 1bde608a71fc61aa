import json
import os
import sys

import pytest

from nitless.change import limits
from nitless.review.wording import printable
from tests.cli.support import refusal
from tests.replay.support import FAULTY, MENDED, SOUND, fates


def snapshot(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_the_repository_is_left_untouched_and_nothing_in_it_runs(history, tmp_path):
    history.commit({".gitattributes": "*.py diff=spy\n"})
    fault = history.with_fault()
    fix = history.commit({"shop.py": MENDED})
    history.commit({"notes.txt": "Later.\n"})
    history.git("config", "diff.spy.textconv", f"touch {tmp_path / 'ran'}; cat")
    history.write({"shop.py": FAULTY, "untracked.py": FAULTY})
    before = snapshot(history.directory)

    assert fates(history.scores()) == [(fault, "fixed", fix)]
    assert snapshot(history.directory) == before
    assert not (tmp_path / "ran").exists()


def test_count_and_head_choose_the_changes(history, reviewed):
    history.commit()
    fault = history.with_fault()
    history.commit({"shop.py": MENDED})

    assert fates(history.scores("--head", "HEAD~", "--count", 1)) == [(fault, "ignored", fault)]
    assert reviewed == [fault]


@pytest.mark.parametrize("kind", ["--bare", "--depth=3"])
def test_a_bare_or_shallow_clone(history, tmp_path, kind):
    history.commit({"old.txt": "Beyond the shallow clone's edge.\n"})
    fault = history.with_fault()
    fix = history.commit({"shop.py": MENDED})
    clone = tmp_path / "shop.git"
    history.git("clone", "--quiet", kind, history.directory.as_uri(), clone)

    done = history.replay("--repo", clone)
    assert f"1 finding in {3 if kind == '--bare' else 2} changes" in done.stdout
    (score,) = history.exported("--repo", clone)
    assert (fates([score]), score["repository"]) == ([(fault, "fixed", fix)], "shop")


def test_a_history_with_no_change_is_refused(history):
    assert "no commits to replay" in refusal(history.replay())
    history.commit({"shop.py": FAULTY})
    assert "no past changes" in refusal(history.replay())
    assert "names no commit" in refusal(history.replay("--head", "mian"))
    assert not history.report.exists()


@pytest.mark.parametrize("output", [".", "missing/a.html", "shop.py/a.html", "link.html"])
def test_a_report_that_cannot_be_written_is_refused_before_any_work(history, reviewed, output):
    history.with_fault()
    (history.directory / "link.html").symlink_to("shop.py")

    assert "Cannot write the report" in refusal(history.run("replay", "--output", output))
    assert reviewed == []


def test_odd_titles(history):
    history.commit({"shop.py": SOUND})
    history.git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "--message=")
    history.commit({"shop.py": FAULTY}, "commit %s \x1b[2J\r\u202e{{ 7 * 7 }} é\nmore\n\nBody")

    assert "1 finding in 2 changes" in history.replay().stdout
    assert r"commit %s \x1b[2J\r\u202e{{ 7 * 7 }} é more" in history.report.read_text()


def test_odd_paths(history):
    paths = ["-rf.py", ":(glob)*.py", 'a b/"é"\n.py']
    # Other systems refuse a name that is not UTF-8.
    paths += [os.fsdecode(b"caf\xe9.py")] if sys.platform == "linux" else []
    history.commit()
    fault = history.commit(dict.fromkeys(paths, FAULTY))
    fix = history.commit(dict.fromkeys(paths, MENDED))
    history.commit()

    scores = history.scores()
    assert {printable(score["path"]) for score in scores} == set(map(printable, paths))
    assert set(fates(scores)) == {(fault, "fixed", fix)}


def test_a_change_past_the_size_limit_is_listed_and_not_called_clean(history, monkeypatch):
    monkeypatch.setattr(limits, "CHANGED_FILES", 2)
    history.with_fault()
    large = history.commit({f"{name}.py": SOUND for name in "abc"})

    done = history.replay()
    assert done.returncode == 0
    assert f"{large[:7]} was not replayed in full: The change has 3 files" in done.stderr
    assert "1 finding in 2 changes; 0 had none." in done.stdout
    assert "past the limit" in history.report.read_text()


def test_a_report_left_in_the_working_tree_is_not_reviewed(history):
    history.with_fault()
    assert history.run("replay").returncode == 0

    report = json.loads(history.run("review", "--format", "json").stdout)

    assert report["skipped"] == [{"what": "nitless-replay.html", "reason": "generated"}]
