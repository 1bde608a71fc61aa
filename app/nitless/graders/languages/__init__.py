"""Graders for files that are not Python, and the search for secrets."""

from nitless.graders.languages import oxlint, secrets, shellcheck, zizmor

GRADERS = (shellcheck.GRADER, zizmor.GRADER, oxlint.GRADER, secrets.GRADER)
