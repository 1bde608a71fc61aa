"""Which lines a test must run before it says anything about a finding."""

from dataclasses import dataclass
from typing import Self

from nitless.change.model import FileChange
from nitless.change.source import Source
from nitless.finding import Finding


@dataclass(frozen=True, kw_only=True)
class Flagged:
    # The flagged statements, whole.
    statements: frozenset[int]
    # The same, but a function's header stands for its body: importing runs every header.
    lines: frozenset[int]
    # The bodies of the functions around them, as a defect can be that a line is not reached.
    around: frozenset[int]
    # Whether the base lacks the file or the definition.
    is_new: bool

    @classmethod
    def of(cls, finding: Finding, file: FileChange) -> Self:
        source, span = file.new, range(finding.start_line, finding.line + 1)
        statements = {line for each in span for line in source.statement_at(each).lines}
        bodies = {line: _body_around(source, line) for line in statements}
        lines = {n for line, body in bodies.items() for n in ([line] if line in body else body)}
        old_symbols = {"", *(block.symbol for block in file.old.blocks.all)}
        return cls(
            statements=frozenset(statements),
            lines=frozenset(lines),
            around=frozenset(line for body in bodies.values() for line in body),
            is_new=file.old_path != file.path
            or source.blocks.symbol_at(finding.line) not in old_symbols,
        )


def _body_around(source: Source, line: int) -> range:
    """Outside any function, or in one of a single line, just the line."""
    block = source.blocks.at(line)
    header = source.statement_at(block.header) if block else None
    if not block or not header or header.text.startswith("class"):
        return range(line, line + 1)
    return range(header.lines.stop, block.lines.stop) or range(line, line + 1)
