"""Where a Python file's statements, blocks, comments and lines begin and end."""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterator

# A token's type, line and column.
Mark = tuple[int, int, int]

# The next string, comment, line ending or backslash, and the code before it.
_PIECE = re.compile(
    r"""([^"'#\n\\]*+)(?:(\#[^\n]*+)?(\n)|\\\n"""
    r'''|("""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?!"")(?:[^"\\\n]++|\\.)*+"'''
    r"""|'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?!'')(?:[^'\\\n]++|\\.)*+'))""",
    re.DOTALL,
)
_TEMPLATE_PREFIX = re.compile(r"(?<!\w)r?[ft]r?\Z", re.IGNORECASE)
_FIELD_PART = r"""[^{}"'#]++|'[^{}'"\\]*+'|"[^{}'"\\]*+\""""
# Since Python 3.12, a field can hold the quote that would otherwise end its string.
_CLOSED_FIELDS = re.compile(
    r"(?:[^{]++|\{\{|\{(?:" + _FIELD_PART + r"|\{(?:" + _FIELD_PART + r")*+\})*+\})*+"
)
# Python 3.11 reads the rest of a line again after each character that it cannot place.
_MOST_READ_AGAIN = 2_000_000


def tokenised(text: str) -> Iterator[Mark]:
    read_again = ended = 0

    def lines() -> Iterator[str]:
        # Python ignores a lone backslash between statements, but 3.11's `tokenize` dedents to it.
        for before, line in enumerate(io.StringIO(text)):
            yield "\n" if line == "\\\n" and before == ended else line

    # Tokens up to a syntax error are still of use.
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(lines().__next__):
            ended = token.start[0] if token.type in (tokenize.NEWLINE, tokenize.NL) else ended
            read_again += len(token.line) if token.type == tokenize.ERRORTOKEN else 0
            if read_again > _MOST_READ_AGAIN:
                return
            yield token.type, *token.start


def scanned(text: str) -> list[Mark] | None:
    """Like `tokenised`, and several times faster, as it marks only a statement's first token.

    None for text that is broken or unusual, such as with tabs for indentation.
    """
    marks: list[Mark] = []
    indents = [0]
    row, line_start, position, depth, in_statement = 1, 0, 0, 0, False
    while position < len(text):
        if not (piece := _PIECE.match(text, position)):
            return None
        code, comment, ending, string = piece.groups()
        if not in_statement and (not ending or code.strip(" ")):
            column = len(code) - len(code.lstrip(" "))
            first = text[position + column]
            if first.isspace() or first == "\\" or not _indent(indents, row, column, marks):
                return None
            marks.append((tokenize.NAME, row, column))
            in_statement = True
        if code:
            depth += code.count("(") + code.count("[") + code.count("{")
            depth -= code.count(")") + code.count("]") + code.count("}")
        position = piece.end()
        if depth < 0 or (string and _may_go_on(code, string)):
            return None
        if comment:
            marks.append((tokenize.COMMENT, row, piece.end(1) - line_start))
        if ending:
            kind = tokenize.NEWLINE if in_statement and not depth else tokenize.NL
            marks.append((kind, row, position - 1 - line_start))
            in_statement = depth > 0
        if not string:
            row, line_start = row + 1, position
        elif "\n" in string:
            row, line_start = row + string.count("\n"), text.rindex("\n", 0, position) + 1
    return None if in_statement else marks


def _indent(indents: list[int], row: int, column: int, marks: list[Mark]) -> bool:
    """Open or close blocks. False if the column is that of no open block."""
    if column > indents[-1]:
        indents.append(column)
        marks.append((tokenize.INDENT, row, 0))
    while column < indents[-1]:
        indents.pop()
        marks.append((tokenize.DEDENT, row, column))
    return column == indents[-1]


def _may_go_on(code_before: str, string: str) -> bool:
    is_template = "{" in string and _TEMPLATE_PREFIX.search(code_before[-3:])
    return bool(is_template) and not _CLOSED_FIELDS.fullmatch(string)
