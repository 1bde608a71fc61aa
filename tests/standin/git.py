"""A bare git repository, driven through plumbing and deaf to the user's configuration."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .accounts import noreply_email
from .diffs import DIFF_OPTIONS, Diff, parse_diff

# None deletes the path.
Files = Mapping[str, str | bytes | None]

WEB_COMMITTER = ("GitHub", "noreply@github.com")

# Read once, so that a test may change PATH for the code under test.
_GIT = shutil.which("git") or "git"
_ENVIRONMENT = {
    "PATH": os.environ.get("PATH", os.defpath),
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "LC_ALL": "C",
}
_LOG_FIELDS = "%H%n%T%n%P%n%an%n%ae%n%at%n%cn%n%ce%n%ct%n%B"


class GitError(Exception):
    def __init__(self, done: subprocess.CompletedProcess[bytes]) -> None:
        reason = (done.stderr or done.stdout).decode(errors="replace")
        super().__init__(f"{' '.join(map(str, done.args))}: {reason}")
        self.output = done.stdout


def run_git(*args: str | Path, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    done = subprocess.run(
        [_GIT, *args], input=stdin, env={**_ENVIRONMENT, **(env or {})}, capture_output=True
    )
    if done.returncode:
        raise GitError(done)
    return done.stdout


@dataclass(frozen=True)
class Signature:
    name: str
    email: str
    time: int


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: list[str]
    author: Signature
    committer: Signature
    message: str


@dataclass(frozen=True)
class TreeEntry:
    mode: str
    sha: str
    size: int


def signature(login: str, time: int) -> Signature:
    return Signature(login, noreply_email(login), time)


class BareRepository:
    def __init__(self, path: Path) -> None:
        self.path = path
        # These take full commit ids, so their answers never change.
        self.diff = cache(self._diff)
        self.tree = cache(self._tree)
        self.merge_base = cache(self._merge_base)
        self.log = cache(self._log)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return run_git("--git-dir", self.path, *args, stdin=stdin, env=env)

    def resolve(self, ref: str) -> str | None:
        """The commit that `ref` names. A branch wins over a tag of the same name."""
        if "\n" in ref:
            return None
        names = f"refs/heads/{ref}^{{commit}}\n{ref}^{{commit}}\n".encode()
        answers = self.run("cat-file", "--batch-check=%(objectname)", stdin=names).decode()
        return next((line for line in answers.split("\n") if line.isalnum()), None)

    def blob(self, sha: str) -> bytes:
        return self.run("cat-file", "blob", sha)

    def commit(self, sha: str) -> Commit:
        return self.log("-1", sha)[0]

    def commits_between(self, base: str, head: str) -> list[Commit]:
        return self.log("--reverse", "--topo-order", f"{base}..{head}")

    def changes_of(self, commit: Commit) -> Diff:
        if commit.parents:
            return self.diff(commit.parents[0], commit.sha)
        return self.diff(self.run("mktree").decode().strip(), commit.sha)

    def write_commit(
        self, parent: str | None, files: Files, message: str, by: Signature, committer: Signature
    ) -> str:
        """Store a commit on no branch, with one process however many files it holds."""
        stream = [b"commit refs/scratch\nmark :1\n"]
        for role, who in (("author", by), ("committer", committer)):
            stream.append(f"{role} {who.name} <{who.email}> {who.time} +0000\n".encode())
        stream.append(_data(message + "\n"))
        existing = self.tree(parent) if parent else {}
        if parent:
            stream.append(f"from {parent}\n".encode())
        for path, content in files.items():
            if content is None:
                stream.append(f"D {_quoted(path)}\n".encode())
                continue
            executable = path in existing and existing[path].mode == "100755"
            mode = "100755" if executable else "100644"
            stream += [f"M {mode} inline {_quoted(path)}\n".encode(), _data(content)]
        # A branch that is reset to nothing is never written.
        stream.append(b"\nget-mark :1\nreset refs/scratch\n")
        return self.run("fast-import", "--quiet", stdin=b"".join(stream)).decode().strip()

    def write_merge(self, base: str, head: str, message: str, by: Signature, squash: bool) -> str:
        tree = self.run("merge-tree", "--write-tree", base, head).decode().strip()
        parents = ["-p", base] if squash else ["-p", base, "-p", head]
        env = {}
        for role, (name, email) in (("AUTHOR", (by.name, by.email)), ("COMMITTER", WEB_COMMITTER)):
            env[f"GIT_{role}_NAME"] = name
            env[f"GIT_{role}_EMAIL"] = email
            env[f"GIT_{role}_DATE"] = f"{by.time} +0000"
        written = self.run("commit-tree", tree, *parents, stdin=f"{message}\n".encode(), env=env)
        return written.decode().strip()

    def _diff(self, old: str, new: str) -> Diff:
        return parse_diff(self.run("diff-tree", *DIFF_OPTIONS, old, new))

    def _tree(self, sha: str) -> dict[str, TreeEntry]:
        entries = {}
        for record in self.run("ls-tree", "-r", "-t", "-l", "-z", sha).split(b"\0")[:-1]:
            details, _, path = record.decode(errors="replace").partition("\t")
            mode, _, object_id, size = details.split()
            entries[path] = TreeEntry(mode, object_id, int(size) if size.isdigit() else 0)
        return entries

    def _merge_base(self, one: str, other: str) -> str:
        return self.run("merge-base", one, other).decode().strip()

    def _log(self, *selection: str) -> list[Commit]:
        output = self.run("log", "-z", f"--format={_LOG_FIELDS}", *selection, "--")
        return [_parse_commit(record) for record in output.split(b"\0")[:-1]]


def _parse_commit(record: bytes) -> Commit:
    sha, tree, parents, *people, message = record.decode(errors="replace").split("\n", 9)
    author = Signature(people[0], people[1], int(people[2]))
    committer = Signature(people[3], people[4], int(people[5]))
    return Commit(sha, tree, parents.split(), author, committer, message.rstrip("\n"))


def _data(content: str | bytes) -> bytes:
    raw = content.encode() if isinstance(content, str) else content
    return b"data %d\n%s\n" % (len(raw), raw)


def _quoted(path: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
