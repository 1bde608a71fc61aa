"""Choosing rules by the prefixes of their codes, as ruff and flake8 both do."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from nitless.graders.catalog import Family
from nitless.review.linters.files import Globs, Stance


class Choice(NamedTuple):
    """One file's selectors. The more specific wins, and `ignored` wins a tie."""

    selected: Collection[str]
    ignored: Collection[str]


class FileIgnore(NamedTuple):
    files: Globs
    codes: Collection[str]
    is_for_all_others: bool = False


@dataclass(frozen=True)
class Selection:
    # Each outranks those before it, however specific they are.
    choices: Sequence[Choice]
    by_file: Sequence[FileIgnore]
    skips: Callable[[PurePosixPath], bool]

    def stance(self, family: Family, path: PurePosixPath) -> Stance:
        if self.skips(path):
            return Stance.UNSAID
        here = [
            c for e in self.by_file if e.files.name(path) != e.is_for_all_others for c in e.codes
        ]
        choices = [*self.choices, Choice((), here)]
        codes = [rule.removeprefix("ruff/") for rule in family.seen_by if rule.startswith("ruff/")]
        stances = {_stance_on(code, choices) for code in codes}
        if any(_stance_on(alias, choices) == Stance.OFF_BY_NAME for alias in family.aliases):
            stances.add(Stance.OFF_BY_NAME)
        return next((stance for stance in Stance if stance in stances), Stance.UNSAID)


def _stance_on(code: str, choices: Sequence[Choice]) -> Stance:
    stance = Stance.UNSAID
    for selected, ignored in choices:
        on, off = _closest(selected, code), _closest(ignored, code)
        if on > off:
            stance = Stance.ENFORCED
        elif off and stance != Stance.OFF_BY_NAME:
            stance = Stance.OFF_BY_NAME if code in ignored else Stance.OFF
    return stance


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
