"""The yardstick for speed: ten modules of click, going from 8.1.7 to 8.1.8."""

from collections.abc import Sequence
from pathlib import Path

from bench.cases import git, wheel

_OLD = ("8.1.7", "ae74fb96c20a0277a1d615f1e4d73c8414f5a98db8b799a7931d1582f3390c28")
_NEW = ("8.1.8", "63c132bbbed01578a06712a2d1f497bb62d9c1c0d329b7903a866228027263b2")
_MODULES = "_termui_impl core exceptions globals parser shell_completion termui testing types utils"
FILES = [f"click/{module}.py" for module in _MODULES.split()]


def build(repo: Path, packages: Sequence[str] = ("click",)) -> Path:
    """A repository with the tags `base` and `head`, and `head` checked out.

    Each package is a copy of click, whose imports are relative.
    """
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    old, new = wheel("click", *_OLD), wheel("click", *_NEW)
    everything = [n for n in new.namelist() if n.startswith("click/") and not n.endswith("/")]
    for tag, earlier in (("base", FILES), ("head", [])):
        for package in packages:
            (repo / package).mkdir(exist_ok=True)
            for name in everything:
                content = (old if name in earlier else new).read(name)
                (repo / package / Path(name).name).write_bytes(content)
        commit(repo, tag)
    return repo


def commit(repo: Path, tag: str) -> None:
    git(repo, "add", "-Af")
    git(repo, "commit", "-q", "-m", "Update")
    git(repo, "tag", tag)
