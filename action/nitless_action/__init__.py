"""`nitless-action`: an Actions event in; a review, outputs and a job summary out."""

import os
import sys

from nitless.errors import explained, unwind_on_termination
from nitless_action import runner
from nitless_action.job import run

__all__ = ["main"]


def main() -> None:
    unwind_on_termination()
    try:
        code = run(os.environ)
    except Exception as error:
        failure = explained(error)
        runner.annotate("error", str(failure))
        code = failure.exit_code
    sys.exit(code)
