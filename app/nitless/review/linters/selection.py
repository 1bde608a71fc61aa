"""Choosing rules by the prefixes of their codes, as ruff and flake8 both do."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from nitless.graders.catalog import Family
from nitless.review.linters.files import Stance, covers


@dataclass(frozen=True)
class Selection:
    selected: Collection[str]
    ignored: Collection[str]
    # Patterns, each with the codes that it ignores. One with `!` first is for all other files.
    by_file: Sequence[tuple[str, Collection[str]]]
    excluded: Collection[str]

    def stance(self, family: Family, path: PurePosixPath) -> Stance:
        if covers(self.excluded, path):
            return Stance.UNSAID
        ignored_here = [
            code
            for pattern, codes in self.by_file
            if covers([pattern.removeprefix("!")], path) != pattern.startswith("!")
            for code in codes
        ]
        codes = [rule.removeprefix("ruff/") for rule in family.seen_by if rule.startswith("ruff/")]
        stances = {self._stance_on(code, ignored_here) for code in codes}
        if not {*ignored_here, *self.ignored}.isdisjoint(family.aliases):
            stances.add(Stance.OFF_BY_NAME)
        return next((stance for stance in Stance if stance in stances), Stance.UNSAID)

    def _stance_on(self, code: str, ignored_here: Collection[str]) -> Stance:
        on, off = _closest(self.selected, code), _closest(self.ignored, code)
        if not _closest(ignored_here, code) and on > off:
            return Stance.ENFORCED
        if code in ignored_here or code in self.ignored:
            return Stance.OFF_BY_NAME
        return Stance.OFF if off or _closest(ignored_here, code) else Stance.UNSAID


def _closest(selectors: Collection[str], code: str) -> int:
    """How specific the best match is; 0 for none. `F` does not select `FURB1`."""
    return max(
        (
            1 if each == "ALL" else 1 + len(each)
            for each in selectors
            if each == "ALL" or re.fullmatch(rf"{re.escape(each)}(?:(?<=PL)[CERW])?\d*", code)
        ),
        default=0,
    )
