"""Running a user's own file with no sandbox, when they ask for that: still on a copy."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from nitless.sandbox.job import Job, Limit, Ran
from nitless.sandbox.supervising import shell_for, supervise
from nitless.sandbox.trees import File, write_tree


class Unconfined:
    """Only time, output and each process's memory are limited."""

    def run(self, job: Job) -> Ran:
        with tempfile.TemporaryDirectory(prefix="nitless-") as directory:
            scratch = Path(directory).resolve()
            overlay = write_tree(scratch / "overlay", (File(*each) for each in job.files.items()))
            command = shell_for(job, job.tree.directory, overlay.directory, scratch)
            return supervise(command, job, scratch, _GroupGuard())


class _GroupGuard:
    def exceeded(self) -> Limit | None:
        return None

    def end(self, process: subprocess.Popen[bytes]) -> None:
        # macOS refuses to signal a group in which only the dead are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
