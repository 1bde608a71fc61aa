"""Running a candidate fix: its file must import, its finding's test pass, and no other break."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from nitless.agents.memory import Witness
from nitless.agents.sources import Sources
from nitless.finding import Check
from nitless.fixes.applying import apply_suggestions
from nitless.fixes.checking import Candidate
from nitless.proofs.lab import CannotRunError, Lab
from nitless.proofs.nearby import nearby_tests
from nitless.proofs.runs import Run

_Edits = Mapping[str, bytes]
_IMPORTING = "import importlib\n\ndef test():\n    importlib.import_module({module!r})\n"


class _BrokenError(Exception):
    pass


@dataclass
class FixTrial:
    lab: Lab
    sources: Sources
    # By fingerprint, the tests that fail at head as they claim.
    witnesses: Mapping[str, Witness]
    # How many candidates were run.
    count: int = 0
    # The finding's fingerprint and the replacement, for each that failed.
    broken: set[tuple[str, str]] = field(default_factory=set)
    # Nearby test files of which no test passes here, and which so say nothing.
    idle_tests: set[str] = field(default_factory=set)
    # By path: its nearby tests' files, and their run at head.
    _baselines: dict[str, tuple[list[str], Run]] = field(default_factory=dict)

    def __call__(self, candidate: Candidate) -> tuple[Check, ...] | None:
        """The checks that it passed, of those that could be made; None if it failed one."""
        path, finding = candidate.path, candidate.finding
        edits = {path: apply_suggestions(candidate.source, [candidate.suggestion])}
        witness = self.witnesses.get(finding.fingerprint) if finding else None
        checks: list[Check] = []
        runs = self.lab.runs
        try:
            with suppress(CannotRunError):
                if witness:
                    self._pass(witness, path, edits)
                    checks += [Check.RUNS, Check.PROOF]
                elif self._imports(path, edits):
                    checks.append(Check.RUNS)
                checks += self._nearby(path, edits)
        except _BrokenError:
            if finding:
                self.broken.add((finding.fingerprint, candidate.suggestion.replacement))
            return None
        finally:
            self.count += self.lab.runs > runs
        return tuple(checks)

    def _pass(self, witness: Witness, path: str, edits: _Edits) -> None:
        runs = self.lab.run_test(self.lab.head, path, witness.code, edits)
        if not all(run.passed and run.lines for run in runs):
            raise _BrokenError

    def _imports(self, path: str, edits: _Edits) -> bool:
        """False where the file cannot be imported without the fix either."""
        lab = self.lab

        def imports(code: str, edits: _Edits) -> bool:
            run = next(lab.run_test(lab.head, path, code, edits))
            return run.passed and bool(run.lines)

        for module in lab.head.modules_of(path)[:1]:
            code = _IMPORTING.format(module=module)
            if imports(code, edits):
                return True
            if imports(code, {}):
                raise _BrokenError
        return False

    def _nearby(self, path: str, edits: _Edits) -> list[Check]:
        if path not in self._baselines:
            tests = nearby_tests(path, self.lab.head.modules_of(path), self.sources)
            self._baselines[path] = tests, self.lab.run_suite(path, tests) if tests else Run()
        tests, baseline = self._baselines[path]
        if baseline.stopped:
            return []
        if not tests:
            return [Check.NO_NEARBY_TESTS]
        passing = self.lab.run_suite(path, tests, edits).passed_tests
        if lost := baseline.passed_tests - passing:
            # A test that comes and goes by itself is no fault of the fix. With no time to tell,
            # the fix does not get the benefit of the doubt.
            with suppress(CannotRunError):
                again = self.lab.run_suite(path, tests)
                lost &= lost if again.stopped else again.passed_tests
        if lost:
            raise _BrokenError
        if not passing:
            self.idle_tests.update(tests)
        return [Check.NEARBY_TESTS] if passing else []
