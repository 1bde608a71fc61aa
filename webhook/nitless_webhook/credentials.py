"""Who the App is: from the environment, or else as the set-up page stored it."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import jwt
from jwt.algorithms import RSAAlgorithm

from nitless.errors import InputError
from nitless.store.app_tables import Registration
from nitless_webhook.database import Database
from nitless_webhook.settings import Variables

_NAMES = ("app_id", "private_key_file", "webhook_secret")


@dataclass(frozen=True)
class Credentials:
    app_id: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)

    def signed_token(self) -> str:
        # Backdated for clock skew. GitHub allows ten minutes.
        now = int(time.time())
        claims = {"iat": now - 60, "exp": now + 540, "iss": self.app_id}
        return jwt.encode(claims, self._key, "RS256")

    @cached_property
    def _key(self) -> Any:
        """Reading it takes far longer than signing with it."""
        return RSAAlgorithm(RSAAlgorithm.SHA256).prepare_key(self.private_key)


class Identity:
    def __init__(self, variables: Variables, database: Database) -> None:
        self._database = database
        self.known = _from_variables(variables)

    def load(self) -> Credentials | None:
        """None until the App is registered, perhaps by another process."""
        if not self.known:
            with self._database.transaction() as session:
                if row := session.get(Registration, 1):
                    self.known = Credentials(row.app_id, row.private_key, row.webhook_secret)
        return self.known


def _from_variables(variables: Variables) -> Credentials | None:
    missing = [f"NITLESS_{name.upper()}" for name in _NAMES if not getattr(variables, name)]
    if len(missing) == len(_NAMES):
        return None
    if missing or not (file := variables.private_key_file):
        raise InputError(
            f"{' and '.join(missing)} must be set too; set all three of the App's variables, or"
            " none to use the set-up page."
        )
    try:
        key = file.read_text("utf-8-sig")
        credentials = Credentials(variables.app_id, key, variables.webhook_secret)
        credentials.signed_token()
    except OSError as error:
        raise InputError(
            f"Cannot read {file} ({error.strerror}); check NITLESS_PRIVATE_KEY_FILE."
        ) from error
    except (ValueError, TypeError, AttributeError, jwt.PyJWTError) as error:
        raise InputError(
            f"{file} is not an RSA private key; use the .pem file that GitHub gave."
        ) from error
    return credentials
