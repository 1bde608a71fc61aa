"""Reading a git repository without running anything that it configures."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from nitless.errors import InputError, ToolError

_TIMEOUT_SECONDS = 600
_BATCH_BYTES = 16_000_000
_SHA256_DIGITS = 64
_SAFE_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "protocol.ext.allow": "never",
    # Or `grep` would enter submodules, and fail on one that is not up to date.
    "submodule.recurse": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_SAFE_ENVIRONMENT = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# The rest of git's variables would point it at another repository or program, as in a hook.
_INHERITED = ("GIT_SSL_", "GIT_SSH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")


class GitError(ToolError):
    pass


class Entry(NamedTuple):
    mode: str
    oid: str
    size: int

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


@dataclass(frozen=True)
class Repository:
    directory: Path
    # Passed in the environment, so that a credential never shows in the process list.
    config: Mapping[str, str] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def create(cls, directory: Path, like: str = "") -> Self:
        """An empty bare repository that can hold the commit `like`, whatever git's default is."""
        directory.mkdir(parents=True, exist_ok=True)
        repository = cls(directory, environment={"GIT_DIR": str(directory)})
        algorithm = "sha256" if len(like) == _SHA256_DIGITS else "sha1"
        repository.run("init", "--quiet", "--bare", "--template=", f"--object-format={algorithm}")
        return repository

    @property
    def is_mirror(self) -> bool:
        """Whether we made it, to fetch into."""
        return "GIT_DIR" in self.environment

    def identity(self) -> str:
        """What tells it from other repositories. A mirror's folder may last for only one review."""
        if not self.is_mirror:
            return str(self.directory)
        # Each line ends with the address that it was fetched from.
        fetched = os.fsdecode((self.directory / "FETCH_HEAD").read_bytes())
        return "".join(fetched.split()[-1:]) or str(self.directory)

    def with_config(self, config: Mapping[str, str]) -> Self:
        return replace(self, config={**self.config, **config})

    def with_environment(self, **variables: str) -> Self:
        return replace(self, environment={**self.environment, **variables})

    def run(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        config = {**self.config, **_SAFE_CONFIG}
        names = {key: f"GIT_NITLESS_{index}" for index, key in enumerate(config)}
        # An old git refuses this option, whereas it would silently ignore GIT_CONFIG_COUNT.
        options = [f"--config-env={key}={name}" for key, name in names.items()]
        try:
            done = subprocess.run(
                ["git", *options, "-C", self.directory, *arguments],
                input=stdin,
                capture_output=True,
                env=self._variables() | {names[key]: value for key, value in config.items()},
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except FileNotFoundError as error:
            raise InputError("git is not installed; install it and put it on PATH.") from error
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {arguments[0]} took over {_TIMEOUT_SECONDS} s.") from error
        if done.stderr.startswith(b"unknown option: --config-env"):
            raise InputError("git is too old; install 2.31 or newer.")
        if done.returncode not in ok:
            raise GitError(f"git {arguments[0]} failed: {_complaint(done.stderr)}")
        return done.stdout

    def text(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, ok=ok)).removesuffix("\n")

    def fields(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """The NUL-terminated output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments, stdin=stdin, ok=ok)).split("\0")[:-1]

    def git_path(self, name: str) -> Path:
        return self.directory / self.text("rev-parse", "--git-path", name)

    def commit(self, ref: str) -> str | None:
        peeled = f"{ref}^{{commit}}"
        found = self.text("rev-parse", "-q", "--verify", "--end-of-options", peeled, ok=(0, 1, 128))
        # A range such as `a..b`, or `^a`, is printed too.
        return found if found.isalnum() else None

    def merge_base(self, first: str, second: str) -> str | None:
        return self.text("merge-base", first, second, ok=(0, 1)) or None

    def entries(self, tree: str, *paths: str) -> dict[str, Entry]:
        entries = {}
        for row in self.fields("ls-tree", "-r", "-l", "-z", "--full-tree", tree, "--", *paths):
            description, path = row.split("\t", 1)
            mode, _kind, oid, size = description.split()
            entries[path] = Entry(mode, oid, int(size) if size.isdigit() else 0)
        return entries

    def blobs(self, entries: Iterable[Entry]) -> Iterator[bytes]:
        """The content of each entry, in order, with only a batch in memory at a time."""
        batch: list[Entry] = []
        size = 0
        for entry in entries:
            batch.append(entry)
            size += entry.size
            if size > _BATCH_BYTES:
                yield from self._read_batch(batch)
                batch, size = [], 0
        if batch:
            yield from self._read_batch(batch)

    def _read_batch(self, batch: list[Entry]) -> Iterator[bytes]:
        request = "".join(f"{entry.oid}\n" for entry in batch).encode()
        output, position = self.run("cat-file", "--batch", "--buffer", stdin=request), 0
        for entry in batch:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise GitError(
                    f"git object {entry.oid} is missing; run `git fsck`, or clone again."
                )
            position = start + int(size) + 1
            yield output[start : position - 1]

    def _variables(self) -> dict[str, str]:
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_INHERITED)
        }
        return variables | _SAFE_ENVIRONMENT | dict(self.environment)


def _complaint(stderr: bytes) -> str:
    lines = stderr.decode(errors="replace").splitlines() or ["no reason given"]
    return next((line for line in lines if line.startswith("fatal: ")), lines[-1]).removeprefix(
        "fatal: "
    )
