"""A file's text, numbered as git and GitHub number it: only LF ends a line."""

import codecs
import io
import re
import tokenize
from functools import cached_property
from typing import Self

from nitless.change.blocks import Blocks
from nitless.change.outline import Outline, Statement
from nitless.change.secrets import masked, pieces_of_secrets, without_pieces

JAVASCRIPT_SUFFIX = re.compile(r"(\.d)?\.([cm]?[jt]s|[jt]sx)\Z", re.IGNORECASE)
SHELL_SUFFIX = re.compile(r"\.(sh|bash|dash|ksh)\Z", re.IGNORECASE)
WORKFLOW_PATH = re.compile(r"\A\.github/workflows/[^/]+\.ya?ml\Z")
ACTION_PATH = re.compile(r"(^|/)action\.ya?ml\Z")
_PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")
_PYTHON_SHEBANG = re.compile(rb"#![^\n]*(\bpython|\buv run)")
_TEST_PATH = re.compile(
    r"(^|/)(tests?/|__tests__/|(tests?|conftest|test_[^/]*|[^/]*_tests?)\.py\Z)"
    r"|\.(test|spec|cy)\.[cm]?[jt]sx?\Z|_(test\.go|spec\.rb)\Z"
)
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_CODING = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def has_python_suffix(path: str) -> bool:
    return path.lower().endswith(_PYTHON_SUFFIXES)


def is_named_as_code(path: str) -> bool:
    """Whether an analyzer would take the file, by its name alone."""
    others = (JAVASCRIPT_SUFFIX, SHELL_SUFFIX, WORKFLOW_PATH, ACTION_PATH)
    return has_python_suffix(path) or any(pattern.search(path) for pattern in others)


def is_python(path: str, content: bytes) -> bool:
    return has_python_suffix(path) or bool(_PYTHON_SHEBANG.match(content))


def is_runnable_python(path: str, content: bytes) -> bool:
    return is_python(path, content) and not is_stub(path)


def is_stub(path: str) -> bool:
    return path.endswith(".pyi")


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def statement_in(path: str, source: "Source", line: int) -> Statement:
    """Outside Python, a line stands for a statement. It has no secret, as it may be hashed."""
    if is_python(path, source.content):
        return source.statement_at(line)
    return Statement(range(line, line + 1), "".join(source.masked_lines[line - 1 : line]).strip())


def _declared_encoding(content: bytes) -> str:
    # tokenize refuses a first or second line that is not UTF-8, even above a declaration.
    lines = (line.decode(errors="replace").encode() for line in io.BytesIO(content))
    declared, _ = tokenize.detect_encoding(lines.__next__)
    # Its decoder takes hours over one long line.
    if (name := codecs.lookup(declared).name) == "punycode":
        raise LookupError(name)
    return name.removesuffix("-sig")


class Source:
    """`lines` have no endings. `fault` is the line and reason, if Python cannot read the file."""

    def __init__(self, content: bytes, obeys_declaration: bool = True) -> None:
        self.content, self._obeys_declaration = content, obeys_declaration
        self.encoding = "utf-8"
        self.fault: tuple[int, str] | None = None
        self.lines: list[str] = []
        body = content.removeprefix(codecs.BOM_UTF8)
        raw_lines = body.removesuffix(b"\n").split(b"\n") if content else []
        try:
            if obeys_declaration:
                self.encoding = _declared_encoding(content)
            # Line by line, because an encoding such as UTF-7 can spell a line break in other bytes.
            for raw in raw_lines:
                line = raw.removesuffix(b"\r").decode(self.encoding)
                # It can also spell a lone surrogate, which Python refuses, as this does.
                line.encode()
                self.lines.append(line)
        except (SyntaxError, LookupError, UnicodeError):
            self.fault = (
                len(self.lines) + 1,
                f"The file is not valid {self.encoding}, or declares an unknown encoding",
            )
            self.encoding = "utf-8"
            self.lines = [raw.removesuffix(b"\r").decode(errors="replace") for raw in raw_lines]
        if not self.fault and b"\0" in content:
            self.fault = (
                content.count(b"\n", 0, content.index(0)) + 1,
                "The file holds a NUL byte",
            )

    @classmethod
    def of(cls, path: str, content: bytes) -> Self:
        """Outside Python, a comment that names an encoding is only a comment."""
        return cls(content, is_python(path, content))

    def holding(self, content: bytes) -> Self:
        """Another version of the same file."""
        return type(self)(content, self._obeys_declaration)

    @cached_property
    def python_text(self) -> str:
        """What Python's parser sees, with LF endings, and fit to be saved as UTF-8."""
        text = "".join(f"{line}\n" for line in self.lines).replace("\r", "\n")
        return _CODING.sub(r"\1utf-8", text)

    @property
    def has_hidden_line_breaks(self) -> bool:
        return len(self._git_lines) != len(self.lines)

    def git_line(self, python_line: int) -> int:
        """Python also ends a line at a lone CR. A line past the end counts as the last."""
        if not self.lines:
            return 1
        return self._git_lines[max(1, min(python_line, len(self._git_lines))) - 1]

    def column(self, python_line: int, offset: int) -> int:
        """In characters, where Python's parser counts bytes of UTF-8."""
        line = self._python_lines[python_line - 1 : python_line]
        return len(b"".join(line)[:offset].decode(errors="replace"))

    def statement_at(self, line: int) -> Statement:
        """Where there is none, as in a comment or a broken file, the line stands for one."""
        if statement := self.outline.at(line):
            return statement
        return Statement(range(line, line + 1), self.lines[line - 1].strip() if self.lines else "")

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.python_text, self.git_line)

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.lines)

    @cached_property
    def import_lines(self) -> list[int]:
        """Those outside any definition."""
        return [
            line
            for statement in self.outline.statements
            if statement.keyword in ("import", "from") and not statement.symbol
            for line in statement.lines
        ]

    @cached_property
    def masked_lines(self) -> list[str]:
        """`lines`, with secrets hidden and nothing in them that ends a line."""
        text = "".join(_LINE_BREAK.sub(" ", line) + "\n" for line in self.lines)
        return masked(text).split("\n")[:-1]

    def without_its_secrets(self, text: str) -> str:
        """For what a tool says of this file, where nothing beside a secret shows it to be one."""
        return without_pieces(text, self._pieces_of_secrets)

    @cached_property
    def _pieces_of_secrets(self) -> set[str]:
        return pieces_of_secrets("\n".join(self.lines))

    @cached_property
    def _python_lines(self) -> list[bytes]:
        return self.python_text.encode().split(b"\n")

    @cached_property
    def _git_lines(self) -> list[int]:
        return [
            number
            for number, line in enumerate(self.lines, 1)
            for _ in range(1 + line.count("\r") + line.count("\n"))
        ]
