"""Which candidate fixes are fit to offer: each alone, and all in one batch."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest

from nitless.change.model import FileChange
from nitless.change.reading import compared
from nitless.change.source import Source, is_python
from nitless.finding import Check, Finding, Suggestion, source_of
from nitless.fixes.applying import apply_suggestions
from nitless.fixes.scoring import is_small, points_for
from nitless.graders.callers import users_of
from nitless.graders.catalog import SYNTAX_ERROR, full_catalog
from nitless.graders.examiner import Examination, Examiner, Plan
from nitless.graders.fault import Fault
from nitless.graders.grader import Grader
from nitless.graders.matching import pair_faults
from nitless.graders.touched import Touched

_STATIC_CHECKS = (Check.PARSES.value, Check.REGRADED.value)
_MOST_LINES = 20
_MOST_CANDIDATES = 50
_MOST_BYTES_A_FILE = 1_000_000


@dataclass(frozen=True, eq=False)
class Candidate:
    path: str
    source: Source
    suggestion: Suggestion
    # The faults that it must remove.
    targets: Sequence[Fault]
    finding: Finding | None = None

    @property
    def size(self) -> int:
        fix = self.suggestion
        return max(fix.line - fix.start_line + 1, fix.replacement.count("\n"))

    def is_rival_of(self, other: "Candidate") -> bool:
        is_alternative = self.finding is not None and self.finding == other.finding
        return self.path == other.path and (
            is_alternative or self.suggestion.overlaps(other.suggestion)
        )


# Runs a candidate, and gives the checks that it passed; None if it is unfit to offer.
Trial = Callable[[Candidate], Sequence[Check] | None]


class FixChecker:
    """`head` is what `plan` found before any fix."""

    def __init__(self, examiner: Examiner, plan: Plan, head: Examination) -> None:
        self._examiner, self._plan, self._head = examiner, plan, head

    def check(
        self,
        candidates: Iterable[Candidate],
        beside: Mapping[Candidate, Suggestion] = {},
        trial: Trial | None = None,
    ) -> dict[Candidate, Suggestion]:
        """Those `beside`, which have passed already, and for each other finding the best that does.

        Of two that conflict, the earlier finding's is kept.
        """
        fit = (
            each
            for each in candidates
            if _is_well_formed(each) and self._can_parse(each) and not self._quotes_a_secret(each)
        )
        shapely = list(islice(_few_a_file(fit), _MOST_CANDIDATES))
        sound = self._sound_alone(shapely)
        owners = dict.fromkeys(each.finding or each for each in shapely)
        turns = {owner: turn for turn, owner in enumerate(owners)}
        apart = dict(beside)
        in_order = sorted(shapely, key=lambda c: (turns[c.finding or c], not is_small(c.size)))
        for candidate in in_order:
            is_wanted = candidate in sound and not any(map(candidate.is_rival_of, apart))
            if is_wanted and (fix := _scored(candidate, trial)):
                apart[candidate] = fix
        batch = self._extend_batch(list(beside), list(apart)[len(beside) :])
        return {candidate: apart[candidate] for candidate in batch}

    def _can_parse(self, candidate: Candidate) -> bool:
        """The grader that says whether a fix parses must have managed the file."""
        parsers = set(map(source_of, full_catalog().parse_errors))
        return any(
            grader.name in parsers
            and grader.reads(candidate.path, candidate.source.content)
            and not self._head.missed(grader.name, candidate.path)
            for grader in self._plan
        )

    def _quotes_a_secret(self, candidate: Candidate) -> bool:
        """A suggestion repeats whole lines, in every report and log."""
        lines = range(candidate.suggestion.start_line, candidate.suggestion.line + 1)
        return any((candidate.path, line) in self._secret_lines for line in lines)

    @cached_property
    def _secret_lines(self) -> set[tuple[str, int]]:
        secrets = (fault for fault in self._head.sightings if fault.family.is_secret)
        return {(fault.path, line) for fault in secrets for line in fault.lines}

    def _sound_alone(self, candidates: Sequence[Candidate]) -> set[Candidate]:
        """Try one candidate from each file at a time, so that files share a run of each tool."""
        finders = {fault.grader for each in candidates for fault in each.targets}
        graders = [g for g in self._plan if not g.is_slow or g.name in finders]
        sound: set[Candidate] = set()
        for row in zip_longest(*_by_path(candidates).values()):
            trial = list(filter(None, row))
            spoilt = self._spoilt_paths(trial, graders, with_callers=False)
            sound.update(each for each in trial if spoilt.isdisjoint(_paths(each)))
        return sound

    def _extend_batch(self, batch: list[Candidate], more: list[Candidate]) -> list[Candidate]:
        if not more or not self._spoilt_paths(batch + more, list(self._plan), with_callers=True):
            return batch + more
        if len(more) == 1:
            return batch
        half = len(more) // 2
        return self._extend_batch(self._extend_batch(batch, more[:half]), more[half:])

    def _callers(self, fixed: Iterable[FileChange]) -> set[str]:
        """The files that changed, and others that use what the fixes touch."""
        workspace = self._examiner.workspace
        touched = Touched(replace(workspace.change, files=tuple(fixed)))
        return {*workspace.change.python_paths, *users_of(workspace, touched)}

    def _spoilt_paths(
        self, trial: Sequence[Candidate], graders: Sequence[Grader], with_callers: bool
    ) -> set[str]:
        """The files in which applying `trial` leaves a target, brings a fault or breaks a tool."""
        files = _applied(trial)
        involved = {path for candidate in trial for path in _paths(candidate)}
        callers = self._callers(files.values()) if with_callers else set()
        plan = {
            grader: [
                path
                for path in self._plan[grader]
                if (path in involved or (path in callers and grader.reads_callers))
                and not self._head.missed(grader.name, path)
            ]
            for grader in graders
        }
        with self._examiner.workspace.showing({path: file.new for path, file in files.items()}):
            after = self._examiner.examine(plan, "Checking fixes")
        graded = {(grader.name, path) for grader, paths in plan.items() for path in paths}
        before = [f for f in self._head.sightings if (f.grader, f.path) in graded]
        pairs = pair_faults(before, after.sightings, list(files.values()))
        targets = {(fault.kind, fault.place) for each in trial for fault in each.targets}
        return {
            *(path for grader, path in graded if after.missed(grader, path)),
            *(fault.path for fault in after.sightings if fault not in pairs),
            # Even an old one: it keeps the graders from reading the fix.
            *(
                f.path
                for f in after.sightings
                if f.family.name.endswith(SYNTAX_ERROR) and f.path in files
            ),
            *(old.path for old in pairs.values() if (old.kind, old.place) in targets),
        }


def _few_a_file(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Each costs a run of the tools on its whole file, so a large file gets fewer."""
    spent: Counter[str] = Counter()
    for candidate in candidates:
        if spent[candidate.path] < _MOST_BYTES_A_FILE:
            spent[candidate.path] += len(candidate.source.content)
            yield candidate


def _scored(candidate: Candidate, trial: Trial | None) -> Suggestion | None:
    """Of one that the graders accept."""
    # A trial imports the file.
    trial = trial if is_python(candidate.path, candidate.source.content) else None
    if (passed := trial(candidate) if trial else ()) is None:
        return None
    # Where no code may run, the graders' silence stands in for running.
    runs = not trial or Check.RUNS in passed
    earned = points_for(lines=candidate.size, runs=runs, passes_tests=_passes_tests(passed))
    checks = (*_STATIC_CHECKS, *(check.value for check in passed))
    return replace(candidate.suggestion, checks=checks, score=sum(earned.values()))


def _passes_tests(passed: Collection[Check]) -> bool:
    is_no_worse = Check.NEARBY_TESTS in passed or Check.NO_NEARBY_TESTS in passed
    return Check.PROOF in passed and is_no_worse


def _paths(candidate: Candidate) -> set[str]:
    return {candidate.path, *(fault.path for fault in candidate.targets)}


def _by_path(candidates: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    grouped = defaultdict(list)
    for candidate in candidates:
        grouped[candidate.path].append(candidate)
    return grouped


def _applied(candidates: Iterable[Candidate]) -> dict[str, FileChange]:
    texts: dict[tuple[str | None, str | None], tuple[bytes, bytes]] = {}
    for path, group in _by_path(candidates).items():
        source = group[0].source
        texts[path, path] = source.content, apply_suggestions(source, (c.suggestion for c in group))
    return {file.path: file for file in compared(texts) if file.path}


def _is_well_formed(candidate: Candidate) -> bool:
    suggestion, source = candidate.suggestion, candidate.source
    old = source.lines[suggestion.start_line - 1 : suggestion.line]
    new = suggestion.replacement.split("\n")[:-1]
    return (
        1 <= suggestion.start_line <= suggestion.line <= len(source.lines)
        and len(old) <= _MOST_LINES
        and len(new) <= _MOST_LINES
        # GitHub would delete the line instead of blanking it.
        and new != [""]
        # GitHub writes a suggestion as UTF-8, whatever the file declares.
        and (suggestion.replacement.isascii() or source.encoding == "utf-8")
        and _first_indent(new) in (None, _first_indent(old))
    )


def _first_indent(lines: Sequence[str]) -> str | None:
    return next((line.removesuffix(line.lstrip()) for line in lines if line.strip()), None)
