"""What a user sent as two commits, and how much can soundly be said of them."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from nitless.change.model import Change
from nitless.change.reading import compared
from nitless.change.source import has_python_suffix
from nitless.config import PathPolicy, Settings
from nitless.finding import Finding, Reason, Skipped
from nitless.graders.catalog import full_catalog
from nitless.outcomes.reviewed import KeptFinding
from nitless.review.report import Report
from nitless_webhook.analyses.fragments import Effort, StandIn, as_python, as_shown, syntax_error
from nitless_webhook.analyses.patches import Patch, text_of
from nitless_webhook.analyses.submission import Submission

# The faults that one statement shows, whatever stands around it. For the first, it must be whole.
_BY_WHAT_IT_LACKS = frozenset(
    {"broken-format", "unused-format-argument", "lost-timeout", "lost-safe-setting"}
    | {"unsafe-replacement", "unsafe-yaml", "weak-hash", "request-without-timeout"}
    | {"tuple-as-condition", "duplicate-key"}
)
_SELF_EVIDENT = _BY_WHAT_IT_LACKS.union(
    {"model-bug", "model-security", "leaked-token", "leaked-secret", "hardcoded-secret"}
    | {"bare-except", "is-literal", "nan-comparison", "mutable-default", "shared-mutable-value"}
    | {"strip-as-affix", "raising-non-exception", "except-with-or", "debugger-call"}
    | {"reversed-operator", "code-injection", "shell-injection", "sql-injection"}
    | {"unsafe-deserialisation", "unverified-connection", "temp-file-race"}
    | {"hidden-text-direction", "js-code-injection", "js-debugger", "js-constant-comparison"}
    | {"js-assignment-as-condition", "js-misread-operator"}
)
_LOOKS_ELSEWHERE = ("ty/", "contract/", "pylint/arguments-out-of-order")
_IMPORTED = re.compile(r"\s*(?:from|import)\s+([\w.]+)")
_ONLY_PARTS = (
    "Only parts of this file were sent. Runs of blank lines stand for the rest. Lines with `_` or"
    " `...` were added, and some real lines made comments, only so that it parses. Report nothing"
    " about that, and nothing that the missing lines could answer."
)
_SEND_IT = "send the original file too, for a full review"


@dataclass(frozen=True)
class Sent:
    before: Mapping[str, str]
    after: Mapping[str, str]
    # The files of which a diff shows only parts.
    patches: Mapping[str, Patch] = field(default_factory=dict)
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()

    @classmethod
    def of(cls, submission: Submission) -> "Sent":
        if submission.code:
            return cls({}, {submission.path(): submission.code})
        patches = submission.patches()
        named = {PurePosixPath(path) for p in patches for path in (p.old_path, p.path) if path}
        # Unchanged code may be a caller. Any other file could only be settings.
        before = {
            path: text
            for path, text in submission.originals().items()
            if has_python_suffix(path) and not any(path in (str(each), each.name) for each in named)
        }
        after, parts, stand_ins, skipped = dict(before), {}, {}, []
        mended = partial(as_python, effort=Effort())
        for patch in patches:
            original = patch.original if patch.original is not None else _whole(patch)
            if patch.left_out_because:
                skipped.append(Skipped(patch.name, patch.left_out_because))
            elif original is not None:
                before |= {_old_name(patch): original} if patch.old_path else {}
                after |= {patch.path: patch.applied_to(original)} if patch.path else {}
            elif patch.hunks:
                made = (mended if has_python_suffix(patch.name) else as_shown)(patch.hunks)
                before[patch.name], after[patch.name] = made.old, made.new
                parts[patch.name], stand_ins[patch.name] = patch, made
                skipped += _shortfalls(patch.name, made)
        # At the base, it could mark the other files as not worth a review.
        before = {p: t for p, t in before.items() if PurePosixPath(p).name != ".gitattributes"}
        return cls(before, after, parts, stand_ins, tuple(skipped))

    def narrowed(self, settings: Settings) -> Settings:
        """Without the rules that the missing parts could mislead."""
        families = full_catalog().families
        in_doubt = [f.name for f in families if f.name not in _SELF_EVIDENT]
        elsewhere = [
            family.name
            for family in families
            if any(rule.startswith(_LOOKS_ELSEWHERE) for rule in family.seen_by)
            and family.name != "undefined-name"
        ]
        tables = [
            PathPolicy(match=tuple(map(_pattern, paths)), disable=tuple(off), instructions=note)
            for paths, off, note in (
                (list(self.stand_ins), in_doubt, _ONLY_PARTS),
                (self._users_of_parts(), elsewhere, ""),
            )
            if paths
        ]
        return settings.model_copy(update={"paths": (*settings.paths, *tables)})

    def sifted(self, report: Report) -> Report:
        """Without what is said only because of the files and lines that were not sent."""
        narrowed = {*self.stand_ins, *self._users_of_parts()}
        sound = partial(self._sound, change=report.change)
        withheld = (
            replace(held, finding=finding)
            for held in report.withheld
            if not (held.reason == Reason.MUTED and held.finding.path in narrowed)
            and (finding := sound(held.finding))
        )
        return replace(
            report,
            findings=tuple(filter(None, map(sound, report.findings))),
            withheld=tuple(withheld),
            skipped=(*self.skipped, *(s for s in report.skipped if s.what not in self.stand_ins)),
            change=self._as_sent(report.change),
        )

    def within_its_hunk(self, kept: KeptFinding) -> KeptFinding:
        """With no code from outside it, where blank lines stand for what is unknown."""
        if not (span := self._hunk_at(kept.path, kept.line)) or not kept.code_line:
            return kept
        lines = enumerate(kept.code.split("\n")[:-1], kept.code_line)
        code = text_of([line for number, line in lines if number in span])
        return kept.model_copy(update={"code": code, "code_line": max(kept.code_line, span.start)})

    def _as_sent(self, change: Change) -> Change:
        """A reader must see nothing that we put in."""
        shown = {path: as_shown(patch.hunks) for path, patch in self.patches.items()}
        parts = compared({(p, p): (s.old.encode(), s.new.encode()) for p, s in shown.items()})
        return replace(change, files=(*(f for f in change.files if f.path not in shown), *parts))

    def _sound(self, finding: Finding, change: Change) -> Finding | None:
        if not (made := self.stand_ins.get(finding.path)):
            return None if self._imports_what_was_not_sent(finding, change) else finding
        if not self._hunk_at(finding.path, finding.line):
            return None
        statement = change.by_path[finding.path].new.statement_at(finding.line)
        if finding.family in _BY_WHAT_IT_LACKS and not made.true_lines.issuperset(statement.lines):
            return None
        fix = finding.suggestion
        is_fit = fix and made.true_lines.issuperset(range(fix.start_line, fix.line + 1))
        return finding if is_fit else replace(finding, suggestion=None)

    def _hunk_at(self, path: str, line: int) -> range | None:
        hunks = self.patches[path].hunks if path in self.patches else ()
        return next((hunk.span for hunk in hunks if line in hunk.span), None)

    def _imports_what_was_not_sent(self, finding: Finding, change: Change) -> bool:
        file = change.by_path.get(finding.path)
        if not file or finding.family not in ("missing-module", "missing-import-name"):
            return False
        first_line = file.new.statement_at(finding.line).lines[0]
        if not (found := _IMPORTED.match(file.new.lines[first_line - 1])):
            return False
        parts = found[1].split(".")
        known = {PurePosixPath(path).stem for path in (*self.before, *self.after)}
        return parts[0] not in sys.stdlib_module_names and parts[-1] not in known

    def _users_of_parts(self) -> list[str]:
        paths = map(PurePosixPath, filter(has_python_suffix, self.stand_ins))
        modules = {path.parent.name if path.stem == "__init__" else path.stem for path in paths}
        return [
            path
            for path, text in self.after.items()
            if modules
            and path not in self.stand_ins
            and ("from . " in text or not modules.isdisjoint(re.findall(r"\w+", text)))
        ]


def _old_name(patch: Patch) -> str:
    """`diff -u cart.py.orig cart.py` is no rename, and git would not see every one that is."""
    return patch.old_path if patch.old_path and not patch.hunks else patch.name


def _whole(patch: Patch) -> str | None:
    original = text_of(patch.hunks[0].old) if patch.looks_whole else None
    is_cut = original and has_python_suffix(patch.name) and syntax_error(original)
    return None if is_cut else original


def _pattern(path: str) -> str:
    return "/" + re.sub(r"[\[\]*?!# ]", r"\\\g<0>", path)


def _shortfalls(path: str, made: StandIn) -> Iterator[Skipped]:
    yield Skipped(
        path,
        "the diff shows only parts of it, so its syntax, names, calls and removed checks were not"
        f" checked; {_SEND_IT}",
    )
    if made.unparsed:
        lines = ", ".join(f"{each.start} to {each.stop - 1}" for each in made.unparsed[:10])
        more = " and more" if len(made.unparsed) > 10 else ""
        yield Skipped(path, f"lines {lines}{more} do not parse alone, so no analyzer read them")
