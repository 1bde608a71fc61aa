"""Go's standard library, compiled once. Each run would otherwise spend half a minute on it.

Only a program of ours fills the cache, and runs see it read-only, so none can spoil it.
"""

import hashlib
import os
import tempfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from nitless.errors import ToolError
from nitless.sandbox import process
from nitless.sandbox.tools import Tools, locate
from nitless.store.home import home

_LIMITS = process.Limits(seconds=600, megabytes=4096)


def warm_cache(version: str, tools: Tools) -> Path:
    name = hashlib.sha256(os.fsencode(f"{version} {tools.variables['GOROOT']}")).hexdigest()[:12]
    cache = home() / "go" / name
    if not cache.exists():
        cache.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            draft = _filled(Path(scratch), tools)
            # Another run may have been quicker.
            with suppress(OSError):
                draft.rename(cache)
    return cache


def _filled(scratch: Path, tools: Tools) -> Path:
    draft, folder = scratch / "cache", scratch / "program"
    folder.mkdir()
    (folder / "warm_test.go").write_bytes((files(__package__) / "data/warm_test.go").read_bytes())
    variables = {
        **tools.variables,
        "PATH": os.pathsep.join([*map(str, tools.searched), os.defpath]),
        "GOCACHE": draft / "go",
        "STATICCHECK_CACHE": draft / "staticcheck",
    }
    env = ["env", *(f"{name}={value}" for name, value in variables.items())]
    process.run([*env, "go", "vet", "warm_test.go"], folder, limits=_LIMITS)
    process.run([*env, "go", "test", "-vet=off", "warm_test.go"], folder, limits=_LIMITS)
    if staticcheck := locate("staticcheck"):
        # It may be too old for this Go. Its own run will say so.
        with suppress(ToolError):
            process.run([*env, str(staticcheck), "warm_test.go"], folder, (0, 1), _LIMITS)
    # A run that root starts belongs to another user.
    for path in (draft, *draft.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    return draft
