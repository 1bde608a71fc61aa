"""Following request data to the calls in which it can do harm."""

from nitless.graders.flow.grader import GRADER

GRADERS = (GRADER,)
