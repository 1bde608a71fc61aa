"""A program's text without its comments and strings, in any of our languages, parsed or not."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise, takewhile

from nitless.debug.languages import Grammar

_DOUBLE, _SINGLE = r'"(?:\\.|[^"\\\n])*+"', r"'(?:\\.|[^'\\\n])*+'"
_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_LEXICON = {
    grammar: re.compile(f"(?P<comment>{comment})|{string}", re.DOTALL)
    for grammar, (comment, string) in {
        "python": (r"#[^\n]*", rf"""'''.*?'''|\"\"\".*?\"\"\"|{_DOUBLE}|{_SINGLE}"""),
        "script": (_SLASHES, rf"`(?:\\.|[^`\\])*+`|{_DOUBLE}|{_SINGLE}"),
        # In Rust, a lone quote starts a lifetime.
        "compiled": (_SLASHES, rf"`[^`]*+`|{_DOUBLE}|'(?:\\.\w*|[^'\\\n])'"),
    }.items()
}
_INTERPOLATED = re.compile(r"\n|\{[^{}\n]+\}")
_CATCH = re.compile(r"(?<!\.)\bcatch\b[^{\n]{0,200}\{")
_LONGEST_STATEMENT = 50
_LONGEST_HANDLER = 2000


class CodeText:
    """Every line keeps its number. In `bare`, a string keeps only what it interpolates."""

    def __init__(self, lines: Sequence[str], grammar: Grammar) -> None:
        self._lines, self._grammar = lines, grammar
        text, lexicon = "\n".join(lines), _LEXICON[grammar]
        self._uncommented = lexicon.sub(lambda m: _breaks(m) if m["comment"] else m[0], text)
        self.bare = lexicon.sub(lambda m: _breaks(m) if m["comment"] else _emptied(m[0]), text)
        self.bare_lines = self.bare.split("\n")

    @cached_property
    def statements(self) -> list[tuple[str, str]]:
        """Each bare and with its strings, with the lines that brackets or quotes hold together."""
        statements: list[tuple[str, str]] = []
        bare, whole, held = "", "", 0
        for bare_line, line in zip(self.bare_lines, self._uncommented.split("\n"), strict=True):
            bare, whole, held = bare + bare_line.strip(), whole + line, held + 1
            is_open = sum(map(bare.count, "([")) > sum(map(bare.count, ")]")) or bare.count('"') % 2
            # What is in a callback's body stands by itself.
            is_block = self._grammar != "python" and re.search(r"(=>|[)|]) *\{$", bare)
            if not is_open or is_block or held >= _LONGEST_STATEMENT:
                statements.append((bare, whole))
                bare, whole, held = "", "", 0
        return [*statements, (bare, whole)]

    @cached_property
    def unreachable(self) -> int:
        """How many statements follow a `return` or the like, in its own block."""
        code = [line.rstrip() for line in self.bare_lines if line.strip()]
        return sum(
            bool(re.fullmatch(r"\s*(?:return|break|continue)\b(?:.*[^(\[{,\\])?", line))
            and _indent(line) == _indent(following)
            and not re.match(r"\s*(?:[)\]}]|case\b|default\b|function\b)", following)
            for line, following in pairwise(code)
        )

    def handlers(self) -> Iterator[tuple[str, list[str]]]:
        """The header of each `except` or `catch`, and its lines."""
        if self._grammar == "python":
            code = [line for line in self.bare_lines if line.strip()]
            for index, line in enumerate(code):
                if re.match(r"\s*except\b", line):
                    below = code[index + 1 : index + _LONGEST_STATEMENT]
                    body = takewhile(lambda each: _indent(each) > _indent(line), below)  # noqa: B023
                    yield line.strip(), _deeds([line.partition(":")[2], *body])
        for match in _CATCH.finditer(self.bare):
            block = _block(self.bare[match.end() : match.end() + _LONGEST_HANDLER])
            yield match[0], _deeds(re.split(r"[\n;]", block))

    def edits_to(self, other: "CodeText") -> list[tuple[range, range]]:
        return edits_between(self._lines, other._lines)


def edits_between(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """The numbers of each run of removed lines, and of those added in its place."""
    return [
        (range(old_start + 1, old_end + 1), range(new_start + 1, new_end + 1))
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(
            None, old, new
        ).get_opcodes()
        if kind != "equal"
    ]


def _breaks(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _emptied(string: str) -> str:
    kept = "".join(_INTERPOLATED.findall(string)).replace('"', "")
    return f'"{kept}"'


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _deeds(lines: Sequence[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip()]


def _block(text: str) -> str:
    """Up to the brace that closes one already open."""
    depth = 1
    for brace in re.finditer(r"[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return text
