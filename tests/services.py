"""A private PostgreSQL and a private Redis, each on a free loopback port in a temporary folder."""

import itertools
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_DEBIAN_POSTGRES = Path("/usr/lib/postgresql")
_REDIS_DATABASES = 256
_PATIENCE = 60


def find_program(name: str) -> Path | None:
    if found := shutil.which(name):
        return Path(found)
    # Debian keeps the server's programs off PATH, in a folder for each version.
    candidates = _DEBIAN_POSTGRES.glob(f"[0-9]*/bin/{name}")
    return max(candidates, key=lambda path: float(path.parents[1].name), default=None)


def missing() -> list[str]:
    names = ("initdb", "postgres", "psql", "redis-server")
    return [name for name in names if find_program(name) is None]


def require() -> None:
    """Skip the test if the servers are not installed. In CI that is a failure."""
    import pytest  # Here, so that benchmarks do not need it.

    if names := missing():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs PostgreSQL and Redis installed; not found: {', '.join(names)}")


class Postgres:
    def __init__(self, pid: int, port: int, password: str) -> None:
        self.pid, self.port = pid, port
        self._server = f"postgresql://nitless:{password}@127.0.0.1:{port}"
        self.url = f"{self._server}/postgres"

    def fresh_database(self) -> str:
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        self.sql(f"CREATE DATABASE {name}")
        return f"{self._server}/{name}"

    def sql(self, statement: str, url: str | None = None) -> str:
        return _run([_program("psql"), "-XAtq", "-c", statement, url or self.url]).strip()


class Redis:
    def __init__(self, pid: int, port: int) -> None:
        self.pid, self.port = pid, port
        self.url = f"redis://127.0.0.1:{port}/0"
        self._numbers = itertools.cycle(range(1, _REDIS_DATABASES))

    def fresh_database(self) -> str:
        """The URL of an empty database. Publish and subscribe still cross databases."""
        number = next(self._numbers)
        self.command("FLUSHDB", number)
        return f"redis://127.0.0.1:{self.port}/{number}"

    def flush(self) -> None:
        self.command("FLUSHALL")

    def command(self, text: str, database: int = 0) -> str:
        """Run a command whose reply is a status or a number."""
        address = ("127.0.0.1", self.port)
        with socket.create_connection(address, _PATIENCE) as link, link.makefile() as replies:
            link.sendall(f"SELECT {database}\r\n{text}\r\n".encode())
            _, reply = replies.readline(), replies.readline()
        if not reply.startswith(("+", ":")):
            raise RuntimeError(f"Redis answered {text} with {reply!r}")
        return reply[1:].strip()


@contextmanager
def postgres() -> Iterator[Postgres]:
    """Commits are synced to disk as in production, so that benchmarks pay for them."""
    with tempfile.TemporaryDirectory(prefix="nitless-postgres-") as name:
        folder, password = Path(name), secrets.token_hex(16)
        (folder / "password").write_text(password)
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            user = pwd.getpwnam("nobody")
            options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, user.pw_uid, user.pw_gid)
        setup = "-D data -U nitless -A scram-sha-256 --pwfile=password -E UTF8 --locale=C --no-sync"
        _run([_program("initdb"), *setup.split()], **options)
        settings = "-D data -h 127.0.0.1 -c unix_socket_directories= -c max_connections=200 -p"
        command = [_program("postgres"), *settings.split()]
        # SIGTERM would wait for every client to leave.
        with _serving(command, "is ready to accept connections", signal.SIGINT, options) as started:
            yield Postgres(*started, password)


@contextmanager
def redis() -> Iterator[Redis]:
    with tempfile.TemporaryDirectory(prefix="nitless-redis-") as name:
        settings = ["--bind", "127.0.0.1", "--save", "", "--databases", str(_REDIS_DATABASES)]
        command, options = [_program("redis-server"), *settings, "--port"], {"cwd": Path(name)}
        with _serving(command, "Ready to accept connections", signal.SIGTERM, options) as started:
            yield Redis(*started)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _serving(command: list, ready: str, stop: int, options: dict) -> Iterator[tuple[int, int]]:
    """Readiness is read from the log, since whoever answers on the port might be a stranger."""
    log = options["cwd"] / "server.log"
    # Another process can take a free port before the server does.
    for _ in range(3):
        port = free_port()
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen([*command, str(port)], env=_env(), **streams, **options)
        try:
            if _comes_up(process, lambda: ready in log.read_text(errors="replace")):
                yield process.pid, port
                return
        finally:
            process.send_signal(stop)
            try:
                process.wait(_PATIENCE)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
    raise RuntimeError(f"{command[0]} did not start:\n{log.read_text(errors='replace')}")


def _comes_up(process: subprocess.Popen, is_ready: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        if is_ready():
            return True
        time.sleep(0.02)
    return False


def _program(name: str) -> Path:
    if path := find_program(name):
        return path
    raise FileNotFoundError(f"{name} is neither on PATH nor under {_DEBIAN_POSTGRES}")


def _env() -> dict[str, str]:
    """Without PGHOSTADDR and its kin, which would point the programs at another server."""
    return {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"}


def _run(command: list, **options) -> str:
    done = subprocess.run(command, env=_env(), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout
