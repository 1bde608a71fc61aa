"""Reading uncommitted work."""

import os
import shutil
import subprocess

import pytest

from nitless.errors import InputError
from tests.change.support import added, contents, read, reasons
from tests.project import Project


@pytest.fixture
def started(project):
    project.commit({"a.py": "a = 1\n", "pkg/b.py": "b = 1\n", ".gitignore": "*.log\n"})
    return project


def uncommitted(project):
    return read(project.directory, head=None)


def test_committed_staged_unstaged_and_untracked_work_all_count(project):
    project.change(
        {"edited.py": "a = 1\n", "deleted.py": "b = 1\n", ".gitignore": "*.log\n"},
        {"committed.py": "c = 1\n"},
    )
    project.write({"staged.py": "d = 1\n", "announced.py": "e = 1\n"})
    project.git("add", "staged.py")
    project.git("add", "--intent-to-add", "announced.py")
    project.write(
        {"edited.py": "a = 1\nf = 1\n", "deleted.py": None, "new/-a\n.py": "g\n", "run.log": "h\n"}
    )

    change = uncommitted(project)

    assert added(change) == {
        "committed.py": [1],
        "staged.py": [1],
        "announced.py": [1],
        "edited.py": [2],
        "new/-a\n.py": [1],
    }
    assert change.by_old_path["deleted.py"].path is None


def test_nothing_is_written_to_the_clone(started):
    started.write({"a.py": "a = 22\n", "new.py": "c = 1\n"})
    before = contents(started.directory)
    assert added(uncommitted(started)) == {"a.py": [1], "new.py": [1]}
    assert contents(started.directory) == before


def test_a_subfolder_stands_for_the_whole_repository(started):
    started.write({"a.py": "a = 22\n"})
    assert added(read(started.directory / "pkg", head=None)) == {"a.py": [1]}


def test_endings_that_git_converts_are_no_change(started):
    started.git("config", "core.autocrlf", "true")
    started.write({"a.py": b"a = 1\r\nc = 1\r\n"})
    assert added(uncommitted(started)) == {"a.py": [2]}


def test_a_file_and_a_folder_can_swap_places(started):
    shutil.rmtree(started.directory / "pkg")
    started.write({"a.py": None, "a.py/inner.py": "c = 3\n", "pkg": "text\n"})
    change = uncommitted(started)
    assert added(change) == {"a.py/inner.py": [1], "pkg": [1]}
    assert change.by_old_path.keys() == {"a.py", "pkg/b.py"}


def test_a_folder_that_became_a_link_is_not_followed(started, tmp_path):
    outside = (started.directory / "pkg").rename(tmp_path / "outside")
    (outside / "b.py").write_text("private = 1\n")
    (started.directory / "pkg").symlink_to(outside)
    change = uncommitted(started)
    assert (added(change), reasons(change)) == ({}, {"pkg": "symbolic link"})


def test_a_file_that_git_cannot_read_is_named(started):
    started.write({"a.py": None})
    os.mkfifo(started.directory / "a.py")
    with pytest.raises(InputError, match=r"a\.py.*; mend that file"):
        uncommitted(started)


def test_a_nested_repository_is_left_alone(started):
    Project(started.directory / "nested").commit({"c.py": "c = 1\n"})
    Project(started.directory / "unborn").write({"d.py": "d = 1\n"})
    assert added(uncommitted(started)) == {}


def test_a_submodule_at_another_commit_is_skipped(started):
    inner = Project(started.directory / "library")
    pinned = inner.commit({"c.py": "c = 1\n"})
    started.git("update-index", "--add", "--cacheinfo", f"160000,{pinned},library")
    started.commit()
    inner.commit({"c.py": "c = 2\n"})
    assert reasons(uncommitted(started)) == {"library": "submodule"}


def test_files_outside_a_sparse_checkout_are_not_deletions(started):
    started.git("sparse-checkout", "set", "--sparse-index", "other")
    started.write({"a.py": "a = 22\n"})
    assert not (started.directory / "pkg").exists()
    assert [file.old_path for file in uncommitted(started).files] == ["a.py"]


def test_an_unfinished_merge_is_read_as_it_stands(project):
    project.change({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"})
    project.git("switch", "--quiet", "main")
    project.commit({"a.py": "a = 3\n"})
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", "feature")
    assert uncommitted(project).by_path["a.py"].new.lines[0] == "<<<<<<< HEAD"


def test_a_linked_worktree_is_read_in_place_of_the_main_one(started, tmp_path):
    started.git("worktree", "add", "--quiet", tmp_path / "linked")
    (tmp_path / "linked" / "c.py").write_text("c = 1\n")
    started.write({"a.py": "a = 22\n"})
    assert added(read(tmp_path / "linked", head=None)) == {"c.py": [1]}


def test_the_variables_of_a_git_hook_do_not_redirect_the_review(started, tmp_path, monkeypatch):
    started.write({"a.py": "a = 22\n"})
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    assert added(uncommitted(started)) == {"a.py": [1]}
