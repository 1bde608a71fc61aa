"""Installs a lock and the checkout into .venv. Called by `set_up` in common.sh.

`.venv/.stamp` holds STATE:CHECKSUM:ROOT, where STATE names the installed lock or is one of the two
below.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

# pip was cut short and may have left half a package, which it would later take for a whole one.
UNFINISHED = "unfinished"
# pip gave up by itself and left the environment sound.
FAILED = "failed"
# Each would send the packages somewhere other than .venv.
REDIRECTIONS = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON")


def main(lock: str, checksum: str, root: str) -> int:
    os.chdir(root)
    # Simultaneous first runs take turns. The kernel frees the turn however its holder ends.
    turn = os.open("pyproject.toml", os.O_RDONLY)
    fcntl.flock(turn, fcntl.LOCK_EX)
    variables = {name: value for name, value in os.environ.items() if name not in REDIRECTIONS}

    def run(*command: str | Path) -> bool:
        status = subprocess.run(command, env=variables, pass_fds=[turn]).returncode
        if status < 0:
            sys.exit(fail(f"the set-up was killed by signal {-status}; run this again."))
        return status == 0

    venv = Path(root, ".venv")
    python, stamp = venv / "bin/python", venv / ".stamp"
    state, installed, origin = read_stamp(stamp) or ("", "", root)
    # An environment does not survive a move: its scripts name their interpreter in full.
    sound = state != UNFINISHED and origin == root and can_install(python)
    if sound and state in (lock, "dev") and installed == checksum and has_command(venv):
        return 0

    print(f"Setting up {venv} from requirements/{lock}.txt", flush=True)
    if not sound:
        remove(venv)
        venv.mkdir()
    stamp.write_text(f"{UNFINISHED}::{root}")
    if not sound and not run(sys.executable, "-I", "-m", "venv", venv):
        return fail(f"{venv} could not be created; fix the error above and run this again.")

    pip = (python, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    pip += ("--no-user", "--no-deps")
    if not (
        run(*pip, "--require-hashes", "--requirement", f"requirements/{lock}.txt")
        and run(*pip, "--no-build-isolation", "--editable", ".")
    ):
        stamp.write_text(f"{FAILED}::{root}")
        return fail("pip could not install the packages; fix the error above and run this again.")
    # pip does this for what it copies. Without it, PYTHONDONTWRITEBYTECODE slows every start.
    run(python, "-I", "-m", "compileall", "-qq", "app", "action", "webhook")
    stamp.write_text(f"{lock}:{checksum}:{root}")
    return 0


def read_stamp(stamp: Path) -> list[str] | None:
    fields = stamp.read_text().split(":", 2) if stamp.is_file() else []
    return fields if len(fields) == 3 else None


def can_install(python: Path) -> bool:
    probe = [python, "-I", "-c", "import sys, pip; sys.exit(sys.version_info < (3, 11))"]
    return python.exists() and subprocess.run(probe, capture_output=True).returncode == 0


def has_command(venv: Path) -> bool:
    return (venv / "bin/nitless").exists()


def remove(venv: Path) -> None:
    if venv.is_symlink():
        venv.unlink()
    elif venv.exists():
        shutil.rmtree(venv)


def fail(message: str) -> int:
    print(f"nitless: {message}")
    return 2


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(fail(f".venv could not be set up ({error}); make sure the checkout is writable."))
