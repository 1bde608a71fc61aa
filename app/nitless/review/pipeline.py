"""A review, from two revisions to a report."""

from collections.abc import Callable, Sequence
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
from nitless.finding import MODEL, Reason, Skipped, Withheld
from nitless.graders.examiner import Progress
from nitless.graders.grader import Grader
from nitless.graders.registry import GRADERS
from nitless.outcomes.learning import Learned
from nitless.review.aggregating import aggregate, as_learned
from nitless.review.fixing import Fixer, Fixing
from nitless.review.grading import Entry, grading
from nitless.review.linters import OwnLinters
from nitless.review.report import ModelsPart, Report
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
    with grading(change, settings, graders, progress) as graded:
        read = reading.remembered(recall)
        if model:
            progress("Asking the model")
            known = [entry.finding for entry in graded.entries]
            brief = replace(
                consulting.brief, rejections=learned().reasons() if settings.learn else ()
            )
            read = reading.read(model, sources, settings, brief, recall, known)
        found = [*_beside_ci(graded.entries, change, settings), *broken_settings(change, settings)]
        entries = aggregate(found, read.claims, settings)
        entries = [as_learned(entry, learned, settings) for entry in entries]
        standing = {entry.finding: entry for entry in entries if not entry.withheld}
        shown, over_cap = within_cap(ranked(standing), settings)
        fixing = Fixing()
        if graded.checker and with_fixes:
            progress("Fixing")
            fixer = Fixer(graded.checker, sources, memory, model)
            threads = [finding for finding in shown if finding.inline]
            fixing = fixer.fix([standing[finding] for finding in shown + over_cap], threads)

    fixed = {f: replace(f, suggestion=fixing.suggestions.get(f)) for f in standing}
    withheld = [Withheld(fixed[finding], Reason.OVER_CAP) for finding in over_cap]
    withheld += [Withheld(e.finding, e.withheld, e.is_learned) for e in entries if e.withheld]
    tokens = memory.tokens + (model.usage.tokens if model else 0)
    return Report(
        change=change,
        settings=settings,
        settings_origin=loaded.origin,
        findings=tuple(fixed[finding] for finding in shown),
        withheld=tuple(withheld),
        skipped=(*change.skipped, *graded.skipped),
        failures=(*change.failures, *graded.failures, *_model_failures(read, fixing)),
        checked=tuple(change.python_paths),
        confirmed=read.confirmed,
        memory=read.memory.model_copy(update={"fixes": fixing.asked, "tokens": tokens}),
        model=_models_part(model, read, [*read.errors, *fixing.errors]) if model else None,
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


def _model_failures(read: reading.Reading, fixing: Fixing) -> list[Skipped]:
    reasons = [str(error) for error in read.errors]
    reasons += [f"wrote no fixes, as it {error}" for error in fixing.errors if not read.errors]
    for why, remedy in SHORTFALLS.items():
        if files := sum(each == why for each in read.unread.values()):
            reasons.append(f"did not read all of {count(files, 'file')} ({why}); {remedy}")
    return [Skipped(MODEL, reason) for reason in dict.fromkeys(reasons)]
