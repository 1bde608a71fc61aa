"""What a repository's own linters enforce and turn off. Their settings are read as data only."""

from functools import cache, partial
from pathlib import PurePosixPath

from nitless.change.model import Change
from nitless.config import Settings
from nitless.finding import Category, Finding, Reason, Severity
from nitless.graders.catalog import Family
from nitless.graders.enabling import find_family
from nitless.review.linters import flake8, pylint, ruff
from nitless.review.linters.files import BaseFiles, Stance


class OwnLinters:
    def __init__(self, change: Change, settings: Settings) -> None:
        self._settings, files = settings, BaseFiles(change)
        self._readers = [cache(partial(each.read, files)) for each in (ruff, flake8, pylint)]

    def reason_to_withhold(self, finding: Finding) -> Reason | None:
        family, policies = find_family(finding.family), self._settings.policies_for(finding.path)
        is_pinned = any(family.is_called(name) for policy in policies for name in policy.enable)
        if is_pinned or family.category == Category.SECURITY:
            return None
        stances = self._stances(family, PurePosixPath(finding.path))
        if family.category == Category.LINT:
            if Stance.ENFORCED in stances:
                return Reason.COVERED_BY_CI
            return Reason.MUTED if stances & {Stance.OFF, Stance.OFF_BY_NAME} else None
        # A linter's check for a grave bug is turned off for its false alarms, not from tolerance.
        is_tolerated = Stance.OFF_BY_NAME in stances and Stance.ENFORCED not in stances
        is_grave = any(each.severity.reaches(Severity.HIGH) for each in (family, finding))
        return Reason.MUTED if is_tolerated and not is_grave else None

    def _stances(self, family: Family, path: PurePosixPath) -> set[Stance]:
        """Each linter goes by the settings nearest to the file."""
        stances = set()
        for read in self._readers:
            for folder in path.parents:
                if linter := read(folder):
                    stances.add(linter.stance(family, path))
                    break
        return stances
