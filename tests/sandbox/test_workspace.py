"""The scratch copy, which is written only when a tool needs it."""

import pytest

from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.change.source import Source
from nitless.config import Settings
from nitless.sandbox.workspace import open_workspace

BASE = {"a.py": "old = 1\n", "gone/b.py": "b = 1\n", "same.py": "tally_up = é_tally = tallyé\n"}
HEAD = {"a.py": "tally = 2\n", "gone/b.py": None, "new/c.py": "print(a.tally)\n"}


@pytest.fixture
def workspace(project):
    project.change(BASE, HEAD)
    with (
        compare(project.directory, "main", "HEAD") as comparison,
        open_workspace(read_change(comparison.revisions, Settings())) as workspace,
    ):
        yield workspace


def listing(workspace):
    tree = workspace.directory
    return {str(p.relative_to(tree)): p.is_dir() or p.read_text("utf-8") for p in tree.rglob("*")}


def test_the_tree_follows_what_is_shown_even_where_no_tool_looked(workspace):
    with workspace.showing({"same.py": Source(b"unseen = 1\n")}):
        assert workspace.read("same.py") == b"unseen = 1\n"
    assert list(workspace.scratch.iterdir()) == []
    with workspace.showing(workspace.base):
        assert listing(workspace) == BASE | {"gone": True}
    at_head = {path: text for path, text in (BASE | HEAD).items() if text}
    assert listing(workspace) == at_head | {"new": True}


def test_the_digest_follows_what_is_shown(workspace):
    digests = [workspace.digest]
    for files in (workspace.base, {"same.py": None}, {"same.py": Source(b"")}):
        with workspace.showing(files):
            digests.append(workspace.digest)
    assert len(set(digests)) == 4
    assert workspace.digest == digests[0]


@pytest.mark.parametrize("others", [0, 100])
def test_only_whole_words_are_mentions_however_many_are_sought(workspace, others):
    words = ["tally", "a.tally", "(", "", *(f"absent{number}" for number in range(others))]
    assert workspace.mentioning(words) == {"a.py": {"tally"}, "new/c.py": {"tally"}}
    with workspace.showing(workspace.base):
        assert workspace.mentioning(words) == {}
