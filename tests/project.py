"""A real git repository to make changes in and review."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from nitless.cli.review import review_locally

PROGRAMS = Path(sys.executable).parent


def run_program(name, *arguments, cwd=None, **variables):
    """One of our installed commands, in a process of its own."""
    return subprocess.run(
        [PROGRAMS / name, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def spots(findings):
    return sorted((finding.family, finding.path, finding.line) for finding in findings)


class Project:
    """Files are given by path: text (dedented), bytes (as they are), or None to delete."""

    def __init__(self, directory):
        self.directory = directory
        directory.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main", "--template=")

    def git(self, *arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        output = subprocess.check_output(["git", "-C", self.directory, *identity, *arguments])
        return os.fsdecode(output).strip()

    def write(self, files):
        for path, content in files.items():
            target = self.directory / path
            if content is None:
                target.unlink()
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            is_text = isinstance(content, str)
            target.write_bytes(dedent(content).removeprefix("\n").encode() if is_text else content)

    def commit(self, files=None, message="Change files"):
        self.write(files or {})
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def change(self, base, head):
        """Commit `base` on main, and `head` on a branch from it, which stays checked out."""
        self.commit(base)
        self.git("checkout", "--quiet", "-b", "feature")
        self.commit(head)
        return self

    def review(self, base="main", head="HEAD"):
        """In this process. With `head=None`, the working tree."""
        return review_locally(self.directory, base, head)

    def nitless(self, *arguments, **variables):
        return run_program("nitless", *arguments, cwd=self.directory, **variables)

    def json(self, *arguments, **variables):
        done = self.nitless("review", "--format", "json", *arguments, **variables)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)
