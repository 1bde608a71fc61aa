"""The corpus: defects that shipped in well-known packages, as git repositories.

The code comes from published wheels at run time. It is unpacked, never installed or run.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Case = dict[str, Any]

_MANIFESTS = Path(__file__).parent
CASES: list[Case] = json.loads((_MANIFESTS / "cases.json").read_text())
# Each set is one pull request per case, as (base tag, head tag).
SETS = {"defect": ("base", "defect"), "fix": ("released", "fixed"), "release": ("base", "released")}
ROOT = Path(os.environ.get("NITLESS_CORPUS") or Path.home() / ".cache/nitless-corpus")
# A wider comment would hit by covering, not by pointing.
_WIDEST_HIT = 10


@dataclass(frozen=True)
class Pull:
    set_name: str
    case: Case
    repo: Path
    base: str
    head: str

    def added_lines(self) -> int:
        rows = git(self.repo, "diff", "--numstat", self.base, self.head, "--", "*.py").splitlines()
        return sum(int(row.split()[0].replace("-", "0")) for row in rows)

    def is_defect(self, path: str, first: int, last: int) -> bool:
        return (
            self.set_name != "fix"
            and last - first < _WIDEST_HIT
            and any(
                spot["path"] == path and first <= spot["end"] and last >= spot["start"]
                for spot in self.case["locations"]
            )
        )


def pulls(set_name: str, held_out: bool = False) -> Iterator[Pull]:
    """The held-out cases are for scoring. A rule that is tuned on them spoils them."""
    for case in json.loads((_MANIFESTS / "held_out.json").read_text()) if held_out else CASES:
        # A reverted fix runs backwards in time, so it is no real release.
        if set_name != "release" or case["kind"] == "regression":
            yield Pull(set_name, case, repository(case), *SETS[set_name])


def git(repo: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=corpus", "-c", "user.email=corpus@example.invalid"]
    return subprocess.check_output(["git", "-C", repo, *identity, *arguments], text=True)


def wheel(package: str, version: str, sha256: str) -> zipfile.ZipFile:
    path = ROOT / ".wheels" / f"{sha256}.whl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            flags = ["-q", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
            pin = f"{package}=={version}"
            download = [sys.executable, "-m", "pip", "download", *flags, "-d", scratch, pin]
            subprocess.run(download, check=True)
            (found,) = Path(scratch).iterdir()
            if hashlib.sha256(found.read_bytes()).hexdigest() != sha256:
                sys.exit(f"{pin}: the wheel's checksum differs from the manifest")
            shutil.move(found, path)
    return zipfile.ZipFile(path)


def repository(case: Case) -> Path:
    repo = ROOT / case["id"]
    if repo.exists():
        return repo
    ROOT.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=ROOT, prefix=".draft"))
    git(draft, "init", "-q", "-b", "main")

    def commit(tag: str, version: str, only: list[str] | None = None) -> None:
        archive = wheel(case["package"], version, case["sha256"][version])
        if only is None:
            git(draft, "rm", "-rq", "--ignore-unmatch", ".")
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
        archive.extractall(draft, [name for name in names if only is None or name in only])
        git(draft, "add", "-Af")
        git(draft, "commit", "-q", "--allow-empty", "-m", "Update")
        git(draft, "tag", tag)

    commit("base", case["base"])
    commit("released", case["head"])
    commit("fixed", case["fixed"], case["files"])
    git(draft, "checkout", "-q", "--detach", "base")
    commit("defect", case["head"], case["files"])
    return draft.rename(repo)
