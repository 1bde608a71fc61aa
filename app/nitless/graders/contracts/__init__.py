from nitless.graders.grader import Grader

GRADERS: tuple[Grader, ...] = ()
