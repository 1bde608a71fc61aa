"""Holding a job for as long as this worker lives, and writing nothing once it is lost."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from sqlalchemy.exc import SQLAlchemyError

from nitless_webhook.jobs import LEASE_SECONDS

_JOB_SECONDS = 900


class LeaseLostError(Exception):
    """Another worker may have the job by now."""


class Lease:
    def __init__(self, renew: Callable[[], bool]) -> None:
        self._renew = renew
        self._deadline = time.monotonic() + _JOB_SECONDS
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def check_time(self) -> None:
        if self.is_overdue:
            raise LeaseLostError

    def hold(self) -> None:
        self.check_time()
        if not self._renew():
            raise LeaseLostError

    def _keep(self) -> None:
        with suppress(LeaseLostError):
            while not self._ended.wait(LEASE_SECONDS / 6):
                with suppress(SQLAlchemyError):
                    self.hold()
