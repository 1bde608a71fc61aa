"""Running graders side by side on whatever the workspace shows."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from nitless.errors import ToolError
from nitless.finding import Progress
from nitless.graders.caching import GradingCache
from nitless.graders.catalog import Catalog
from nitless.graders.fault import Fault
from nitless.graders.grader import Grader, Grading
from nitless.graders.sighting import merged, sightings
from nitless.sandbox.process import StoppedError, TimeLimitError
from nitless.sandbox.workspace import Workspace

Plan = Mapping[Grader, Sequence[str]]

_WORKERS = min(max(os.cpu_count() or 1, 2), 4)
# Enough to single out one file of the largest batch.
_MOST_RUNS = 24


@dataclass
class Examination:
    faults: list[Fault] = field(default_factory=list)
    # Each fault once for every rule that saw it.
    sightings: list[Fault] = field(default_factory=list)
    # By grader, the paths that it could not parse, and those on which it failed, with the reason.
    unparsed: dict[str, list[str]] = field(default_factory=dict)
    failed: dict[str, dict[str, str]] = field(default_factory=dict)

    def missed(self, grader: str, path: str) -> bool:
        return path in self.unparsed.get(grader, ()) or path in self.failed.get(grader, ())


@dataclass(frozen=True)
class Examiner:
    workspace: Workspace
    cache: GradingCache
    catalog: Catalog
    graders: Sequence[Grader]
    # Removes false alarms.
    sieve: Callable[[list[Fault]], list[Fault]]
    progress: Progress

    def examine(self, plan: Plan, activity: str) -> Examination:
        runs = [
            (grader, batch)
            for grader, paths in self._readable(plan).items()
            for batch in self._batches(grader, paths)
        ]
        result, alerts = Examination(), []
        pool = ThreadPoolExecutor(_WORKERS)
        try:
            gradings = [pool.submit(self._recall_or_grade, *run) for run in runs]
            for done, ((grader, _), future) in enumerate(zip(runs, gradings, strict=True)):
                self.progress(f"{activity}: {grader.name} ({done + 1} of {len(runs)})")
                grading = future.result()
                alerts += grading.alerts
                if grading.unparsed:
                    result.unparsed.setdefault(grader.name, []).extend(grading.unparsed)
                if grading.crashed:
                    result.failed.setdefault(grader.name, {}).update(grading.crashed)
        finally:
            pool.shutdown(cancel_futures=True)
        result.sightings = self.sieve(sightings(alerts, self.catalog, self.workspace))
        result.faults = merged(result.sightings)
        return result

    def _readable(self, plan: Plan) -> Plan:
        return {
            grader: plan[grader]
            for grader in self.graders
            if grader in plan and self.catalog.codes_for(grader.name)
        }

    def _batches(self, grader: Grader, paths: Sequence[str]) -> Iterator[Sequence[str]]:
        groups = [paths]
        if grader.follows_imports:
            by_name = {self.workspace.name(path): path for path in paths}
            grouped = self.workspace.import_roots.grouped(by_name)
            groups = [[by_name[name] for name in names] for names in grouped.values()]
        for group in groups:
            for start in range(0, len(group), grader.files_per_run):
                yield group[start : start + grader.files_per_run]

    def _recall_or_grade(self, grader: Grader, paths: Sequence[str]) -> Grading:
        codes = self.catalog.codes_for(grader.name)
        return self.cache.grade(grader, paths, codes, partial(self._grade, grader))

    def _grade(self, grader: Grader, paths: Sequence[str]) -> Grading:
        """A batch that crashes is halved, so that one file cannot hide the faults of others."""
        total, batches, runs = Grading(), [paths], 0
        while batches:
            batch, runs = batches.pop(), runs + 1
            try:
                total += grader.grade(self.workspace, batch, self.catalog.codes_for(grader.name))
            except StoppedError:
                raise
            # This is a grader's edge: whatever its tool printed, the others' findings must survive.
            except Exception as error:
                if len(batch) > 1 and runs < _MOST_RUNS and not isinstance(error, TimeLimitError):
                    batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
                    continue
                kind = "" if isinstance(error, ToolError) else f"{type(error).__name__}: "
                total.crashed |= dict.fromkeys(batch, f"{kind}{error}")
        return total
