"""Starting an analyzer with a scrubbed environment and limits on time and memory."""

import os
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from nitless.errors import ToolError

_LAUNCHER = Path(__file__).with_name("launcher.py")
# A shell sets the limits because `preexec_fn` is not safe beside threads.
_LIMITED = 'ulimit -c 0; ulimit -d "$1" 2>/dev/null; shift; exec "$@"'
# Each thread's stack and arena count against the memory limit.
_THREADS = str(min(os.cpu_count() or 1, 4))


class TimeLimitError(ToolError):
    pass


class StoppedError(ToolError):
    """As by Ctrl-C. It is no fault of the tool's, so a partial review would be the wrong answer."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 180
    megabytes: int = 2048


ANALYZER_LIMITS = Limits()


def run(
    command: Sequence[str],
    directory: Path,
    ok: Collection[int] = (0,),
    limits: Limits = ANALYZER_LIMITS,
) -> bytes:
    """The command's output. Any exit code outside `ok` is a `ToolError`."""
    try:
        done = subprocess.run(
            limited(command, limits),
            cwd=directory,
            env=scrubbed_environment(directory),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise TimeLimitError(f"stopped at its time limit of {limits.seconds:g} s") from error
    if -done.returncode in (signal.SIGINT, signal.SIGTERM):
        raise StoppedError("An analyzer was told to stop; review again.")
    if done.returncode < 0:
        raise ToolError(f"ended by a signal: {signal.strsignal(-done.returncode)}")
    if done.returncode not in ok:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ToolError(f"exited with {done.returncode}: {last_words[:200]}")
    return done.stdout


def limited(command: Sequence[str], limits: Limits) -> list[str]:
    """The command within its limit on memory."""
    return ["/bin/sh", "-c", _LIMITED, "sh", str(limits.megabytes * 1024), *command]


def scrubbed_environment(directory: Path) -> dict[str, str]:
    environment = {
        "PATH": os.defpath,
        "HOME": str(directory.parent),
        "TMPDIR": str(directory.parent),
        "LC_ALL": "C",
        "RAYON_NUM_THREADS": _THREADS,
        "TY_MAX_PARALLELISM": _THREADS,
    }
    # Some builds of Python, such as a hosted runner's, find their own library only this way.
    if library_path := os.environ.get("LD_LIBRARY_PATH"):
        folders = filter(os.path.isabs, library_path.split(os.pathsep))
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(folders)
    return environment


def python_tool(module: str, driver: str = "") -> list[str]:
    """The command for `python -m module` that can import nothing from its working directory.

    With `driver`, it is `DRIVER_driver.py` that starts the module.
    """
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ToolError(f"{module} is not installed; install Nitless again")
    installed_in = Path(spec.origin).parents[1]
    python = [sys.executable, "-I", "-B", "-X", "utf8"]
    return [*python, str(_LAUNCHER), str(installed_in), driver or module]
