"""Following request data to the calls in which it can do harm."""

from nitless.graders.grader import Grader, grade_in

GRADERS = (
    Grader(
        name="flow",
        grade=grade_in(f"{__name__}.grader"),
        is_own=True,
        reads_callers=True,
        follows_imports=True,
    ),
)
