"""A GitHub App: its credentials, its installations, and the events it is sent."""

import json
import secrets
import uuid
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from .installation import Installation
from .repository import Repository
from .site import Site
from .webhooks import Delivery, Message, Webhook, sign

PERMISSIONS = {"checks": "write", "contents": "read", "issues": "read", "pull_requests": "write"}
PERMISSIONS |= {"merge_queues": "read"}
# The events that need a subscription, and what an App must be able to read to subscribe.
SUBSCRIPTIONS = {
    "issue_comment": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "pull_request_review": "pull_requests",
    "pull_request_review_comment": "pull_requests",
    "pull_request_review_thread": "pull_requests",
    "repository": "metadata",
    "check_run": "checks",
    "check_suite": "checks",
}


class App:
    def __init__(
        self,
        site: Site,
        slug: str,
        owner: str,
        permissions: Mapping[str, str],
        events: Iterable[str],
    ) -> None:
        self.site, self.slug, self.owner = site, slug, owner
        self.id, self.created_at = site.next_id(), site.tick()
        self.client_id = f"Iv23li{secrets.token_hex(7)}"
        self.login = f"{slug}[bot]"
        self.permissions = {"metadata": "read", **permissions}
        implied = {"check_run", "check_suite"} if permissions.get("checks") == "write" else set()
        self.events = sorted({*events, *implied})
        key = _key(len(site.apps))
        self.public_key = key.public_key()
        pem = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
        self.private_key = pem.decode()
        self.private_key_file = _store(site.directory / f"app-{self.id}.pem", pem)
        self.webhook_secret = secrets.token_hex(20)
        self.webhook = Webhook(site)
        self.deliveries = self.webhook.deliveries
        self.installations: dict[int, Installation] = {}
        # What it was registered with, if that was through the manifest flow.
        self.manifest: dict | None = None

    @property
    def webhook_url(self) -> str | None:
        return self.webhook.url

    @webhook_url.setter
    def webhook_url(self, url: str | None) -> None:
        self.webhook.point_at(url)

    @property
    def environment(self) -> dict[str, str]:
        return {
            "NITLESS_APP_ID": str(self.id),
            "NITLESS_PRIVATE_KEY_FILE": str(self.private_key_file),
            "NITLESS_WEBHOOK_SECRET": self.webhook_secret,
            **self.site.environment,
        }

    def install(self, repo: Repository, *others: Repository) -> Installation:
        """Install on chosen repositories of one account."""
        return self._install(repo.owner, [repo, *others])

    def install_all(self, account: str) -> Installation:
        """Install on every repository that the account has or gets."""
        return self._install(account, None)

    def installation_for(self, repo: Repository) -> Installation | None:
        with self.site.lock:
            return next((each for each in self.installations.values() if each.covers(repo)), None)

    def prepare(
        self,
        event: str,
        payload: dict,
        guid: str | None = None,
        installation: Installation | None = None,
    ) -> Message:
        """Sign an event for later. Its installation is by default that of its repository."""
        if event in SUBSCRIPTIONS and event not in self.events:
            raise ValueError(f"{self.slug} is not subscribed to {event}")
        if installation is None and "repository" in payload and "installation" not in payload:
            repo = self.site.repositories_by_id.get(payload["repository"]["id"])
            installation = repo and self.installation_for(repo)
            if installation is None:
                raise LookupError(f"{self.slug} is not installed on the event's repository")
        if installation is not None:
            reference = {"id": installation.id, "node_id": f"I_{installation.id}"}
            payload = {**payload, "installation": reference}
        body, guid = json.dumps(payload).encode(), guid or str(uuid.uuid4())
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/standin",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": guid,
            "X-GitHub-Hook-Installation-Target-Type": "integration",
            "X-GitHub-Hook-Installation-Target-ID": str(self.id),
            "X-Hub-Signature-256": sign(self.webhook_secret, body),
        }
        return Message(event, guid, payload, body, headers)

    def send(
        self,
        event: str,
        payload: dict,
        guid: str | None = None,
        installation: Installation | None = None,
        lost: bool = False,
    ) -> Delivery:
        return self.deliver(self.prepare(event, payload, guid, installation), lost)

    def deliver(self, message: Message, lost: bool = False) -> Delivery:
        """Send and wait for the answer. A `lost` delivery is logged, but never arrives."""
        return self.webhook.deliver(message, lost=lost)

    def _install(self, account: str, repos: list[Repository] | None) -> Installation:
        with self.site.lock:
            if any(each.account == account for each in self.installations.values()):
                raise ValueError(f"{self.slug} is already installed on {account}")
            installation = Installation(self, account, repos)
            self.installations[installation.id] = installation
        return installation


@cache
def _key(_position: int) -> rsa.RSAPrivateKey:
    """Slow to make, so stand-ins share them; no two Apps of one stand-in do."""
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _store(path: Path, secret: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_bytes(secret)
    return path
