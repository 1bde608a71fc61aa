"""Argon2 hashes of passwords."""

import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from nitless.errors import InputError

SHORTEST, LONGEST = 12, 1024
_HASHER = PasswordHasher()


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise InputError(f"A password needs {SHORTEST} to {LONGEST:,} characters.")
    return _HASHER.hash(_normal(password))


def matches(password: str, known: str | None) -> bool:
    """With nothing `known` it takes as long, so that the time does not tell who is a user."""
    try:
        return _HASHER.verify(known or _decoy(), _normal(password))
    except VerificationError:
        return False


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password)


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_bytes())
