"""Running tests on either side of a change, in the sandbox and within one budget of time."""

import json
import shlex
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from nitless.change.model import Change
from nitless.change.secrets import masked
from nitless.errors import InputError, ToolError
from nitless.finding import Progress
from nitless.proofs.copies import OURS, Copy
from nitless.proofs.environment import Environment
from nitless.proofs.runs import Run
from nitless.sandbox.bubblewrap import Sandbox
from nitless.sandbox.job import Bounds, Job, Ran, Runner
from nitless.sandbox.tools import Python, Tools, python_at
from nitless.store.home import home

# A test runs once with each, so that it cannot rest on the order of a set.
HASH_SEEDS = (0, 1, 2)
_SECONDS_IN_ALL = 300
_SECONDS_FOR_A_TEST = 20
_SECONDS_FOR_A_SUITE = 40
_OLDEST_PYTHON = (3, 8)
_DRIVER, _ORDERS, _TEST = (f"{OURS}/{name}" for name in ("driver.py", "orders.json", "test.py"))


class CannotRunError(Exception):
    """Nothing more can be run in this review. The message is a clause that says why."""


@contextmanager
def open_lab(environment: Environment, change: Change, progress: Progress) -> Iterator["Lab"]:
    """Raises `NoSandboxError` before anything of the environment has run."""
    program = environment.python()
    environment.refuse_if_among([*change.head_entries, *change.base_entries])
    sandbox = Sandbox.open(private=[home(), *environment.private])
    python = python_at(program)
    if tuple(map(int, python.version.split("."))) < _OLDEST_PYTHON:
        raise InputError(f"{program} is older than 3.8; set {environment.origin} to another.")
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        yield Lab(sandbox, python, change, Path(scratch), progress)


class Lab:
    def __init__(
        self, runner: Runner, python: Python, change: Change, scratch: Path, progress: Progress
    ) -> None:
        self._runner, self._python, self._progress = runner, python, progress
        self.version = python.version
        self.base = Copy(change.revisions.repository, change.base_entries, scratch / "base")
        self.head = Copy(change.revisions.repository, change.head_entries, scratch / "head")
        self._seconds_left: float = _SECONDS_IN_ALL
        self.runs = 0
        # The repository's own test files that were run, and were not unfit to run here.
        self.suites: set[str] = set()
        # What broke, if running itself did.
        self.problem: str | None = None

    @contextmanager
    def keeping_back(self, share: float) -> Iterator[None]:
        """Leaves part of the time for what comes after."""
        kept = self._seconds_left * share
        self._seconds_left -= kept
        try:
            yield
        finally:
            self._seconds_left += kept

    def run_test(
        self, copy: Copy, path: str, code: str, edits: Mapping[str, bytes] = {}
    ) -> Iterator[Run]:
        """Once for each seed, as far as it is asked. `path` is the file to watch."""
        orders = {"test": _TEST, "flagged": path, "modules": copy.modules_of(path)}
        overlay = {**edits, _TEST: code.encode()}
        for seed in HASH_SEEDS:
            run = self._run(copy, path, orders, overlay, _SECONDS_FOR_A_TEST, seed)
            message = run.message and masked(run.message, copy.secrets_in({path, *run.opened}))
            yield run.model_copy(update={"message": message, "lacking": self._lacking(copy, run)})

    def _lacking(self, copy: Copy, run: Run) -> str:
        if left_out := copy.left_out(run.opened):
            return f"the copy leaves out `{left_out[0][:100]}`"
        # One that the change removed is the change's fault.
        is_own = run.missing.partition(".")[0] in copy.own_modules
        if is_own and not self.base.has_module(run.missing):
            return f"`{run.missing[:100]}` is not in git, and may be a generated module"
        return ""

    def run_suite(self, path: str, tests: Sequence[str], edits: Mapping[str, bytes] = {}) -> Run:
        """The repository's own `tests` of a file, at head."""
        run = self._run(self.head, path, {"suite": tests}, edits, _SECONDS_FOR_A_SUITE)
        # pytest names files from its own root folder.
        passed = {f"/{name.partition('::')[0]}" for name in run.passed_tests}
        self.suites.update(t for t in tests if run.stopped or f"/{t}".endswith(tuple(passed)))
        return run

    def _run(
        self,
        copy: Copy,
        path: str,
        orders: Mapping[str, object],
        overlay: Mapping[str, bytes],
        seconds: float,
        seed: int = 0,
    ) -> Run:
        if self.problem:
            raise CannotRunError("the sandbox failed")
        if self._seconds_left <= 0:
            raise CannotRunError("the time for running code was spent")
        self._progress("Running tests in the sandbox")
        started = time.monotonic()
        ours = {
            _DRIVER: (files(__package__) / "driver.py").read_bytes(),
            _ORDERS: json.dumps({**orders, "roots": copy.search_path(path)}).encode(),
        }
        try:
            job = Job(
                tree=copy.tree,
                command=shlex.join([str(self._python.executable), _DRIVER, _ORDERS]),
                files={**overlay, **ours},
                tools=self._python.tools | Tools(variables={"PYTHONHASHSEED": str(seed)}),
                bounds=Bounds(seconds=seconds, build_seconds=_SECONDS_FOR_A_SUITE),
            )
            ran = self._runner.run(job)
        except (ToolError, OSError) as error:
            self.problem = str(error)
            raise CannotRunError("the sandbox failed") from error
        finally:
            self._seconds_left -= time.monotonic() - started
        self.runs += 1
        return _read(ran)


def _read(ran: Ran) -> Run:
    if ran.limit:
        return Run(stopped=f"it passed the {ran.limit} limit")
    try:
        run = Run.model_validate_json(ran.stdout)
    except ValidationError:
        return Run(stopped="its process ended early")
    # A refused allocation may be the sandbox's doing, and no fault of the code.
    if run.out_of_memory:
        return Run(stopped="it ran out of memory")
    # Comments quote this reason, so only we may give one.
    return run.model_copy(update={"stopped": ""})
