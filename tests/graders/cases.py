"""Many small changes in one real review, as each review costs a second or two."""

from typing import NamedTuple

from tests.project import Project


class Case(NamedTuple):
    """Each side is one file's text, or files by name. `{pkg}` stands for the case's own package."""

    base: str | dict
    head: str | dict
    # Each comment, as "family file:line", followed by any related places.
    comments: tuple = ()


def review_cases(directory, cases):
    """The comments on each case, by its name."""
    packages = {name: f"case{number}" for number, name in enumerate(cases)}
    base, head = {f"{package}/__init__.py": "" for package in packages.values()}, {}
    for name, case in cases.items():
        base |= _files(packages[name], case.base)
        head |= _files(packages[name], case.head)
    report = Project(directory).change(base, head).review()
    assert report.complete, report.failures

    def where(place):
        return f"{place.path.partition('/')[2]}:{place.line}"

    return {
        name: tuple(
            " ".join([finding.family, *map(where, (finding.place, *finding.related))])
            for finding in sorted(report.standing, key=lambda f: (f.place, f.family))
            if finding.path.startswith(f"{package}/")
        )
        for name, package in packages.items()
    }


def _files(package, side):
    files = side if isinstance(side, dict) else {"a.py": side} if side else {}
    return {
        f"{package}/{name}": text and text.replace("{pkg}", package) for name, text in files.items()
    }
