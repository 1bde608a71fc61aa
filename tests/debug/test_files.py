"""What becomes of the user's file."""

import signal
import subprocess
import threading
from functools import partial

import pytest

import nitless
from tests.debug.support import MEAN, MENDED, RENAME, diagnosis
from tests.project import PROGRAMS

pytestmark = pytest.mark.slow

_SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: f"# coding: latin-1\n# café\n{text}".encode("latin-1"),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saved", _SAVINGS.values(), ids=_SAVINGS)
def test_the_fix_keeps_how_the_file_was_saved(desk, saved):
    path = desk.write("mean.py", saved(MEAN))
    path.chmod(0o750)
    desk.offers(RENAME)

    result = desk.debug("mean.py")

    assert path.read_bytes() == saved(MENDED)
    assert path.stat().st_mode & 0o777 == 0o750
    assert result["backup"] == f"{path}.bak"
    assert path.with_name("mean.py.bak").read_bytes() == saved(MEAN)


def test_an_older_backup_is_kept_and_a_link_stays_a_link(desk):
    path, older = desk.write("mean.py", MEAN), desk.write("mean.py.bak", "older")
    (desk.folder / "link.py").symlink_to(path)
    desk.offers(RENAME)

    desk.debug("link.py")

    assert (path.read_text(), older.read_text()) == (MENDED, "older")
    assert (desk.folder / "link.py").is_symlink()
    assert (desk.folder / "mean.py.bak.1").read_text() == MEAN


def test_a_dry_run_writes_nothing_and_its_diff_applies(desk):
    path = desk.write("mean.py", MEAN)
    desk.offers(RENAME)

    result = desk.debug("mean.py", dry_run=True)

    assert (path.read_text(), desk.names(), result["backup"]) == (MEAN, ["mean.py"], None)
    subprocess.run(["git", "apply", "-p0"], input=result["unified_diff"].encode(), check=True)
    assert path.read_text() == MENDED


def test_an_edit_made_meanwhile_is_not_overwritten(desk):
    path = desk.write("mean.py", MEAN)

    def edit_and_answer(prompt):
        path.write_text("print('mine')\n")
        return diagnosis(prompt, [RENAME])

    desk.model.replies["cause"] = edit_and_answer

    with pytest.raises(nitless.NitlessError, match="changed meanwhile"):
        desk.debug("mean.py")
    assert (path.read_text(), desk.names()) == ("print('mine')\n", ["mean.py"])


def test_ctrl_c_after_a_fix_was_chosen_leaves_the_file(desk):
    path, asked, stopped = desk.write("mean.py", MEAN), threading.Event(), threading.Event()
    desk.offers(RENAME)

    def hold(_):
        asked.set()
        stopped.wait(60)
        return {"code": "", "prints": []}

    desk.model.replies["code"] = hold
    # A job in the background inherits an ignored SIGINT.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [PROGRAMS / "nitless", "debug", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heeding) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=30)
    stopped.set()

    assert process.returncode == 130
    assert b"Traceback (most recent call last):\n  File" not in said
    assert (path.read_text(), desk.names()) == (MEAN, ["mean.py"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.rb", b"puts 1\n", "no language that can be debugged"),
        ("a.py", MEAN.encode("utf-16"), "UTF-16"),
        ("a.py", MEAN.replace("\n", "\r").encode(), "CR alone"),
        ("a.py", b"#" * 1_100_000, "is over"),
        ("a.py/inside", b"", "is not a file"),
        ("a.txt", b"", "no language"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_cannot_be_debugged_is_refused_with_the_cause(desk, name, content, cause):
    desk.write(name, content)

    with pytest.raises(nitless.NitlessError, match=cause):
        desk.debug(name.partition("/")[0])
