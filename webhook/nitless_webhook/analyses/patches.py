"""A unified diff as the files that it changes."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from nitless.errors import InputError
from nitless_webhook.analyses.naming import check_distinct, safe_path

MOST_FILES = 200
# The lines that a diff leaves out are filled in, so its numbers must be bounded.
_MOST_LINES = 500_000
# The web process parses it, and makes an object of each line, however short.
_MOST_OWN_LINES = 100_000
_USUAL_CONTEXT = 3
_HOW = "send it as `git diff` or `diff -u` gives it"
_NOWHERE = "/dev/null"
_PREFIX = re.compile(r"[abciow12]/")
_STRAY_LINE = re.compile(r"\+|-(?!-- |- ?$)")
# unidiff tries every way to split a file's header at these, which can take hours.
_MOST_IN_A_HEADER = {"://": 2, " and ": 8, " ": 100}
_HAD_CONTENT = re.compile(r"^index (?!0+\.|e69de29)", re.MULTILINE)


class Hunk(NamedTuple):
    """Each side's lines, and how many of the file's come before them."""

    old_offset: int
    offset: int
    old: list[str]
    new: list[str]
    # The unchanged lines at its start, and at its end.
    lead: int
    tail: int

    @property
    def span(self) -> range:
        """Its lines at head."""
        return range(self.offset + 1, self.offset + len(self.new) + 1)


@dataclass(frozen=True)
class Patch:
    """One file. The side on which it does not exist has no path."""

    old_path: str | None
    path: str | None
    hunks: Sequence[Hunk] = ()
    # The file before, if that is known.
    original: str | None = None
    # Whether, for all that the diff shows, its one hunk is the whole file.
    looks_whole: bool = False
    left_out_because: str | None = None

    @property
    def name(self) -> str:
        return self.path or self.old_path or ""

    def applied_to(self, original: str) -> str:
        lines, result, done = _lines(original), [], 0
        for hunk in self.hunks:
            end = hunk.old_offset + len(hunk.old)
            if _loosely(lines[hunk.old_offset : end]) != _loosely(hunk.old):
                raise InputError(
                    f"The diff does not fit `{self.name}` near line {hunk.old_offset + 1:,}; send"
                    " that file as it was before the change."
                )
            result += lines[done : hunk.old_offset + hunk.lead]
            result += hunk.new[hunk.lead : len(hunk.new) - hunk.tail]
            done = end - hunk.tail
        return text_of([*result, *lines[done:]])


def text_of(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def read_patches(diff: str, originals: Mapping[str, str]) -> list[Patch]:
    """Raises `InputError` unless the diff is sound, and fits the originals that it names."""
    files = _parsed(diff)
    patches = [_patch(file) for file in files]
    hunks = [hunk for patch in patches for hunk in patch.hunks]
    if not hunks:
        raise InputError(f"The diff changes no line of text; {_HOW}.")
    if sum(_reach(patch) for patch in patches) > _MOST_LINES:
        raise InputError(f"The diff's files are over {_MOST_LINES:,} lines long in all; split it.")
    check_distinct([patch.path for patch in patches if patch.path])
    check_distinct([patch.old_path for patch in patches if patch.old_path])
    # Only a hunk that has room above it shows how much context the diff was made with.
    context = min((hunk.lead for hunk in hunks if hunk.old_offset), default=_USUAL_CONTEXT)
    return [
        _with_original(replace(patch, looks_whole=_looks_whole(patch, file, context)), found)
        for patch, file, found in zip(patches, files, _matched(patches, originals), strict=True)
    ]


def _parsed(diff: str) -> PatchSet:
    if diff.count("\n") > _MOST_OWN_LINES:
        raise InputError(f"The diff has over {_MOST_OWN_LINES:,} lines; split it.")
    # Pasting trims the blank lines at the end, which may have been the last hunk's.
    lines = io.StringIO(diff + "\n" * _USUAL_CONTEXT, newline="\n").readlines()
    for number, line in enumerate(lines, 1):
        if line.startswith(("diff --git ", "Binary file")) and any(
            line.count(mark) > most for mark, most in _MOST_IN_A_HEADER.items()
        ):
            raise InputError(f"Line {number:,} of the diff names no file clearly; {_HOW}.")
    try:
        files = PatchSet(lines)
    except (UnidiffParseError, ValueError) as error:
        reason = str(error).strip()[:100]
        raise InputError(f"The diff cannot be read ({reason}); {_HOW}.") from error
    if len(files) > MOST_FILES:
        raise InputError(f"The diff has {len(files):,} files, past the limit of {MOST_FILES}.")
    # unidiff passes over what follows a hunk's stated length.
    for hunk in (hunk for file in files for hunk in file):
        last = max((line.diff_line_no or 0 for line in hunk), default=0)
        if any(map(_STRAY_LINE.match, lines[last : last + 1])):
            raise InputError(f"Line {last + 1:,} of the diff is past the end of its hunk; {_HOW}.")
    return files


def _patch(file: PatchedFile) -> Patch:
    names = [_unquoted(name) for name in (file.source_file, file.target_file)]
    if all(_PREFIX.match(name) for name in names if name != _NOWHERE):
        names = [name if name == _NOWHERE else name[2:] for name in names]
    old_path, path = (None if name == _NOWHERE else safe_path(name) for name in names)
    if not (old_path or path):
        raise InputError(f"A file in the diff has no name; {_HOW}.")
    if file.is_binary_file or file.is_symlink or file.is_submodule:
        kind = "symbolic link" if file.is_symlink else "submodule"
        return Patch(old_path, path, left_out_because="binary" if file.is_binary_file else kind)
    return Patch(old_path, path, list(_hunks(file, path or old_path)))


def _hunks(file: PatchedFile, name: str | None) -> Iterator[Hunk]:
    done = growth = 0
    for hunk in file:
        lines = [line for line in hunk if line.is_context or line.is_added or line.is_removed]
        changed = [index for index, line in enumerate(lines) if not line.is_context]
        # An empty side is numbered by the line before it.
        offset = hunk.source_start - bool(hunk.source_length)
        if offset < done or not changed:
            raise InputError(f"The hunks of `{name}` are empty or out of order; {_HOW}.")
        old = [line.value.removesuffix("\n") for line in lines if not line.is_added]
        new = [line.value.removesuffix("\n") for line in lines if not line.is_removed]
        # Where earlier hunks were cut out, the diff's own numbers still hold.
        stated = hunk.target_start - bool(hunk.target_length)
        new_offset = stated if stated >= done + growth else offset + growth
        yield Hunk(offset, new_offset, old, new, changed[0], len(lines) - 1 - changed[-1])
        done, growth = offset + len(old), new_offset + len(new) - offset - len(old)


def _reach(patch: Patch) -> int:
    return max((max(hunk.old_offset, hunk.offset) for hunk in patch.hunks), default=0)


def _looks_whole(patch: Patch, file: PatchedFile, context: int) -> bool:
    if len(patch.hunks) != 1 or _reach(patch):
        return False
    (hunk,) = patch.hunks
    if not hunk.old:
        return not _HAD_CONTENT.search(str(file.patch_info))
    # A diff with no context at all does not show where its file ends.
    has_context = bool(set(hunk.old) & set(hunk.new))
    return has_context and hunk.tail < max(context, hunk.lead)


def _matched(patches: Sequence[Patch], originals: Mapping[str, str]) -> Iterator[str | None]:
    """A browser uploads a file without its folder, so a bare name does where it is not in doubt."""
    bare = [PurePosixPath(patch.name).name for patch in patches]
    for patch, name in zip(patches, bare, strict=True):
        names = (patch.old_path, patch.path, name if bare.count(name) == 1 else None)
        yield next((originals[each] for each in names if each and each in originals), None)


def _with_original(patch: Patch, original: str | None) -> Patch:
    if not patch.old_path:
        original = ""
    elif not patch.path:
        original = text_of([line for hunk in patch.hunks for line in hunk.old])
    elif original is not None:
        patch.applied_to(original)
    return replace(patch, original=original)


def _unquoted(name: str) -> str:
    """Git writes a name that is not ASCII as a C string."""
    if not (len(name) > 1 and name[0] == name[-1] == '"'):
        return name
    try:
        return name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
    except UnicodeError as error:
        raise InputError(f"The file name {name[:100]} is not UTF-8; rename that file.") from error


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _loosely(lines: Sequence[str]) -> list[str]:
    """As they are after an editor or a browser has had them."""
    return [line.removeprefix("\ufeff").rstrip() for line in lines]
