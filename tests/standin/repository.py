"""A hosted repository: its branches, collaborators and pull requests."""

from pathlib import Path

from .git import WEB_COMMITTER, BareRepository, Files, Signature, signature
from .pull import Pull
from .site import Site

ROLES = ("none", "read", "triage", "write", "maintain", "admin")


class Repository:
    default_branch = "main"

    def __init__(self, site: Site, full_name: str, git_dir: Path, private: bool) -> None:
        self.site = site
        self.id = site.next_id()
        self.created_at = site.tick()
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self.private = private
        self.git_dir = git_dir
        self.git = BareRepository(git_dir)
        self.url = f"{site.api_url}/repos/{full_name}"
        self.html_url = f"{site.server_url}/{full_name}"
        self.clone_url = f"{self.html_url}.git"
        self.pulls: dict[int, Pull] = {}
        self._roles: dict[str, str] = {}

    def grant(self, login: str, role: str) -> None:
        if role not in ROLES:
            raise ValueError(f"role must be one of {ROLES}, not {role!r}")
        self._roles[login.lower()] = role

    def role(self, login: str) -> str:
        return self._roles.get(login.lower(), "read")

    def can_write(self, login: str) -> bool:
        return ROLES.index(self.role(login)) >= ROLES.index("write")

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

    def _move(self, branch: str, sha: str) -> None:
        with self.site.lock:
            self.git.run("update-ref", f"refs/heads/{branch}", sha)
            for pull in self.pulls.values():
                if pull.branch == branch and pull.state == "open":
                    pull.synchronize()
