from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings

# One finding, of the family `code-injection`, on the line that holds it.
FAULT = "eval(input())\n"


def read(directory, base="main", head="HEAD", **settings):
    """The change alone, with no analyzer. With `head=None`, the working tree."""
    with compare(directory, base, head) as comparison:
        return read_change(comparison.revisions, Settings(**settings))


def added(change):
    return {path: sorted(file.added_lines) for path, file in change.by_path.items()}


def reasons(change_or_report):
    return {each.what: each.reason for each in change_or_report.skipped}


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
