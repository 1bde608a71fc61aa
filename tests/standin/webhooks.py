"""Sending an App's webhooks, and the log of every attempt."""

import hmac
import http.client
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from . import limits
from .site import Site


@dataclass(frozen=True)
class Message:
    """A signed event. A load test may post `body` and `headers` with a client of its own."""

    event: str
    guid: str
    payload: dict = field(repr=False)
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)


@dataclass
class Delivery:
    """`status_code` is 0 when there was no answer, which `status=failure` does not list."""

    id: int
    message: Message
    redelivery: bool
    delivered_at: int
    duration: float
    status_code: int
    status: str

    @property
    def guid(self) -> str:
        return self.message.guid

    @property
    def ok(self) -> bool:
        return 200 <= self.status_code < 300


def sign(secret: str, body: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


def is_loopback(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost")


class Webhook:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._senders: list[threading.Thread] = []
        self.url: str | None = None
        self.timeout: float = limits.WEBHOOK_SECONDS
        # Oldest first. An attempt appears once it has ended.
        self.deliveries: list[Delivery] = []

    def point_at(self, url: str | None) -> None:
        if url is not None and not is_loopback(url):
            raise ValueError(f"webhooks go only to plain HTTP on loopback, not to {url}")
        self.url = url

    def deliver(self, message: Message, lost: bool = False, redelivery: bool = False) -> Delivery:
        started = time.monotonic()
        outcome = (0, "timed out") if lost else self._post(message)
        duration = time.monotonic() - started
        with self._site.lock:
            # The real clock, because `tick` runs ahead of it and sweeps go by age.
            now = int(time.time())
            delivery = Delivery(self._site.next_id(), message, redelivery, now, duration, *outcome)
            self.deliveries.append(delivery)
        return delivery

    def redeliver(self, message: Message) -> None:
        """In the background, as on GitHub: the receiver may be the one waiting for our 202."""
        sender = threading.Thread(target=self.deliver, args=(message, False, True))
        sender.start()
        self._senders.append(sender)

    def wait(self) -> None:
        """Until the redeliveries asked for so far are in the log."""
        for sender in list(self._senders):
            sender.join()

    def _post(self, message: Message) -> tuple[int, str]:
        if self.url is None:
            return 0, "failed to connect to host"
        url = urlsplit(self.url)
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        # `http.client` follows neither proxy settings nor redirects, so this stays on loopback.
        link = http.client.HTTPConnection("127.0.0.1", url.port, timeout=self.timeout)
        try:
            with closing(link):
                link.request("POST", target, message.body, message.headers)
                with link.getresponse() as answer:
                    answer.read()
        except TimeoutError:
            return 0, "timed out"
        except (OSError, http.client.HTTPException):
            return 0, "failed to connect to host"
        code = answer.status
        return code, "OK" if 200 <= code < 300 else f"Invalid HTTP Response: {code}"
