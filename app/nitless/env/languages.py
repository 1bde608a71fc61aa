"""A task names its language, where a review goes by a file's name."""

from pathlib import PurePosixPath

# Any other language is called by its suffix, as `go` is.
_SUFFIXES = {
    "python": ("py", "pyi"),
    "javascript": ("js", "jsx", "mjs", "cjs"),
    "typescript": ("ts", "tsx"),
    "rust": ("rs",),
    "shell": ("sh",),
    "yaml": ("yml",),
    "text": ("txt", ""),
}


def language_of(path: str) -> str:
    suffix = PurePosixPath(path).suffix.removeprefix(".").lower()
    suffix = suffix if suffix.isprintable() else ""
    return next((name for name, suffixes in _SUFFIXES.items() if suffix in suffixes), suffix)


def file_name_for(language: str) -> str:
    other = language if language.isalnum() else "txt"
    return f"program.{_SUFFIXES.get(language, (other,))[0]}"
