"""One file's repair from start to end: set up the runs, go round, and write the fix."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.change.secrets import masked
from nitless.debug.invocation import Invocation
from nitless.debug.loop import Course, Loop
from nitless.debug.program import Program, diff_between, text_of
from nitless.debug.project import find_project
from nitless.debug.remembering import FixCache
from nitless.debug.result import VERSION, Result, Status, TestsRun
from nitless.debug.running import Runs
from nitless.debug.steps import Mood, Step, Watcher
from nitless.errors import InputError
from nitless.sandbox.bubblewrap import NoSandboxError, Sandbox
from nitless.sandbox.job import Runner
from nitless.sandbox.trees import write_tree
from nitless.sandbox.unconfined import Unconfined
from nitless.store.cache import Cache, Kind
from nitless.store.home import home

MOST_ITERATIONS = 50


class _Overwriting(Cache):
    def get(self, kind: Kind, key: object) -> None:
        return None


@dataclass(frozen=True, kw_only=True)
class Debugger:
    model: Model | None
    cache: Cache
    runner: Runner
    watch: Watcher = lambda _: None

    @classmethod
    def at_a_desk(
        cls, sandbox: bool, watch: Watcher = lambda _: None, afresh: bool = False
    ) -> "Debugger":
        endpoint = Endpoint.from_environment(os.environ)
        cache = (_Overwriting if afresh else Cache)("debug")
        try:
            runner: Runner = Sandbox.open([home()]) if sandbox else Unconfined()
        except NoSandboxError as error:
            raise NoSandboxError(f"{error} Or, if you trust it, add --no-sandbox.") from error
        model = Model(endpoint, cache) if endpoint else None
        return cls(model=model, cache=cache, runner=runner, watch=watch)

    def debug(
        self, program: Program, invocation: Invocation, max_iterations: int, dry_run: bool
    ) -> Result:
        if not 1 <= max_iterations <= MOST_ITERATIONS:
            raise InputError(f"There can be 1 to {MOST_ITERATIONS} rounds, not {max_iterations}.")
        self.watch(Step("Preparing a copy and the toolchain", Mood.BUSY))
        toolchain, words = program.language.toolchain(), " ".join(invocation.arguments)
        private = {Path.home().resolve(), home()}
        markers = program.language.markers
        project = find_project(program.path, markers, invocation.test, words, private)
        setting = [words, invocation.test, sha256(invocation.stdin or b"").hexdigest()]
        setting += [f"{name}={value}" for name, value in sorted(invocation.variables.items())]
        with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
            tree = write_tree(Path(scratch, "tree"), project.read())
            runs = Runs(program, project, toolchain, tree, self.runner, invocation)
            where = "with no sandbox" if isinstance(self.runner, Unconfined) else "in the sandbox"
            self.watch(Step(f"{program.path.name}: {toolchain.version}, on a copy {where}"))
            cache = FixCache(self.cache, program, setting, project.surroundings)
            course = Loop(runs, self.model, cache, self.watch).run(max_iterations)
        result = self._result(program, course, invocation.test)
        if result["status"] == "fixed" and not dry_run:
            result["backup"] = str(program.write(course.now.source))
        return result

    def _result(self, program: Program, course: Course, test: str | None) -> Result:
        now, last = course.now.source, course.rounds[-1:]
        # A fix that the model did not get to test is not written.
        status: Status = "failed" if course.now.failure or course.model_error else "fixed"
        if not course.now.failure and now.content == program.source.content:
            status = "clean"
        excused = course.now.problem
        ran = "It runs, but is untested." if course.model_error else "Nothing failed."
        said = {
            "clean": [f"{excused.headline} That was not judged." if excused else ran],
            "fixed": course.causes,
            "failed": [*course.causes, *(each["explanation"] for each in last)],
        }[status]
        is_fixed = status == "fixed"
        return Result(
            version=VERSION,
            status=status,
            explanation=masked(" ".join(dict.fromkeys(filter(None, [*said, course.obstacle])))),
            fixed_code=text_of(now).removeprefix("\ufeff") if is_fixed else None,
            unified_diff=diff_between(program.source, now, program.name) if is_fixed else "",
            iteration=len(course.rounds),
            cache_hit=course.cache_hit,
            confidence_scores=[each["score"] for one in last for each in one["candidates"]],
            error_output=str(course.first or ""),
            complete=not course.model_error,
            backup=None,
            language=program.language.name,
            rounds=course.rounds,
            tests=_tests_run(course, test),
            usage=asdict(self.model.usage) if self.model else {},
        )


def _tests_run(course: Course, command: str | None) -> TestsRun | None:
    tests, tested = course.tests, course.now.tested
    if not tested or not tested.is_sound:
        return None
    return TestsRun(
        command=command,
        code=tests.code if tests else "",
        prints=tests.prints if tests else [],
        passed=sorted(tested.passed),
        failed=sorted(tested.failed),
    )


def debug_file(
    path: str | os.PathLike[str],
    max_iterations: int = 5,
    *,
    test: str | None = None,
    arguments: Sequence[str] = (),
    stdin: bytes | None = None,
    variables: Mapping[str, str] | None = None,
    timeout: float = Invocation.seconds,
    dry_run: bool = False,
    sandbox: bool = True,
) -> Result:
    """Run a program and, if it fails, repair it. This is `nitless debug`; see docs/debug.md.

    Raises `NitlessError` if it cannot start, as for an unknown language or with no sandbox.
    """
    invocation = Invocation(
        arguments=arguments, stdin=stdin, variables=variables or {}, test=test, seconds=timeout
    )
    program = Program.read(Path(path))
    return Debugger.at_a_desk(sandbox).debug(program, invocation, max_iterations, dry_run)
