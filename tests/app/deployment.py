"""Real `nitless-server` processes on loopback. Benchmarks use this too, so it needs no pytest."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from sqlalchemy import NullPool, create_engine, make_url, text

PROGRAM = Path(sys.executable).with_name("nitless-server")
_INHERITED = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH")
_PATIENCE = 90


def wait_until(condition, what="the condition", seconds=_PATIENCE):
    """The first value of `condition()` that is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return value


class Process:
    """One `serve` or `worker`. Its log runs on across restarts."""

    def __init__(self, arguments, environment, log_file):
        self.arguments, self.environment, self.log_file = arguments, environment, log_file
        self._process = None

    @property
    def pid(self):
        return self._process.pid

    @property
    def pids(self):
        """With its descendants: the embedded worker, git and analyzers."""
        return [self.pid, *(each.pid for each in psutil.Process(self.pid).children(True))]

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def start(self):
        with self.log_file.open("ab") as output:
            self._log_start = output.tell()
            self._process = subprocess.Popen(
                [PROGRAM, *self.arguments],
                env=self.environment,
                cwd=self.log_file.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # Not a session of its own, across which Linux ignores niceness.
                process_group=0,
            )

    def wait_for(self, pattern):
        """The first match in what it has logged since it last started."""

        def search():
            has_ended = self._process.poll() is not None
            recent = self.log_file.read_bytes()[self._log_start :].decode(errors="replace")
            found = re.search(pattern, recent)
            if not found and (has_ended or "\nnitless-server: " in recent):
                raise RuntimeError(f"nitless-server did not start:\n{recent}")
            return found

        return wait_until(search, f"{pattern!r} in {self.log_file}")

    def stop(self):
        """SIGTERM, and the exit code once it has ended."""
        self._process.terminate()
        return self.wait()

    def wait(self):
        return self._process.wait(_PATIENCE)

    def kill(self, alone=False):
        """SIGKILL to its process group, as when a container dies, or to it `alone`."""
        if not self._process:
            return
        with suppress(ProcessLookupError):
            self._process.kill() if alone else os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()
        if not alone:
            self._process = None


class Deployment:
    """Embedded, or with `postgres` and `redis` from `tests.services`, `serve` and some `workers`.

    `environment` is the stand-in App's, or for a server that is yet to be set up, the stand-in's.
    Point the App at `webhook_url`. Each process has a home of its own, as on separate machines.
    """

    def __init__(self, directory, environment, postgres=None, redis=None, workers=2):
        self.directory = Path(directory).resolve()
        (self.directory / "tmp").mkdir(parents=True, exist_ok=True)
        self.home = self.directory / "server"
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment |= {"NITLESS_HOME": str(self.home), "TMPDIR": str(self.directory / "tmp")}
        self.environment |= environment
        url = make_url("sqlite://").set(database=str(self.home / "nitless.db"))
        if postgres:
            self.environment["NITLESS_DATABASE_URL"] = address = postgres.fresh_database()
            self.environment["NITLESS_BROKER_URL"] = redis.fresh_database()
            url = make_url(address).set(drivername="postgresql+psycopg")
        self._engine = create_engine(url, poolclass=NullPool)
        self.is_embedded = not postgres
        self.server = self._process("server", "serve", "--port", "0")
        self.workers = [
            self._process(f"worker{n}", "worker") for n in range(workers if postgres else 0)
        ]
        self.processes = [self.server, *self.workers]

    def __enter__(self):
        try:
            if not self.is_embedded and (migration := self.run("migrate")).returncode:
                raise RuntimeError(migration.stderr)
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def pids(self):
        return [pid for process in self.processes for pid in process.pids]

    @property
    def log(self):
        return "".join(process.log for process in self.processes)

    @property
    def records(self):
        return [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]

    def start(self, *processes):
        """These or all, until they are ready. The server keeps its port."""
        processes = processes or self.processes
        for process in processes:
            process.start()
        for process in processes:
            if process is self.server:
                self.url, port = process.wait_for(r"Listening on (http://[\d.]+:(\d+))").groups()
                self.webhook_url, process.arguments[-1] = f"{self.url}/webhook", port
                self.get("/health").raise_for_status()
            if self.is_embedded or process is not self.server:
                process.wait_for("The worker is ready")

    def kill(self, *processes):
        for process in processes or self.processes:
            process.kill()

    def restart(self, *processes):
        """After a SIGKILL."""
        self.kill(*processes)
        self.start(*processes)

    def get(self, path, **options):
        return httpx.get(self.url + path, trust_env=False, timeout=_PATIENCE, **options)

    def run(self, *arguments):
        """Another command, with the server's settings."""
        options = {"capture_output": True, "text": True, "timeout": _PATIENCE}
        return subprocess.run([PROGRAM, *arguments], env=self.environment, **options)

    def sql(self, statement, **values):
        with self._engine.begin() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else []

    def wait_until_idle(self, seconds=_PATIENCE):
        """Until no job is running, or queued for now or for later."""
        pending = "SELECT id FROM jobs WHERE state IN ('queued', 'running') LIMIT 1"
        wait_until(lambda: not self.sql(pending), f"the queue of {self.directory}", seconds)

    def _process(self, name, *arguments):
        environment = self.environment | {"NITLESS_HOME": str(self.directory / name)}
        return Process(list(arguments), environment, self.directory / f"{name}.log")
