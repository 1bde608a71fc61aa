"""Linting, running and testing any version of the program, each time on a fresh copy."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import NamedTuple

from nitless.agents.repair import Tests
from nitless.change.secrets import MASK, secrets_in
from nitless.change.source import Source
from nitless.debug.excuses import excuse_for, lacking
from nitless.debug.failure import Failure, Stage, ending, steady
from nitless.debug.invocation import Invocation
from nitless.debug.languages import OURS
from nitless.debug.own_tests import on_the_copy
from nitless.debug.program import Program
from nitless.debug.project import Project
from nitless.debug.toolchains import Toolchain
from nitless.errors import InputError
from nitless.sandbox.job import Bounds, Job, Limit, Ran, Runner, Tree
from nitless.sandbox.tools import Tools

_NO_TESTS_FOUND = re.compile(r"file or directory not found|unrecognized arguments|no tests ran in")
_MOST_REMARKS = 20
# A test suite builds and does more than one run.
_TIMES_LONGER_FOR_OWN_TESTS = 12
_NOT_STARTED = (126, 127)
_OUTPUT_TEST = "the program's output"


@dataclass(frozen=True)
class Tested:
    passed: frozenset[str] = frozenset()
    failed: frozenset[str] = frozenset()
    failure: Failure | None = None

    @property
    def is_sound(self) -> bool:
        """Tests that did not get as far as a result say nothing of the program."""
        return bool(self.passed or self.failed)


@dataclass(frozen=True)
class Trial:
    source: Source = field(repr=False)
    # Of the build or the run.
    problem: Failure | None = None
    stdout: bytes = field(default=b"", repr=False)
    tested: Tested | None = None
    # Whether the run proved nothing, as of a server, and the user's tests judge alone.
    is_excused: bool = False
    # False for a library, and for the later versions of an excused program.
    was_run: bool = True

    @property
    def failure(self) -> Failure | None:
        problem = None if self.is_excused else self.problem
        return problem or (self.tested.failure if self.tested else None)

    @property
    def is_tested(self) -> bool:
        return bool(self.tested and self.tested.is_sound)


class Lint(NamedTuple):
    linter: str
    remarks: Sequence[str] = ()
    # Why it did not run.
    excuse: str | None = None


class Runs:
    def __init__(
        self,
        program: Program,
        project: Project,
        toolchain: Toolchain,
        tree: Tree,
        runner: Runner,
        invocation: Invocation,
    ) -> None:
        self.program, self.project, self.invocation = program, project, invocation
        self.toolchain, self._tree, self._runner = toolchain, tree, runner
        self._layout = program.language.layout(project, toolchain)
        self._bounds = Bounds(seconds=invocation.seconds)
        given = secrets_in("".join(f"{k}='{v}'\n" for k, v in invocation.variables.items()))
        self._secrets = [*map(os.fsencode, given), *project.secrets]
        self._arguments = [project.in_the_copy(each) for each in invocation.arguments]
        if (needed := self._layout.needs_test) and not invocation.test:
            raise InputError(f"{program.path.name} cannot be built alone; add --test '{needed}'.")
        self._own_tests = None
        if invocation.test is not None:
            self._own_tests = on_the_copy(invocation.test, project, toolchain.tools)
        # With the user's tests: whether the program as it was cannot be judged by running it.
        self._is_unrunnable = False

    def lint(self, source: Source) -> Iterator[Lint]:
        about_it = re.compile(rf"(?<![\w.-]){re.escape(self.program.path.name)}:\d")
        bounds = replace(self._bounds, seconds=self._bounds.build_seconds)
        for name, command, how_to_get in self.program.language.linters:
            if self._layout.needs_test:
                return
            if (tools := self.toolchain.linters.get(name)) is None:
                if how_to_get:
                    yield Lint(name, excuse=f"is not installed; get it with {how_to_get}")
                continue
            ran = self._run(source, ":", self._filled(command), tools=tools, bounds=bounds)
            said = steady(ran.stdout + ran.stderr).split("\n")
            remarks = [line.strip() for line in said if about_it.search(line)]
            excuse = None if ran.ok or remarks else f"did not finish: {said[0]}"
            yield Lint(name, sorted(remarks, key=_line_number)[:_MOST_REMARKS], excuse)

    def first_trial(self) -> Trial:
        """Of the program as it is. It settles whether running it can judge it."""
        trial = self._execute(self.program.source)
        if self._own_tests and trial.problem:
            never_ends = trial.problem.limit == Limit.TIME
            self._is_unrunnable = bool(trial.problem.advice) or never_ends
        return self.with_tests(replace(trial, is_excused=self._is_unrunnable), None)

    def trial(self, source: Source, tests: Tests | None) -> Trial:
        return self.with_tests(self._execute(source), tests)

    def with_tests(self, trial: Trial, tests: Tests | None) -> Trial:
        if self._own_tests and not (trial.problem and trial.problem.stage == Stage.BUILD):
            return replace(trial, tested=self._run_own_tests(trial.source, *self._own_tests))
        if tests and not trial.problem:
            return replace(trial, tested=self._run_tests(trial, tests))
        return replace(trial, tested=None)

    def _execute(self, source: Source) -> Trial:
        if self._layout.needs_test:
            return Trial(source, was_run=False)
        language, is_idle = self.program.language, self._layout.is_library or self._is_unrunnable
        build, command = (
            self._filled(language.build),
            ":" if is_idle else self._filled(language.run),
        )
        ran = self._run(source, build, command)
        if ran.ok:
            return Trial(source, stdout=ran.stdout, was_run=not is_idle)
        error = steady(ran.stderr, is_whole=not ran.limit)
        if not ran.was_built:
            how = f"Building it {ending(ran, self._bounds)}" if ran.limit else "It does not compile"
            return Trial(source, Failure(Stage.BUILD, f"{how}.", error))
        advice = excuse_for(error, steady(ran.stdout), source, self.project, self.invocation)
        is_unfed = not advice and self.invocation.stdin is None
        if is_unfed and self._reads_input(source, build, command, ran):
            remedy = "put that in a file, and give it with --input FILE"
            advice = lacking("It waits for input", remedy, self.invocation)
        headline = f"The program {ending(ran, self._bounds)}."
        error = error or ("" if ran.limit else steady(ran.stdout))
        return Trial(source, Failure(Stage.RUN, headline, error, advice, ran.limit), ran.stdout)

    def _reads_input(self, source: Source, build: str, command: str, ran: Ran) -> bool:
        """By offering it a line. One that never ends need not be waited for again."""
        seconds = min(2, self._bounds.seconds) if ran.limit == Limit.TIME else self._bounds.seconds
        bounds = replace(self._bounds, seconds=seconds)
        return self._run(source, build, command, stdin=b"\n", bounds=bounds).read_input

    def _run_own_tests(self, source: Source, command: str, tools: Tools) -> Tested:
        bounds = replace(self._bounds, seconds=_TIMES_LONGER_FOR_OWN_TESTS * self._bounds.seconds)
        ran = self._run(source, ":", command, tools=tools, stdin=b"", bounds=bounds)
        output = steady(ran.stdout + ran.stderr, is_whole=not ran.limit)
        if ran.exit_code in _NOT_STARTED and source is self.program.source:
            reason = output.rpartition("\n")[2]
            raise InputError(f"--test cannot start ({reason}); check its name, or give its path.")
        if not ran.ok and source is self.program.source and _NO_TESTS_FOUND.search(output):
            raise InputError(
                f"--test found no tests, run in {self.project.folder}; check its paths."
            )
        name = frozenset([self.invocation.test or ""])
        if ran.ok:
            return Tested(passed=name)
        failure = Failure(Stage.TESTS, f"Your tests {ending(ran, bounds)}.", output)
        return Tested(failed=name, failure=failure)

    def _run_tests(self, trial: Trial, tests: Tests) -> Tested:
        tested = self._run_test_code(trial.source, tests.code) if tests.code.strip() else Tested()
        if not tests.prints or (tested.failure and not tested.is_sound):
            return tested
        printed = " ".join(trial.stdout.decode(errors="replace").split())
        missing = [line for line in tests.prints if not _holds(printed, " ".join(line.split()))]
        if not missing:
            return replace(tested, passed=tested.passed | {_OUTPUT_TEST})
        report = "".join(f"It should print, and does not: {line}\n" for line in missing)
        error = f"{report}{tested.failure.error if tested.failure else ''}".strip()
        return _failing(tested.passed, tested.failed | {_OUTPUT_TEST}, error)

    def _run_test_code(self, source: Source, code: str) -> Tested:
        testing, written, words = self.program.language.testing, {}, {}
        if testing.helper:
            helper = f"{OURS}/{testing.helper}"
            written[helper] = (files(__package__) / "data" / testing.helper).read_bytes()
            words["helper"] = f'"$COPY/{helper}"'
        text = code.join(testing.frame).encode(errors="replace")
        path = self.project.file.with_name(testing.file or self.project.file.name)
        written[self.project.inside(path)] = text if testing.file else source.content + text
        words["tests"] = shlex.quote(self.project.from_folder(path))
        build, command = (self._filled(each, words) for each in (testing.build, testing.command))
        ran = self._run(source, build, command, written)
        verdicts = list(testing.verdict.finditer(ran.stdout.decode(errors="replace")))
        failed = frozenset(each["name"] for each in verdicts if not each["passed"])
        passed = frozenset(each["name"] for each in verdicts if each["passed"]) - failed
        if ran.ok and passed and not failed:
            return Tested(passed)
        output = steady(ran.stdout + ran.stderr, is_whole=not ran.limit)
        if ran.was_built and (ran.limit or (passed and not failed)):
            failed |= {"the run of the tests"}
            output = f"They {ending(ran, self._bounds)}.\n{output}"
        return _failing(passed, failed, output)

    def _filled(self, template: str, words: Mapping[str, str] = {}) -> str:
        return template.format(
            file=shlex.quote(self.project.from_folder(self.project.file)),
            arguments=shlex.join(self._arguments),
            **self.toolchain.words,
            **self._layout.words,
            **words,
        )

    def _run(
        self,
        source: Source,
        build: str,
        command: str,
        written: Mapping[str, bytes] = {},
        tools: Tools | None = None,
        stdin: bytes | None = None,
        bounds: Bounds | None = None,
    ) -> Ran:
        layout, project = self._layout, self.project
        given = Tools(variables=self.invocation.variables)
        job = Job(
            tree=self._tree,
            build=f"{layout.first}\n{layout.once}\n{build}",
            command=f"{layout.first}\n{command}",
            folder=project.inside(project.folder),
            files={project.inside(project.file): source.content, **written},
            stdin=(self.invocation.stdin or b"") if stdin is None else stdin,
            tools=given | self.toolchain.tools | layout.tools | (tools or Tools()),
            bounds=bounds or self._bounds,
        )
        ran = self._runner.run(job)
        for secret in self._secrets:
            stdout, stderr = (x.replace(secret, MASK.encode()) for x in (ran.stdout, ran.stderr))
            ran = replace(ran, stdout=stdout, stderr=stderr)
        return ran


def _failing(passed: frozenset[str], failed: frozenset[str], output: str) -> Tested:
    tally = f"{len(failed)} of {len(passed | failed)} tests failed" if failed else "No test ran"
    return Tested(passed, failed, Failure(Stage.TESTS, f"{tally}.", output))


def _holds(printed: str, line: str) -> bool:
    """As whole words, since `Total: 1` is not what `Total: 1.5` says."""
    return bool(re.search(rf"(?<!\S){re.escape(line)}(?!\S)", printed)) or not line


def _line_number(remark: str) -> tuple[int, str]:
    return int(found[1]) if (found := re.search(r":(\d{1,9})", remark)) else 0, remark
