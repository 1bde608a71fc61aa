"""A hosted repository: its branches, collaborators and pull requests."""

from collections.abc import Collection
from pathlib import Path

from .checks import CheckRun, CheckSuite
from .events import Event, repository_event
from .git import WEB_COMMITTER, BareRepository, Files, Signature, signature
from .payloads.common import user_json
from .pull import Pull
from .site import Site

ROLES = ("none", "read", "triage", "write", "maintain", "admin")


class Repository:
    default_branch = "main"

    def __init__(self, site: Site, full_name: str, git_dir: Path, private: bool) -> None:
        self.site = site
        self.id = site.next_id()
        self.created_at = self.pushed_at = site.tick()
        self._take_name(full_name)
        self.private = private
        self.git_dir = git_dir
        self.git = BareRepository(git_dir)
        self.pulls: dict[int, Pull] = {}
        # By App id and commit.
        self.check_suites: dict[tuple[int, str], CheckSuite] = {}
        self._roles: dict[str, str] = {}
        self.team_members: set[str] = set()

    def grant(self, login: str, role: str, by_team: bool = False) -> None:
        if role not in ROLES:
            raise ValueError(f"role must be one of {ROLES}, not {role!r}")
        self._roles[login.lower()] = role
        if by_team:
            self.team_members.add(login.lower())

    def role(self, login: str) -> str:
        return self._roles.get(login.lower(), "read")

    def can_write(self, login: str) -> bool:
        return ROLES.index(self.role(login)) >= ROLES.index("write")

    def holders_of(self, roles: Collection[str]) -> list[str]:
        return [login for login, role in self._roles.items() if role in roles]

    def association(self, login: str) -> str:
        return "COLLABORATOR" if login.lower() in self._roles else "NONE"

    def sha(self, ref: str) -> str:
        if sha := self.git.resolve(ref):
            return sha
        raise LookupError(f"{self.full_name} has no commit {ref!r}")

    def read(self, ref: str, path: str) -> bytes:
        return self.git.blob(f"{self.sha(ref)}:{path}")

    def commit(
        self,
        branch: str,
        files: Files,
        message: str = "Change files",
        parent: str | None = None,
        author: str = "dana",
        on_web: bool = False,
    ) -> str:
        """Commit on the branch's tip or, as after a force-push, on `parent`."""
        if parent is not None:
            start = self.sha(parent)
        else:
            start = self.git.resolve(f"refs/heads/{branch}") or self.git.resolve("HEAD")
        by = signature(author, self.site.tick())
        committer = Signature(*WEB_COMMITTER, by.time) if on_web else by
        sha = self.git.write_commit(start, files, message, by, committer)
        self._move(branch, sha)
        return sha

    def set_branch(self, branch: str, ref: str) -> None:
        self._move(branch, self.sha(ref))

    def open_pull(
        self,
        branch: str,
        base: str = "main",
        author: str = "dana",
        title: str = "Change files",
        body: str = "",
        draft: bool = False,
        fork: bool = False,
    ) -> Pull:
        head_repo = self
        if fork:
            # The fork shares our objects, but is not registered, so its addresses answer 404.
            owner = f"{author}-fork" if author == self.owner else author.removesuffix("[bot]")
            head_repo = Repository(self.site, f"{owner}/{self.name}", self.git_dir, self.private)
            self.git.run("config", "--add", "uploadpack.hideRefs", f"refs/heads/{branch}")
        with self.site.lock:
            number = len(self.pulls) + 1
            pull = Pull(self, head_repo, number, branch, base, author, title, body, draft)
            self.pulls[number] = pull
        return pull

    def check_runs(self, sha: str | None = None) -> list[CheckRun]:
        """Oldest first, on one commit or on all."""
        with self.site.lock:
            suites = [s for s in self.check_suites.values() if sha in (None, s.head_sha)]
            return sorted((run for suite in suites for run in suite.runs), key=lambda run: run.id)

    def rename(self, name: str) -> Event:
        changes = {"repository": {"name": {"from": self.name}}}
        self._relocate(f"{self.owner}/{name}")
        return repository_event(self, "renamed", changes)

    def transfer(self, owner: str) -> Event:
        """The old owner's installations lose the repository; the event is for the new owner's."""
        changes = {"owner": {"from": {"user": user_json(self.site, self.owner)}}}
        with self.site.lock:
            losers = [app.installation_for(self) for app in self.site.apps]
            self._relocate(f"{owner}/{self.name}")
            for installation in losers:
                if installation and installation.selected:
                    installation.selected.discard(self.id)
        return repository_event(self, "transferred", changes)

    def _relocate(self, full_name: str) -> None:
        site, old_name = self.site, self.full_name.lower()
        with site.lock:
            if site.repositories.get(full_name.lower(), self) is not self:
                raise ValueError(f"{full_name} already exists")
            site.former_names[old_name] = self
            del site.repositories[old_name]
            site.repositories[full_name.lower()] = self
            self._take_name(full_name)

    def _take_name(self, full_name: str) -> None:
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self.url = f"{self.site.api_url}/repos/{full_name}"
        self.html_url = f"{self.site.server_url}/{full_name}"
        self.clone_url = f"{self.html_url}.git"

    def _move(self, branch: str, sha: str) -> None:
        with self.site.lock:
            self.git.run("update-ref", f"refs/heads/{branch}", sha)
            self.pushed_at = self.site.tick()
            for pull in self.pulls.values():
                if pull.branch == branch and pull.state == "open":
                    pull.head_repo.pushed_at = self.pushed_at
                    pull.synchronize()
