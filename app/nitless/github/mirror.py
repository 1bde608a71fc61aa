"""A pull request's commits, fetched as objects. Nothing is ever checked out."""

import base64
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from nitless.change.git import GitError, Repository
from nitless.errors import InputError
from nitless.github.host import Host
from nitless.github.models import Repo

_DEFAULT_TIP = "refs/nitless/default"
_ATTEMPTS = 3
_STALLED_SECONDS = 60
_REFUSALS = ("Authentication failed", "could not read Username", "error: 403", "not found")


class Mirror:
    token_name = "GITHUB_TOKEN"

    def __init__(self, directory: Path, repo: Repo, host: Host, like: str = "") -> None:
        """`like` is any of its commits, by which SHA-256 is known. Else the host is asked."""
        self._repo = repo
        # A redirect would carry the header along.
        config = {"http.followRedirects": "false", "credential.helper": ""}
        config |= {"http.lowSpeedLimit": "1", "http.lowSpeedTime": str(_STALLED_SECONDS)}
        if host.token:
            login = base64.b64encode(f"x-access-token:{host.token}".encode()).decode()
            # Git sends it only to URLs with this scheme, host and port.
            config[f"http.{host.server_url}/.extraheader"] = f"Authorization: Basic {login}"
        if not like:
            asker = Repository(directory.parent, environment={"GIT_DIR": os.devnull})
            # The fetch will meet the same refusal, and explain it.
            with suppress(GitError):
                listed = asker.with_config(config).text("ls-remote", "--", repo.clone_url, "HEAD")
                like = listed.partition("\t")[0]
        self.repository = Repository.create(directory, like)
        self._fetcher = self.repository.with_config(config)

    def fetch_with_default_tip(self, *commits: str) -> str:
        """The tip of the default branch, which holds the settings."""
        refspec = f"+refs/heads/{self._repo.default_branch}:{_DEFAULT_TIP}"
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                self._fetch(refspec, *commits)
                break
            except GitError as error:
                if any(refusal in str(error) for refusal in _REFUSALS):
                    raise InputError(
                        f"Cannot fetch {self._repo.clone_url}; check that {self.token_name} has"
                        " `contents: read`, and that GITHUB_SERVER_URL names that host."
                    ) from error
                if not attempts_left:
                    raise
        return self.repository.text("rev-parse", _DEFAULT_TIP)

    def fetch_available(self, commits: Collection[str]) -> set[str]:
        """Those that could be had. After a force-push, GitHub may have dropped some."""
        missing = {commit for commit in commits if not self.repository.commit(commit)}
        try:
            if missing:
                self._fetch(*missing)
        except GitError:
            # One that is gone fails the whole fetch.
            for commit in missing if len(missing) > 1 else ():
                with suppress(GitError):
                    self._fetch(commit)
        # A marker may name an object that is no commit.
        return {c for c in commits if c not in missing or self.repository.commit(c)}

    def _fetch(self, *wanted: str) -> None:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--depth=1")
        self._fetcher.run("fetch", *options, "--", self._repo.clone_url, *wanted)
