"""The prepared environment that reviewed code runs in. Only the operator names it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from nitless.config import expanded
from nitless.errors import InputError

VARIABLE = "NITLESS_PROOF_ENV"
_PLACEHOLDER = "{repository}"


@dataclass(frozen=True, kw_only=True)
class Environment:
    # Its folder, or its Python.
    path: Path
    # The option or variable that named it, for messages.
    origin: str = VARIABLE
    # Where the reviewed repository may be checked out.
    checkout: Path | None = None
    # What the sandbox must hide besides the home folder and NITLESS_HOME.
    private: tuple[Path, ...] = ()

    @classmethod
    def named(cls, text: str | None, origin: str = VARIABLE, start: str = "") -> Self | None:
        """None, and so no code is ever run, unless one is named. `text` may be from `start`."""
        if not text or not text.strip():
            return None
        # Links stay, as a virtual environment's Python is one.
        path = os.path.normpath(Path(start, expanded(text.strip())).absolute())
        return cls(path=Path(path), origin=origin)

    @property
    def is_per_repository(self) -> bool:
        return _PLACEHOLDER in str(self.path)

    def for_repository(self, full_name: str) -> Self | None:
        """None if each has its own, and this one has none."""
        if not self.is_per_repository:
            return self
        path = Path(str(self.path).replace(_PLACEHOLDER, full_name.lower()))
        return replace(self, path=path) if path.exists() else None

    def python(self) -> Path:
        program = self.path / "bin/python" if self.path.is_dir() else self.path
        if not program.is_file() or not os.access(program, os.X_OK):
            raise InputError(
                f"There is no Python at {program}; set {self.origin} to a virtual or conda"
                " environment's folder, or to its python."
            )
        return program

    def refuse_if_among(self, tracked: Iterable[str]) -> None:
        """Its Python is asked its version outside the sandbox, and its folders are shown inside."""
        if not self.checkout:
            return
        program = self.python()
        prefix = program.parent.parent if program.parent.name == "bin" else program
        # By every route: the change could supply a link on the way, or what a link leads to.
        routes = {prefix, program.resolve(), *(_half_resolved(prefix))}
        inside = {
            route.relative_to(top).parts
            for route in routes
            for top in (self.checkout.absolute(), self.checkout.resolve())
            if route.is_relative_to(top)
        }
        for path in tracked if inside else ():
            parts = tuple(path.split("/"))
            if any(parts[: len(own)] == own[: len(parts)] for own in inside):
                raise InputError(
                    f"{self.path} is part of the reviewed code, which must not supply its own"
                    f" Python; have git ignore it, or set {self.origin} to one elsewhere."
                )


def _half_resolved(path: Path) -> list[Path]:
    """The path with its links followed up to each of its parts in turn."""
    return [part.resolve() / path.relative_to(part) for part in (path, *path.parents)]
