import io
import os
import signal
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from nitless.cli import main


def nitless(directory, *arguments, **variables):
    """The command, in this process, which saves starting Python."""
    command = ["nitless", *map(str, arguments)]
    stdout, stderr = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with (
        chdir(directory),
        patch.object(sys, "argv", command),
        patch.object(signal, "signal"),
        patch.dict(os.environ, variables, COLUMNS="200"),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    stdout.seek(0)
    return CompletedProcess(command, ending.value.code or 0, stdout.read(), stderr.getvalue())


def refusal(done):
    """The one line with which the command turned bad input away."""
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    (line,) = done.stderr.splitlines()
    assert line.startswith("nitless: ")
    return line
