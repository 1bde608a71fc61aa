"""Installing the optional analyzers, each only once a change has files for it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nitless.change.model import Revisions
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.graders import languages
from nitless.graders.introduced import lacking_tools
from nitless_action import runner

_LOCKS = Path(__file__).with_name("locks")
# All that an installer takes from the job: how to reach a registry. No token is among them.
_FOR_INSTALLERS = re.compile(
    r"HOME|PATH|TMPDIR|LD_LIBRARY_PATH|XDG_\w+|\w+_PROXY|\w+_CA_BUNDLE|SSL_CERT_(DIR|FILE)"
    r"|NODE_EXTRA_CA_CERTS|NPM_CONFIG_(REGISTRY|CAFILE)",
    re.IGNORECASE,
)
# The review step is given no PIP_ variable, so action.yml passes these on under other names.
_FOR_PIP = ("PIP_INDEX_URL", "PIP_CERT", "PIP_TRUSTED_HOST")
_SECONDS = 180

_Run = Callable[[Sequence[str | Path]], None]


def _zizmor(folder: Path, run: _Run) -> Path:
    pip = [sys.executable, "-I", "-m", "pip", "--python", sys.executable, "install", "--no-input"]
    locked = ["--require-hashes", "--only-binary", ":all:", "--no-deps", "--no-user"]
    run([*pip, *locked, "--target", str(folder), "--requirement", str(_LOCKS / "zizmor.txt")])
    return folder / "bin"


def _oxlint(folder: Path, run: _Run) -> Path:
    for name in ("package.json", "package-lock.json"):
        shutil.copyfile(_LOCKS / name, folder / name)
    run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--engine-strict"])
    return folder / "node_modules/.bin"


def _shellcheck(folder: Path, run: _Run) -> Path:
    """Unpacked, not installed, which needs no root."""
    run(["apt-get", "download", "shellcheck"])
    for package in folder.glob("*.deb"):
        run(["dpkg-deb", "--extract", package, folder])
    return folder / "usr/bin"


_INSTALLERS = {"zizmor": _zizmor, "oxlint": _oxlint, "shellcheck": _shellcheck}


@dataclass(frozen=True)
class Tools:
    """They are put in the folder that NITLESS_TOOLS names. Without it, none is installed."""

    environment: Mapping[str, str]

    def provide(self, revisions: Revisions, settings: Settings) -> None:
        if not (home := self.environment.get("NITLESS_TOOLS")):
            return
        for grader in lacking_tools(read_change(revisions, settings), languages.GRADERS):
            runner.log(f"Installing {grader.name}")
            try:
                programs = self._install(grader.name, Path(home, grader.name))
            except (OSError, subprocess.SubprocessError):
                remedy = "install it in an earlier step, and put it on PATH"
                runner.annotate("warning", f"{grader.name} could not be installed; {remedy}.")
            else:
                os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(programs)])

    def _install(self, name: str, folder: Path) -> Path:
        variables = {n: v for n, v in self.environment.items() if _FOR_INSTALLERS.fullmatch(n)}
        variables |= {n: v for n in _FOR_PIP if (v := self.environment.get(f"NITLESS_{n}"))}

        def run(command: Sequence[str | Path]) -> None:
            subprocess.run(
                command,
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=True,
            )

        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        programs = _INSTALLERS[name](folder, run)
        run([programs / name, "--version"])
        return programs
