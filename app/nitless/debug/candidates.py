"""A model's proposal as a version of the program: tried, scored, and compared with the rest."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nitless.agents.repair import Proposal
from nitless.change.secrets import MASK
from nitless.change.source import Source
from nitless.debug.code_text import edits_between
from nitless.debug.failure import Stage
from nitless.debug.running import Trial
from nitless.finding import Suggestion
from nitless.fixes.applying import apply_suggestions
from nitless.fixes.drafts import span_of
from nitless.fixes.scoring import points_for

_NOT_THE_FILES_OWN = (MASK, "\N{REPLACEMENT CHARACTER}", "\0")


class UnfitError(Exception):
    """Its text follows the word "it"."""


@dataclass(frozen=True)
class Candidate:
    summary: str
    # The version that it edits.
    before: Source
    # None if it could not be applied.
    source: Source | None = None
    trial: Trial | None = None
    # Why it cannot win, however it runs.
    objection: str | None = None
    # It looks like hiding, so it wins only if no other works.
    is_doubtful: bool = False

    @property
    def edits(self) -> list[tuple[range, range]]:
        return edits_between(self.before.lines, (self.source or self.before).lines)

    @property
    def size(self) -> int:
        return sum(max(len(removed), len(added)) for removed, added in self.edits)

    @property
    def earned(self) -> dict[str, int]:
        trial = self.trial
        if not trial or (trial.problem and trial.problem.stage == Stage.BUILD):
            return {}
        passes = bool(trial.tested and trial.tested.passed and not trial.tested.failure)
        return points_for(lines=self.size, runs=not trial.problem, passes_tests=passes)

    @property
    def score(self) -> int:
        return sum(self.earned.values())

    @property
    def works(self) -> bool:
        return bool(self.trial and not self.trial.failure)

    @property
    def merit(self) -> tuple[bool, bool, int]:
        return self.works, not self.is_doubtful, self.score

    @property
    def verdict(self) -> str:
        if not self.trial:
            return f"It {self.objection}."
        if self.trial.failure:
            return self.trial.failure.headline
        return "It works." if self.trial.is_tested else "It runs."


def applied(proposal: Proposal, source: Source) -> Source:
    edits = []
    for draft in proposal.edits:
        hint, text = range(draft.start_line, draft.line + 1), draft.replacement
        if not (span := span_of(draft.replaces, source.masked_lines, hint, draft.start_line)):
            raise UnfitError("quotes lines that are not in the file")
        text = _unmasked(text, source, span)
        if any(mark in text for mark in _NOT_THE_FILES_OWN):
            raise UnfitError("rewrites text that the model was not shown")
        lines = text.replace("\r\n", "\n").removesuffix("\n") + "\n" if text else ""
        edits.append(Suggestion(span[0], span[-1], lines))
    edits.sort(key=lambda edit: edit.start_line)
    if any(one.overlaps(other) for one, other in pairwise(edits)):
        raise UnfitError("has edits that overlap")
    try:
        edited = source.holding(apply_suggestions(source, edits))
    except UnicodeEncodeError as error:
        raise UnfitError(f"uses characters that {source.encoding} lacks") from error
    if edited.lines == source.lines:
        raise UnfitError("changes nothing")
    return edited


def _unmasked(text: str, source: Source, span: range) -> str:
    """With what the masks hide put back, if the edit kept them all."""
    hidden: list[str] = []
    for number in span:
        shown = map(re.escape, source.masked_lines[number - 1].split(MASK))
        if found := re.fullmatch("(.*?)".join(shown), source.lines[number - 1]):
            hidden += found.groups()
    if text.count(MASK) != len(hidden):
        return text
    return re.sub(re.escape(MASK), lambda _: hidden.pop(0), text)


def best(
    candidates: Sequence[Candidate], now: Trial, seen: Collection[str], file_name: str
) -> Candidate | None:
    """One that works or, failing that, one that gets further. Of equals, the model's first."""
    fit = [each for each in candidates if each.works or _gets_further(each, now, seen, file_name)]
    return max(fit, key=lambda each: each.merit, default=None)


def _gets_further(candidate: Candidate, now: Trial, seen: Collection[str], file_name: str) -> bool:
    """A program can have several faults, of which a run shows only the first."""
    trial = candidate.trial
    if not trial or not trial.failure or not now.failure or candidate.is_doubtful:
        return False
    if trial.failure.stage != now.failure.stage:
        return trial.failure.stage > now.failure.stage
    if trial.tested and now.tested and trial.failure.stage == Stage.TESTS:
        return trial.tested.passed > now.tested.passed
    lines = trial.failure.lines_in(file_name)
    is_its_own = not lines or any(lines[0] in added for _, added in candidate.edits)
    stops_sooner = len(trial.stdout) < len(now.stdout) and not now.failure.limit
    return not is_its_own and not stops_sooner and trial.failure.gist not in seen
