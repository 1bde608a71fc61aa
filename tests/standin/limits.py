"""GitHub's size limits and hourly quota."""

import time
from collections import Counter

BODY_CHARACTERS = 65_536
BODY_TOO_LONG = f"Body is too long (maximum is {BODY_CHARACTERS} characters)"

DEFAULT_PAGE = 30
LARGEST_PAGE = 100
LISTED_FILES = 3_000
LISTED_COMMITS = 250
DIFF_FILES = 300
DIFF_LINES = 20_000
DIFF_BYTES = 1024 * 1024
FILE_DIFF_BYTES = 500 * 1024
INLINE_CONTENT_BYTES = 1024 * 1024
# Undocumented: `patch` has been seen missing at 2,081 changed lines.
PATCH_CHANGED_LINES = 2_000

JWT_SECONDS = 600
TOKEN_REPOSITORIES = 500
WEBHOOK_SECONDS = 10
REDELIVERY_SECONDS = 3 * 24 * 3600

CHECK_TEXT_CHARACTERS = 65_535
CHECK_ACTIONS = 3
SAME_NAMED_CHECK_RUNS = 1_000
ANNOTATIONS = 50
ANNOTATION_BYTES = 64 * 1024
ANNOTATION_TITLE_CHARACTERS = 255


class Quota:
    """Counts requests for the rate-limit headers. Refusals come only from injected faults."""

    def __init__(self) -> None:
        self._used: Counter[tuple[str | None, str]] = Counter()
        self._reset = int(time.time()) + 3600

    def spend(self, login: str | None, resource: str) -> None:
        self._used[login, resource] += 1

    def state(self, login: str | None, resource: str) -> dict[str, int]:
        limit = {None: 60, "github-actions[bot]": 1_000}.get(login, 5_000)
        used = min(self._used[login, resource], limit)
        return {"limit": limit, "remaining": limit - used, "used": used, "reset": self._reset}

    def headers(self, login: str | None, resource: str) -> dict[str, str]:
        values = {**self.state(login, resource), "resource": resource}
        return {f"x-ratelimit-{name}": str(value) for name, value in values.items()}
