"""Every grader. A new one is a module, a line here, its rules in `rules/`, and a test."""

from nitless.graders import bandit, changes, contracts, flow, languages, pylint, ruff, ty

# The slowest come first, so that they start first.
GRADERS = (
    *(pylint.GRADER, bandit.GRADER, ty.GRADER, ruff.GRADER),
    *languages.GRADERS,
    *contracts.GRADERS,
    *flow.GRADERS,
    *changes.GRADERS,
)
