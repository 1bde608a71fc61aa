"""Who is calling, and what their token allows."""

import zlib
from dataclasses import dataclass

# A level is the set of things a token may write, named as GitHub names its permissions.
Access = frozenset[str]
READ_ONLY: Access = frozenset()
WRITE: Access = frozenset({"pull_requests"})
CONTENTS_WRITE: Access = WRITE | {"contents"}

NOT_ACCESSIBLE = "Resource not accessible by integration"


@dataclass(frozen=True)
class Caller:
    login: str
    writes: Access


def is_bot(login: str) -> bool:
    return login.endswith("[bot]")


def account_id(login: str) -> int:
    return zlib.crc32(login.encode()) % 100_000_000


def noreply_email(login: str) -> str:
    return f"{account_id(login)}+{login}@users.noreply.github.com"
