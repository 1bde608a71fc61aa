"""Pieces as one module, and its key, which is read off the code as it was written."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from nitless.env.probing.dice import Dice
from nitless.env.probing.templates import Piece
from nitless.env.task import Fault, Kind
from nitless.finding import Category
from nitless.review.issue import Issue

FAULTS = (5, 6)
_MODULES = (
    *("ast", "base64", "collections", "contextlib", "datetime", "hashlib", "hmac", "json", "math"),
    *("os", "pathlib", "re", "shlex", "sqlite3", "statistics", "subprocess", "urllib.parse"),
)
_USE = re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, _MODULES))})\.\w")
_GAP = "\n\n"


@dataclass(frozen=True)
class Sort:
    """A kind of fault, with what the key says of one."""

    kind: Kind
    category: Category
    severity: str

    @classmethod
    def read(cls, category: Category, data: Mapping[str, Any]) -> Self:
        kind = Kind(name=data["name"], names=tuple(data["names"]), hints=data.get("hints", ""))
        return cls(kind, category, data["severity"])


@dataclass(frozen=True)
class Program:
    docstring: str
    pieces: tuple[Piece, ...]

    @property
    def code(self) -> str:
        return self._heading() + _GAP.join(piece.text for piece in self.pieces)

    @property
    def flawed(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.flaw]

    def key(self, sorts: Mapping[str, Sort]) -> tuple[Fault, ...]:
        """A fault for each of `flawed`."""
        faults, top = [], self._heading().count("\n") + 1
        for piece in self.pieces:
            if flaw := piece.flaw:
                sort, span, repair = sorts[flaw.kind], piece.span(flaw.slot), next(piece.repairs())
                lines = repair.text.split("\n")
                issue = Issue.model_validate(
                    {
                        "line": top + span[0],
                        "end_line": top + span[-1] if len(span) > 1 else None,
                        "issue_type": sort.category,
                        "severity": sort.severity,
                        "description": piece.spelt(flaw.account),
                        "suggestion": "\n".join(lines[n] for n in repair.span(flaw.slot)),
                    }
                )
                accepted = frozenset(top + n for n in (*span, *piece.marked(flaw.kind)))
                faults.append(Fault(issue=issue, lines=accepted, kind=sort.kind))
            top += (piece.text + _GAP).count("\n")
        return tuple(faults)

    def _heading(self) -> str:
        # Only what is used: a spare import would point to a fix.
        used = {module for piece in self.pieces for module in _USE.findall(piece.text)}
        imports = "".join(f"import {module}\n" for module in sorted(used))
        return f'"""{self.docstring}"""\n' + (imports and f"\n{imports}") + _GAP


def with_flaws(pieces: Sequence[Piece], dice: Dice) -> list[Piece]:
    """At most one in a piece, so that each can be found and fixed by itself."""
    chosen = dice.shuffled(pieces)[: dice.number(*FAULTS)]
    return [_spoilt(piece, dice) if piece in chosen else piece for piece in pieces]


def _spoilt(piece: Piece, dice: Dice) -> Piece:
    # The kind first, so that one with many forms does not crowd out the others.
    kind = dice.pick(sorted({flaw.kind for flaw in piece.part.flaws}))
    return replace(piece, flaw=dice.pick([f for f in piece.part.flaws if f.kind == kind]))
