"""Finding the commit that brought an outcome about, in few tries, as each try is a review."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise

from nitless.change.git import Repository
from nitless.replay.history import Timeline


def turning_point(
    timeline: Timeline, start: str, holds: Callable[[str], bool], paths: Collection[str], code: str
) -> str:
    """A commit at which `holds` became true. It must be false at `start` and true at the tip.

    `code` and its `paths` only say where to look first.
    """
    repository, parents = timeline.repository, timeline.descendants(start)
    end: str | None = timeline.tip
    found = timeline.tip
    while end in parents:
        line = _line(start, end, parents)
        # The last commit to add or remove the code comes first: a fix may have been reverted.
        by_code = _changing(repository, line, paths, code)[-1:]
        found = _bisect(line, holds, (by_code, _changing(repository, line, paths), line))
        branches = parents[found] if timeline.each_commit else ()
        end = next((each for each in branches if each in parents and holds(each)), None)
    return found


def _line(start: str, end: str, parents: Mapping[str, Sequence[str]]) -> list[str]:
    """One unbroken way from `start` to `end`, by first parents where they lead there."""
    line = [end]
    while line[-1] != start:
        line.append(next(each for each in parents[line[-1]] if each in parents or each == start))
    return line[::-1]


def _changing(
    repository: Repository, line: Sequence[str], paths: Collection[str], code: str = ""
) -> list[str]:
    """The commits that change the paths; with `code`, how often its first line stands in them."""
    sought = code.replace("\0", "\n").strip().partition("\n")[0].strip()
    options = ("--stdin", "-r", "--no-patch", "--no-textconv", *([f"-S{sought}"] if sought else []))
    steps = "".join(f"{commit} {parent}\n" for parent, commit in pairwise(line))
    return (
        repository.run("diff-tree", *options, "--", *paths, stdin=steps.encode()).decode().split()
    )


def _bisect(
    line: Sequence[str], holds: Callable[[str], bool], suspects: Sequence[Sequence[str]]
) -> str:
    """Each list of suspects narrows the search. The last must be the whole line."""
    low, high = 0, len(line) - 1
    for group in map(set, suspects):
        while left := [index for index in range(low + 1, high) if line[index] in group]:
            middle = left[len(left) // 2]
            low, high = (low, middle) if holds(line[middle]) else (middle, high)
        if line[high] in group and high - low > 1:
            low, high = (low, high - 1) if holds(line[high - 1]) else (high - 1, high)
    return line[high]
