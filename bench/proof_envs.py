"""For each corpus case, an environment with its package's dependencies but not the package."""

import email
import re
import shutil
import subprocess
import sys
from pathlib import Path

from bench.cases import ROOT, Case, Pull, wheel
from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.proofs.environment import Environment
from nitless.proofs.lab import open_lab

# Optional dependencies that modules import, and bounds that the release could not foresee.
_BESIDES = {
    "anyio": ["pytest<8.4"],
    "celery": ["setuptools<70", "pytz"],
    "httpx": ["sniffio"],
    "pyjwt": ["cryptography"],
    "scrapy": ["Twisted<22.11", "pyOpenSSL<22.1", "cryptography<38", "setuptools<70", "w3lib<2.2"],
    "starlette": ["httpx<0.28", "python-multipart", "jinja2", "itsdangerous"],
    "uvicorn": ["wsproto<0.16"],
}
_IMPORTING = "import importlib\n\ndef test():\n    importlib.import_module({module!r})\n"


def environment_for(case: Case) -> Path:
    folder = ROOT / ".environments" / case["id"]
    wanted, stamp = _requirements(case), folder / "requirements.txt"
    if stamp.exists() and stamp.read_text().splitlines() == wanted:
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    if wanted and not _install(folder, wanted):
        # An old bound may leave no wheel for this Python.
        for requirement in wanted:
            unbounded = re.sub(r"^([\w.\[\]-]+)[^;]*", r"\1", requirement)
            _ = _install(folder, [requirement]) or _install(folder, [unbounded])
    stamp.write_text("".join(f"{requirement}\n" for requirement in wanted))
    return folder


def import_failures(pull: Pull, folder: Path) -> list[str]:
    """Of the package, and of each module that the pull request changes, in the sandbox."""
    failures = []
    with compare(pull.repo, pull.base, pull.head) as comparison:
        change = read_change(comparison.revisions, Settings())
        with open_lab(Environment(path=folder), change, lambda _: None) as lab:
            for side, copy in (("base", lab.base), ("head", lab.head)):
                for path in (each for each in change.python_paths if each in copy.entries):
                    code = _IMPORTING.format(module=copy.modules_of(path)[0])
                    run = next(lab.run_test(copy, path, code))
                    if not run.passed or run.used_installed:
                        why = run.failure or run.stopped or "an installed version was loaded"
                        failures.append(f"{path} at {side}: {why}")
    return failures


def _requirements(case: Case) -> list[str]:
    """The newer release's, which the older one can usually live with."""
    version = case["fixed"]
    archive = wheel(case["package"], version, case["sha256"][version])
    (name,) = (each for each in archive.namelist() if each.endswith(".dist-info/METADATA"))
    declared = email.message_from_bytes(archive.read(name)).get_all("Requires-Dist", [])
    needed = [" ".join(each.split()) for each in declared if "extra" not in each.partition(";")[2]]
    return [*needed, *_BESIDES.get(case["package"], [])]


def _install(folder: Path, requirements: list[str]) -> bool:
    pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin/python")]
    command = [*pip, "install", "--quiet", "--only-binary=:all:", *requirements]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
