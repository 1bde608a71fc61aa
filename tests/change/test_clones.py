"""Shallow, partial and bare clones, and finding the default branch."""

import shutil

import pytest

from nitless.change.local import open_repository
from nitless.errors import InputError
from tests.change.support import added, contents, read
from tests.project import Project


@pytest.fixture
def clone(project, tmp_path):
    """Clones a repository in which main and feature have both moved on from their fork."""
    project.change({"a.py": "a = 1\n"}, {"b.py": "b = 1\n"}).commit({"c.py": "c = 1\n"})
    project.git("switch", "--quiet", "main")
    project.commit({"a.py": "a = 2\n"})
    project.git("config", "uploadpack.allowFilter", "true")

    def make(*options):
        source, target = project.directory.as_uri(), tmp_path / "clone"
        project.git("clone", "--quiet", "--branch=feature", *options, source, target)
        return target

    return make


def test_a_shallow_clone_is_deepened_without_being_written_to(clone):
    directory = clone("--depth=1", "--no-single-branch")
    before = contents(directory)
    assert added(read(directory, base=None, head=None)) == {"b.py": [1], "c.py": [1]}
    assert contents(directory) == before


def test_a_shallow_clone_that_cannot_be_deepened_names_the_remedy(project, clone):
    directory = clone("--depth=1", "--no-single-branch")
    shutil.rmtree(project.directory)
    with pytest.raises(InputError, match="git fetch --unshallow"):
        read(directory, base=None)


def test_a_shallow_clone_that_holds_the_merge_base_needs_no_origin(project, clone):
    directory = clone("--depth=2")
    shutil.rmtree(project.directory)
    assert added(read(directory, base="HEAD~1")) == {"c.py": [1]}


def test_a_clone_of_one_branch_is_told_to_fetch_the_base(clone):
    with pytest.raises(InputError, match=r"git fetch.*--base"):
        read(clone("--depth=1"), base=None)


def test_a_partial_clone_gets_the_blobs_that_it_lacks(clone):
    change = read(clone("--filter=blob:none"), base="origin/feature", head="origin/main")
    assert change.by_path["a.py"].content == b"a = 2\n"


def test_a_bare_clone_has_commits_to_review_but_no_working_tree(clone):
    directory = clone("--bare")
    assert added(read(directory, head="feature")) == {"b.py": [1], "c.py": [1]}
    with pytest.raises(InputError, match="name a commit with --head"):
        read(directory, head=None)


def test_the_default_branch_is_the_one_that_origin_names(project, clone):
    project.git("branch", "--move", "main", "stable")
    project.git("branch", "main", "feature")
    assert added(read(clone(), base=None)) == {"b.py": [1], "c.py": [1]}


@pytest.mark.parametrize("name", ["master", "trunk"])
def test_without_a_remote_a_usual_name_is_the_default(project, name):
    project.change({}, {"a.py": "a = 1\n"}).git("branch", "--move", "main", name)
    assert added(read(project.directory, base=None)) == {"a.py": [1]}


def test_the_only_branch_is_the_default_whatever_its_name(project):
    project.commit()
    project.git("branch", "--move", "work")
    project.write({"a.py": "a = 1\n"})
    assert added(read(project.directory, base=None, head=None)) == {"a.py": [1]}


def test_a_shallow_sha256_clone_is_deepened(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    origin = Project(tmp_path / "origin").change({}, {"b.py": "b = 1\n"})
    options = ("--quiet", "--depth=1", "--no-single-branch")
    origin.git("clone", *options, origin.directory.as_uri(), tmp_path / "clone")
    assert added(read(tmp_path / "clone", base="origin/main", head=None)) == {"b.py": [1]}


def test_a_git_that_would_ignore_our_settings_is_refused(project, tmp_path, monkeypatch):
    # What git 2.30 answers.
    (tmp_path / "git").write_text('#!/bin/sh\necho "unknown option: $1" >&2\nexit 129\n')
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"git is too old; install 2\.31"):
        read(project.directory)


def test_a_submodule_is_not_searched_whatever_the_user_has_configured(project):
    Project(project.directory / "library").commit({"b.py": "needle = 1\n"})
    project.write({".gitmodules": '[submodule "library"]\npath = library\nurl = ./library\n'})
    project.change({}, {"a.py": "needle = 2\n"})
    project.git("config", "submodule.library.active", "true")
    project.git("config", "submodule.recurse", "true")
    assert "library/b.py" in project.git("grep", "-l", "needle", "HEAD")
    found = open_repository(project.directory).text("grep", "-l", "needle", "HEAD")
    assert found == "HEAD:a.py"
