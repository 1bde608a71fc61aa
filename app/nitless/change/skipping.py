"""Which files are not worth a review. Marks count from the base, so a change cannot hide itself."""

import os
import re
import tempfile
from collections.abc import Collection
from pathlib import Path

from nitless.change.git import Repository
from nitless.config import Settings

_VENDOR_FOLDERS = frozenset(
    {"vendor", "_vendor", "vendored", "_vendored", "third_party", "third-party", "thirdparty"}
    | {"node_modules", "site-packages", ".venv"}
)
_GENERATED_NAME = re.compile(
    r"(_pb2(_grpc)?\.pyi?|\.pb\.go|\.min\.(js|css)|\.(js|css)\.map|\.lock"
    r"|(^|/)(package-lock\.json|pnpm-lock\.yaml|go\.sum))\Z"
)
_GENERATED_MARK = re.compile(
    rb"""^[ \t]*(\#|//|/?\*|<!--|--|\"\"\")[^\n]{0,200}?
        (@generated\b | \bgenerated\b[^\n]{0,200}?\bdo\ not\ (edit|modify)
         | \bdo\ not\ (edit|modify)\b[^\n]{0,200}?generated\b
         | \b(file|code|module)\ (is|was|has\ been)\ (auto-?|automatically\ )generated\b)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_HEADER_LINES = 10
_ATTRIBUTES = {"linguist-generated": "generated", "linguist-vendored": "vendored"}


class Skipping:
    def __init__(
        self, repository: Repository, base: str, settings: Settings, paths: Collection[str]
    ) -> None:
        self._settings = settings
        self._declared = _declared_kinds(repository, base, paths)

    def by_path(self, path: str) -> str | None:
        if self._settings.excludes(path):
            return "excluded by settings"
        usual = {
            "generated": bool(_GENERATED_NAME.search(path)),
            "vendored": not _VENDOR_FOLDERS.isdisjoint(path.split("/")[:-1]),
        }
        return next((k for k, guess in usual.items() if self._declared.get((path, k), guess)), None)

    def by_header(self, path: str, content: bytes) -> str | None:
        header = b"\n".join(
            content[:2000].removeprefix(b"\xef\xbb\xbf").split(b"\n")[:_HEADER_LINES]
        )
        is_marked = _GENERATED_MARK.search(header) and self._declared.get((path, "generated"), True)
        return "generated" if is_marked else None


def _declared_kinds(
    repository: Repository, base: str, paths: Collection[str]
) -> dict[tuple[str, str], bool]:
    """What the base's `.gitattributes` files say of each (path, kind), where they say anything."""
    if not paths:
        return {}
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        # `check-attr --source` would do, but needs git 2.40.
        indexed = repository.with_environment(GIT_INDEX_FILE=str(Path(scratch, "index")))
        indexed = indexed.with_config({"core.splitIndex": "false", "core.sparseCheckout": "false"})
        indexed.run("read-tree", base)
        request = b"".join(os.fsencode(path) + b"\0" for path in paths)
        rows = indexed.fields(
            "check-attr", "--cached", "-z", "--stdin", *_ATTRIBUTES, stdin=request
        )
    return {
        (path, _ATTRIBUTES[attribute]): value not in ("unset", "false")
        for path, attribute, value in zip(rows[::3], rows[1::3], rows[2::3], strict=True)
        if value != "unspecified"
    }
