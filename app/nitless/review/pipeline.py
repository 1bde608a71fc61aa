"""A review, from two revisions to a report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from nitless.agents import reading
from nitless.agents.analyzer import Brief
from nitless.agents.batches import SHORTFALLS
from nitless.agents.client import Model
from nitless.agents.failures import MisconfiguredError, ModelError
from nitless.agents.memory import Memory
from nitless.agents.recall import Recall
from nitless.agents.sources import Sources
from nitless.change.model import Change, Revisions
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.finding import MODEL, PROOFS, Finding, Reason, Skipped, Withheld
from nitless.graders.catalog import imported_name
from nitless.graders.examiner import Progress
from nitless.graders.grader import Grader
from nitless.graders.imported.results import Run
from nitless.graders.registry import GRADERS
from nitless.outcomes.learning import Learned
from nitless.proofs.environment import Environment
from nitless.proofs.proving import Prover
from nitless.proofs.trying import FixTrial
from nitless.review.aggregating import aggregate, as_learned
from nitless.review.fixing import Fixer, Fixing
from nitless.review.grading import Entry, grading
from nitless.review.linters import OwnLinters
from nitless.review.proving import Evidence, lab_if_any, worth_proving
from nitless.review.report import ModelsPart, Report, SandboxPart
from nitless.review.selection import ranked, within_cap
from nitless.review.settings import LoadedSettings
from nitless.review.settings_check import broken_settings
from nitless.review.wording import count


@dataclass(frozen=True)
class Consulting:
    """The model, if there is one, and what a review knows besides the change."""

    model: Model | None = None
    brief: Brief = field(default_factory=Brief)
    memory: Memory = field(default_factory=Memory)
    # Called only when it is needed, as it can take requests.
    learned: Callable[[], Learned] = Learned
    # With none, no code is run.
    proof_env: Environment | None = None
    # Other tools' results for the head.
    imported: Sequence[Run] = ()


def review(
    revisions: Revisions,
    loaded: LoadedSettings,
    progress: Progress = lambda _: None,
    consulting: Consulting | None = None,
    graders: Sequence[Grader] = GRADERS,
    with_fixes: bool = True,
) -> Report:
    settings, consulting = loaded.settings, consulting or Consulting()
    model, memory, learned = consulting.model, consulting.memory, cache(consulting.learned)
    progress("Reading the change")
    change = read_change(revisions, settings)
    sources = Sources(change, settings)
    recall = Recall(memory, sources)
    with (
        lab_if_any(consulting.proof_env, change, progress) as (lab, no_lab),
        grading(change, settings, graders, progress, consulting.imported) as graded,
    ):
        read = reading.remembered(recall)
        if model:
            progress("Asking the model")
            known = [entry.finding for entry in graded.entries]
            brief = replace(
                consulting.brief, rejections=learned().reasons() if settings.learn else ()
            )
            read = reading.read(model, sources, settings, brief, recall, known)
        found = [*_beside_ci(graded.entries, change, settings), *broken_settings(change, settings)]

        def entries_given(evidence: Evidence) -> list[Entry]:
            entries = aggregate(found, evidence.weighed(read.claims), settings)
            return [evidence.applied_to(as_learned(each, learned, settings)) for each in entries]

        evidence, trial = Evidence(sources, settings, memory), None
        if lab:
            progress("Proving")
            wanted = worth_proving(entries_given(evidence), sources)
            proving = Prover(lab, sources, model, memory.tests).prove(wanted)
            evidence = Evidence(sources, settings, memory, proving, lab.version)
            trial = FixTrial(lab, sources, evidence.failing)
        fixing = Fixing()
        if graded.checker and with_fixes:
            progress("Fixing")
            fixer = Fixer(graded.checker, sources, memory, model, trial)
            fixing = fixer.fix(*_to_fix(entries_given(evidence), evidence, settings))

    # A fix completes the proof of a fault in new code.
    evidence = evidence.with_fixes(fixing.suggestions)
    entries = entries_given(evidence)
    shown, over_cap = within_cap(ranked(e.finding for e in entries if not e.withheld), settings)
    fixes = {(f.fingerprint, f.place): fix for f, fix in fixing.suggestions.items()}
    fixed = {
        f: replace(f, suggestion=fixes.get((f.fingerprint, f.place))) for f in shown + over_cap
    }
    withheld = [Withheld(fixed[finding], Reason.OVER_CAP) for finding in over_cap]
    withheld += [Withheld(e.finding, e.withheld, e.is_learned) for e in entries if e.withheld]
    tokens = memory.tokens + (model.usage.tokens if model else 0)
    noted = evidence.noted_in(read.memory, [entry.finding for entry in entries])
    errors = [*read.errors, *evidence.errors, *fixing.errors]
    failures = [*change.failures, *graded.failures, *_model_failures(read, evidence, fixing)]
    if problem := lab.problem if lab else no_lab:
        failures.append(Skipped(PROOFS, f"could not run. {problem}"))
    return Report(
        change=change,
        settings=settings,
        settings_origin=loaded.origin,
        findings=tuple(fixed[finding] for finding in shown),
        withheld=tuple(withheld),
        skipped=(*change.skipped, *graded.skipped, *(_untried(trial, model) if trial else ())),
        failures=tuple(failures),
        checked=graded.checked,
        searched=graded.searched,
        imported=tuple(sorted({imported_name(run.tool) for run in consulting.imported})),
        confirmed=read.confirmed | {c.fingerprint for c in read.claims if evidence.is_mended(c)},
        memory=noted.model_copy(update={"fixes": fixing.asked, "tokens": tokens}),
        model=_models_part(model, read, errors) if model else None,
        sandbox=_sandbox_part(trial, evidence) if trial else None,
        broken_fixes=frozenset(trial.broken if trial else ()),
    )


def _to_fix(
    entries: Sequence[Entry], evidence: Evidence, settings: Settings
) -> tuple[list[Entry], list[Finding]]:
    """All in order, and those worth asking the model about."""
    standing = {entry.finding: entry for entry in entries if not entry.withheld}
    shown, over_cap = within_cap(ranked(standing), settings)
    # In doubt, until a fix makes their test pass.
    hopeful = [
        entry
        for entry in entries
        if entry.withheld == Reason.LOW_CONFIDENCE and entry.finding.fingerprint in evidence.failing
    ]
    threads = [*(f for f in shown if f.inline), *(entry.finding for entry in hopeful)]
    return [*(standing[finding] for finding in shown + over_cap), *hopeful], threads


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


def _beside_ci(entries: Sequence[Entry], change: Change, settings: Settings) -> list[Entry]:
    linters = OwnLinters(change, settings)
    return [
        replace(e, withheld=e.withheld or linters.reason_to_withhold(e.finding)) for e in entries
    ]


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
