"""Which files around a program its runs are given a copy of."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from nitless.change import limits
from nitless.change.secrets import is_secret_file, secrets_in
from nitless.errors import InputError
from nitless.sandbox.trees import File

# Every run copies them again.
_MOST_FILES = 10_000
_MOST_BYTES = 100_000_000
_IMPORT_FROM_ABOVE = re.compile(rb"""\b(?:from|import|require)\s*+\(?\s*+["']((?:\.\./)+)""")
_SIGNS_OF_BUILD_OUTPUT = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_WORD = re.compile(r"[\w-]+")
_IMPORT_OR_PATH = re.compile(
    r"""^[ \t]*(?:pub )?(?:import|from|use|mod)\b.*|["'`][^\s"'`]{1,200}["'`]""", re.MULTILINE
)
_USED_UNNAMED = re.compile(
    r"__init__\.py|conftest\.py|pyproject\.toml|package\.json|go\.(mod|sum)|Cargo\.(toml|lock)"
)
_BACKUP = re.compile(r"\.bak(\.\d+)?\Z")


@dataclass(frozen=True)
class Project:
    root: Path
    file: Path
    # Where its commands run.
    folder: Path
    files: Collection[Path]
    # Those of them that it, its arguments or its tests name.
    used: Collection[Path]

    @cached_property
    def surroundings(self) -> str:
        """A hash of the other files that it uses."""
        others = sorted(sha256(content).digest() for content in self._texts(self.file))
        return sha256(b"".join(others)).hexdigest()

    @cached_property
    def secrets(self) -> list[bytes]:
        """Those that a run might print, the longest first."""
        texts = (content.decode(errors="replace") for content in self._texts())
        found = {secret.encode() for text in texts for secret in secrets_in(text)}
        return sorted(found, key=lambda secret: (-len(secret), secret))

    def _texts(self, but: Path | None = None) -> Iterator[bytes]:
        for path in self.used:
            if path != but and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    yield file.read(limits.FILE_BYTES)

    def leaves_out(self, name: str) -> bool:
        """Whether the user has this file, and a run has not."""
        path = Path(os.path.normpath(self.folder / name))
        is_lent = path in self.files or path.is_relative_to("/usr")
        return not is_lent and os.path.isfile(path)  # noqa: PTH113

    def in_the_copy(self, argument: str) -> str:
        """An argument that names a file of the user's, made to name its copy."""
        path = Path(os.path.realpath(argument))
        if not os.path.isfile(path) or path.is_relative_to("/usr"):  # noqa: PTH113
            return argument
        if path not in self.files:
            raise InputError(
                f"{argument} is hidden, or outside {self.root}, so the program would not find it;"
                " put a copy beside the program."
            )
        is_same = self.folder == Path.cwd() and not Path(argument).is_absolute()
        return argument if is_same else self.from_folder(path)

    def read(self) -> Iterator[File]:
        for path in self.files:
            if os.access(path, os.R_OK):
                yield File(self.inside(path), path.read_bytes(), os.access(path, os.X_OK))

    def inside(self, path: Path) -> str:
        return str(path.relative_to(self.root))

    def from_folder(self, path: Path) -> str:
        """Never one that could be taken for an option."""
        name = os.path.relpath(path, self.folder)
        return f"./{name}" if name.startswith("-") else name


def find_project(
    file: Path, markers: Iterable[str], test: str | None, named: str, private: Collection[Path]
) -> Project:
    """`named` is text, besides the program's, that may name files it needs."""
    here, root = Path.cwd(), _root_of(file, (*markers, ".git"))
    is_marked = any((root / marker).exists() for marker in markers)
    if (test or not is_marked) and here in root.parents and not _is_shared(here):
        root = here
    used = _within_limits(_named(file, root, f"{test or ''} {named}", private))
    files = (None if _is_shared(root) else _within_limits(_walk(root, root, private))) or used
    if not files:
        raise InputError(
            f"What {file.name} uses is over {_MOST_FILES:,} files or {_MOST_BYTES:,} bytes; put it"
            " in a smaller folder."
        )
    folder = here if here.is_relative_to(root) else file.parent
    return Project(root, file, folder, {*files, file}, used or [file])


def package_root(file: Path) -> Path:
    """The folder from which a Python module is imported."""
    return next((f for f in file.parents if not (f / "__init__.py").exists()), file.parent)


def _root_of(file: Path, markers: Collection[str]) -> Path:
    for folder in file.parents:
        if _is_shared(folder):
            break
        if any((folder / marker).exists() for marker in markers):
            return folder
    steps = [found.count(b"/") for found in _IMPORT_FROM_ABOVE.findall(file.read_bytes())]
    above = file.parents[min(max(steps, default=0), len(file.parents) - 1)]
    return min(package_root(file), file.parent if _is_shared(above) else above)


def _is_shared(folder: Path) -> bool:
    """Whether it holds much that has nothing to do with the program."""
    shared = (Path.home(), Path(tempfile.gettempdir()), Path("/tmp"))
    return any(each.resolve().is_relative_to(folder) for each in shared)


def _within_limits(paths: Iterable[Path]) -> list[Path] | None:
    found, size = [], 0
    for path in paths:
        found.append(path)
        size += path.stat().st_size
        if len(found) > _MOST_FILES or size > _MOST_BYTES:
            return None
    return found


def _walk(path: Path, root: Path, private: Collection[Path]) -> Iterator[Path]:
    is_hidden = path.name.startswith(".") or is_secret_file(path.name) or _BACKUP.search(path.name)
    if path != root and (is_hidden or path in private):
        return
    if path.is_symlink():
        target = Path(os.path.realpath(path))
        if target.is_relative_to(root) and target.is_file() and any(_walk(target, root, private)):
            yield path
    elif path.is_file():
        yield path
    elif path.is_dir() and (path == root or not _is_built(path)):
        for entry in _entries(path):
            yield from _walk(entry, root, private)


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if os.access(folder, os.R_OK | os.X_OK) else []


def _is_built(folder: Path) -> bool:
    return folder.name in ("node_modules", "__pycache__") or any(
        os.path.lexists(folder / sign) for sign in _SIGNS_OF_BUILD_OUTPUT
    )


def _named(file: Path, root: Path, text: str, private: Collection[Path]) -> Iterator[Path]:
    """The program, the entries around it that it names, those that they name, and so on."""
    around = [folder for folder in file.parents if folder.is_relative_to(root)]
    left = {entry for folder in around for entry in _entries(folder)} - {file, *around}
    words, found = set(_WORD.findall(text)), [file]
    while found:
        for path in found:
            if path.suffix == file.suffix and path.stat().st_size <= limits.FILE_BYTES:
                content = path.read_bytes() if os.access(path, os.R_OK) else b""
                mentions = _IMPORT_OR_PATH.findall(content.decode(errors="replace"))
                words.update(_WORD.findall(" ".join(mentions)))
        yield from found
        named = {
            entry
            for entry in left
            if entry.name.partition(".")[0] in words
            or _USED_UNNAMED.fullmatch(entry.name)
            or (entry.suffix == file.suffix == ".go" and entry.parent == file.parent)
        }
        left -= named
        # A folder that is too large was likely named by chance.
        found = [p for entry in named for p in _within_limits(_walk(entry, root, private)) or ()]
