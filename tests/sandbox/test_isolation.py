"""What a program can reach. Where it can be, each attempt is also shown to work unconfined."""

import ctypes
import os
import platform
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nitless.sandbox.bubblewrap import Sandbox
from nitless.sandbox.job import Job
from nitless.sandbox.tools import Tools, installation
from nitless.sandbox.trees import File, write_tree
from nitless.sandbox.unconfined import Unconfined

SECRET = b"planted-by-the-test"
# The numbers of add_key and keyctl.
KEY_CALLS = {"x86_64": (248, 250), "aarch64": (217, 219)}.get(platform.machine())
filtered = pytest.mark.skipif(not KEY_CALLS, reason="no system call filter for this processor")


def plant(folder: Path, *names: str) -> Path:
    """Readable by everybody, so that only the sandbox can be what hides them."""
    return write_tree(folder, [File(name, SECRET) for name in names]).directory


def reading(tree, file: Path, *shown: Path) -> Job:
    return Job(tree=tree, command=f"cat '{file}'", tools=Tools(shown))


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_our_listener_is_out_of_reach(sandbox, script, family):
    with socket.socket(getattr(socket, family)) as listener:
        # An empty name gets an abstract address, which no file guards.
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else "")
        listener.listen()
        listener.setblocking(False)
        job = script(
            f"import socket; socket.socket(socket.{family}).connect({listener.getsockname()!r})"
        )

        assert b"ConnectionRefusedError" in sandbox.run(job).stderr
        with pytest.raises(BlockingIOError):
            listener.accept()

        assert Unconfined().run(job).ok
        listener.accept()[0].close()


def test_it_has_a_loopback_of_its_own_and_nothing_else(sandbox, script):
    job = script(
        "import socket\n"
        "server = socket.create_server(('localhost', 0))\n"
        "socket.create_connection(server.getsockname())\n"
        "print(len(open('/proc/net/route').readlines()[1:]), 'routes')\n"
    )
    assert sandbox.run(job).stdout == b"0 routes\n"


@filtered
def test_no_socket_to_a_hypervisor_can_be_made(sandbox, script):
    ran = sandbox.run(script("import socket; socket.socket(40)"))
    assert b"Function not implemented" in ran.stderr


def test_our_variables_are_not_passed_on(runner, tree, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET.decode())
    ran = runner.run(Job(tree=tree, command="env", tools=Tools(variables={"ASKED": "for"})))
    assert b"ASKED=for\n" in ran.stdout
    assert SECRET not in ran.stdout


def test_no_process_in_view_holds_our_variables(sandbox, tree, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", SECRET.decode())
    ran = sandbox.run(Job(tree=tree, command="cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline"))
    assert b"USER=nobody" in ran.stdout
    assert SECRET not in ran.stdout
    assert not sandbox.run(Job(tree=tree, command=f"test -e /proc/{os.getpid()}")).ok


def test_our_open_files_are_not_passed_on(sandbox, tree, tmp_path):
    with (plant(tmp_path / "open", "key") / "key").open() as file:
        os.set_inheritable(file.fileno(), True)
        ran = sandbox.run(Job(tree=tree, command="ls /proc/1/fd"))
    assert ran.stdout.split() == [b"0", b"1", b"2"]


@filtered
def test_a_key_in_the_kernels_keyring_is_hidden(sandbox, script):
    add_key, keyctl = KEY_CALLS

    def attempts():
        call = ctypes.CDLL(None).syscall
        # A new session keyring, for this thread and its children alone.
        call(keyctl, 1, None)
        if (key := call(add_key, b"user", b"test", SECRET, len(SECRET), -3)) < 0:
            pytest.skip("no keyring here")
        job = script(
            "import ctypes\n"
            "text = ctypes.create_string_buffer(64)\n"
            f"ctypes.CDLL(None).syscall({keyctl}, 11, {key}, text, 64)\n"
            "print(text.value)\n"
        )
        return Unconfined().run(job), sandbox.run(job)

    with ThreadPoolExecutor(1) as thread:
        unconfined, confined = thread.submit(attempts).result()
    assert SECRET in unconfined.stdout
    assert confined.stdout == b"b''\n"


@pytest.mark.usefixtures("sandbox")
@pytest.mark.parametrize("name", ["home/.netrc", "store/nitless.db", "key.pem"])
@pytest.mark.parametrize("inside", ["nothing", "a shown folder", "a link to one"])
def test_private_files_are_hidden(tree, tmp_path, monkeypatch, name, inside):
    top = plant(tmp_path / "top", "home/.netrc", "store/nitless.db", "key.pem", "public")
    monkeypatch.setenv("HOME", str(top / "home"))
    monkeypatch.setenv("NITLESS_HOME", str(top / "store"))
    sandbox = Sandbox.open([top / "store", top / "key.pem"])
    if inside == "a link to one":
        (tmp_path / "link").symlink_to(top)
        top = tmp_path / "link"
    shown = () if inside == "nothing" else (top,)

    assert sandbox.run(reading(tree, top / name, *shown)).stdout == b""
    assert sandbox.run(reading(tree, top / "public", *shown)).ok == bool(shown)
    assert Unconfined().run(reading(tree, top / name)).stdout == SECRET


@pytest.mark.usefixtures("sandbox")
@pytest.mark.parametrize("is_top_shown", [False, True])
def test_a_toolchain_in_the_home_folder_shows_alone(tree, tmp_path, monkeypatch, is_top_shown):
    top = plant(tmp_path / "top", "home/.netrc", "home/tool/bin/x", "home/tool/store/db")
    home = top / "home"
    monkeypatch.setenv("HOME", str(home))
    sandbox = Sandbox.open([home / "tool/store"])
    shown = (home / "tool", top) if is_top_shown else (home / "tool",)

    ran = sandbox.run(Job(tree=tree, command=f"find '{top}' -type f", tools=Tools(shown)))

    assert ran.stdout.decode().split() == [str(home / "tool/bin/x")]


@pytest.mark.parametrize(
    "name", [".condarc", "conda-meta/state", "etc/conda/activate.d/keys.sh", "envs/other/x"]
)
def test_a_conda_environments_settings_are_hidden(sandbox, tree, tmp_path, name):
    prefix = plant(tmp_path / "conda", "bin/tool", "share/data", "conda-meta/history", name)
    shown = installation(prefix / "bin/tool").shown
    assert sandbox.run(reading(tree, prefix / "share/data", *shown)).ok
    assert not sandbox.run(reading(tree, prefix / name, *shown)).ok


def test_nothing_outside_is_written(sandbox, tree, tmp_path):
    outside, tool = plant(tmp_path / "outside", "file"), plant(tmp_path / "tool", "file")
    for folder in (outside, tool, tree.directory):
        folder.chmod(0o777)

    def writing(*folders):
        attempts = "".join(f"touch '{folder}/new' && echo '{folder}'\n" for folder in folders)
        return Job(tree=tree, command=attempts, tools=Tools((tool,)))

    ran = sandbox.run(writing(outside, tool, tree.directory, "/run/tree", "."))

    assert ran.stdout == b".\n"
    assert not list(tmp_path.rglob("new"))
    assert Unconfined().run(writing(outside, tool, tree.directory)).ok
    assert len(list(tmp_path.rglob("new"))) == 3


def test_only_its_own_file_systems_are_writable(sandbox, tree):
    listed = sandbox.run(Job(tree=tree, command="cat /proc/mounts")).stdout.decode()
    mounts = [line.split() for line in listed.splitlines()]
    writable = {path for _, path, _, options, *_ in mounts if options.startswith("rw")}
    devices = {f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty")}
    assert writable - devices == {"/tmp", "/dev/shm", "/dev/pts", "/proc"}


def test_it_has_no_privilege_and_can_gain_none(sandbox, script):
    job = script(
        "import ctypes, os\n"
        "print(os.getuid(), ctypes.CDLL(None).unshare(0x10000000))\n"
        "print(open('/proc/self/status').read())\n"
    )
    lines = sandbox.run(job).stdout.decode().splitlines()
    assert lines[0] == "65534 -1"
    assert {"CapEff:\t0000000000000000", "NoNewPrivs:\t1"} <= set(lines)


def test_a_jobs_tools_take_no_part_in_making_the_sandbox(sandbox, tree, tmp_path):
    stand_in = b"#!/bin/sh\necho ..outside\n"
    folder = write_tree(tmp_path / "bin", [File("setpriv", stand_in, True)]).directory
    job = Job(tree=tree, command="echo inside", tools=Tools((folder,), (folder,)))
    assert sandbox.run(job).stdout == b"inside\n"
