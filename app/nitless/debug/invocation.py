"""How the user would run their program."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nitless.errors import InputError
from nitless.sandbox.job import Bounds

_MOST_SECONDS = 3600


@dataclass(frozen=True, kw_only=True)
class Invocation:
    arguments: Sequence[str] = ()
    stdin: bytes | None = None
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    test: str | None = None
    seconds: float = Bounds.seconds
    # False for someone else's program, who has no options and may learn nothing of this machine.
    is_own: bool = True

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= _MOST_SECONDS:
            raise InputError(f"The timeout must be above 0, and at most {_MOST_SECONDS:,} s.")
        if isinstance(self.arguments, str) or not all(isinstance(a, str) for a in self.arguments):
            raise InputError("`arguments` must be a list of strings.")
        if not isinstance(self.stdin, bytes | None) or not isinstance(self.test, str | None):
            raise InputError("`stdin` must be bytes, and `test` one string.")
        for name in self.variables:
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
                raise InputError(f"{name!r} is no variable's name; use --set NAME=VALUE.")
