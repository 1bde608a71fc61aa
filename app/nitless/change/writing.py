"""Texts that belong to no repository, as commits that can be reviewed."""

from collections.abc import Mapping
from pathlib import Path

from nitless.change.git import Repository
from nitless.change.model import Revisions


def revisions_of(before: Mapping[str, str], after: Mapping[str, str], directory: Path) -> Revisions:
    """In a new repository."""
    repository = Repository.create(directory)
    return Revisions(repository, commit_of(repository, before), commit_of(repository, after))


def commit_of(repository: Repository, files: Mapping[str, str]) -> str:
    """Written as objects, all of them plain files, so that no name is ever a path on the disk."""
    stream = [b"commit refs/nitless/sent\nmark :1\ncommitter Nitless <> 0 +0000\ndata 0\n"]
    for path, text in files.items():
        name, content = path.replace('"', '\\"').encode(), text.encode()
        stream.append(b'M 100644 inline "%s"\ndata %d\n%s\n' % (name, len(content), content))
    # The ref is left unset, as other jobs may share the repository.
    stream.append(b"\nget-mark :1\nreset refs/nitless/sent\n")
    return repository.run("fast-import", "--quiet", stdin=b"".join(stream)).decode().strip()
