"""From what each stage of a review gave to its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nitless.agents import reading
from nitless.agents.batches import SHORTFALLS
from nitless.agents.client import Model
from nitless.agents.failures import MisconfiguredError, ModelError
from nitless.agents.memory import Memory
from nitless.change.model import Change
from nitless.config import Settings
from nitless.finding import MODEL, PROOFS, Finding, Reason, Skipped, Withheld
from nitless.graders.catalog import imported_name
from nitless.graders.imported.results import Run
from nitless.proofs.trying import FixTrial
from nitless.review.entry import Entry
from nitless.review.fixing import Fixing
from nitless.review.grading import Graded
from nitless.review.proving import Evidence
from nitless.review.report import ModelsPart, Report, SandboxPart
from nitless.review.selection import importance, ranked, within_cap
from nitless.review.settings import LoadedSettings
from nitless.review.wording import count


@dataclass(frozen=True)
class Stages:
    change: Change
    graded: Graded
    read: reading.Reading
    evidence: Evidence
    fixing: Fixing
    # None with no proofs.
    trial: FixTrial | None
    # Why proofs that are on could not run.
    proof_problem: str | None


def assemble(
    entries: Sequence[Entry],
    stages: Stages,
    loaded: LoadedSettings,
    model: Model | None,
    earlier: Memory,
    imported: Sequence[Run],
) -> Report:
    change, graded, read, evidence = stages.change, stages.graded, stages.read, stages.evidence
    trial, tokens = stages.trial, earlier.tokens + (model.usage.tokens if model else 0)
    noted = evidence.noted_in(read.memory, [entry.finding for entry in entries])
    shown, withheld = _selected(entries, stages.fixing, loaded.settings)
    errors = [*read.errors, *evidence.errors, *stages.fixing.errors]
    return Report(
        change=change,
        settings=loaded.settings,
        settings_origin=loaded.origin,
        findings=shown,
        withheld=withheld,
        skipped=(*change.skipped, *graded.skipped, *(_untried(trial, model) if trial else ())),
        failures=tuple(_failures(stages)),
        checked=graded.checked,
        searched=graded.searched,
        lacking=graded.lacking,
        imported=tuple(sorted({imported_name(run.tool) for run in imported})),
        confirmed=read.confirmed | {c.fingerprint for c in read.claims if evidence.is_mended(c)},
        memory=noted.model_copy(update={"fixes": stages.fixing.asked, "tokens": tokens}),
        model=_models_part(model, read, errors) if model else None,
        sandbox=_sandbox_part(trial, evidence) if trial else None,
        broken_fixes=frozenset(trial.broken if trial else ()),
    )


def _selected(
    entries: Sequence[Entry], fixing: Fixing, settings: Settings
) -> tuple[tuple[Finding, ...], tuple[Withheld, ...]]:
    fixes = {(f.fingerprint, f.place): fix for f, fix in fixing.suggestions.items()}

    def fixed(finding: Finding) -> Finding:
        return replace(finding, suggestion=fixes.get((finding.fingerprint, finding.place)))

    shown, over_cap = within_cap(ranked(e.finding for e in entries if not e.withheld), settings)
    withheld = [Withheld(fixed(finding), Reason.OVER_CAP) for finding in over_cap]
    others = [Withheld(e.finding, e.withheld, e.is_learned) for e in entries if e.withheld]
    withheld += sorted(others, key=lambda held: importance(held.finding))
    return tuple(map(fixed, shown)), tuple(withheld)


def _failures(stages: Stages) -> Iterator[Skipped]:
    yield from stages.change.failures
    yield from stages.graded.failures
    yield from _model_failures(stages.read, stages.evidence, stages.fixing)
    if stages.proof_problem:
        yield Skipped(PROOFS, f"could not run. {stages.proof_problem}")


def _untried(trial: FixTrial, model: Model | None) -> Iterator[Skipped]:
    if not model:
        yield Skipped(PROOFS, "only fixes are run, as tests need a model")
    for path in sorted(trial.idle_tests):
        yield Skipped(
            PROOFS, f"no test in `{path}` passes in this environment; does it lack pytest?"
        )


def _sandbox_part(trial: FixTrial, evidence: Evidence) -> SandboxPart | None:
    if not (lab := trial.lab).runs:
        return None
    return SandboxPart(
        python=lab.version,
        runs=lab.runs,
        tests=len(evidence.proving.were_run),
        fixes=trial.count,
        test_files=len(lab.suites),
    )


def _models_part(model: Model, read: reading.Reading, errors: Sequence[ModelError]) -> ModelsPart:
    return ModelsPart(
        usage=replace(model.usage),
        unread=tuple(Skipped(path, why) for path, why in sorted(read.unread.items())),
        has_failed_calls=bool(errors),
        is_misconfigured=any(isinstance(error, MisconfiguredError) for error in errors),
        cache_problem=model.cache.problem,
    )


def _model_failures(read: reading.Reading, evidence: Evidence, fixing: Fixing) -> list[Skipped]:
    reasons = [str(error) for error in read.errors]
    reasons += [f"wrote no tests, as it {error}" for error in evidence.errors if not read.errors]
    reasons += [f"wrote no fixes, as it {error}" for error in fixing.errors if not read.errors]
    for why, remedy in SHORTFALLS.items():
        if files := sum(each == why for each in read.unread.values()):
            reasons.append(f"did not read all of {count(files, 'file')} ({why}); {remedy}")
    return [Skipped(MODEL, reason) for reason in dict.fromkeys(reasons)]
