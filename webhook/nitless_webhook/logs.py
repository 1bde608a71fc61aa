"""One JSON object a line, on stderr, with secrets masked."""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from nitless.change.secrets import masked

log = logging.getLogger("nitless")

_SECRETS = ("NITLESS_WEBHOOK_SECRET", "NITLESS_METRICS_TOKEN", "OPENAI_API_KEY")
_fields: ContextVar[Mapping[str, object]] = ContextVar("fields")


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Add fields to every line that is logged inside."""
    token = _fields.set(fields)
    try:
        yield
    finally:
        _fields.reset(token)


def without_secrets(text: str) -> str:
    return masked(text, (os.environ.get(name, "").strip() for name in _SECRETS))


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": without_secrets(super().format(record)),
        }
        return json.dumps(line | dict(_fields.get({})))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
