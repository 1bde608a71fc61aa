"""Suppression comments in languages other than Python, and those for secrets in any."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from nitless.change.model import FileChange
from nitless.change.source import Source
from nitless.graders.fault import Fault

_ESLINT = re.compile(
    r"(?://|/\*)\s*+(?:es|ox)lint-(?P<verb>disable-next-line|disable-line|disable|enable)"
    r"(?![\w-])(?P<names>(?:(?! --|\*/).)*)"
)
_TYPESCRIPT = re.compile(r"(?://|/\*)\s*+@ts-(?:ignore|expect-error)\b")
_SHELLCHECK = re.compile(r"\s*+#\s*+shellcheck\s[^#]*?\bdisable=[\"']?(?P<names>[\w,]+)")
_ALLOWS_A_SECRET = re.compile(
    r"allowlist secret|gitleaks:allow|trufflehog:ignore|\bnosec\b(?!:?\s*B\d)", re.IGNORECASE
)
_GOES_ON = re.compile(r"(\\|\||&&)\s*\Z")


@dataclass(frozen=True)
class _Directive:
    line: int
    name: str
    lines: range
    is_for_the_file: bool = False


class _Directives:
    def __init__(self, source: Source) -> None:
        self.by_line: dict[int, set[str]] = defaultdict(set)
        # Those that reach further than a line.
        self.wide: dict[str, list[_Directive]] = defaultdict(list)
        for each in (*_in_javascript(source.lines), *_in_shell(source.lines)):
            if len(each.lines) == 1 and not each.is_for_the_file:
                self.by_line[each.lines.start].add(each.name)
            else:
                self.wide[each.name].append(each)


class OtherSuppressions:
    def __init__(self) -> None:
        self._directives = cache(_Directives)
        self._wide = cache(self._lines_covered)

    def cover(self, fault: Fault, names: set[str], file: FileChange | None) -> bool:
        """`names` are those that the fault answers to."""
        line, names = fault.lines.start, {_plain(name) for name in names}
        if not names.isdisjoint(self._directives(fault.source).by_line.get(line, ())):
            return True
        return any(line in self._wide(fault.source, name, file) for name in names)

    def _lines_covered(self, source: Source, name: str, file: FileChange | None) -> set[int]:
        """A change may not switch off the review of a file, or of code that was there before."""
        earlier = self._directives(file.old).wide.get(name, []) if file else []
        was_off = any(each.is_for_the_file for each in earlier)

        def counts(directive: _Directive) -> bool:
            if file is None or file.old_path is None:
                return True
            if directive.is_for_the_file:
                return was_off
            edit = file.edit_adding(directive.line)
            return edit is None or (name != "all" and directive.lines[-1] in edit.added)

        covered: set[int] = set()
        end = 0
        counted = filter(counts, self._directives(source).wide.get(name, []))
        for each in sorted(counted, key=lambda each: each.lines.start):
            covered.update(range(max(end, each.lines.start), each.lines.stop))
            end = max(end, each.lines.stop)
        return covered


def allows_secret(fault: Fault) -> bool:
    line = fault.source.lines[fault.lines.start - 1] if fault.family.is_secret else ""
    return bool(_ALLOWS_A_SECRET.search(line))


def has_other_directive(text: str) -> bool:
    lines = text.split("\n")
    return any(_in_javascript(lines)) or any(map(_SHELLCHECK.match, lines))


def _plain(name: str) -> str:
    """Without a plug-in's prefix, or ShellCheck's."""
    return re.sub(r"\Asc(?=\d)", "", name.lower().rpartition("/")[2])


def _names(listed: str) -> list[str]:
    return [_plain(name) for name in re.findall(r"[\w@/-]+", listed)]


def _in_javascript(lines: Sequence[str]) -> Iterator[_Directive]:
    opened: dict[str, int] = {}
    for line, text in enumerate(lines, 1):
        if _TYPESCRIPT.search(text):
            yield _Directive(line, "js-undefined-name", range(line + 1, line + 2))
        for match in _ESLINT.finditer(text):
            names = _names(match["names"])
            if match["verb"] == "enable":
                for name in opened.keys() & (names or opened):
                    yield _Directive(start := opened.pop(name), name, range(start, line + 1))
            elif match["verb"] == "disable":
                for name in names or ["all"]:
                    opened.setdefault(name, line)
            else:
                at = line + ("next" in match["verb"])
                yield from (_Directive(line, name, range(at, at + 1)) for name in names or ["all"])
    for name, line in opened.items():
        yield _Directive(line, name, range(line, len(lines) + 1), is_for_the_file=True)


def _in_shell(lines: Sequence[str]) -> Iterator[_Directive]:
    """One is for the next command, which ends where its indentation does, or atop a file, all."""
    waiting: list[tuple[int, str]] = []
    # The commands that have directives and have not ended: indentation, first line, directives.
    running: list[tuple[int, int, list[tuple[int, str]]]] = []
    last = 0
    for line, text in enumerate([*lines, "end"], 1):
        if match := _SHELLCHECK.match(text):
            waiting += [(line, name) for name in _names(match["names"])]
        if not (code := text.lstrip()) or code.startswith("#"):
            continue
        indent = len(text) - len(code)
        is_continued = last and line <= len(lines) and _GOES_ON.search(lines[last - 1][-20:])
        while running and indent <= running[-1][0] and not is_continued:
            _, first, directives = running.pop()
            yield from (_Directive(*each, range(first, last + 1)) for each in directives)
        if not last:
            yield from (_Directive(*each, range(1, len(lines) + 1), True) for each in waiting)
        if waiting:
            running.append((indent, line, waiting))
        waiting, last = [], line
