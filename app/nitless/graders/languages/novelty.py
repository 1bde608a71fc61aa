"""What pairing with the base cannot tell: whether a secret is new, or a name truly undefined."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from nitless.change.model import Change, FileChange
from nitless.change.outline import squeezed
from nitless.change.source import is_test
from nitless.graders.fault import Fault
from nitless.graders.languages import secrets

_UNDEFINED, _UNSET = "js-undefined-name", "shell-unset-variable"
_WORD = re.compile(r"[\w$]+")
_MODULE = re.compile(r"^(?:import|export)\b|\brequire\(|\bmodule\.exports\b", re.MULTILINE)
_DECLARED = re.compile(r"\b(?:const|let|var|function|class|import)\s++([\w$]++)")
_SUPPLIED = re.compile(
    r"/\*\s*+globals?\b[^*]{0,2000}+|\b(?:typeof\s++|(?:window|globalThis|global|self)\.)[\w$]++"
)
_IMPORTS_BY_ITSELF = re.compile(r"(^|/)((nuxt|nitro|wxt)\.config\.\w+|auto-imports\.d\.ts)\Z")
_NODE_MODULES = frozenset({"assert", "fs", "http", "https", "os", "path", "util", "zlib"})
_LIBRARY = re.compile(r"lib|common|util|func|helper|include|env|completion|hook|\.d/")
_FROM_THE_ENVIRONMENT = re.compile(r"_proxy\Z|\Anpm_|[A-Z]{2}")
_READS_OTHER_CODE = re.compile(r"(?:^|[\s;&|])(?:source|\.|eval)[ \t]", re.MULTILINE)


def credible(new: Sequence[Fault], old: Iterable[Fault], change: Change) -> list[Fault]:
    """Of faults that are `new`, those to report. `old` are all that the base has."""
    names, leaks = _Names(old, change), _Leaks(change)
    # Where another grader sees the secret too, it speaks.
    told = {f.place for f in new if f.family.is_secret and f.grader != secrets.GRADER.name}

    def is_credible(fault: Fault) -> bool:
        if fault.grader == secrets.GRADER.name:
            return fault.place not in told and leaks.is_new(fault)
        return fault.family.name not in (_UNDEFINED, _UNSET) or names.is_missing(fault)

    return list(filter(is_credible, new))


class _Leaks:
    """A secret is known by its value: a moved one is old, and one put in another's place is new."""

    def __init__(self, change: Change) -> None:
        self._change, self._at_head = change, cache(self._values_at_head)

    def is_new(self, fault: Fault) -> bool:
        file = self._change.by_path[fault.path]
        is_added = not file.added_lines.isdisjoint(fault.lines)
        return is_added and not self._at_head(file)[fault.alert.line] <= self._at_base

    @cached_property
    def _at_base(self) -> set[str]:
        return {
            squeezed(leak.value)
            for path, file in self._change.by_old_path.items()
            for _, leak in secrets.leaks_by_line(path, file.old)
        }

    @staticmethod
    def _values_at_head(file: FileChange) -> dict[int, set[str]]:
        values = defaultdict(set)
        for line, leak in secrets.leaks_by_line(file.name, file.new):
            values[line].add(squeezed(leak.value))
        return values


class _Names:
    """A tool reads one file, but a page, a bundler or the environment can supply any name."""

    def __init__(self, old: Iterable[Fault], change: Change) -> None:
        self._change, self._script = change, cache(_Script)
        self._unknown_before = {(fault.path, fault.kind) for fault in old}

    def is_missing(self, fault: Fault) -> bool:
        file, name = self._change.by_path[fault.path], fault.subject
        if (file.old_path, fault.kind) in self._unknown_before:
            return False
        script = self._script(file)
        if fault.family.name == _UNSET:
            is_slip = f"{name}=" in script.removed or "id you mean" in fault.alert.message
            stands_alone = file.content.startswith(b"#!") and not _LIBRARY.search(fault.path)
            is_own = stands_alone and not _FROM_THE_ENVIRONMENT.search(name)
            return (is_slip or is_own) and not script.reads_other_code
        if name in script.supplied or not script.is_module or self._imports_by_itself:
            return False
        if name in script.removed or name in script.declared or name in _NODE_MODULES:
            return True
        # Globals are mostly objects, capitalised, or one short word, such as `gtag`.
        if is_test(fault.path) or not name[:1].islower():
            return False
        follows = re.search(rf"\b{re.escape(name)}\b(.?)", fault.statement.text)
        after = follows[1] if follows else "."
        return after not in (".", "?", "[") and (after != "(" or not name.islower())

    @cached_property
    def _imports_by_itself(self) -> bool:
        return any(map(_IMPORTS_BY_ITSELF.search, self._change.head_entries))


class _Script:
    def __init__(self, file: FileChange) -> None:
        text = "\n".join(file.new.lines)
        gone = "\n".join(file.old.lines[line - 1] for edit in file.edits for line in edit.removed)
        self.removed = {*_WORD.findall(gone), *re.findall(r"\b\w++=", gone)}
        self.declared = set(_DECLARED.findall(text))
        self.supplied = set(_WORD.findall(" ".join(_SUPPLIED.findall(text))))
        self.is_module = bool(_MODULE.search(text) or _MODULE.search(gone))
        self.reads_other_code = bool(_READS_OTHER_CODE.search(text))
