"""Rules of our own, most of which compare a function with what it was at the base."""

from nitless.graders.grader import Grader, grade_in

GRADERS = (Grader(name="change", grade=grade_in(f"{__name__}.grader"), is_own=True),)
