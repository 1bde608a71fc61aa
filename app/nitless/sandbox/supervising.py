"""Starting a job's shell, collecting its output, and stopping it at a limit."""

import os
import selectors
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from shlex import quote
from typing import Protocol

from nitless.errors import ToolError
from nitless.sandbox.job import Bounds, Job, Limit, Ran

_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_SECONDS_BETWEEN_LOOKS = 0.05
_CHUNK_BYTES = 65_536
# It prints a dot when the copy is made and another when the build is done. The shell stays, so
# that in the sandbox the first process is ours, and the kernel ends all others when it ends.
# The first dot fails if we died too early for bubblewrap to pass that on.
_SCRIPT = """\
ulimit -c 0
ulimit -d {data_kilobytes} 2>/dev/null
{preamble}
mkdir {copy} && cp -RP {tree}/. {copy} && cp -Rf {overlay}/. {copy} || exit
mkdir -p {folder} && cd {folder} || exit
printf . || exit
said=$(sh -c "$1" 2>&1 </dev/null) || {{ printf '%s\\n' "$said" >&2; exit 1; }}
printf .
sh -c "$2"
exit
"""


class Guard(Protocol):
    def exceeded(self) -> Limit | None: ...

    def end(self, process: subprocess.Popen[bytes]) -> None:
        """Ends every process of the run."""


def shell_for(job: Job, tree: Path, overlay: Path, scratch: Path, preamble: str = "") -> list[str]:
    """The paths are as the shell will see them."""
    script = _SCRIPT.format(
        # A backstop for each process, against one that grows between two looks.
        data_kilobytes=2 * job.bounds.megabytes * 1024,
        preamble=preamble,
        tree=quote(str(tree)),
        overlay=quote(str(overlay)),
        copy=quote(str(copy_in(scratch))),
        folder=quote(str(copy_in(scratch) / job.folder)),
    )
    # Set only now, so that the job's PATH and libraries choose nothing that makes the sandbox.
    variables = [f"{name}={value}" for name, value in environment_for(job, scratch).items()]
    return ["/usr/bin/env", "-i", *variables, "/bin/sh", "-c", script, "sh", job.build, job.command]


def copy_in(scratch: Path) -> Path:
    return scratch / "copy"


def environment_for(job: Job, scratch: Path) -> dict[str, str]:
    return {
        "PATH": os.pathsep.join(dict.fromkeys([*map(str, job.tools.searched), *_SYSTEM_PATH])),
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "COPY": str(copy_in(scratch)),
        "USER": "nobody",
        "LANG": "C.UTF-8",
        "NO_COLOR": "1",
        # On a large machine, a thread for each core would alone pass the limit on processes.
        **dict.fromkeys(("GOMAXPROCS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS"), "4"),
        **job.tools.variables,
    }


def supervise(
    command: Sequence[str], job: Job, scratch: Path, guard: Guard, pass_fds: Sequence[int] = ()
) -> Ran:
    with _Pipes() as pipes:
        process = subprocess.Popen(
            command,
            env={"PATH": os.pathsep.join(_SYSTEM_PATH)},
            cwd="/",
            stdin=pipes.their_input,
            stdout=pipes.their_outputs[0],
            stderr=pipes.their_outputs[1],
            pass_fds=pass_fds,
            start_new_session=True,
        )
        try:
            pipes.send(job.stdin if isinstance(job.stdin, bytes) else job.stdin.result())
            limit = _watch(process, pipes, job.bounds, guard)
        finally:
            guard.end(process)
            process.wait()
        while pipes.printed <= job.bounds.output_bytes and pipes.pump(0):
            pass
        read_input = pipes.was_input_read()
    # So that what it printed is the same wherever it ran.
    copy = os.fsencode(f"{copy_in(scratch)}/")
    stdout, stderr = (bytes(output).replace(copy, b"") for output in pipes.outputs)
    if not stdout and not limit:
        reason = stderr.decode(errors="replace").strip().partition("\n")[0]
        raise ToolError(f"The run could not be set up ({reason}); see `nitless doctor`.")
    if pipes.printed > job.bounds.output_bytes:
        limit = Limit.OUTPUT
    return Ran(
        exit_code=process.returncode,
        stdout=stdout[2:],
        stderr=stderr,
        was_built=len(stdout) >= 2,
        read_input=read_input,
        limit=limit,
    )


def _watch(
    process: subprocess.Popen[bytes], pipes: "_Pipes", bounds: Bounds, guard: Guard
) -> Limit | None:
    looked, is_built = time.monotonic(), False
    deadline = looked + bounds.build_seconds
    while process.poll() is None:
        pipes.pump(_SECONDS_BETWEEN_LOOKS / 5)
        now = time.monotonic()
        if not is_built and len(pipes.outputs[0]) >= 2:
            deadline, is_built = now + bounds.seconds, True
        if now > deadline:
            return Limit.TIME
        if pipes.printed > bounds.output_bytes:
            return Limit.OUTPUT
        if now - looked >= _SECONDS_BETWEEN_LOOKS:
            looked = now
            if limit := guard.exceeded():
                return limit
    return None


class _Pipes(ExitStack):
    """We keep both ends of each, so we can tell afterwards whether the input was read."""

    def __init__(self) -> None:
        super().__init__()
        self.outputs = (bytearray(), bytearray())
        self._unsent, self._sent = memoryview(b""), 0
        self._selector = self.enter_context(selectors.DefaultSelector())
        self.their_input, feed = self._pipe()
        self._feed = self.enter_context(os.fdopen(feed, "wb", buffering=0))
        self.callback(os.close, self.their_input)
        os.set_blocking(feed, False)
        self._selector.register(self._feed, selectors.EVENT_WRITE)
        self.their_outputs: list[int] = []
        for output in self.outputs:
            ours, theirs = self._pipe()
            self.callback(os.close, ours)
            self.callback(os.close, theirs)
            self._selector.register(ours, selectors.EVENT_READ, output)
            self.their_outputs.append(theirs)

    @property
    def printed(self) -> int:
        return sum(map(len, self.outputs))

    def send(self, stdin: bytes) -> None:
        self._unsent = memoryview(stdin)

    def pump(self, seconds: float) -> bool:
        """Whether anything moved."""
        ready = self._selector.select(seconds)
        for key, _ in ready:
            if key.data is not None:
                key.data.extend(os.read(key.fd, _CHUNK_BYTES))
            elif self._unsent:
                sent = self._feed.write(self._unsent[:_CHUNK_BYTES]) or 0
                self._unsent, self._sent = self._unsent[sent:], self._sent + sent
            else:
                self._selector.unregister(self._feed)
                self._feed.close()
        return bool(ready)

    def was_input_read(self) -> bool:
        self._feed.close()
        return bool(self._sent) and len(os.read(self.their_input, self._sent)) < self._sent

    @staticmethod
    def _pipe() -> tuple[int, int]:
        ends = os.pipe()
        # A run that root starts is another user's, who could not open `/dev/stdin` otherwise.
        if os.geteuid() == 0:
            os.fchmod(ends[0], 0o666)
        return ends
