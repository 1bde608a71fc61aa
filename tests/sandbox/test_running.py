"""What a run reports, with and without the sandbox, and what is said when there is none."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from nitless.errors import InputError, ToolError
from nitless.sandbox import bubblewrap
from nitless.sandbox.bubblewrap import NoSandboxError, Sandbox
from nitless.sandbox.gauging import NamespaceGuard
from nitless.sandbox.job import Job, Tree
from nitless.sandbox.supervising import shell_for
from nitless.sandbox.tools import installation, locate, python_at
from nitless.sandbox.trees import File, write_tree


def program(folder: Path, name: str, text: str) -> Path:
    write_tree(folder, [File(name, f"#!/bin/sh\n{text}\n".encode(), True)])
    return folder / name


def test_output_and_exit_code(runner, tree):
    ran = runner.run(Job(tree=tree, command="cat data.txt; echo $PWD/a >/dev/stderr; exit 7"))
    assert (ran.exit_code, ran.stdout, ran.stderr) == (7, b"original\n", b"a\n")
    assert (ran.was_built, ran.limit, ran.ok) == (True, None, False)


def test_each_run_has_a_fresh_copy(runner, tree):
    job = Job(tree=tree, command="cat data.txt && echo changed >data.txt")
    assert [runner.run(job).stdout for _ in range(2)] == [b"original\n"] * 2
    assert (tree.directory / "data.txt").read_bytes() == b"original\n"


def test_files_are_laid_over_the_copy(runner, tree):
    files = {"data.txt": b"replaced ", "it's here/new": b"added"}
    job = Job(tree=tree, command="cat ../data.txt new", folder="it's here", files=files)
    assert runner.run(job).stdout == b"replaced added"


def test_a_strict_umask_changes_nothing(runner, tmp_path):
    before = os.umask(0o077)
    try:
        tree = write_tree(tmp_path / "strict", [File("a/run", b"cat b/c", is_executable=True)])
        assert runner.run(Job(tree=tree, command="a/run", files={"b/c": b"x"})).stdout == b"x"
    finally:
        os.umask(before)


def test_a_good_build_is_silent(runner, tree):
    ran = runner.run(Job(tree=tree, build="echo noise; echo made >out", command="cat out"))
    assert (ran.stdout, ran.stderr, ran.ok) == (b"made\n", b"", True)


def test_a_failed_build_is_reported_and_nothing_runs(runner, tree):
    ran = runner.run(Job(tree=tree, build="echo one; echo two >&2; false", command="echo ran"))
    assert (ran.stdout, ran.stderr) == (b"", b"one\ntwo\n")
    assert (ran.was_built, ran.ok) == (False, False)


@pytest.mark.parametrize("size", [3, 300_000])
@pytest.mark.parametrize(
    ("command", "is_read"), [("true", False), ("head -c 1", True), ("cat /dev/stdin", True)]
)
def test_whether_input_was_read(runner, tree, command, is_read, size):
    ran = runner.run(Job(tree=tree, build="cat", command=command, stdin=b"x" * size))
    assert (ran.read_input, ran.ok) == (is_read, True)


@pytest.mark.parametrize("size", [0, 300_000])
def test_input_arrives_whole_and_ends(runner, tree, size):
    assert runner.run(Job(tree=tree, command="cat", stdin=bytes(size))).stdout == bytes(size)


def test_a_failure_to_set_up_is_not_the_programs(runner, tmp_path):
    with pytest.raises(ToolError, match=r"could not be set up \(.*gone"):
        runner.run(Job(tree=Tree(tmp_path / "gone"), command="true"))


def test_nothing_runs_if_we_died_during_the_set_up(tree, tmp_path):
    job = Job(tree=tree, build="touch built", command="true")
    ours, theirs = os.pipe()
    os.close(ours)
    with os.fdopen(theirs) as output:
        # SIGPIPE stays ignored, as it is for a sandbox's first process.
        command = shell_for(job, tree.directory, tree.directory, tmp_path)
        subprocess.run(command, stdout=output, restore_signals=False, check=False)
    assert [path.name for path in (tmp_path / "copy").iterdir()] == ["data.txt"]


def test_a_tree_holds_nothing_outside_itself(tmp_path):
    names = ["../up", "a/../../up", str(tmp_path / "absolute"), "kept"]
    write_tree(tmp_path / "tree", [File(name, b"") for name in names])
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["kept", "tree"]


@pytest.mark.skipif(sys.platform != "linux", reason="another message comes first")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "bubblewrap is missing; install it with `apt install bubblewrap`"),
        ("exit 1", "does not run; install it"),
        ("echo bubblewrap 0.6.1", "0.6.1 is older than 0.8; install it"),
        (
            '[ "$1" = --version ] && echo bubblewrap 0.9.0 || { echo "No (uid map)" >&2; exit 1; }',
            r"cannot start here \(No \(uid map\)\); allow user namespaces",
        ),
    ],
    ids=["missing", "broken", "old", "refused"],
)
def test_no_sandbox(tmp_path, monkeypatch, text, message):
    if text:
        program(tmp_path, "bwrap", text)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoSandboxError, match=f"^There is no sandbox.*{message}"):
        Sandbox.open()


def test_no_sandbox_off_linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(NoSandboxError, match="needs Linux"):
        Sandbox.open()


@pytest.mark.usefixtures("sandbox")
def test_no_sandbox_where_runs_cannot_be_measured(monkeypatch):
    monkeypatch.setattr(NamespaceGuard, "exceeded", lambda _: None)
    monkeypatch.setattr(bubblewrap, "_SECONDS_TO_NOTICE", 0.1)
    with pytest.raises(NoSandboxError, match="cannot be measured"):
        Sandbox.open()


@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_no_program_is_taken_from_the_current_folder(tmp_path, monkeypatch, entry):
    program(tmp_path / entry, "tool", "true")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{entry}:{tmp_path / 'none'}")
    assert locate("tool") is None
    assert locate(f"./{entry}/tool") == tmp_path / entry / "tool"


def test_an_installation_is_not_its_whole_prefix(tmp_path):
    real = program(tmp_path / "real", "bin/tool", "true")
    write_tree(tmp_path / "home", [File(name, b"") for name in ("bin/x", "lib/x", ".netrc")])
    (tmp_path / "home/bin/tool").symlink_to(real)
    shown = installation(tmp_path / "home/bin/tool").shown
    assert set(shown) == {tmp_path / name for name in ("home/bin", "home/lib", "real/bin")}


@pytest.mark.parametrize("text", ["exit 1", "echo hello", "echo 1"])
def test_what_is_not_python_is_refused(tmp_path, text):
    with pytest.raises(InputError):
        python_at(program(tmp_path, "python", text))
