"""`nitless-action`: an Actions event in; a review, outputs and a job summary out."""

import argparse
import os
import sys

from nitless import __version__
from nitless.errors import explained, unwind_on_termination
from nitless_action import runner
from nitless_action.inputs import naming_inputs
from nitless_action.job import run

__all__ = ["main"]

_DESCRIPTION = (
    "Handles the event of a GitHub Actions job. It reads the runner's GITHUB_* variables,"
    " GITHUB_TOKEN, and the Action's inputs as INPUT_*."
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="nitless-action", description=_DESCRIPTION)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.parse_args()
    unwind_on_termination()
    try:
        code = run(os.environ)
    except Exception as error:
        failure = explained(error)
        runner.annotate("error", naming_inputs(str(failure)))
        code = failure.exit_code
    sys.exit(code)
