"""Running submitted programs in the sandbox. What they should answer stays outside it."""

import marshal
import os
import shlex
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Self

import nitless
from nitless.env.probing.spares import Spares
from nitless.errors import ToolError
from nitless.sandbox.bubblewrap import NoSandboxError, Sandbox
from nitless.sandbox.job import Bounds, Job, Ran
from nitless.sandbox.tools import Python, python_at
from nitless.sandbox.trees import File, write_tree
from nitless.store.home import home_path

# Backstops: the driver holds each trial to much less.
_BOUNDS = Bounds(seconds=120, megabytes=1024, processes=64, disk_megabytes=32)
_OPENING: dict[int, threading.Lock] = {}
_spares: Spares | None = None


@dataclass(frozen=True)
class Harness:
    """A module that needs only the standard library, and has `observe(code, plan) -> str`."""

    file: Path
    # Imported once, rather than by each trial.
    modules: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Trial:
    code: str
    # For the harness: inputs only, as plain data.
    plan: object
    # A file to make, in a new folder under `/tmp`. A trial that touches that folder fails.
    bait: str | None = None
    # It is given whatever text came back, and may raise ValueError to say no.
    accepts: Callable[[str], bool]


@dataclass(frozen=True)
class Bench:
    sandbox: Sandbox
    python: Python

    @classmethod
    def open(cls) -> Self:
        # Our own package holds the answers, wherever it is installed.
        sandbox = Sandbox.open([home_path(), Path(nitless.__file__).parent])
        return cls(sandbox, python_at(Path(sys.executable).resolve()))

    def hiding(self, paths: Sequence[Path]) -> Self:
        private = [*self.sandbox.private, *(path.resolve() for path in paths)]
        return replace(self, sandbox=replace(self.sandbox, private=private))

    def passes(self, harness: Harness, trials: Sequence[Trial]) -> list[bool]:
        ran = self._run(harness, trials)
        lines = ran.stdout.splitlines()
        if ran.ok and len(lines) == len(trials):
            return list(map(_is_accepted, trials, lines))
        # One of them broke the run, which must cost the others nothing.
        if len(trials) > 1:
            return [self.passes(harness, [trial])[0] for trial in trials]
        self._try_out(harness, trials[0])
        return [False]

    def _try_out(self, harness: Harness, trial: Trial) -> None:
        """A fix is not blamed for a run that fails without it."""
        ran = self._run(harness, [Trial(code="", plan=(), bait=trial.bait, accepts=bool)])
        if not ran.ok:
            reason = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2] or ran.limit
            raise ToolError(f"Fixes could not be run ({reason}); see `nitless doctor`.")

    def _run(self, harness: Harness, trials: Sequence[Trial]) -> Ran:
        sent = marshal.dumps([(trial.code, trial.plan, trial.bait) for trial in trials])
        start = partial(self._drive, harness)
        return (_spares and _spares.run(harness, start, sent)) or start(sent)

    def _drive(self, harness: Harness, stdin: bytes | Future[bytes]) -> Ran:
        sources = {"driver.py": Path(__file__).with_name("driver.py"), "harness.py": harness.file}
        files = [File(name, path.read_bytes()) for name, path in sources.items()]
        command = [str(self.python.executable), "-S", "driver.py", *harness.modules]
        with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
            job = Job(
                tree=write_tree(Path(scratch, "tree"), files),
                command=f"exec {shlex.join(command)}",
                stdin=stdin,
                tools=self.python.tools,
                bounds=_BOUNDS,
            )
            return self.sandbox.run(job)


@contextmanager
def keeping_spares() -> Iterator[None]:
    """For a server alone: a trainer that imports us may fork, and expects no threads of ours."""
    global _spares
    with closing(Spares()) as _spares:
        try:
            yield
        finally:
            _spares = None


def shared_bench() -> Bench | None:
    """It holds no process or file, so threads and forked children can all use it."""
    # Many trying out the sandbox at once could make one of them think that there is none.
    # A lock for each process, as a child may inherit one that is held.
    with _OPENING.setdefault(os.getpid(), threading.Lock()):
        return _opened()


@cache
def _opened() -> Bench | None:
    try:
        return Bench.open()
    except NoSandboxError:
        return None


def _is_accepted(trial: Trial, line: bytes) -> bool:
    try:
        return trial.accepts(bytes.fromhex(line.decode()).decode())
    except (ValueError, RecursionError):
        return False
