"""What a test's runs show. They are drawn one by one, so none is made once the answer is known."""

import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from nitless.agents.memory import Witness
from nitless.proofs.flagged import Flagged
from nitless.proofs.runs import Run
from nitless.proofs.soundness import flaw_in

_FLAKY = "its result differs from run to run"
# How a test fails where what it calls does not exist yet.
_ABSENCE = frozenset({"ImportError", "AttributeError", "NameError", "TypeError"})
_TOO_BROAD = ("Exception", "BaseException", "object")


class Showing(Enum):
    # It fails at head as claimed, and passes at base.
    REGRESSION = auto()
    # It fails at head as claimed, and cannot run at base. Only a fix can show that it may pass.
    NEW_FAULT = auto()
    PASSES = auto()
    # Another test might do better.
    UNSOUND = auto()
    # No other would.
    BLOCKED = auto()


@dataclass(frozen=True)
class Judgement:
    showing: Showing
    # A clause that says why it proves nothing.
    flaw: str = ""
    # The one to quote.
    run: Run = field(default_factory=Run)


def judge(
    witness: Witness,
    flagged: Flagged,
    own_modules: Collection[str],
    head: Iterator[Run],
    base: Iterator[Run],
) -> Judgement:
    if flaw := flaw_in(witness):
        return Judgement(Showing.UNSOUND, flaw)
    first = next(head)
    if objection := _objection(first, witness, flagged, own_modules):
        return objection
    for run in head:
        if run.passed != first.passed or _objection(run, witness, flagged, own_modules):
            return Judgement(Showing.UNSOUND, _FLAKY)
    if first.passed:
        # A test that expects the faulty result passes too, but only with the change.
        if (before := next(base)).errors and not _lacks_the_code(before, first, flagged):
            return Judgement(Showing.UNSOUND, "it passes only after the change", before)
        return Judgement(Showing.PASSES)
    for number, run in enumerate(base):
        if run.passed and not run.used_installed:
            continue
        if number:
            return Judgement(Showing.UNSOUND, _FLAKY)
        if _lacks_the_code(run, first, flagged):
            return Judgement(Showing.NEW_FAULT, run=first)
        why = run.stopped or ("it fails too" if run.errors else "it ran an installed version")
        return Judgement(Showing.UNSOUND, f"before the change {why}", run)
    return Judgement(Showing.REGRESSION, run=first)


def _objection(
    run: Run, witness: Witness, flagged: Flagged, own_modules: Collection[str]
) -> Judgement | None:
    """Why a run at head proves nothing, if it does not."""

    def unsound(flaw: str) -> Judgement:
        return Judgement(Showing.UNSOUND, flaw, run)

    if run.stopped:
        return unsound(run.stopped)
    if run.used_installed:
        return Judgement(Showing.BLOCKED, "it ran an installed version, and not this one")
    if run.read_source:
        return unsound("it reads the code instead of running it")
    if run.passed:
        return None if run.lines & flagged.lines else unsound("it does not run the flagged lines")
    fails_there = bool(run.failed_at & flagged.statements)
    # An import in the test itself is one that a second attempt can mend.
    if run.lacking and (run.failed_at or not run.missing):
        return Judgement(Showing.BLOCKED, run.lacking, run)
    if "ImportError" in run.errors:
        if _is_environments(run, own_modules):
            showing = Showing.BLOCKED if run.failed_at else Showing.UNSOUND
            return Judgement(showing, f"the environment lacks `{run.imported[:100]}`", run)
        if not fails_there:
            return unsound("one of its imports fails")
    if not _is_as_claimed(run, witness):
        return unsound("it fails for another reason than it claims")
    if not fails_there and not run.lines & flagged.around:
        return unsound("it fails without running the flagged code")
    return None


def _is_environments(run: Run, own_modules: Collection[str]) -> bool:
    """Whether the import would work with other packages installed."""
    package = run.imported.partition(".")[0]
    is_wrong_name = package in sys.stdlib_module_names and "ModuleNotFoundError" not in run.errors
    return bool(package) and package not in own_modules and not is_wrong_name


def _is_as_claimed(run: Run, witness: Witness) -> bool:
    kinds = {run.errors[0], *(name for name in run.errors if name not in _TOO_BROAD)}
    return witness.error in kinds and witness.message in run.message


def _lacks_the_code(base: Run, head: Run, flagged: Flagged) -> bool:
    if flagged.is_new and base.used_installed:
        return True
    is_new_option = "unexpected keyword argument" in base.message
    is_absent = (flagged.is_new or is_new_option) and not _ABSENCE.isdisjoint(base.errors)
    # The same failure is an old fault in a new place, or the test's own.
    return is_absent and base.failure != head.failure
