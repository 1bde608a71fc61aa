import sys
from pathlib import Path

import pytest

from nitless.sandbox.job import Job
from nitless.sandbox.tools import Tools, python_at
from nitless.sandbox.trees import File, write_tree
from nitless.sandbox.unconfined import Unconfined


@pytest.fixture(scope="session")
def python():
    return python_at(Path(sys.executable))


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "tree", [File("data.txt", b"original\n")])


@pytest.fixture
def script(tree, python):
    """Makes a job of a Python program."""

    def job(source: str, *, shown: tuple[Path, ...] = (), **rest) -> Job:
        return Job(
            tree=tree,
            command=f"'{python.executable}' -S main.py",
            files={"main.py": source.encode()},
            tools=python.tools | Tools(shown),
            **rest,
        )

    return job


@pytest.fixture(params=["sandbox", "unconfined"])
def runner(request):
    return request.getfixturevalue("sandbox") if request.param == "sandbox" else Unconfined()
