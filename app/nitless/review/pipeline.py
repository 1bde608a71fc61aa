"""A review, from two revisions to a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from nitless.agents import reading
from nitless.agents.analyzer import Brief
from nitless.agents.client import Model
from nitless.agents.memory import Memory
from nitless.agents.recall import Recall
from nitless.agents.sources import Sources
from nitless.change.model import Change, Revisions
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.finding import Finding, Progress, Reason
from nitless.graders.grader import Grader
from nitless.graders.imported.results import Run
from nitless.graders.registry import GRADERS
from nitless.outcomes.learning import Learned
from nitless.proofs.environment import Environment
from nitless.proofs.proving import Prover
from nitless.proofs.trying import FixTrial
from nitless.review.aggregating import aggregate, as_learned
from nitless.review.assembling import Stages, assemble
from nitless.review.entry import Entry
from nitless.review.fixing import Fixer, Fixing
from nitless.review.grading import grading
from nitless.review.linters import OwnLinters
from nitless.review.proving import Evidence, lab_if_any, worth_proving
from nitless.review.report import Report
from nitless.review.selection import ranked, within_cap
from nitless.review.settings import LoadedSettings
from nitless.review.settings_check import broken_settings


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
    with (
        lab_if_any(consulting.proof_env, change, progress) as (lab, no_lab),
        grading(change, settings, graders, progress, consulting.imported) as graded,
    ):
        read = _read(consulting, sources, settings, learned, graded.entries, progress)
        found = [*_beside_ci(graded.entries, change, settings), *broken_settings(change, settings)]
        entries_given = partial(_entries, found, read, learned, settings)
        evidence, trial, fixing = Evidence(sources, settings, memory), None, Fixing()
        if lab:
            progress("Proving")
            wanted = worth_proving(entries_given(evidence), sources)
            proving = Prover(lab, sources, model, memory.tests).prove(wanted)
            evidence = Evidence(sources, settings, memory, proving, lab.version)
            trial = FixTrial(lab, sources, evidence.failing)
        if graded.checker and with_fixes:
            progress("Fixing")
            fixer = Fixer(graded.checker, sources, memory, model, trial)
            fixing = fixer.fix(*_to_fix(entries_given(evidence), evidence, settings))
    # A fix completes the proof of a fault in new code.
    evidence = evidence.with_fixes(fixing.suggestions)
    problem = lab.problem if lab else no_lab
    stages = Stages(change, graded, read, evidence, fixing, trial, problem)
    return assemble(entries_given(evidence), stages, loaded, model, memory, consulting.imported)


def _read(
    consulting: Consulting,
    sources: Sources,
    settings: Settings,
    learned: Callable[[], Learned],
    entries: Sequence[Entry],
    progress: Progress,
) -> reading.Reading:
    """With no model, only what one said of earlier pushes."""
    recall = Recall(consulting.memory, sources)
    if not consulting.model:
        return reading.remembered(recall)
    progress("Asking the model")
    brief = replace(consulting.brief, rejections=learned().reasons() if settings.learn else ())
    known = [entry.finding for entry in entries]
    return reading.read(consulting.model, sources, settings, brief, recall, known)


def _entries(
    found: Sequence[Entry],
    read: reading.Reading,
    learned: Callable[[], Learned],
    settings: Settings,
    evidence: Evidence,
) -> list[Entry]:
    entries = aggregate(found, evidence.weighed(read.claims), settings)
    return [evidence.applied_to(as_learned(each, learned, settings)) for each in entries]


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


def _beside_ci(entries: Sequence[Entry], change: Change, settings: Settings) -> list[Entry]:
    linters = OwnLinters(change, settings)
    return [
        replace(e, withheld=e.withheld or linters.reason_to_withhold(e.finding)) for e in entries
    ]
