"""Running our own rules on each changed file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from nitless.finding import Place
from nitless.graders.changes import (
    blocks,
    conditions,
    copies,
    denials,
    descriptors,
    forwarding,
    gates,
    guards,
    handlers,
    indexing,
    iterating,
    operators,
    permissions,
    rejections,
    rewrites,
    timeouts,
    twins,
    wrappers,
)
from nitless.graders.changes.edited import Edited, Note, Versions
from nitless.graders.changes.surroundings import Surroundings
from nitless.graders.grader import Alert, Cause, Grading
from nitless.graders.trees import Tree, earlier_source, grade_trees, tree_of
from nitless.sandbox.workspace import Workspace

_OF_AN_EDIT = [
    rule
    for module in (
        gates,
        denials,
        permissions,
        rejections,
        guards,
        wrappers,
        timeouts,
        blocks,
        handlers,
        rewrites,
        forwarding,
        twins,
    )
    for rule in module.RULES
]
_OF_NEW_CODE = [
    rule
    for module in (indexing, conditions, operators, iterating, descriptors, copies)
    for rule in module.RULES
]


def notes_on(versions: Versions) -> Iterator[Note]:
    # The same edit to several functions gets one comment.
    alike = defaultdict(list)
    for note in (note for edited in versions.edited() for note in _on_an_edit(edited)):
        alike[note.rule, note.message.split("`")[1]].append(note)
    for first, *others in alike.values():
        places = (Place(versions.path, versions.new.source.git_line(n.line)) for n in others)
        yield first._replace(related=(*first.related, *places))
    yield from gates.lost_by_classes(versions)
    for body in versions.fresh():
        for check in _OF_NEW_CODE:
            yield from check(body)


def _on_an_edit(edited: Edited) -> Iterable[Note]:
    """It can take several protections with it. The first of each kind speaks for them."""
    first: dict[str, Note] = {}
    for note in (note for rule in _OF_AN_EDIT for note in sorted(rule(edited))):
        if not any(_is_same_loss(note, other) for other in first.values()):
            first.setdefault(note.rule, note)
    return first.values()


def _is_same_loss(note: Note, other: Note) -> bool:
    return note.line == other.line or note.lost_test == other.lost_test != 0


def grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    return grade_trees(workspace, paths, codes, partial(_check, workspace, Surroundings(workspace)))


def _check(workspace: Workspace, around: Surroundings, path: str, tree: Tree) -> Iterator[Alert]:
    earlier = earlier_source(workspace, path)
    for note in notes_on(Versions(path, tree_of(earlier) if earlier else None, tree, around)):
        yield Alert(
            rule=f"change/{note.rule}",
            path=path,
            line=note.line,
            end_line=note.line,
            message=note.message,
            related=note.related,
            cause=Cause.NEARBY_EDIT,
        )
