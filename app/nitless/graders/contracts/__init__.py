"""What a change broke for the code that relies on it, in any file."""

from nitless.graders.grader import Grader, grade_in

# Each run compares every changed file, so there is only one.
GRADERS = (
    Grader(
        name="contract",
        grade=grade_in(f"{__name__}.grader"),
        is_own=True,
        reads_callers=True,
        files_per_run=1_000_000,
    ),
)
