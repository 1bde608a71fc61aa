"""A checked fix for each finding: the tool's own, one that is remembered, or else the model's."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import ValidationError

from nitless.agents.client import Model
from nitless.agents.excerpts import context_of
from nitless.agents.failures import ModelError
from nitless.agents.fix import draft_fixes
from nitless.agents.memory import Memory, Rewrite
from nitless.agents.sources import Sources
from nitless.finding import Finding, Suggestion
from nitless.fixes.checking import Candidate, FixChecker
from nitless.fixes.drafts import rewrite_of, suggestion_for
from nitless.graders.catalog import IMPORTED
from nitless.graders.enabling import find_family
from nitless.proofs.trying import FixTrial
from nitless.review.entry import Entry


@dataclass
class Fixing:
    suggestions: dict[Finding, Suggestion] = field(default_factory=dict)
    # As in `Memory.fixes`.
    asked: dict[str, Rewrite | None] = field(default_factory=dict)
    errors: list[ModelError] = field(default_factory=list)


@dataclass(frozen=True)
class Fixer:
    checker: FixChecker
    sources: Sources
    memory: Memory
    model: Model | None
    # With proofs on, it runs each candidate.
    trial: FixTrial | None = None

    def fix(self, entries: Sequence[Entry], threads: Collection[Finding]) -> Fixing:
        """`entries` are ranked. The model is asked only about those that open `threads`."""
        files = self.sources.change.by_path
        entries = [
            entry
            for entry in entries
            # Nothing here could tell whether a fix satisfies another tool.
            if entry.finding.source != IMPORTED
            and (file := files.get(entry.finding.path))
            and (file.is_python or entry.tool_fix)
        ]
        result = Fixing()
        at_hand = (each for entry in entries for each in self._at_hand(entry))
        passed = self.checker.check(at_hand, trial=self.trial)
        fixed = {candidate.finding for candidate in passed}
        lacking = {
            entry.finding: entry
            for entry in entries
            if entry.finding in threads
            and entry.finding not in fixed
            and self._may_ask(entry.finding)
        }
        if self.model and lacking:
            drafted = list(self._drafted(self.model, lacking, result))
            passed = self.checker.check(drafted, beside=passed, trial=self.trial)
        result.suggestions = {each.finding: fix for each, fix in passed.items() if each.finding}
        self._remember(entries, result)
        return result

    def _at_hand(self, entry: Entry) -> Iterator[Candidate]:
        if entry.tool_fix:
            yield self._candidate(entry, entry.tool_fix)
        finding = entry.finding
        rewrite = self.memory.fixes.get(finding.fingerprint) or self._cached(finding)
        if rewrite and (fix := suggestion_for(rewrite, finding, self.sources.read(finding.path))):
            yield self._candidate(entry, fix)

    def _may_ask(self, finding: Finding) -> bool:
        """Not again, if it had no answer that passed."""
        was_in_vain = self.memory.fixes.get(finding.fingerprint, "never asked") is None
        is_secret = find_family(finding.family).is_secret
        is_python = self.sources.change.by_path[finding.path].is_python
        return (
            is_python and not was_in_vain and not is_secret and self.sources.can_show(finding.path)
        )

    def _drafted(
        self, model: Model, entries: dict[Finding, Entry], result: Fixing
    ) -> Iterator[Candidate]:
        tests = self.trial.witnesses if self.trial else {}
        answers = draft_fixes(model, list(entries), self.sources, tests)
        for finding, entry in entries.items():
            if isinstance(drafts := answers.get(finding, []), ModelError):
                result.errors.append(drafts)
                continue
            result.asked[finding.fingerprint] = None
            source = self.sources.read(finding.path)
            fixes = (
                suggestion_for(d.rewrite, finding, source, range(d.start_line, d.line + 1))
                for d in drafts
            )
            yield from (self._candidate(entry, fix) for fix in dict.fromkeys(fixes) if fix)

    def _candidate(self, entry: Entry, fix: Suggestion) -> Candidate:
        path = entry.finding.path
        return Candidate(path, self.sources.read(path), fix, entry.faults, entry.finding)

    def _remember(self, entries: Sequence[Entry], result: Fixing) -> None:
        for entry in entries:
            finding, name = entry.finding, entry.finding.fingerprint
            fix = None if entry.tool_fix else result.suggestions.get(finding)
            if fix:
                result.asked[name] = rewrite = rewrite_of(fix, self.sources.read(finding.path))
                if self.model and finding.fingerprint not in self.memory.fixes:
                    value = rewrite.model_dump_json().encode()
                    self.model.cache.put("fix", self._key(finding), value)
            elif name in self.memory.fixes:
                result.asked.setdefault(name, self.memory.fixes[name])

    def _cached(self, finding: Finding) -> Rewrite | None:
        if self.model and (value := self.model.cache.get("fix", self._key(finding))):
            with suppress(ValidationError):
                return Rewrite.model_validate_json(value)
        return None

    def _key(self, finding: Finding) -> object:
        """The kind of fault and the code around it, wherever that code now is."""
        source = self.sources.read(finding.path)
        flagged = range(finding.start_line, finding.line + 1)
        block = source.blocks.at(finding.line)
        around = block.lines if block else sorted(context_of(source, flagged, reach=3))
        return finding.family, [[source.lines[n - 1] for n in lines] for lines in (flagged, around)]
