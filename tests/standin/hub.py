"""The stand-in as tests see it."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import github

from .accounts import CONTENTS_WRITE, WRITE, Access, Caller, is_bot
from .app import PERMISSIONS, SUBSCRIPTIONS, App
from .faults import RATE_LIMITS, Fault, Hook
from .gateway import Gateway
from .git import Files, run_git
from .repository import Repository
from .server import Server
from .site import Site
from .wire import Response, error_response


class GitHubStandIn:
    """Serves on a free loopback port for the length of a `with` block.

    Fault patterns are searched for in the request's path, without its query. They can strike git
    traffic too.
    """

    def __init__(self, directory: Path, enterprise: bool = False) -> None:
        self._directory = Path(directory).resolve()
        self._enterprise = enterprise
        self._clients: list[github.Github] = []

    def __enter__(self) -> Self:
        self._server = Server(lambda request: self._gateway.answer(request))
        # The port keeps apart two stand-ins that share a directory.
        directory = self._directory / f"github-{self._server.server_address[1]}"
        self._site = Site(self._server.url, self._enterprise, directory)
        self._gateway = Gateway(self._site)
        self.server_url = self._site.server_url
        self.api_url = self._site.api_url
        self.graphql_url = self.server_url + self._site.graphql_path
        self.requests = self._gateway.requests
        self.git_requests = self._gateway.git_requests
        self.form_requests = self._gateway.form_requests
        self.environment = self._site.environment
        self.apps = self._site.apps
        # Manifests that wait for their conversion, by code.
        self.registrations = self._site.registrations
        return self

    def __exit__(self, *_: object) -> None:
        for client in self._clients:
            client.close()
        self._server.stop()
        for app in self.apps:
            app.webhook.wait()
        # To the client a crash looks like a dropped connection, which it may well survive.
        if self._server.crashes:
            raise RuntimeError("the stand-in or a callback crashed") from self._server.crashes[0]

    def token(self, login: str, access: Access = WRITE, only: str | None = None) -> str:
        """A login that ends in `[bot]` gets an installation token. `only` names a repository."""
        token = f"{'ghs' if is_bot(login) else 'ghp'}_{secrets.token_hex(18)}"
        self._site.tokens[token] = Caller(login, access, only=only)
        return token

    def maintainer(self, login: str = "maya") -> github.Github:
        """A PyGithub client. It grants no role: that is `Repository.grant`."""
        client = github.Github(
            auth=github.Auth.Token(self.token(login, CONTENTS_WRITE)),
            base_url=self.api_url,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self._clients.append(client)
        return client

    def create_app(
        self,
        slug: str = "nitless",
        permissions: Mapping[str, str] = PERMISSIONS,
        events: Iterable[str] = tuple(SUBSCRIPTIONS),
        webhook_url: str | None = None,
    ) -> App:
        app = App(self._site, slug, "maya", permissions, events)
        app.webhook_url = webhook_url
        self.apps.append(app)
        return app

    def create_repo(self, full_name: str, files: Files, private: bool = True) -> Repository:
        git_dir = self._git_dir(full_name)
        run_git("init", "--bare", "--template=", "--initial-branch=main", git_dir)
        repo = self._register(full_name, git_dir, private)
        repo.commit("main", files, "Initial commit")
        return repo

    def import_repo(
        self, full_name: str, source: Path, default_ref: str = "HEAD", private: bool = True
    ) -> Repository:
        git_dir = self._git_dir(full_name)
        run_git("clone", "--bare", "--template=", "--no-hardlinks", Path(source).resolve(), git_dir)
        repo = self._register(full_name, git_dir, private)
        repo.set_branch("main", default_ref)
        repo.git.run("symbolic-ref", "HEAD", "refs/heads/main")
        return repo

    def fail(
        self,
        method: str,
        pattern: str,
        status: int = 502,
        after_write: bool = False,
        times: int = 1,
        headers: Mapping[str, str] | None = None,
        body: Any = None,
    ) -> None:
        """Answer with an error. A `body` of text or bytes is sent as it is, any other as JSON."""
        if body is None:
            body = error_response(status, "Server Error" if status >= 500 else "Failed").body
        content = body.encode() if isinstance(body, str) else body

        def answer() -> Response:
            return Response(
                content, status, {k.lower(): str(v) for k, v in (headers or {}).items()}
            )

        self._gateway.plan.faults.append(Fault(method, pattern, times, answer, after_write))

    def drop(self, method: str, pattern: str, after_write: bool = False, times: int = 1) -> None:
        """Close the connection with no answer."""
        self._gateway.plan.faults.append(Fault(method, pattern, times, lambda: None, after_write))

    def rate_limit(
        self, method: str, pattern: str, kind: str = "primary", seconds: float = 1, times: int = 1
    ) -> None:
        """Refuse `times` requests, each time naming a wait of `seconds`."""
        refusal = RATE_LIMITS[kind]
        self._gateway.plan.faults.append(Fault(method, pattern, times, lambda: refusal(seconds)))

    def before(
        self, method: str, pattern: str, callback: Callable[[], object], times: int = 1
    ) -> None:
        """Call `callback()` before the request is served."""
        self._gateway.plan.hooks.append(Hook(method, pattern, times, callback))

    def _git_dir(self, full_name: str) -> Path:
        if full_name.lower() in self._site.repositories:
            raise ValueError(f"{full_name} already exists")
        # The number keeps it apart from a repository that once had this name.
        return self._site.directory / str(self._site.next_id()) / f"{full_name}.git"

    def _register(self, full_name: str, git_dir: Path, private: bool) -> Repository:
        repo = Repository(self._site, full_name, git_dir, private)
        with self._site.lock:
            self._site.repositories[full_name.lower()] = repo
            self._site.repositories_by_id[repo.id] = repo
        return repo
